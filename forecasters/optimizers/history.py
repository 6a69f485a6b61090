"""The budget, the memo and the ranking of one search."""

import math
from bisect import insort
from collections.abc import Callable, Sequence
from itertools import islice, product

import numpy as np
from numpy.random import Generator

from walkcast.data.errors import InputError
from walkcast.forecasters.optimizers.pareto import knee, nondominated
from walkcast.forecasters.optimizers.space import Point, Space
from walkcast.forecasters.optimizers.trials import Search, Trial

Objective = Callable[[Point], float | Sequence[float]]

# How far to look for an untried point, in turn: from a fortieth of the range to half of it.
WIDENING = np.geomspace(0.05, 1, 40)


class History:
    """The only caller of the objective.

    A position has one coordinate from -1 to 1 for each dimension. Several methods are drawn to
    the origin, which is thus the middle of the space and not a corner.
    """

    def __init__(
        self, objective: Objective, space: Space, budget: int, population: int, pareto: bool
    ) -> None:
        self.objective = objective
        self.space = space
        self.budget = budget
        self.population = population
        self.pareto = pareto

        self.trials: list[Trial] = []
        self.positions: list[np.ndarray] = []
        self.ranking: list[int] = []
        self.front: list[int] = []
        self._memo: dict[tuple, Trial] = {}

    def point(self, position: np.ndarray) -> Point:
        shares = ((position + 1) / 2).tolist()
        return {
            name: dimension.value(share)
            for (name, dimension), share in zip(self.space.items(), shares, strict=True)
        }

    def position(self, point: Point) -> np.ndarray:
        shares = [dimension.share(point[name]) for name, dimension in self.space.items()]
        return 2 * np.array(shares) - 1

    def recall(self, point: Point) -> Trial | None:
        return self._memo.get(self._key(point))

    def evaluate(self, point: Point, position: np.ndarray) -> Trial:
        """Spend one call of the budget on an untried point."""
        scores = tuple(np.asarray(self.objective(dict(point)), dtype=float).ravel().tolist())
        if not scores:
            raise InputError(f"The objective gave no score for {point}. Return at least one.")

        number = len(self.trials)
        trial = self._memo[self._key(point)] = Trial(point, scores, number // self.population)
        self.trials.append(trial)
        self.positions.append(position)

        insort(self.ranking, number, key=lambda other: self.trials[other].cost)
        if self.pareto and all(map(math.isfinite, scores)):
            self._extend_front(number)
        return trial

    def untried_near(self, position: np.ndarray, rng: Generator) -> Point | None:
        """An untried point, close to `position` if any is. None once the space is exhausted."""
        for reach in WIDENING:
            point = self.point(np.clip(rng.normal(position, reach), -1, 1))
            if not self.recall(point):
                return point

        # One more value than there are trials is enough to hold an untried point.
        values = (islice(dimension, len(self.trials) + 1) for dimension in self.space.values())
        untried = next((key for key in product(*values) if key not in self._memo), None)
        return None if untried is None else dict(zip(self.space, untried, strict=True))

    def scores(self, numbers: list[int]) -> np.ndarray:
        return np.array([self.trials[number].scores for number in numbers])

    def result(self) -> Search:
        front = tuple(self.trials[number] for number in self.front or self.ranking[:1])
        best = front[knee(self.scores(self.front)) if self.front else 0]
        return Search(tuple(self.trials), best, front)

    def _key(self, point: Point) -> tuple:
        return tuple(point[name] for name in self.space)

    def _extend_front(self, number: int) -> None:
        rivals = [*self.front, number]
        first, newest = self.trials[rivals[0]], self.trials[number]
        if len(newest.scores) != len(first.scores):
            raise InputError(
                f"The objective gave {len(newest.scores)} scores for {newest.point} and "
                f"{len(first.scores)} for {first.point}. Return as many for every point."
            )
        self.front = [rivals[row] for row in nondominated(self.scores(rivals))]
