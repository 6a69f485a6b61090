"""A user's own forecaster, which reads prices as a table.

class Mine:
    def fit(self, bars, horizon): ...      # optional; the training window, up to the refit
    def predict(self, bars, horizon): ...  # the expected log return after the last bar, or each
"""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data.errors import InputError
from walkcast.forecasters.features import Sample
from walkcast.forecasters.forecaster import Fit, Forecaster, Prediction, training_window
from walkcast.forecasters.history import WINDOW, Array
from walkcast.forecasters.optimizers import Point
from walkcast.forecasters.settings import ForecastSettings


@dataclass(frozen=True)
class Custom(Forecaster):
    """`predict` is called once per origin, on bars that end there, so it has no future to read."""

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
            horizon: self.fold(fit.model, bars, count, horizon) for horizon, fit in fits.items()
        }

    def fold(self, model: Any, bars: pd.DataFrame, count: int, horizon: int) -> Prediction:
        """The forecasts of the last `count` bars."""
        ends = range(len(bars) - count + 1, len(bars) + 1)
        forecasts = np.empty(count)
        for origin, end in enumerate(ends):
            last = self.call(model, bars.iloc[:end], horizon)
            forecasts[origin] = last[-1]

        if len(last) == 1 or np.allclose(last[-count:], forecasts, 1e-5, 1e-9, equal_nan=True):
            return Prediction(forecasts)
        remark = (
            f"{self.name} changes its forecasts when it sees later bars: it looks ahead, or is "
            "random. This run gave it none. `walkcast check` tells which."
        )
        return Prediction(forecasts, remarks=(remark,))

    def call(self, model: Any, bars: pd.DataFrame, horizon: int) -> Array:
        forecasts = np.array(model.predict(bars.copy(), horizon), dtype=float, ndmin=1)
        if forecasts.shape not in ((1,), (len(bars),)):
            raise InputError(
                f"predict returned shape {forecasts.shape} for {len(bars)} bars. "
                "Return the expected log return after the last bar, or after each."
            )
        if abs(forecasts[-1]) > horizon**0.5:
            raise InputError(
                f"predict returned {forecasts[-1]:.4g} for {bars.index[-1]:%Y-%m-%d}. Return a log "
                "return, such as 0.01 for a rise of 1%, and not a price."
            )
        return forecasts


def _bars(samples: Sequence[Sample]) -> pd.DataFrame:
    (sample,) = samples
    assert sample.bars is not None
    return sample.bars
