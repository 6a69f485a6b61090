"""Grey wolf optimizer (Mirjalili, Mirjalili and Lewis, 2014)."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population


def grey_wolves(pack: Population, rng: Generator) -> Iterator[Move]:
    """Move each wolf to the mean of three steps, one toward each leader."""
    for wolf in pack.turns():
        leaders = pack.leaders(3)
        reach = 2 * (1 - pack.progress) * rng.uniform(-1, 1, leaders.shape)
        distance = np.abs(rng.uniform(0, 2, leaders.shape) * leaders - pack.positions[wolf])
        yield Move(wolf, (leaders - reach * distance).mean(axis=0))
