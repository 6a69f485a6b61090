"""Lévy flights: mostly short steps, and now and then a very long one."""

from math import gamma, pi, sin

import numpy as np
from numpy.random import Generator

BETA = 1.5
SIGMA = (
    gamma(1 + BETA) * sin(pi * BETA / 2) / (gamma((1 + BETA) / 2) * BETA * 2 ** ((BETA - 1) / 2))
) ** (1 / BETA)


def levy_steps(count: int, rng: Generator) -> np.ndarray:
    """Draws by Mantegna's algorithm."""
    return rng.normal(0, SIGMA, count) / np.abs(rng.normal(size=count)) ** (1 / BETA)
