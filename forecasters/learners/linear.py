"""Sparse Bayesian regression: a learner of its own, and the start from which nets and trees learn.

A thousand noisy rows are too few for a net or a forest to find a weak linear effect as exactly as
regression does. They therefore fit what this model leaves, as LSTNet's autoregressive highway does.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.base import Fitted, Learner
from walkcast.forecasters.learners.selection import sparse_regression
from walkcast.forecasters.learners.terms import terms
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
        return terms(rows)[0] @ self.weights + self.intercept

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
        if rows.symbol.any():
            _discount_the_market(columns, target, rows)
        weights, selected = sparse_regression(columns, target, odds, rows.horizon)

        # Overlapping labels count as n/h samples, and the drift grows with the root of h.
        evidence = DRIFT**2 * len(np.unique(rows.origin))
        drift = mean * evidence / (1 + evidence)
        fitted = FittedLinear(weights, drift - means @ weights, selected)
        return fitted, replace(rows, target=target - columns @ weights)

    return rows.once("highway", fit)


def _discount_the_market(columns: Array, target: Array, rows: Rows) -> None:
    """The random-effects transform, in place: a move that a date's symbols share counts once.

    The weights still forecast each symbol's whole return, and what is left over for a net or for
    trees is nearly free of the market's noise.
    """
    from scipy.sparse import csr_array

    _, day, sizes = np.unique(rows.origin, return_inverse=True, return_counts=True)
    averaging = csr_array((1 / sizes[day], (day, np.arange(len(rows)))))
    means = averaging @ target
    own = np.sum((target - means[day]) ** 2) / max(1, len(rows) - len(sizes))
    if own == 0:
        return

    shared = max(0.0, np.mean(means**2 - own / sizes))
    discount = 1 - np.sqrt(own / (own + sizes * shared))
    target -= (discount * means)[day]
    columns -= (discount[:, None] * (averaging @ columns))[day]
