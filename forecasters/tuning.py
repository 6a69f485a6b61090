"""Choosing a learner's settings inside its training window."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from walkcast.forecasters.learners.base import Fitted, Learner
from walkcast.forecasters.optimizers import OPTIMIZERS, Point, minimize
from walkcast.forecasters.rows import Rows

HOLDOUT = 0.25


@dataclass(frozen=True)
class Budget:
    population: int
    generations: int

    @property
    def trials(self) -> int:
        return self.population * self.generations


EFFORTS = {"quick": Budget(4, 2), "standard": Budget(6, 6), "thorough": Budget(10, 12)}


def tune(
    learner: Learner, rows: Rows, optimizer: str, effort: str, rng: Generator
) -> dict[str, Any]:
    """Search from the defaults, and return the record that `run.json` keeps.

    Each trial is fitted, early stopping included, on the older rows and scored on the held-out
    ones. All trials share one seed, so their scores differ by their settings and not by luck.
    """
    training, holdout = rows.split(HOLDOUT)
    seed = rng.integers(2**63)
    failures: list[Exception] = []

    def objective(settings: Point) -> tuple[float, float]:
        try:
            fitted = learner.fit(training, settings, default_rng(seed))
        except (ArithmeticError, np.linalg.LinAlgError) as error:
            failures.append(error)
            return math.inf, math.inf
        penalty = learner.parsimony * fitted.size / len(holdout)
        return round(_loss(fitted, holdout) + penalty, 10), fitted.size

    budget = EFFORTS[effort]
    search = minimize(
        objective,
        learner.space,
        optimizer,
        budget=budget.trials,
        population=budget.population,
        rng=rng,
        start=learner.defaults or None,
    )
    if len(failures) == len(search.trials):
        raise failures[0]

    objectives = ["validation error", "parameters"][: 1 + OPTIMIZERS[optimizer].pareto]
    trials = [
        {
            "point": dict(trial.point),
            "scores": [
                score if math.isfinite(score) else None for score in trial.scores[: len(objectives)]
            ],
            "generation": trial.generation,
        }
        for trial in search.trials
    ]
    return {
        "optimizer": optimizer,
        "objectives": objectives,
        "chosen": dict(search.best.point),
        "trials": trials,
        "front": [search.trials.index(trial) for trial in search.front],
    }


def _loss(fitted: Fitted, rows: Rows) -> float:
    """The mean squared scaled error, or with a variance the Gaussian deviance that extends it."""
    squares = (rows.target - fitted.predict(rows)) ** 2
    variance = fitted.variance(rows)
    return float(np.mean(squares if variance is None else squares / variance + np.log(variance)))
