"""Trailing volatility: the unit in which every label, input and error is measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from walkcast.forecasters.history import WINDOW, Array, History

DECAY = 0.94
"""Of the recent variance's exponential weights, per bar."""

PERSISTENCE = 0.97
"""The share of the gap between recent and usual variance that is left after one more bar."""

RECENT_SHARE = 0.8
FLOOR = 1e-4


@dataclass(frozen=True, eq=False)
class Volatility:
    """Variances per origin: `recent` weights the last weeks, `usual` the whole window evenly."""

    recent: Array
    usual: Array

    @classmethod
    def of(cls, history: History) -> Self:
        squares, seen = history.series["close"] ** 2, history.series["seen"]

        def mean(weights: Array) -> Array:
            return np.convolve(squares, weights, "valid") / np.convolve(seen, weights, "valid")

        return cls(mean(DECAY ** np.arange(WINDOW)), mean(np.ones(WINDOW)))

    def over(self, horizon: int) -> Array:
        """The standard deviation of the log return over the next `horizon` bars."""
        share = RECENT_SHARE * np.mean(PERSISTENCE ** np.arange(horizon))
        variance = share * self.recent + (1 - share) * self.usual + FLOOR**2
        # Single precision hides how a sum's last bit depends on where its array starts.
        return np.sqrt(horizon * variance).astype(np.float32).astype(float)
