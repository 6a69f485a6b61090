"""Aquila optimizer (Abualigah et al., 2021)."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.levy import levy_steps
from walkcast.forecasters.optimizers.population import Move, Population

ALPHA = DELTA = 0.1

# The paper adds absolute lengths. They are read as on its test range, -100 to 100.
UNIT = 0.01


def aquila(flock: Population, rng: Generator) -> Iterator[Move]:
    """Explore in one of two ways for two thirds of the budget, then exploit in one of two."""
    for eagle in flock.turns():
        flights = (_soar, _glide) if flock.progress <= 2 / 3 else (_descend, _grab)
        yield Move(eagle, flights[rng.integers(2)](flock, eagle, rng), greedy=True)


def _soar(flock: Population, eagle: int, rng: Generator) -> np.ndarray:
    """Expanded exploration, bracketed as in the authors' code."""
    centre = flock.positions.mean(axis=0)
    return flock.best * (1 - flock.progress) + (centre - flock.best) * rng.random()


def _glide(flock: Population, eagle: int, rng: Generator) -> np.ndarray:
    """Narrowed exploration, on a spiral around a random eagle."""
    axes = np.arange(1, flock.dimensions + 1)
    radius = UNIT * (10 + 0.00565 * axes)
    angle = 1.5 * np.pi - 0.005 * axes
    spiral = radius * (np.cos(angle) - np.sin(angle))

    levy = levy_steps(flock.dimensions, rng)
    return flock.best * levy + rng.choice(flock.positions) + spiral * rng.random()


def _descend(flock: Population, eagle: int, rng: Generator) -> np.ndarray:
    """Expanded exploitation."""
    offset = flock.best - flock.positions.mean(axis=0)
    return ALPHA * offset - UNIT * rng.random() + DELTA * rng.uniform(-1, 1, flock.dimensions)


def _grab(flock: Population, eagle: int, rng: Generator) -> np.ndarray:
    """Narrowed exploitation."""
    iteration = 1 + flock.progress * flock.generations
    quality = iteration ** (rng.uniform(-1, 1) / max(flock.generations, 1) ** 2)
    motion = rng.uniform(-1, 1)
    slope = 2 * (1 - flock.progress)

    levy = levy_steps(flock.dimensions, rng)
    tracking = motion * flock.positions[eagle] * rng.random()
    return quality * flock.best - tracking + UNIT * (rng.random() * motion - slope * levy)
