"""Sparse Bayesian regression: a learner of its own, and the start from which nets and trees learn.

A thousand noisy rows are too few for a net or a forest to find a weak linear effect as exactly as
regression does. They therefore fit what this model leaves, as LSTNet's autoregressive highway does.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.history import Array
from walkcast.forecasters.indicators import RANK
from walkcast.forecasters.learners.base import Fitted, Learner
from walkcast.forecasters.learners.pooling import discount_the_market, ridge
from walkcast.forecasters.learners.selection import sparse_regression
from walkcast.forecasters.learners.terms import terms, weighted_terms
from walkcast.forecasters.optimizers.space import Point
from walkcast.forecasters.rows import Rows

DRIFT = 0.04
"""Prior standard deviation of the mean return of one bar, in volatilities."""


@dataclass(frozen=True, eq=False)
class FittedLinear(Fitted):
    weights: Array
    intercept: float
    selected: int

    def predict(self, rows: Rows) -> Array:
        return rows.once(self, lambda: weighted_terms(rows, self.weights)) + self.intercept

    @property
    def size(self) -> int:
        return self.selected

    @property
    def details(self) -> dict[str, Any]:
        return {"terms": self.selected}


class Linear(Learner):
    def fit(self, rows: Rows, settings: Point, rng: Generator) -> FittedLinear:
        return highway(rows)[0]


def highway(rows: Rows) -> tuple[FittedLinear, Rows]:
    """The regression, and the rows with what it leaves unexplained as their target."""

    def fit() -> tuple[FittedLinear, Rows]:
        columns, odds = terms(rows)
        means = columns.mean(axis=0)
        columns -= means
        mean = rows.target.mean()
        target = rows.target - mean
        weights = np.zeros(len(odds))
        if rows.exchanges is not None:
            discount_the_market(columns, target, rows)
            ranks = slice(sum(name.startswith(RANK) for name in rows.inputs))
            weights[ranks] = ridge(columns[:, ranks], target, rows.horizon)
        sparse, selected = sparse_regression(
            columns, target - columns @ weights, odds, rows.horizon
        )
        weights += sparse

        # Overlapping labels count as n/h samples, and the drift grows with the root of h.
        evidence = DRIFT**2 * len(np.unique(rows.origin))
        drift = mean * evidence / (1 + evidence)
        fitted = FittedLinear(weights, drift - means @ weights, selected)
        return fitted, replace(rows, target=target - columns @ weights)

    return rows.once("highway", fit)
