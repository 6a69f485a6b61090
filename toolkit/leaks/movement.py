"""Comparing a run's outputs with those under another future."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from walkcast.leaks.findings import Kind, Leak
from walkcast.leaks.futures import Future

RELATIVE, ABSOLUTE = 1e-5, 1e-8
"""Smaller differences are rounding, which in single precision depends on the size of a batch."""

NOISE_MARGIN = 3.0
SERIES = ["name", "model", "basis", "symbol", "horizon"]


def moves(
    real: pd.DataFrame, other: pd.DataFrame, noise: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Where two aligned tables differ by more than rounding and the `noise` of each series."""
    allowed = ABSOLUTE + RELATIVE * real.abs()
    if noise is not None:
        own = noise.reindex(real.index.droplevel("origin")).fillna(0).to_numpy()
        allowed += NOISE_MARGIN * own
    return ((real - other).abs() > allowed) | (real.isna() != other.isna())


def noise_of(runs: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """For each series and column, the widest spread that identical runs show at any origin."""
    grouped = pd.concat(runs).groupby(level=[*SERIES, "origin"])
    return (grouped.max() - grouped.min()).groupby(level=SERIES).max()


def up_to(values: pd.DataFrame, cut: pd.Timestamp) -> pd.DataFrame:
    return values[values.index.get_level_values("origin") <= cut]


def first_moves(
    kind: Kind, real: pd.DataFrame, other: pd.DataFrame, moved: pd.DataFrame, future: Future
) -> list[Leak]:
    """Each name's earliest row that moved."""
    rows = moved.index.to_frame(index=False)[moved.any(axis=1).to_numpy()]
    leaks = []
    for row in rows.sort_values("origin", kind="stable").drop_duplicates("name").itertuples():
        column = int(moved.iloc[row.Index].to_numpy().argmax())
        what = str(moved.columns[column])
        was, became = (_number(table.iat[row.Index, column]) for table in (real, other))
        evidence = f"its {what} at horizon {row.horizon} went from {was} to {became} when {future}."
        leaks.append(Leak(kind, row.name, row.symbol, row.origin, what, evidence))
    return leaks


def _number(value: float) -> str:
    return "nothing" if np.isnan(value) else f"{value:.6g}"
