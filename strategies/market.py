"""All symbols' bars on one calendar."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from walkcast.data.bars import PRICES, Bars
from walkcast.data.errors import InputError

DELISTING_DAYS = 30

# Vendors round adjusted prices, so a repeated close can differ by about this share of itself.
ROUNDING = 1e-6


class Market:
    """Arrays of days by symbols, over the union of the symbols' dates from `start` on.

    A symbol is `live` on a day when it has a bar, and `tradable` unless that bar is stale.
    Between its bars all four prices are its last close. It is `present` from its first bar until
    it has had none for `DELISTING_DAYS`.
    """

    def __init__(self, bars: Sequence[Bars], start: pd.Timestamp) -> None:
        self.bars = sorted(bars, key=lambda each: each.symbol)
        self.symbols = pd.Index([each.symbol for each in self.bars], dtype="str")
        if self.symbols.has_duplicates:
            twice = self.symbols[self.symbols.duplicated()][0]
            raise InputError(f"Two sources have the symbol {twice}. Rename or drop one of them.")

        own_dates = [each.frame.index.to_numpy() for each in self.bars]
        self._firsts = [int(dates.searchsorted(start.to_datetime64())) for dates in own_dates]
        own_dates = [dates[first:] for dates, first in zip(own_dates, self._firsts, strict=True)]
        union = np.sort(pd.unique(np.concatenate(own_dates)))
        self._rows = [union.searchsorted(dates) for dates in own_dates]
        self.dates = pd.DatetimeIndex(union)
        self.shape = (len(union), len(self.bars))

        self.live = np.zeros(self.shape, dtype=bool)
        self.tradable = np.zeros(self.shape, dtype=bool)
        self.no_open = np.zeros(self.shape, dtype=bool)
        prices = np.ones((len(PRICES), *self.shape))
        for column, (first, rows) in enumerate(zip(self._firsts, self._rows, strict=True)):
            frame = self.bars[column].frame
            values = frame.to_numpy(dtype=float)
            opening, high, low, close, volume = (
                values[:, frame.columns.get_loc(name)] for name in [*PRICES, "volume"]
            )
            ohlc = tradable_range(opening, high, low, close)
            halted = _stale(np.array([opening, high, low, close]), volume)
            prices[:, rows, column] = ohlc[:, first:]
            self.live[rows, column] = True
            self.tradable[rows, column] = ~halted[first:]
            self.no_open[rows, column] = np.isnan(opening[first:])

        self.last_bar = latest(self.live)
        np.copyto(prices, take_rows(prices[3], self.last_bar), where=~self.live)
        self.open, self.high, self.low, self.close = prices

        elapsed = (self.dates - self.dates[0]).days.to_numpy(dtype=np.int32)
        self.years = np.diff(elapsed, prepend=0) / 365
        silence = elapsed[:, None] - elapsed[self.last_bar]
        self.present = (self.last_bar >= 0) & (silence < DELISTING_DAYS)

    @cached_property
    def volume(self) -> np.ndarray:
        """Shares traded, counted at the total-return price as positions are. Unknown is zero."""
        frames = (each.frame for each in self.bars)
        volumes = [(f["volume"] * f["unadjusted"] / f["close"]).to_numpy() for f in frames]
        return np.nan_to_num(self._aligned(volumes))

    @cached_property
    def bars_per_year(self) -> np.ndarray:
        """Each symbol's pace over its trailing 256 bars."""
        paces = []
        for each in self.bars:
            days = each.frame.index.to_numpy().astype("datetime64[D]").astype(int)
            bar = np.arange(len(days))
            back = np.minimum(bar, 256)
            paces.append(365.25 * np.maximum(back, 1) / np.maximum(days - days[bar - back], 1))
        return self.carried(self._aligned(paces))

    def carried(self, values: np.ndarray) -> np.ndarray:
        """The value at each symbol's latest bar, and NaN while the symbol is not present."""
        return np.where(self.present, take_rows(values, self.last_bar), np.nan)

    def _aligned(self, series: list[np.ndarray]) -> np.ndarray:
        table = np.full(self.shape, np.nan)
        for column, values in enumerate(series):
            table[self._rows[column], column] = values[self._firsts[column] :]
        return table


def _stale(prices: np.ndarray, volume: np.ndarray) -> np.ndarray:
    """Which bars repeat the last close, or the whole last bar, with no volume of their own."""
    close = prices[3]
    changed = np.abs(np.diff(prices, prepend=np.nan)) > ROUNDING * close
    has_range = (np.abs(prices - close) > ROUNDING * close).any(axis=0)
    repeats = ~changed[3] & ~(has_range & changed.any(axis=0))
    repeats[:1] = False
    return repeats & (~(volume > 0) | (np.diff(volume, prepend=np.nan) == 0))


def tradable_range(
    opening: np.ndarray, high: np.ndarray, low: np.ndarray, close: np.ndarray
) -> np.ndarray:
    """Open, high, low and close without gaps.

    A bar without an open trades at its close, when its high and low are already past.
    """
    high, low = np.fmax(high, np.fmax(opening, close)), np.fmin(low, np.fmin(opening, close))
    return np.where(np.isnan(opening), close, [opening, high, low, close])


def latest(mask: np.ndarray) -> np.ndarray:
    """For each day and symbol, the last day so far on which `mask` held, or -1."""
    days = np.arange(len(mask), dtype=np.int32)[:, None]
    return np.maximum.accumulate(np.where(mask, days, np.int32(-1)), axis=0)


def take_rows(values: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Each symbol's value on the given days. Day -1 reads the first day, never the last."""
    return np.take_along_axis(values, np.maximum(days, 0), axis=0)


def held_from(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The value from the last day on which `mask` held, and zero before the first."""
    days = latest(mask)
    return np.where(days >= 0, take_rows(values, days), 0.0)
