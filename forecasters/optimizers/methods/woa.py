"""Whale optimization algorithm (Mirjalili and Lewis, 2016)."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population


def whales(pod: Population, rng: Generator) -> Iterator[Move]:
    for whale in pod.turns():
        yield hunt(pod, whale, pod.best, rng)


def hunt(pod: Population, whale: int, prey: np.ndarray, rng: Generator) -> Move:
    """Spiral toward the prey or encircle it; where |A| ≥ 1, encircle a random whale instead."""
    position = pod.positions[whale]

    if rng.random() < 0.5:
        turn = rng.uniform(-1, 1, pod.dimensions)
        return Move(whale, prey + np.abs(prey - position) * np.exp(turn) * np.cos(2 * np.pi * turn))

    reach = 2 * (1 - pod.progress) * rng.uniform(-1, 1, pod.dimensions)
    target = np.where(np.abs(reach) < 1, prey, rng.choice(pod.positions))
    distance = np.abs(rng.uniform(0, 2, pod.dimensions) * target - position)
    return Move(whale, target - reach * distance)
