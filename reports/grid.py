"""The one grid of model × horizon, with errors and trading side by side."""

import pandas as pd

from walkcast.reports.assessment import SHOWN_ERRORS, summarise
from walkcast.reports.columns import Column, column
from walkcast.reports.page import Table
from walkcast.reports.tables import FORECASTER

BESIDE_TRADING = ["theil_u", "raw_theil_u", "corrected_p", "verdict"]
TRADING = ["total_return", "sharpe", "excess_return"]
BASES = {"": "Trading the shrunk forecast", "raw_": "Trading the raw forecast"}


def grid(skill: pd.DataFrame, performance: pd.DataFrame | None) -> Table:
    """Of one run, whose rows set the controls, or of several, which have a `run` column."""
    errors = SHOWN_ERRORS if performance is None else BESIDE_TRADING
    columns: list[str | Column] = ["run", *FORECASTER] if "run" in skill else [*FORECASTER]
    columns += [column(name, group="Forecasts") for name in errors]
    caption = (
        "Theil's U is the error as a multiple of no change's, averaged over symbols: below 1 is "
        "better. Raw is the model's own forecast, and shrunk is that scaled by the trust it had "
        "earned at the time."
    )
    if performance is not None:
        columns += [
            column(name, name=prefix + name, group=group)
            for prefix, group in BASES.items()
            for name in [*TRADING, "trading"]
        ]
        caption += " Returns are after costs; excess is yearly, above a same-exposure benchmark."

    frame = summarise(skill, performance, TRADING)
    if "run" in skill:
        return Table("Every run, model and horizon", frame, columns, caption)
    caption += " Click a row for its details, or a heading to sort."
    return Table("Every model and horizon", frame, columns, caption, picks=tuple(FORECASTER))
