"""Turning a history and its components into rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from walkcast.forecasters.decomposition import Decomposition
from walkcast.forecasters.history import Array, History, windows
from walkcast.forecasters.indicators import indicators
from walkcast.forecasters.rows import Index, Rows
from walkcast.forecasters.volatility import Volatility

LIMIT = 5.0
"""Inputs and labels are clipped at this many standard deviations, so one crash rules no fit."""

SERIES_LAGS = 48

View = Literal["tails", "approximation", "series", "returns"]


@dataclass(frozen=True, eq=False)
class Sample:
    """All that a task may know of one symbol. It ends at the last bar that the task may see.

    `tails` is `Decomposition.tails(history)`. The first `skip` origins only feed later ones' lags.
    `bars` is there for forecasters that read prices themselves. `withheld` marks origins whose
    labels are kept from a fit.
    """

    history: History
    skip: int = 0
    tails: Array | None = None
    bars: pd.DataFrame | None = None
    withheld: NDArray[np.bool_] | bool = False

    def __len__(self) -> int:
        return len(self.history) - self.skip

    def outcomes(self, horizon: int) -> Array:
        return np.where(self.withheld, np.nan, self.history.outcomes(horizon))

    def origins(self, offset: int, stride: int) -> Index:
        """Counted from the last, so that they do not depend on how far back the sample reaches."""
        return np.arange(len(self.history) - 1 - offset, self.skip - 1, -stride)[::-1]


@dataclass(frozen=True)
class Features:
    """The feature builder. `view` says what is made of the components:

    - `tails`: each one's last values in the origin's own window;
    - `approximation`: the same for the smooth rest alone, dropping the details;
    - `series`: each one's last value at each earlier origin, series that sum to the log price;
    - `returns`: no components or indicators, only the whole window of returns.
    """

    decomposition: Decomposition | None = None
    view: View = "tails"

    @property
    def reach(self) -> int:
        """Earlier origins whose components a row needs."""
        return SERIES_LAGS - 1 if self.view == "series" else 0

    def rows(
        self, samples: Sequence[Sample], horizons: Sequence[int], stride: int = 1
    ) -> dict[int, Rows]:
        """Every origin's row at each horizon. A label that needs a later bar is NaN.

        With a `stride`, each symbol gives one row in that many, and the symbols take turns.
        """
        parts = [
            (sample, self.volatility(sample), sample.origins(number % stride, stride))
            for number, sample in enumerate(samples)
        ]
        rows = Rows.stack([self._unlabelled(*part, number) for number, part in enumerate(parts)])

        def labelled(horizon: int) -> Rows:
            scale = np.concatenate([volatility.over(horizon)[own] for _, volatility, own in parts])
            outcome = np.concatenate([sample.outcomes(horizon)[own] for sample, _, own in parts])
            target = np.clip(outcome / scale, -LIMIT, LIMIT)
            return replace(rows, horizon=horizon, scale=scale, target=target)

        return {horizon: labelled(horizon) for horizon in horizons}

    def volatility(self, sample: Sample) -> Volatility:
        """What inputs and labels are divided by."""
        return Volatility.of(sample.history)

    def inputs(self, sample: Sample, volatility: Volatility) -> dict[str, Array]:
        history = sample.history
        unit = volatility.over(1)[:, None]
        if self.view == "returns":
            return {"return": windows(history.series["close"]) / unit}

        context = {name: values[:, None] for name, values in history.context.items()}
        plain = indicators(history, volatility) | context
        inputs = {name: np.clip(values, -LIMIT, LIMIT) for name, values in plain.items()}
        return inputs | self._components(sample, unit)

    def _unlabelled(self, sample: Sample, volatility: Volatility, own: Index, number: int) -> Rows:
        inputs = {
            name: values.astype(np.float32)[own]
            for name, values in self.inputs(sample, volatility).items()
        }
        unit = volatility.over(1)[own]
        origin = sample.history.dates[own]
        symbol = np.full(len(origin), number)
        return Rows(inputs, symbol, origin, unit, unit, np.full(len(origin), np.nan), 1)

    def _components(self, sample: Sample, unit: Array) -> dict[str, Array]:
        if self.decomposition is None:
            return {}
        assert sample.tails is not None

        inputs: dict[str, Array] = {}
        for number, channel in enumerate(self.decomposition.channels):
            tails = sample.tails[:, number]
            if self.view == "series":
                tails = _causal_series(tails[:, :, -1], sample.history)
            if channel != "volume":
                tails = tails / unit[:, :, None]

            named = list(zip(self.decomposition.names(channel), tails.swapaxes(0, 1), strict=True))
            inputs |= dict(named[-1:] if self.view == "approximation" else named)
        return inputs


def _causal_series(last: Array, history: History) -> Array:
    """Shape (origins, components, SERIES_LAGS); the rest is measured from the origin's price."""

    def lagged(values: Array) -> Array:
        led = np.concatenate([values[:1].repeat(SERIES_LAGS - 1, axis=0), values])
        return sliding_window_view(led, SERIES_LAGS, axis=0)

    price = lagged(np.cumsum(history.returns))
    series = lagged(last).astype(float)
    series[:, -1] += price - price[:, -1:]
    return series
