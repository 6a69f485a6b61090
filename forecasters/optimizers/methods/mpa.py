"""Marine predators algorithm (Faramarzi, Heidarinejad, Mirjalili and Gandomi, 2020)."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.levy import levy_steps
from walkcast.forecasters.optimizers.population import Move, Population

FADS = 0.2


def marine_predators(school: Population, rng: Generator) -> Iterator[Move]:
    """Each prey forages, then drifts. Marine memory undoes either move if it is for the worse.

    The last generation only forages, so that the smallest budget still reaches every phase.
    """
    for prey in school.turns():
        yield Move(prey, _forage(school, prey, rng), greedy=True)
        if school.remaining > school.size:
            yield Move(prey, _drift(school, prey, rng), greedy=True)


def _forage(school: Population, prey: int, rng: Generator) -> np.ndarray:
    """Brownian prey, then half Lévy prey and half Brownian predators, then Lévy predators.

    The stride is the paper's P. Its steps do worse than random search when hurried, and are
    lengthened then.
    """
    position, elite = school.positions[prey], school.best
    stride, levy_scale = (1, 1) if school.hurried else (0.5, 0.05)
    brownian = rng.normal(size=school.dimensions)
    levy = levy_scale * levy_steps(school.dimensions, rng)

    def as_prey(motion: np.ndarray) -> np.ndarray:
        step = motion * (elite - motion * position)
        return position + stride * rng.random(school.dimensions) * step

    def as_predator(motion: np.ndarray) -> np.ndarray:
        step = motion * (motion * elite - position)
        return elite + stride * _damping(school) * step

    if school.progress < 1 / 3:
        return as_prey(brownian)
    if school.progress < 2 / 3:
        return as_prey(levy) if prey < school.size / 2 else as_predator(brownian)
    return as_predator(levy)


def _drift(school: Population, prey: int, rng: Generator) -> np.ndarray:
    """A long jump near a fish aggregating device (FAD), or else an eddy between two prey."""
    position = school.positions[prey]
    if rng.random() < FADS:
        jumps = rng.random(school.dimensions) < FADS
        return position + _damping(school) * rng.uniform(-1, 1, school.dimensions) * jumps

    first, second = rng.choice(school.positions, 2)
    return position + rng.uniform(FADS, 1) * (first - second)


def _damping(school: Population) -> float:
    """The paper's CF."""
    return (1 - school.progress) ** (2 * school.progress)
