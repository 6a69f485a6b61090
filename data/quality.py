"""Gaps, stale stretches and impossible bars."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from walkcast.data.bars import PRICES, Bars
from walkcast.data.calendars import is_weekly, sessions_between
from walkcast.data.errors import InputError
from walkcast.data.wording import day

ROUNDING = 1e-4
STALE_BARS = 5
HOLIDAY_SESSIONS = 2


class Stretch(NamedTuple):
    first: pd.Timestamp
    last: pd.Timestamp
    length: int


def impossible(prices: Mapping[str, np.ndarray] | pd.DataFrame) -> np.ndarray:
    """Which bars have a price above their high or below their low, by more than rounding."""
    table = np.array([prices[name] for name in PRICES])
    _, high, low, close = table
    slack = ROUNDING * np.abs(close)
    return ((table > high + slack) | (table < low - slack)).any(axis=0)


def not_positive(bars: Bars) -> np.ndarray:
    return (bars.frame[[*PRICES, "unadjusted"]].to_numpy() <= 0).any(axis=1)


def refuse_not_positive(bars: Bars) -> None:
    bad = not_positive(bars)
    if bad.any():
        first = int(bad.argmax())
        remedy = "Remove the bars up to the last such one, or stop before it with --end."
        if bars.frame["close"].iloc[first] <= 0 < bars.frame["unadjusted"].iloc[first]:
            remedy = "The adjusted close is at fault: --no-total-return leaves it out."
        raise InputError(
            f"{bars.symbol} has a price of {bars.frame[PRICES].iloc[first].min():g} on "
            f"{day(bars.dates[first])}, and returns need prices above zero. {remedy}"
        )


def gaps(bars: Bars) -> list[Stretch]:
    """Runs of missing sessions or weeks. Without a calendar, two days may be a holiday."""
    dates = bars.dates
    if is_weekly(bars):
        weeks = np.rint(np.diff(dates) / np.timedelta64(7, "D")).astype(int)
        week = pd.Timedelta(weeks=1)
        return [
            Stretch(dates[at] + week, dates[at + 1] - week, weeks[at] - 1)
            for at in np.flatnonzero(weeks > 1)
        ]

    sessions = sessions_between(bars, dates[0], dates[-1])
    allowed = 0 if bars.calendar or sessions.day_of_week.nunique() == 7 else HOLIDAY_SESSIONS
    return _runs(sessions, ~sessions.isin(dates), allowed + 1)


def stale_stretches(bars: Bars) -> list[Stretch]:
    """Runs of bars that repeat the close before them."""
    return _runs(bars.dates, bars.frame["unadjusted"].diff().eq(0).to_numpy(), STALE_BARS - 1)


def _runs(dates: pd.DatetimeIndex, flags: np.ndarray, shortest: int) -> list[Stretch]:
    edges = np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)
    return [
        Stretch(dates[start], dates[stop - 1], int(stop - start))
        for start, stop in edges
        if stop - start >= shortest
    ]
