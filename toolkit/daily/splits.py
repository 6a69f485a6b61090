"""Splits since the state began. Until positions are in the new shares, they size no order."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

SMALLEST_SPLIT = 0.15
"""A smaller change in a log price is a dividend, unless the volumes were rescaled to match."""

ROUNDING = 0.01


@dataclass(frozen=True)
class NewShares:
    """`ratio` new shares for each old one, first seen when the last bar was that of `date`."""

    date: str
    ratio: float

    def __str__(self) -> str:
        larger = Fraction(max(self.ratio, 1 / self.ratio)).limit_denominator(20)
        ratio = larger if self.ratio > 1 else 1 / larger
        return f"{ratio.numerator}-for-{ratio.denominator} split"

    def token(self, symbol: str) -> str:
        """What --new-shares takes. With the date, one left in cron confirms no later split."""
        return f"{symbol}:{self.date}"


def split_ratio(worth: np.ndarray, by_volume: float = 1.0) -> float:
    """New shares per old one, from the real price of one total-return unit at successive times.

    That price drops on a split, whether the source rewrites its history or --split adjusts it.
    """
    drops = -np.diff(np.log(worth))
    matched = np.abs(drops - np.log(by_volume)) < ROUNDING
    if abs(np.log(by_volume)) > 2 * ROUNDING and matched.any():
        return float(by_volume)
    return float(np.exp(drops[np.abs(drops) > SMALLEST_SPLIT].sum()))


def compounded(earlier: NewShares | None, ratio: float, date: pd.Timestamp) -> NewShares | None:
    """A source that takes its split back leaves none."""
    if ratio == 1:
        return earlier
    ratio *= earlier.ratio if earlier else 1
    return NewShares(f"{date:%Y-%m-%d}", ratio) if abs(np.log(ratio)) > ROUNDING else None
