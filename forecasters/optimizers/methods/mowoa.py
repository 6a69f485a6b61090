"""Multi-objective whale optimization: whales that hunt along a Pareto archive."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.methods.woa import hunt
from walkcast.forecasters.optimizers.pareto import crowding_distance
from walkcast.forecasters.optimizers.population import Move, Population


def pareto_whales(pod: Population, rng: Generator) -> Iterator[Move]:
    for whale in pod.turns():
        yield hunt(pod, whale, _prey(pod, rng), rng)


def _prey(pod: Population, rng: Generator) -> np.ndarray:
    """A member of the archive, by a roulette wheel that favours its sparse stretches."""
    positions, scores = pod.front()
    if len(positions) < 2:
        return positions[0] if len(positions) else pod.best

    room = crowding_distance(scores)
    return rng.choice(positions, p=room / room.sum())
