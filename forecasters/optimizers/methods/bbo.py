"""Biogeography-based optimization (Simon, 2008), with linear migration rates."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population

MUTATION = 0.1
ELITES = 2


def biogeography(islands: Population, rng: Generator) -> Iterator[Move]:
    """Poor habitats take features from rich ones. The elite habitats never change for the worse."""
    axes = np.arange(islands.dimensions)

    for island in islands.turns():
        ranks = islands.ranks
        emigration = (islands.size - ranks) / (islands.size + 1)
        sources = rng.choice(islands.size, len(axes), p=emigration / emigration.sum())

        immigrates = rng.random(len(axes)) < 1 - emigration[island]
        habitat = np.where(immigrates, islands.positions[sources, axes], islands.positions[island])

        mutates = rng.random(len(axes)) < MUTATION
        habitat = np.where(mutates, rng.uniform(-1, 1, len(axes)), habitat)
        yield Move(island, habitat, greedy=ranks[island] < ELITES)
