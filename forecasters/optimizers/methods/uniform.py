"""Random search, which any optimizer has to beat."""

from collections.abc import Iterator

from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population


def random_search(population: Population, rng: Generator) -> Iterator[Move]:
    for member in population.turns():
        yield Move(member, rng.uniform(-1, 1, population.dimensions))
