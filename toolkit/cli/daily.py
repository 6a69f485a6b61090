"""`signals`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import walkcast
from walkcast.cli.options import config_option, options_for
from walkcast.cli.runs import sources_argument
from walkcast.cli.terminal import say, show_table
from walkcast.daily.settings import Request, SignalSettings
from walkcast.settings import SECTIONS

if TYPE_CHECKING:
    from walkcast.daily.result import Signals


@click.command()
@sources_argument
@click.option(
    "--state",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder that keeps the settings, the record and the journal.",
)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
    help="CSV holds the signals, or the orders if positions are given.",
)
@config_option
@options_for(Request, SignalSettings, *SECTIONS.values(), without=["end", "explain", "repeats"])
def signals(sources: tuple[str, ...], state: Path, layout: str, **options: Any) -> None:
    """Continue the backtest to today, and print the next session's signals and orders."""
    from walkcast.reports.spreadsheet import to_csv

    found = walkcast.signals(list(sources) or None, state, **options)
    if layout == "json":
        click.echo(found.to_json())
    elif layout == "csv":
        click.echo(to_csv(found.table if found.orders is None else found.orders), nl=False)
    else:
        _show(found)

    said = {"Note": found.notes, "Warning": found.warnings, "Failed": found.failures}
    for label, lines in said.items():
        say(label, lines, most=len(lines))
    if found.failures:
        sys.exit(1)


def _show(found: "Signals") -> None:
    def used(table: Any) -> Any:
        extras = [name for name in ("stop", "take_profit") if table[name].isna().all()]
        return table.drop(columns=extras)

    show_table(used(found.table))
    if found.orders is not None:
        model, horizon = found.orders[["model", "horizon"]].iloc[0]
        shown = ["symbol", "close", "weight", "held", "target", "trade", "action", "status"]
        orders = found.orders[[*shown, "session", "stop", "take_profit"]]
        shares = {
            name: orders[name].map("{:.10g}".format, na_action="ignore")
            for name in ("held", "target", "trade")
        }
        click.secho(f"\nOrders for the open, following {model} at horizon {horizon}", bold=True)
        show_table(used(orders.assign(**shares)))

    click.secho("\nRecord", bold=True)
    show_table(found.record)
    if found.page:
        click.echo(f"\nPage: {found.page}")
