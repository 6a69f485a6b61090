"""`check` and `audit`."""

import sys
from typing import Any

import click

import walkcast
from walkcast.cli.options import config_option, options_for
from walkcast.cli.runs import sources_argument
from walkcast.cli.terminal import say, show_lines
from walkcast.data.settings import DataSettings
from walkcast.forecasters.settings import ForecastSettings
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
