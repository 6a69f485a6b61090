"""A symbol's bars as the forecasters see them: log moves, free of price level and currency."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from walkcast.data import Bars

Array = NDArray[np.floating]

WINDOW = 256
"""Bars that each origin looks back over, its own included."""

GRAIN = 2.0**-22
"""Moves are whole multiples of this, about 0.002 bp.

A change of currency then leaves them the same bit for bit, and their running sums are exact.
"""


@dataclass(frozen=True, eq=False)
class History:
    """Consecutive origins, and the `WINDOW - 1` bars that lead up to the first of them.

    `series` spans both, with zeros before the first real bar: `close` is the log return; `open`,
    `high` and `low` are logs relative to the same bar's close; `volume` is the log change; `seen`
    is 1 on real bars. `features` are the user's columns, laid out alike, with NaN before their
    first value. Per origin, `member` says whether the symbol was in the universe, and `context` is
    what a pooled run knows about the other symbols.
    """

    symbol: str
    dates: NDArray[np.datetime64]
    series: Mapping[str, Array]
    features: Mapping[str, Array]
    member: NDArray[np.bool_]
    context: Mapping[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, bars: Bars) -> Self:
        frame = bars.filled()
        close = frame["close"].to_numpy()
        volume = frame["volume"].where(frame["volume"] > 0).ffill().to_numpy()

        moves = {name: frame[name].to_numpy() / close for name in ("open", "high", "low")}
        moves["close"] = close / np.r_[np.nan, close[:-1]]
        moves["volume"] = volume / np.r_[np.nan, volume[:-1]]
        series = {
            name: _padded(np.round(np.log(ratio) / GRAIN) * GRAIN) for name, ratio in moves.items()
        }
        series["seen"] = _padded(np.ones(len(close)))

        unknown = np.full(WINDOW - 1, np.nan)
        features = {name: np.r_[unknown, frame[name].ffill()] for name in bars.features}
        dates = bars.dates.to_numpy("datetime64[D]")
        return cls(bars.symbol, dates, series, features, np.ones(len(dates), bool))

    def __len__(self) -> int:
        return len(self.dates)

    def __getitem__(self, origins: range) -> Self:
        """Those origins alone, with no trace of any later bar."""
        own = slice(origins.start, origins.stop)
        led = slice(origins.start, origins.stop + WINDOW - 1)
        return replace(
            self,
            dates=self.dates[own],
            member=self.member[own],
            series={name: values[led] for name, values in self.series.items()},
            features={name: values[led] for name, values in self.features.items()},
            context={name: values[own] for name, values in self.context.items()},
        )

    @property
    def returns(self) -> Array:
        """Each origin's own log return."""
        return self.series["close"][WINDOW - 1 :]

    def outcomes(self, horizon: int) -> Array:
        """The log return over the `horizon` bars after each origin; NaN past the last bar."""
        level = np.cumsum(self.returns)
        total = np.full(len(level), np.nan)
        total[:-horizon] = level[horizon:] - level[:-horizon]
        return total

    def levels(self, name: str) -> Array:
        """The log price or log volume, up to a constant."""
        if name == "volume":
            return np.cumsum(self.series["volume"])
        close = np.cumsum(self.series["close"])
        return close if name == "close" else close + self.series[name]


def windows(values: Array) -> Array:
    """A view of shape (origins, WINDOW): what each origin has seen, oldest first."""
    return sliding_window_view(values, WINDOW)


def _padded(values: Array) -> Array:
    # Adding zero turns -0.0 into 0.0, so that equal moves hash alike.
    return np.r_[np.zeros(WINDOW - 1), np.nan_to_num(values, nan=0, posinf=0, neginf=0) + 0.0]
