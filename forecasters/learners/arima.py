"""ARIMA(p, 1, q) of the log price, with or without drift and GARCH errors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from statsmodels.regression.linear_model import yule_walker

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.arma import LONG_ORDER, Arma, starting_values
from walkcast.forecasters.learners.base import Fitted, Learner
from walkcast.forecasters.optimizers.space import Choice, Integer, Point
from walkcast.forecasters.rows import Rows

if TYPE_CHECKING:
    from walkcast.forecasters.learners.garch import Garch

VARIANCE_RANGE = (0.1, 10.0)
"""How far GARCH may depart from the trailing variance. Flat stretches drive it to extremes."""


@dataclass(frozen=True, eq=False)
class FittedArima(Fitted):
    arma: Arma
    drift: float
    garch: "Garch | None" = None

    def predict(self, rows: Rows) -> Array:
        total = self.arma.total(_pasts(rows) - self.drift, rows.horizon)
        return (total + self.drift * rows.horizon) / rows.scale

    def variance(self, rows: Rows) -> Array | None:
        if self.garch is None:
            return None
        path = self.garch.path(self.arma.innovations(_pasts(rows) - self.drift), rows.horizon)
        lasting = np.cumsum(self.arma.response(rows.horizon))[::-1]
        return np.clip(lasting**2 @ path / rows.scale**2, *VARIANCE_RANGE)

    @property
    def size(self) -> int:
        garch = len(self.garch.alpha) + len(self.garch.beta) if self.garch else 0
        return self.arma.size + bool(self.drift) + garch

    @property
    def details(self) -> dict[str, Any]:
        details = {"ar": (-self.arma.ar[1:]).tolist(), "ma": self.arma.ma[1:].tolist()}
        if self.garch is None:
            return details
        garch = [self.garch.omega, *self.garch.alpha.tolist(), *self.garch.beta.tolist()]
        return details | {"garch": garch, "converged": self.garch.converged}


class Arima(Learner):
    """Each error is weighted by its trailing volatility, so that calm years count as much."""

    # Without an AR term the search could settle on no change, which every run has already.
    space = {"p": Integer(1, 5), "q": Integer(0, 5), "drift": Choice((False, True))}
    defaults = {"p": 1, "q": 1, "drift": False}
    recursive = True
    parsimony = 1.0

    def fit(self, rows: Rows, settings: Point, rng: Generator) -> FittedArima:
        garch, weights = self.errors(rows, settings)
        returns = _returns(rows)
        drift = float(returns.mean()) if settings["drift"] else 0.0
        series, p, q = returns - drift, settings["p"], settings["q"]
        starts = rows.once(("starts", p, q, drift), lambda: list(starting_values(series, p, q)))
        return FittedArima(Arma.fit(series, p, q, weights, starts), drift, garch)

    def errors(self, rows: Rows, settings: Point) -> tuple["Garch | None", Array]:
        """The model of the errors' variance, and the weight of each row's next return."""
        return None, 1 / rows.unit


class ArimaGarch(Arima):
    """GARCH is fitted to a long autoregression's errors, and then weights the ARIMA's."""

    space = {**Arima.space, "garch_p": Integer(1, 2), "garch_q": Integer(1, 2)}
    defaults = {**Arima.defaults, "garch_p": 1, "garch_q": 1}

    def errors(self, rows: Rows, settings: Point) -> tuple["Garch | None", Array]:
        from walkcast.forecasters.learners.garch import Garch

        order = settings["garch_p"], settings["garch_q"]

        def fit() -> tuple[Garch, Array]:
            innovations = rows.once("innovations", lambda: _innovations(_returns(rows)))
            garch = Garch.fit(innovations[-len(rows) :], *order)
            variance = garch.next_variance(innovations)[-len(rows) - 1 : -1] / rows.unit**2
            return garch, 1 / rows.unit / np.sqrt(np.clip(variance, *VARIANCE_RANGE))

        return rows.once(("garch", order), fit)


def _pasts(rows: Rows) -> Array:
    return rows.once("pasts", lambda: rows.inputs["return"] * rows.unit[:, None])


def _returns(rows: Rows) -> Array:
    """The first row's window, and then the return that followed each row."""
    return np.r_[rows.inputs["return"][0] * rows.unit[0], rows.target * rows.scale]


def _innovations(returns: Array) -> Array:
    if np.ptp(returns) == 0:
        return returns
    ar = yule_walker(returns, LONG_ORDER, method="mle", result_object=True).rho
    return Arma(np.r_[1, -ar], np.ones(1)).innovations(returns - returns.mean())
