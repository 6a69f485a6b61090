"""What a run hands to the reports."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

BASELINES = ("naive", "drift")
HOLD = "buy-and-hold"
FORECASTER = ["model", "horizon"]
PORTFOLIO = ["model", "horizon", "basis"]


@dataclass(frozen=True, eq=False)
class Tables:
    """A run's tables, as in its folder. The four trading tables are None for an evaluation.

    `prices` has symbol, date, open and close from the first origin on. `repeats` and
    `repeat_performance` are the metrics and the performance of every seed, with a `seed` column.
    `info` is the content of run.json.
    """

    forecasts: pd.DataFrame
    prices: pd.DataFrame
    weights: pd.DataFrame | None = None
    fills: pd.DataFrame | None = None
    equity: pd.DataFrame | None = None
    trades: pd.DataFrame | None = None
    importance: pd.DataFrame = field(default_factory=pd.DataFrame)
    repeats: pd.DataFrame | None = None
    repeat_performance: pd.DataFrame | None = None
    info: dict[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, Any]:
        return self.info.get("settings", {})

    @property
    def interval(self) -> float:
        return self.settings.get("interval", 0.9)


def contenders(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the models on trial: all but the baselines, unless there are no others."""
    table = table[table["model"] != HOLD]
    others = table[~table["model"].isin(BASELINES)]
    return others if len(others) else table


def stack(parts: list[dict[str, Any]]) -> pd.DataFrame:
    """One table from groups of columns, each a mix of equally long arrays and single labels."""
    if not parts:
        return pd.DataFrame()
    lengths = [
        max(np.size(column) for column in part.values() if np.ndim(column)) for part in parts
    ]
    return pd.DataFrame(
        {
            name: np.concatenate(
                [np.broadcast_to(part[name], n) for part, n in zip(parts, lengths, strict=True)]
            )
            for name in parts[0]
        }
    )
