"""`decompose`."""

from pathlib import Path
from typing import Any

import click

from walkcast.cli.options import options_for, out_option
from walkcast.cli.terminal import say
from walkcast.data.errors import InputError
from walkcast.data.settings import DataSettings
from walkcast.destination import check_free, claim
from walkcast.forecasters.decomposers import DECOMPOSERS
from walkcast.forecasters.settings import ForecastSettings
from walkcast.settings import Settings

DECOMPOSING = ("modes", "members", "seed", "backend")


@click.command()
@click.argument("source")
@click.option("--method", type=click.Choice(list(DECOMPOSERS), False), default="vmd")
@click.option(
    "--bars",
    "length",
    type=click.IntRange(min=8),
    default=256,
    show_default=True,
    help="How many of the last bars to decompose.",
)
@out_option
@options_for(
    ForecastSettings, DataSettings, without=ForecastSettings.model_fields.keys() - DECOMPOSING
)
def decompose(source: str, method: str, length: int, out: Path | None, **options: Any) -> None:
    """Split the last closes into components, as a table and a chart."""
    import pandas as pd

    from walkcast import data, forecasters, reports
    from walkcast.folder import writing

    check_free(out)
    settings = Settings.of(**options)
    bars, *others = data.load(source, settings.data)
    if others:
        raise InputError(f"{source} holds {len(others) + 1} symbols. Decompose one at a time.")

    close = bars.frame["close"].tail(length)
    chosen = settings.forecast.model_dump(include=set(DECOMPOSING))
    parts = forecasters.decompose(close.to_numpy()[None], method, **chosen)[0]
    names = [*(f"mode {number}" for number in range(1, len(parts))), "rest"]
    components = pd.DataFrame(parts.T, close.index, names)

    table = reports.to_csv(components.assign(close=close).reset_index())
    with writing(folder := claim(out, "decompose")):
        (folder / "components.csv").write_text(table, "utf-8")
        page = reports.render_components(bars.symbol, method, components)
        (folder / "report.html").write_text(page, "utf-8")

    click.echo(table, nl=False)
    say("Note", [*bars.notes, "Every row but the last is shaped by later bars: never fit on them."])
    say("Chart", [str(folder / "report.html")])
