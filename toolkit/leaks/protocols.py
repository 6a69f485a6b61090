"""The ways in which an evaluation can look ahead, each as a change to what a `Hybrid` is given."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from walkcast.forecasters.decomposition import TAIL, Decomposition
from walkcast.forecasters.features import Features, Sample
from walkcast.forecasters.forecaster import generator
from walkcast.forecasters.history import WINDOW, Array, History
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.forecasters.rows import Index, Rows
from walkcast.forecasters.volatility import Volatility


@dataclass(frozen=True)
class Protocol:
    name: str
    decomposition: bool = False
    scaling: bool = False
    same_day: bool = False
    shuffled: bool = False

    def applies_to(self, hybrid: Hybrid) -> bool:
        """ARIMA reads nothing but its own series, and needs its rows in order."""
        if self == PAPER:
            return True
        view = hybrid.features.view
        return not (
            (self.decomposition and hybrid.decomposition is None)
            or (self.same_day and view == "returns")
            or (self.shuffled and view in ("returns", "series"))
        )


PAPER = Protocol("paper", decomposition=True, scaling=True)
CAUSAL = Protocol("causal")
SWITCHES = (
    Protocol("whole-series decomposition", decomposition=True),
    Protocol("whole-series scaling", scaling=True),
    Protocol("same-day inputs", same_day=True),
    Protocol("shuffled k-fold", shuffled=True),
)


@dataclass(frozen=True)
class WholeScaled(Features):
    """Inputs and labels are divided by one `variance`, which the test rows helped to set."""

    variance: float = 0.0

    def volatility(self, sample: Sample) -> Volatility:
        everywhere = np.full(len(sample.history), self.variance)
        return Volatility(everywhere, everywhere)


def whole_scaled(features: Features, history: History) -> WholeScaled:
    return WholeScaled(features.decomposition, features.view, float(np.mean(history.returns**2)))


def whole_components(decomposition: Decomposition, history: History, channel: str) -> Array:
    """Shape (components, bars), from one decomposition of everything."""
    return decomposition.split(decomposition.signal(history, channel)[None, WINDOW - 1 :])[0]


def whole_tails(decomposition: Decomposition, history: History) -> Array:
    """What `Decomposition.tails` gives, but cut from components that have seen every bar."""
    channels = []
    for channel in decomposition.channels:
        components = whole_components(decomposition, history, channel)
        led = np.pad(components, ((0, 0), (TAIL - 1, 0)), "edge")
        tails = sliding_window_view(led, TAIL, axis=1).swapaxes(0, 1).copy()
        if channel == "volume" or not decomposition.of_returns:
            tails[:, -1] -= components.sum(axis=0)[:, None]
        channels.append(tails)
    return np.stack(channels, axis=1).astype(np.float32)


def with_target_bar(history: History, horizon: int) -> History:
    """Each origin is also told the open, high and low of the bar whose close it forecasts."""
    outcome, scale = history.outcomes(horizon), Volatility.of(history).over(horizon)
    told = {
        f"target {name}": np.nan_to_num(
            (outcome + np.roll(history.series[name][WINDOW - 1 :], -horizon)) / scale
        )
        for name in ("open", "high", "low")
    }
    return replace(history, context={**history.context, **told})


def shuffled_split(rows: Rows, share: float) -> tuple[Index, Index]:
    """Hold out rows from anywhere, so that each has neighbours on both sides to train on."""
    order = generator("shuffled", len(rows)).permutation(len(rows))
    held = max(1, round(share * len(rows)))
    return np.sort(order[held:]), np.sort(order[:held])
