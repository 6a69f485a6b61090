"""Opens that a vendor filled in with the close before them.

An order filled at such an open gets the very price that decided it. A market that never shuts does
open at its last close, so the proof is in the bars that follow a weekend or a holiday.
"""

from dataclasses import replace

import numpy as np

from walkcast.data.bars import Bars
from walkcast.data.wording import tally

ROUND_THE_CLOCK = ("24/7", "24/5")
ROUNDING = 1e-6

# Of the last WINDOW bars that moved, so many must be copies, and so many of those follow a break.
WINDOW = 20
COPIES = 15
COPIES_AFTER_BREAKS = 2


def without_copied_opens(bars: Bars) -> Bars:
    """The bars with such opens missing, and a note. No later bar is consulted."""
    if bars.calendar in ROUND_THE_CLOCK or len(bars) < COPIES:
        return bars
    copied = _copied(bars)
    if not copied.any():
        return bars
    days = bars.dates.to_numpy()[copied]
    note = tally(days, "open", "that only repeated the last close read as missing")
    frame = bars.frame.assign(open=bars.frame["open"].mask(copied))
    return replace(bars, frame=frame, notes=(*bars.notes, *note))


def _copied(bars: Bars) -> np.ndarray:
    opening, high, low, close, quoted = (
        bars.frame[name].to_numpy() for name in ("open", "high", "low", "close", "unadjusted")
    )
    # On the day of a dividend, only the prices as quoted are equal.
    quoted_open = opening * quoted / np.where(close == 0, np.nan, close)
    copies = _repeats(opening, close) | _repeats(quoted_open, quoted)

    moved = (high > low) | ~_repeats(close, close)
    days = bars.dates.to_numpy()[moved]
    after_break = np.diff(days, prepend=days[:1]) > np.timedelta64(1, "D")
    habit = (_trailing(copies[moved]) >= COPIES) & (
        _trailing(copies[moved] & after_break) >= COPIES_AFTER_BREAKS
    )
    return copies & habit[np.cumsum(moved) - 1]


def _repeats(prices: np.ndarray, close: np.ndarray) -> np.ndarray:
    return np.abs(prices - np.r_[np.nan, close[:-1]]) <= ROUNDING * np.abs(prices)


def _trailing(flags: np.ndarray) -> np.ndarray:
    return np.convolve(flags, np.ones(WINDOW))[: len(flags)]
