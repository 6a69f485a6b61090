"""Bars as they were first seen, with each new one chained on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from walkcast.data import Bars, InputError
from walkcast.data.bars import PRICES
from walkcast.data.wording import count, day, tally

FEWEST_SHARED = 5
COMPARED = 60
UNLIKE = 0.1
"""The median difference in returns, as a share of the mean move, that marks another instrument."""

CORRECTION = 1e-3
SMALLEST_SPLIT = 0.15


@dataclass(frozen=True, eq=False)
class Seen:
    """A symbol's record. `bars` stay in the prices and shares of the day they were first read.

    `quoted` is each bar's real close when it arrived. The journal begins at the origin `since`.
    """

    bars: Bars
    quoted: pd.Series
    since: pd.Timestamp

    @classmethod
    def of(cls, bars: Bars) -> Self:
        return cls(bars, bars.frame["unadjusted"], bars.dates[-1])

    @property
    def last(self) -> pd.Timestamp:
        return self.bars.dates[-1]

    def until(self, end: pd.Timestamp) -> Self:
        return replace(self, bars=self.bars.until(end), quoted=self.quoted.loc[:end])


def chained(seen: Seen, fresh: Bars) -> Seen:
    """The record with the source's later bars, which keep the returns that the source gives them.

    A split or a dividend rescales the source's whole history, so scaling the new bars to meet the
    record at the last shared date undoes it. Money traded, volume × unadjusted, is kept as well.
    """
    old, new = seen.bars.frame, fresh.frame
    shared = old.index.intersection(new.index)
    notes = [*fresh.notes, *_corrections(seen, fresh, shared)]

    anchor = shared[-1]
    later = new.loc[new.index > seen.last]
    if fresh.dates[-1] < seen.last:
        notes.append(
            f"the source now ends on {day(fresh.dates[-1])}; the bars up to {day(seen.last)} stand"
        )
    if not np.isclose(quote := new.at[anchor, "unadjusted"], seen.quoted[anchor], CORRECTION, 0):
        notes.append(
            f"the close of {day(anchor)} was {seen.quoted[anchor]:g} and is now {quote:g}; after a "
            "split, give positions in the new shares"
        )

    price, shares = old.at[anchor, "close"] / new.at[anchor, "close"], _shares(seen, fresh, shared)
    scaled = later.assign(
        **{name: later[name] * price for name in PRICES},
        volume=later["volume"] * shares,
        unadjusted=later["unadjusted"] / shares,
    )
    bars = replace(fresh, frame=pd.concat([old, scaled[old.columns]]), notes=tuple(notes))
    return Seen(bars, pd.concat([seen.quoted, later["unadjusted"]]), seen.since)


def _corrections(seen: Seen, fresh: Bars, shared: pd.Index) -> tuple[str, ...]:
    """A note on the returns that the source has changed. If most have, it is refused."""
    if len(shared) < min(FEWEST_SHARED, len(seen.bars)):
        raise InputError(
            f"its source shares only {count(len(shared), 'date')} with the record, which ends on "
            f"{day(seen.last)}. Include the last {FEWEST_SHARED} recorded bars in it."
        )

    recorded, read = (np.diff(np.log(own.frame["close"][shared])) for own in (seen.bars, fresh))
    gaps, recent = np.abs(recorded - read), slice(-COMPARED, None)
    if len(gaps) and np.median(gaps[recent]) > UNLIKE * np.abs(recorded[recent]).mean() + 1e-6:
        raise InputError(
            f"its source's returns up to {day(shared[-1])} are not the recorded ones, so it seems "
            "to be another instrument. Restore the source, or give that one another name."
        )

    changed = shared[1:][gaps > CORRECTION].to_numpy()
    within = fresh.dates[(fresh.dates > seen.bars.dates[0]) & (fresh.dates < seen.last)]
    return (
        *tally(changed, "return", "changed in the source, and kept as recorded"),
        *tally(within.difference(shared).to_numpy(), "bar", "inserted in the source, and left out"),
    )


def _shares(seen: Seen, fresh: Bars, shared: pd.Index) -> float:
    """Recorded shares per share of the source.

    Vendors revise recent volumes a little, and following that would drift. Only a change that is
    even or large is a split.
    """
    before = seen.quoted.iloc[-1] / seen.bars.frame["unadjusted"].iloc[-1]
    recorded, read = (own.frame["volume"][shared[-COMPARED:]] for own in (seen.bars, fresh))
    ratios = (recorded / read)[(recorded > 0) & (read > 0)]
    if ratios.empty:
        return before

    now = ratios.median()
    even = (ratios / now - 1).abs().median() < CORRECTION / 10
    return now if even or abs(np.log(now / before)) > SMALLEST_SPLIT else before
