"""One symbol's clean price history."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import pandas as pd

PRICES = ["open", "high", "low", "close"]
COLUMNS = [*PRICES, "volume", "unadjusted"]


@dataclass(frozen=True, eq=False)
class Bars:
    """Daily or weekly bars, oldest first.

    `frame` is indexed by `date`: unique, zoneless midnights, the exchange's own dates. Its float
    columns are `COLUMNS` and then the extra features that were asked for. Open, high, low and close
    are total-return prices; `unadjusted` is the close as quoted. Only the two closes are never NaN.
    `calendar` is an exchange_calendars name, which gives the sessions and their closing times.
    `notes` say what was dropped or assumed; `reading` says how the source was understood.
    """

    symbol: str
    frame: pd.DataFrame
    calendar: str | None = None
    currency: str | None = None
    notes: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.frame.index)

    @property
    def features(self) -> list[str]:
        return [name for name in self.frame.columns if name not in COLUMNS]

    def until(self, end: date | pd.Timestamp) -> Self:
        """The bars up to and including `end`."""
        return replace(self, frame=self.frame.loc[: pd.Timestamp(end)])

    def filled(self) -> pd.DataFrame:
        """The frame with the close standing in for a missing open, high or low."""
        close = self.frame["close"]
        return self.frame.assign(**{name: self.frame[name].fillna(close) for name in PRICES[:3]})
