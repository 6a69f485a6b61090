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
from walkcast.forecasters.optimizers.space import Point
from walkcast.forecasters.rows import Rows

COMPONENT_LAGS = (0, 1, 2, 4, 7, 11)
PLAIN_LAGS = (0, 1, 2, 3, 4)
INTERACTING = ("return", "gap", "range", "position", "volume", "volatility", "change 5", "change 21")
DRIFT = 0.04
"""Prior standard deviation of the mean return of one bar, in volatilities."""


def terms(rows: Rows) -> tuple[Array, Array]:
    """The candidate columns, and the prior odds that each has an effect."""
    columns, odds = [], []
    for name, values in rows.inputs.items():
        count = values.shape[1]
        wanted = range(count) if name == "return" else COMPONENT_LAGS if ":" in name else PLAIN_LAGS
        lags = np.array([lag for lag in wanted if lag < count])
        columns.append(values[:, -1 - lags])
        favour = 1.0 if name == "return" or name.startswith("feature") else 0.1
        odds.append(0.3 * favour / (1 + lags))

    names = [name for name in rows.inputs if name in INTERACTING or name.startswith("feature")]
    latest = np.column_stack([rows.inputs[name][:, -1] for name in names])
    pairs = (latest[:, :, None] * np.tanh(2 * latest[:, None, :])).reshape(len(rows), -1)
    columns.append(pairs)
    odds.append(np.full(pairs.shape[1], 0.003))
    return np.hstack(columns), np.concatenate(odds)


@dataclass(frozen=True, eq=False)
class FittedLinear(Fitted):
    weights: Array
    intercept: float
    selected: int

    def predict(self, rows: Rows) -> Array:
        return terms(rows)[0].astype(float) @ self.weights + self.intercept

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
        means = columns.mean(axis=0, dtype=float)
        columns = columns - means
        mean = rows.target.mean()
        weights, selected = sparse_regression(columns, rows.target - mean, odds, rows.horizon)

        # Overlapping labels count as n/h samples, and the drift grows with the root of h.
        evidence = DRIFT**2 * len(np.unique(rows.origin))
        drift = mean * evidence / (1 + evidence)
        fitted = FittedLinear(weights, drift - means @ weights, selected)
        return fitted, replace(rows, target=rows.target - mean - columns @ weights)

    return rows.once("highway", fit)
