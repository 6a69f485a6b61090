"""Ant lion optimizer (Mirjalili, 2015)."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population

WALK_STEPS = 100
STAGES = (0.1, 0.5, 0.75, 0.9, 0.95)


def ant_lions(lions: Population, rng: Generator) -> Iterator[Move]:
    """An ant walks around the elite and a lion drawn by rank; if fit, it replaces the weakest."""
    while True:
        fitness = lions.size - lions.ranks
        lion = rng.choice(lions.positions, p=fitness / fitness.sum())
        ant = (_walk(lions, lion, rng) + _walk(lions, lions.best, rng)) / 2
        yield Move(int(lions.costs.argmax()), ant, greedy=True)


def _walk(lions: Population, lion: np.ndarray, rng: Generator) -> np.ndarray:
    """Where a random walk stands by now, once it is stretched across the lion's trap."""
    walks = rng.choice([-1, 1], (WALK_STEPS, len(lion))).cumsum(axis=0)
    now = walks[int(lions.progress * WALK_STEPS)]
    shares = (now - walks.min(axis=0)) / np.ptp(walks, axis=0)
    return lion + (2 * shares - 1) / _shrinkage(lions)


def _shrinkage(lions: Population) -> float:
    """The paper's I: 1 at first, then 1 + 10^w · t/T with w rising from 2 to 6.

    That would shut the traps within one generation when hurried, so I is then 1 + t.
    """
    if lions.hurried:
        return 1 + lions.progress * lions.generations

    stage = sum(lions.progress > start for start in STAGES)
    return 1 + 10 ** (stage + 1) * lions.progress if stage else 1
