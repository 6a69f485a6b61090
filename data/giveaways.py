"""Columns that already hold the future.

Cutting the bars cannot change a value that was computed beforehand, so these are found by what they
know: a rank correlation with later bars that no honest input to a liquid market comes near.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkcast.data.bars import Bars

LEADS = range(1, 371)
SPANS = (2, 3, 5, 10, 21, 63, 126, 252)
PAST_SPANS = (1, 2, 3, 5, 10, 21, 63)
FEWEST_BARS = 40

OF_RETURNS = 0.6
OF_SIZES = 0.9
"""Volume and the size of a move can honestly be forecast, so only a near copy of them counts."""

STANDARD_ERRORS = 5.0


@dataclass(frozen=True)
class Giveaway:
    what: str
    correlation: float

    def __str__(self) -> str:
        return f"a rank correlation of {self.correlation:+.2f} with {self.what}"


def giveaway(values: pd.Series, bars: Bars, as_is: bool = False) -> Giveaway | None:
    """The later figure that `values`, by date, gives away most plainly, if there is one.

    Unless it is to be taken `as_is`, the column may be a level, such as a later close.
    """
    frame = bars.filled()
    values = values.reindex(frame.index)
    if values.count() < FEWEST_BARS:
        return None

    ranked = values.to_frame().rank(pct=True) if as_is else _views(values, frame)
    views = _beyond_the_past(ranked, np.log(frame["close"]))
    found = []
    for what, ranks, overlap, threshold in _targets(frame):
        correlation, count = _correlations(views, ranks)
        errors = np.arctanh(np.abs(correlation).clip(max=0.999)) * np.sqrt(
            np.maximum(count / overlap - 3, 0)
        )
        plain = (np.abs(correlation) >= threshold) & (errors >= STANDARD_ERRORS)
        found += [Giveaway(what, float(value)) for value in correlation[plain]]
    return max(found, key=lambda own: round(abs(own.correlation), 2), default=None)


def _views(values: pd.Series, frame: pd.DataFrame) -> pd.DataFrame:
    """The column as it is, as a change, and as a later price or volume beside today's."""
    ratios = [values / frame[name] for name in ("close", "unadjusted", "volume")]
    views = pd.concat([values, values.diff(), values / values.shift(), *ratios], axis=1)
    return views.replace([np.inf, -np.inf], np.nan).rank(pct=True)


def _beyond_the_past(views: pd.DataFrame, price: pd.Series) -> np.ndarray:
    """Less what past returns explain, so that a trend or a cycle in the prices accuses nobody."""
    past = pd.concat([price.diff(span) for span in PAST_SPANS], axis=1).rank(pct=True)
    design = np.column_stack([past.fillna(0.5), np.ones(len(past))])
    columns = views.to_numpy(copy=True)
    for column in columns.T:
        known = np.isfinite(column)
        column[known] -= design[known] @ np.linalg.lstsq(design[known], column[known])[0]
    return columns


def _targets(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series, int, float]]:
    """Each later figure's name, its ranks at the origin, its overlap, and its threshold."""
    close = frame["close"]
    returns = (close / close.shift()).rank(pct=True)
    for lead in LEADS:
        name = "the next bar's return" if lead == 1 else f"the return {lead} bars later"
        yield name, returns.shift(-lead), 1, OF_RETURNS
    for span in SPANS:
        later = (close.shift(-span) / close).rank(pct=True)
        yield f"the return over the next {span} bars", later, span, OF_RETURNS

    sizes = {name: frame[name] / close.shift() for name in ("open", "high", "low")}
    sizes["volume"] = frame["volume"] / frame["volume"].shift()
    sizes["range"] = frame["high"] / frame["low"]
    sizes["absolute return"] = np.log(close).diff().abs()
    for name, size in sizes.items():
        yield f"the next bar's {name}", size.rank(pct=True).shift(-1), 1, OF_SIZES


def _correlations(columns: np.ndarray, target: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each column's correlation with the target where both are known, and how often they are."""
    pair = np.array(np.broadcast_arrays(columns, target.to_numpy()[:, None]))
    known = np.isfinite(pair).all(axis=0)
    count = known.sum(axis=0)
    pair = np.where(known, pair, 0)
    first, second = (pair - pair.sum(axis=1, keepdims=True) / np.maximum(count, 1)) * known
    spread = np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0))
    return (first * second).sum(axis=0) / np.where(spread > 1e-6, spread, np.inf), count
