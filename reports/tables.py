"""What a run hands to the reports."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from walkcast.reports.packed import Packed

BASELINES = ("naive", "drift")
HOLD = "buy-and-hold"
FORECASTER = ["model", "horizon"]
PORTFOLIO = ["model", "horizon", "basis"]


@dataclass(frozen=True, eq=False)
class Tables:
    """A run's tables, as in its folder. The four trading tables are None for an evaluation.

    `prices` has symbol, date, open and close from the first origin on. `repeats` and
    `repeat_performance` are the metrics and the performance of every seed, with a `seed` column.
    `info` is the content of run.json. A very large run's weights are packed, a portfolio a part.
    """

    forecasts: pd.DataFrame
    prices: pd.DataFrame
    weights: pd.DataFrame | Packed | None = None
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

    @property
    def left_out(self) -> list[str]:
        """The symbols that were asked for and refused, which every portfolio therefore lacks."""
        return self.info.get("left_out", [])

    @property
    def doubts(self) -> list[str]:
        """Why the inputs seem to hold the future. With any, the run gets no verdict."""
        return self.info.get("doubts", [])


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


def split(
    table: pd.DataFrame, keys: list[str]
) -> Iterator[tuple[tuple[Any, ...], dict[str, np.ndarray]]]:
    """Each group's key and columns, without the cost of a frame for each."""
    columns = {name: table[name].to_numpy() for name in table}
    for key, rows in group_rows(table, keys).items():
        yield key, {name: values[rows] for name, values in columns.items()}


def group_rows(table: pd.DataFrame, keys: list[str]) -> dict[Any, np.ndarray]:
    """The row numbers of each group of two or more keys, in order of appearance."""
    groups = table.groupby(keys, observed=True, sort=False).indices
    return {
        tuple(part.item() if isinstance(part, np.generic) else part for part in key): rows
        for key, rows in sorted(groups.items(), key=lambda group: group[1][0])
    }
