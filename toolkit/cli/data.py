"""`data show` and `data fetch`."""

from typing import Any

import click

from walkcast.cli.options import options_for
from walkcast.cli.terminal import say
from walkcast.data.errors import InputError, WalkcastError
from walkcast.data.settings import DataSettings
from walkcast.settings import Settings


@click.group()
def data() -> None:
    """See how a source is read, or fill the store from Yahoo."""


@data.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv"]),
    default="table",
    show_default=True,
    help="A summary with the faults found, or every clean bar.",
)
@options_for(DataSettings)
def show(sources: tuple[str, ...], layout: str, **options: Any) -> None:
    """Print what was read, how it was understood, and what looks wrong."""
    import pandas as pd

    from walkcast.data import load
    from walkcast.data.summary import summarise
    from walkcast.reports.spreadsheet import to_csv

    settings = Settings.of(**options).data
    found = load(sources, settings)
    if layout == "table":
        click.echo("\n\n".join(summarise(bars, settings) for bars in found))
        return

    frames = {bars.symbol: bars.frame.drop(columns="unadjusted") for bars in found}
    click.echo(to_csv(pd.concat(frames, names=["symbol"]).reset_index()), nl=False)
    notes = [f"{bars.symbol}: {note}" for bars in found for note in bars.notes]
    say("Note", notes, most=len(notes))


@data.command()
@click.argument("symbols", metavar="SYMBOL...", nargs=-1, required=True)
def fetch(symbols: tuple[str, ...]) -> None:
    """Fill or update the local store from Yahoo."""
    from walkcast.data.yahoo.history import Yahoo

    yahoo = Yahoo(DataSettings())
    wanted = list(dict.fromkeys(symbol.upper() for symbol in symbols))
    failures = []
    for symbol in wanted:
        try:
            click.echo(f"{symbol}: {yahoo.fetch(symbol)}")
        except WalkcastError as error:
            failures.append(error)

    if failures:
        mistyped = sum(isinstance(error, InputError) for error in failures) == len(wanted)
        raise (InputError if mistyped else WalkcastError)("\n".join(map(str, failures)))
