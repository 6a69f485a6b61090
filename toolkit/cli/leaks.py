"""`check` and `audit`."""

import sys
from pathlib import Path
from typing import Any

import click

import walkcast
from walkcast.cli.options import config_option, options_for, out_option
from walkcast.cli.runs import sources_argument
from walkcast.cli.terminal import say, show_lines, show_table
from walkcast.data.settings import DataSettings
from walkcast.destination import check_free, claim
from walkcast.forecasters.settings import ForecastSettings
from walkcast.leaks.settings import UNUSED, AuditSettings
from walkcast.settings import RunSettings, WorkSettings
from walkcast.strategies.settings import TradingSettings


@click.command()
@sources_argument
@click.option(
    "--cut",
    "cuts",
    multiple=True,
    default=["3"],
    metavar="N|DATE",
    help="How many dates to cut the future at, or the dates themselves.  [default: 3]",
)
@config_option
@options_for(
    *(RunSettings, ForecastSettings, TradingSettings, DataSettings, WorkSettings),
    without=["repeats", "explain", "cache_gb"],
)
def check(sources: tuple[str, ...], **options: Any) -> None:
    """Find look-ahead in a forecaster, a strategy or a feature. Exits with 1 on a leak."""
    found = walkcast.check(list(sources) or None, **options)
    say("Note", found.notes, most=len(found.notes))
    show_lines(found.lines)
    if not found.passed:
        sys.exit(1)


@click.command()
@sources_argument
@out_option
@config_option
@options_for(
    AuditSettings, RunSettings, ForecastSettings, DataSettings, WorkSettings, without=UNUSED
)
def audit(sources: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Score the papers' protocol beside the causal one.

    One fit and one test, at horizon 1 unless told. --start puts the split on a date.
    """
    check_free(out)
    found = walkcast.audit(list(sources) or None, **options)
    page = found.save(claim(out, "audit"))

    say("Note", found.notes, most=len(found.notes))
    show_table(found.summary)
    show_lines(["", *found.verdict])
    click.echo(f"\nReport: {page}")
    say("Failed", found.failures, most=len(found.failures))
    if found.failures:
        sys.exit(1)
