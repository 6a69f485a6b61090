"""CatBoost, on what the linear highway leaves unexplained."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from catboost import CatBoost, Pool
from numpy.random import Generator

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.base import VALIDATION, Fitted, Learner
from walkcast.forecasters.learners.linear import FittedLinear, highway
from walkcast.forecasters.optimizers.space import Integer, Point, Real
from walkcast.forecasters.rows import Rows

LAGS = 2
PATIENCE = 20
BINNING = {"border_count": 15, "dev_max_subset_size_for_build_borders": 4096}
"""A sample of a pool's rows places so few borders as well as all of them."""


@dataclass(frozen=True, eq=False)
class FittedTrees(Fitted):
    linear: FittedLinear
    trees: CatBoost
    depth: int

    def predict(self, rows: Rows) -> Array:
        table = rows.once("pool", lambda: _pool(rows))
        return self.linear.predict(rows) + self.trees.predict(table, thread_count=1)

    @property
    def size(self) -> int:
        return self.trees.tree_count_ * 2**self.depth

    @property
    def details(self) -> dict[str, Any]:
        return self.linear.details | {"trees": self.trees.tree_count_}


class Boosting(Learner):
    space = {
        "trees": Integer(20, 300, log=True),
        "rate": Real(0.01, 0.2, log=True),
        "depth": Integer(2, 6),
    }
    defaults = {"trees": 200, "rate": 0.04, "depth": 4}

    def fit(self, rows: Rows, settings: Point, rng: Generator) -> Fitted:
        linear, rest = highway(rows)
        if np.ptp(rest.split(VALIDATION)[0].target) == 0:
            # A price that never moved leaves nothing to boost, and CatBoost refuses it.
            return linear

        training, validation = rest.once("pools", lambda: _pools(rest))
        trees = CatBoost(
            {
                "iterations": settings["trees"],
                "learning_rate": settings["rate"],
                "depth": settings["depth"],
                "rsm": 0.5,
                "bootstrap_type": "No",
                "random_seed": int(rng.integers(2**31)),
                "thread_count": 1,
                "allow_writing_files": False,
                "logging_level": "Silent",
            }
        )
        trees.fit(training, eval_set=validation, early_stopping_rounds=PATIENCE)
        return FittedTrees(linear, trees, settings["depth"])


def _pools(rows: Rows) -> tuple[Pool, Pool]:
    training, validation = (_pool(part, part.target) for part in rows.split(VALIDATION))
    # `Pool.quantize` is this call on all cores. Beside a busy worker its threads spin for 60 ms.
    training._quantize(BINNING | {"thread_count": 1})
    return training, validation


def _pool(rows: Rows, target: Array | None = None) -> Pool:
    """CatBoost reads a table by columns, and copies one that is laid out by rows."""
    columns = np.vstack([values[:, -LAGS:].T for values in rows.inputs.values()])
    return Pool(np.ascontiguousarray(columns).T, target, thread_count=1)
