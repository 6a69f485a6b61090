"""The feeds of a user's backtrader strategy, which hold no bar before its day has come."""

from collections.abc import Iterator
from typing import Any

import backtrader as bt
import numpy as np
import pandas as pd

from walkcast.data.errors import InputError

FORECAST_LINES = ("expected", "forecast", "raw", "lower", "upper", "trust", "volatility", "scale")
LINES = ("datetime", "open", "high", "low", "close", "volume", *FORECAST_LINES)


class LookAheadError(InputError):
    """A strategy asked for a bar that had not closed yet. `date` is the day it did so."""

    date: pd.Timestamp | None = None


class Clock:
    """The date being loaded, as backtrader counts it, and any attempt to read beyond it."""

    def __init__(self, numbers: np.ndarray) -> None:
        self._numbers: Iterator[float] = iter(numbers.tolist())
        self.violation: LookAheadError | None = None
        self.today = self.upcoming = next(self._numbers)

    def tick(self) -> None:
        self.today, self.upcoming = self.upcoming, next(self._numbers, np.nan)


class PastLine(bt.LineBuffer):
    """A line that refuses a read of the future, and remembers it in case the error is caught.

    Before the first bar it reads NaN, where backtrader would wrap round to the newest.
    """

    clock: Clock
    label: str

    def __getitem__(self, ago: int) -> float:
        if ago > 0:
            self._refuse(ago)
        return self.array[self._idx + ago] if -ago <= self._idx else np.nan

    def get(self, ago: int = 0, size: int = 1) -> Any:
        if ago > 0:
            self._refuse(ago)
        return super().get(ago, size)

    def _refuse(self, ago: int) -> None:
        date = pd.Timestamp(bt.num2date(self.clock.today))
        error = LookAheadError(
            f"The strategy looks ahead: on {date.date()} it read {self.label}[{ago}], "
            "a bar that had not closed yet. Read [0] or earlier."
        )
        error.date = date
        self.clock.violation = self.clock.violation or error
        raise error


class Feed(bt.feed.DataBase):
    """One symbol's bars and forecasts, from an array with a column for each of `LINES`."""

    lines: Any = FORECAST_LINES

    def __init__(self, symbol: str, rows: np.ndarray, clock: Clock, horizon: int) -> None:
        self.p.name, self.horizon = symbol, horizon
        self._rows, self._days = rows, clock
        self._loaded = 0
        self._filled = [getattr(self.lines, name) for name in LINES]
        for name, line in zip(LINES, self._filled, strict=True):
            line.__class__ = PastLine
            line.clock, line.label = clock, f"{symbol}'s {name}"

    def buflen(self, line: int = 0) -> int:
        """Nobody knows that a bar is the last."""
        return len(self) + 1

    def next(self, datamaster: Any = None, ticks: bool = True) -> bool:
        rows = self._rows
        if self._loaded == len(rows) or rows[self._loaded, 0] != self._days.upcoming:
            return False

        self.lines.openinterest.forward()
        for line, value in zip(self._filled, rows[self._loaded].tolist(), strict=True):
            line.array.append(value)
            line._idx += 1
            line.lencount += 1
        self._loaded += 1
        return True

    def _tick_fill(self, force: bool = False) -> None:
        """Daily bars have no ticks, and the broker reads the lines when there are none."""
