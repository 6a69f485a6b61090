"""A user's own forecaster, which reads prices as a table.

class Mine:
    def fit(self, bars, horizon): ...      # optional; the training window, up to the refit
    def predict(self, bars, horizon): ...  # the expected log return, one per row of `bars`
"""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data.errors import InputError, WalkcastError
from walkcast.forecasters.features import Sample
from walkcast.forecasters.forecaster import Fit, Forecaster, Prediction, training_window
from walkcast.forecasters.history import WINDOW, Array
from walkcast.forecasters.optimizers import Point
from walkcast.forecasters.settings import ForecastSettings


class LookAhead(WalkcastError):
    """A forecast changed when the bars after its origin were taken away."""


@dataclass(frozen=True)
class Custom(Forecaster):
    """For speed, `predict` gets a whole fold at once, and could read later rows of it.

    Each fold is therefore predicted again without those rows at a few origins, and refused if the
    answers differ. A forecaster that is merely random gets a call of its own for every origin.
    """

    name: str
    template: Any
    settings: ForecastSettings

    reads_bars = True

    def fit(
        self,
        samples: Sequence[Sample],
        horizons: Sequence[int],
        chosen: Point | None,
        identity: str,
    ) -> dict[int, Fit]:
        fits = {}
        for horizon in horizons:
            bars = _bars(samples).tail(training_window(self.settings, horizon) + horizon + WINDOW)
            model = deepcopy(self.template)
            if hasattr(model, "fit"):
                model.fit(bars.copy(), horizon)
            fits[horizon] = Fit(model, {"rows": len(bars)})
        return fits

    def predict(
        self, fits: Mapping[int, Fit], samples: Sequence[Sample], explain: bool
    ) -> dict[int, Prediction]:
        bars, count = _bars(samples), len(samples[0])
        return {
            horizon: Prediction(self._fold(fit.model, bars, count, horizon))
            for horizon, fit in fits.items()
        }

    def _fold(self, model: Any, bars: pd.DataFrame, count: int, horizon: int) -> Array:
        def alone(origin: int) -> float:
            return self._call(model, bars.iloc[: len(bars) - count + origin + 1], horizon)[-1]

        forecasts = self._call(model, bars, horizon)[-count:]
        probes = np.unique(np.linspace(0, count - 1, 5).astype(int))[:-1]
        moved = [origin for origin in probes if not _same(alone(origin), forecasts[origin])]
        if not moved:
            return forecasts
        if _same(self._call(model, bars, horizon)[-count:], forecasts):
            raise LookAhead(
                f"it looks ahead: its forecast for {bars.index[moved[0] - count]:%Y-%m-%d} changes "
                "when later bars are taken away. Compute each row from that row and earlier ones."
            )
        return np.array([alone(origin) for origin in range(count)])

    def _call(self, model: Any, bars: pd.DataFrame, horizon: int) -> Array:
        forecasts = np.asarray(deepcopy(model).predict(bars.copy(), horizon), dtype=float)
        if forecasts.shape != (len(bars),):
            raise InputError(
                f"predict returned shape {forecasts.shape} for {len(bars)} bars. "
                "Return one expected log return per bar."
            )
        return forecasts


def _bars(samples: Sequence[Sample]) -> pd.DataFrame:
    (sample,) = samples
    assert sample.bars is not None
    return sample.bars


def _same(first: Array | float, second: Array | float) -> bool:
    return np.allclose(first, second, rtol=1e-5, atol=1e-9, equal_nan=True)
