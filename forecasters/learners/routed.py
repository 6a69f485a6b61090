"""ARIMA for the components that an ADF test finds stationary, and a BiGRU for the others."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from statsmodels.tsa.stattools import adfuller

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.arma import Arma
from walkcast.forecasters.learners.base import Fitted, Learner
from walkcast.forecasters.learners.recurrent import BiGru
from walkcast.forecasters.optimizers.space import Integer, Point
from walkcast.forecasters.rows import Rows

LEVEL = 0.01
ADF_LAGS = 2
WEIGHT_PRIOR = 0.01
"""The share of the target's variance that the ARIMA sum is expected to explain."""


@dataclass(frozen=True, eq=False)
class Stationary:
    """One ARMA per stationary component. The rest holds the price level, and is differenced."""

    models: dict[str, Arma]

    def change(self, rows: Rows) -> Array:
        """The sum of the components' expected changes, in the target's units."""
        total = np.zeros(len(rows))
        for name, model in self.models.items():
            pasts = rows.inputs[name].astype(float)
            if _is_rest(name):
                total += model.total(np.diff(pasts), rows.horizon)
            else:
                total += model.value(pasts, rows.horizon) - pasts[:, -1]
        return total * rows.unit / rows.scale

    def others(self, rows: Rows) -> Rows:
        inputs = {name: values for name, values in rows.inputs.items() if name not in self.models}
        return replace(rows, inputs=inputs)


@dataclass(frozen=True, eq=False)
class FittedRouted(Fitted):
    stationary: Stationary
    weight: float
    net: Fitted
    routes: dict[str, str]

    def predict(self, rows: Rows) -> Array:
        linear = self.weight * self.stationary.change(rows)
        return linear + self.net.predict(self.stationary.others(rows))

    @property
    def size(self) -> int:
        return self.net.size + sum(model.size for model in self.stationary.models.values())

    @property
    def details(self) -> dict[str, Any]:
        return self.net.details | {"routes": self.routes, "arima_weight": self.weight}


@dataclass(frozen=True)
class Routed(Learner):
    """The two branches are summed, the ARIMAs' with a fitted weight.

    A causal component's last value carries end effects that cancel across the components. Each
    ARIMA forecasts its own to fade, and at full weight that noise would swamp the sum.
    """

    device: str = "cpu"

    space = {**BiGru.space, "p": Integer(1, 4), "q": Integer(0, 2)}
    defaults = {**BiGru.defaults, "p": 2, "q": 0}

    def fit(self, rows: Rows, settings: Point, rng: Generator) -> FittedRouted:
        routes = rows.once("routes", lambda: _routes(rows))
        order = settings["p"], settings["q"]
        stationary, weight, rest = rows.once(order, lambda: _arima_branch(rows, routes, *order))
        return FittedRouted(stationary, weight, BiGru(self.device).fit(rest, settings, rng), routes)


def _is_rest(name: str) -> bool:
    return name.endswith(" rest")


def _series(rows: Rows, name: str) -> Array:
    """The component over the first row's lags and all the origins after it."""
    values = rows.inputs[name] * rows.unit[:, None]
    return np.r_[values[0], values[0, -1] + np.cumsum(values[1:, -1] - values[1:, -2])]


def _routes(rows: Rows) -> dict[str, str]:
    def stationary(series: Array) -> bool:
        if np.ptp(series) == 0:
            return True
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return adfuller(series, ADF_LAGS, autolag=None, result_object=True).pvalue < LEVEL

    components = [name for name in rows.inputs if name.startswith("close:")]
    return {name: "arima" if stationary(_series(rows, name)) else "bigru" for name in components}


def _arima_branch(
    rows: Rows, routes: dict[str, str], p: int, q: int
) -> tuple[Stationary, float, Rows]:
    """The ARIMAs, their weight in the sum, and the rows that are left to the BiGRU."""

    def fit(name: str) -> Arma:
        series = _series(rows, name)
        return Arma.fit(np.diff(series) if _is_rest(name) else series, p, q, 1 / rows.unit)

    stationary = Stationary({name: fit(name) for name in routes if routes[name] == "arima"})
    change = stationary.change(rows)
    energy = change @ change * (1 + rows.horizon / (WEIGHT_PRIOR * len(rows)))
    weight = float(change @ rows.target / energy) if energy else 0.0
    rest = replace(stationary.others(rows), target=rows.target - weight * change)
    return stationary, weight, rest
