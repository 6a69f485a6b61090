"""What an optimizer sees, and what it answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.history import History


@dataclass(frozen=True)
class Move:
    """Try `position` for a member. A greedy move is undone if it makes the member worse."""

    member: int
    position: np.ndarray
    greedy: bool = False


class Population:
    """The members' positions, from -1 to 1 in each dimension, and their costs.

    Both arrays are brought up to date in place after every move.
    """

    def __init__(self, history: History) -> None:
        self._history = history
        self.positions = np.array(history.positions)
        self.costs = np.array([trial.cost for trial in history.trials])
        self.size = len(history.trials)
        self.dimensions = len(history.space)

    @property
    def remaining(self) -> int:
        """Calls left in the budget."""
        return self._history.budget - len(self._history.trials)

    @property
    def generations(self) -> float:
        """How many generations the budget pays for, after the first."""
        return self._history.budget / self.size - 1

    @property
    def hurried(self) -> bool:
        """Whether there are too few generations for steps that were sized for hundreds."""
        return self.generations < 30

    @property
    def progress(self) -> float:
        """The papers' t/T: the share spent of the calls that the first generation left."""
        return 1 - self.remaining / (self._history.budget - self.size)

    @property
    def ranks(self) -> np.ndarray:
        """Each member's place by cost, from 0 for the best."""
        return self.costs.argsort(kind="stable").argsort()

    @property
    def best(self) -> np.ndarray:
        return self.leaders(1)[0]

    def leaders(self, count: int) -> np.ndarray:
        """The best positions ever tried, whether or not a member is still there."""
        return self._positions(self._history.ranking[:count])

    def front(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions and the scores of the non-dominated trials, for a Pareto optimizer."""
        return self._positions(self._history.front), self._history.scores(self._history.front)

    def turns(self) -> Iterator[int]:
        """Each member in turn, without end."""
        return cycle(range(self.size))

    def others(self, member: int, count: int, rng: Generator) -> np.ndarray:
        """Random members besides this one, all different if there are enough."""
        return np.resize(rng.permutation(np.delete(np.arange(self.size), member)), count)

    def settle(self, move: Move, cost: float) -> None:
        if not move.greedy or cost <= self.costs[move.member]:
            self.positions[move.member] = move.position
            self.costs[move.member] = cost

    def _positions(self, numbers: list[int]) -> np.ndarray:
        return np.array([self._history.positions[number] for number in numbers])


Method = Callable[[Population, Generator], Iterator[Move]]
