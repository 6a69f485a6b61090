"""Bars as they were first seen, with each new one chained on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from walkcast.daily.splits import SMALLEST_SPLIT, NewShares, compounded, split_ratio
from walkcast.data import Bars, InputError
from walkcast.data.bars import PRICES
from walkcast.data.wording import count, day, tally

FEWEST_SHARED = 5
COMPARED = 60
UNLIKE = 0.1
"""The median difference in returns, as a share of the mean move, that marks another instrument."""

CORRECTION = 1e-3


@dataclass(frozen=True, eq=False)
class Seen:
    """A symbol's record. `bars` stay in the prices and shares of the day they were first read.

    `quoted` is each bar's real close when it arrived. The journal begins at the origin `since`.
    `quote` is the last close as the source gave it last, which a split overnight changes. `split`
    stays until the user confirms that the positions are in its shares.
    """

    bars: Bars
    quoted: pd.Series
    since: pd.Timestamp
    quote: float
    split: NewShares | None

    @classmethod
    def of(cls, bars: Bars) -> Self:
        quoted, last = bars.frame["unadjusted"], bars.dates[-1]
        ratio = split_ratio((quoted / bars.frame["close"]).to_numpy()[-2:])
        return cls(bars, quoted, last, quoted.iloc[-1], compounded(None, ratio, last))

    @property
    def last(self) -> pd.Timestamp:
        return self.bars.dates[-1]

    @property
    def shares(self) -> float:
        """Recorded shares per share of the source, when the last bar arrived."""
        return self.quoted.iloc[-1] / self.bars.frame["unadjusted"].iloc[-1]

    def until(self, end: pd.Timestamp) -> Self:
        if end >= self.last:
            return self
        quoted = self.quoted.loc[:end]
        quote = quoted.iloc[-1] if len(quoted) else np.nan
        split = self.split if self.split and self.split.date <= day(end) else None
        return replace(self, bars=self.bars.until(end), quoted=quoted, quote=quote, split=split)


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

    price, shares = old.at[anchor, "close"] / new.at[anchor, "close"], _shares(seen, fresh, shared)
    scaled = later.assign(
        **{name: later[name] * price for name in PRICES},
        volume=later["volume"] * shares,
        unadjusted=later["unadjusted"] / shares,
    )
    bars = replace(fresh, frame=pd.concat([old, scaled[old.columns]]), notes=tuple(notes))

    recent = new.loc[seen.last :]
    worth = np.r_[
        seen.quote / old["close"].iloc[-1], recent["unadjusted"] / (recent["close"] * price)
    ]
    return Seen(
        bars,
        pd.concat([seen.quoted, later["unadjusted"]]),
        seen.since,
        recent["unadjusted"].iloc[-1] if len(recent) else seen.quote,
        compounded(seen.split, split_ratio(worth, seen.shares / shares), bars.dates[-1]),
    )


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
    before = seen.shares
    recorded, read = (own.frame["volume"][shared[-COMPARED:]] for own in (seen.bars, fresh))
    ratios = (recorded / read)[(recorded > 0) & (read > 0)]
    if ratios.empty:
        return before

    now = ratios.median()
    even = (ratios / now - 1).abs().median() < CORRECTION / 10
    return now if even or abs(np.log(now / before)) > SMALLEST_SPLIT else before
