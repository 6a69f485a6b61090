"""Stop-loss, trailing and take-profit levels for every position."""

from collections.abc import Iterator

import numpy as np

from walkcast.strategies.settings import TradingSettings


class Stops:
    """Levels follow each position's average `entry` price and its `best` close since it opened."""

    def __init__(self, symbols: int, settings: TradingSettings) -> None:
        fractions = (settings.stop_loss, settings.trailing_stop, settings.take_profit)
        self.active = any(fractions)
        self._loss, self._trail, self._gain = (each or np.nan for each in fractions)
        self.side = np.zeros(symbols)
        self.entry = np.full(symbols, np.nan)
        self.best = np.full(symbols, np.nan)

    def follow_fill(self, column: int, shares: float, entry: float) -> None:
        side = (shares > 0) - (shares < 0)
        self.entry[column] = entry if side else np.nan
        if side != self.side[column]:
            self.side[column] = side
            self.best[column] = self.entry[column]

    def follow_close(self, close: np.ndarray) -> None:
        self.best = np.where(self.side * close > self.side * self.best, close, self.best)

    def levels(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nearer stop, whether that is the trailing one, and the take-profit. NaN is none."""
        side = self.side
        fixed = self.entry * (1 - side * self._loss)
        trailing = self.best * (1 - side * self._trail)
        trails = (side * trailing > side * fixed) | np.isnan(fixed)
        return np.where(trails, trailing, fixed), trails, self.entry * (1 + side * self._gain)

    def touched(
        self, opening: np.ndarray, high: np.ndarray, low: np.ndarray
    ) -> Iterator[tuple[int, float, str]]:
        """The symbol, price and reason of each exit within these ranges.

        A level that the open has jumped fills at the open. A bar does not say which end it reached
        first, so where it spans both levels the stop is taken.
        """
        side = self.side.copy()
        stop, trails, take = self.levels()
        stopped = np.where(side > 0, low <= stop, high >= stop)
        taken = np.where(side > 0, high >= take, low <= take)

        for column in np.flatnonzero(stopped | taken).tolist():
            worse, better = (min, max) if side[column] > 0 else (max, min)
            if stopped[column]:
                reason = "trailing-stop" if trails[column] else "stop-loss"
                yield column, float(worse(opening[column], stop[column])), reason
            else:
                yield column, float(better(opening[column], take[column])), "take-profit"
