"""Any scikit-learn regressor as a learner."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.base import Fitted, Learner
from walkcast.forecasters.optimizers.space import Point, Space
from walkcast.forecasters.rows import Rows

LAGS = 5


@dataclass(frozen=True, eq=False)
class FittedRegressor(Fitted):
    estimator: Any

    def predict(self, rows: Rows) -> Array:
        return np.ravel(self.estimator.predict(rows.table(LAGS).astype(float)))


class Regressor(Learner):
    """`space` names parameters of the estimator. Without an optimizer it is used as given."""

    def __init__(self, estimator: Any, space: Space | None = None) -> None:
        self.estimator = estimator
        self.space = space or {}

    def fit(self, rows: Rows, settings: Point, rng: Generator) -> FittedRegressor:
        estimator = deepcopy(self.estimator).set_params(**settings)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**{name: int(rng.integers(2**31)) for name in unseeded})
        estimator.fit(rows.table(LAGS).astype(float), rows.target)
        return FittedRegressor(estimator)
