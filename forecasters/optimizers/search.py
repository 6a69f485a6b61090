"""Running an optimizer within bounds and budget."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from walkcast.data.errors import InputError, unknown
from walkcast.forecasters.optimizers.history import History, Objective
from walkcast.forecasters.optimizers.population import Method, Population
from walkcast.forecasters.optimizers.space import Point, Space
from walkcast.forecasters.optimizers.table import OPTIMIZERS
from walkcast.forecasters.optimizers.trials import Search, Trial

__all__ = ["Search", "Trial", "minimize"]


def minimize(
    objective: Objective,
    space: Space,
    optimizer: str,
    *,
    budget: int,
    population: int,
    rng: Generator,
    start: Point | None = None,
) -> Search:
    """Call `objective` on exactly `budget` distinct points, or on all of a smaller space.

    A Pareto optimizer minimizes every score that the objective returns and chooses the knee of
    the front; the others minimize the first. A score that is not finite ranks last.
    `start` is tried first, as a member of the first generation.
    """
    if optimizer not in OPTIMIZERS:
        raise unknown("optimizer", optimizer, OPTIMIZERS)
    if budget < 1:
        raise InputError(f"A budget of {budget} allows no trial. Give 1 or more.")
    if population < 2:
        raise InputError(f"A population of {population} cannot search. Give 2 or more.")

    history = History(objective, space, budget, population, OPTIMIZERS[optimizer].pareto)
    if start is not None:
        _check_start(start, space)
        history.evaluate(dict(start), history.position(start))

    _populate(history, rng)
    if len(history.trials) == population < budget:
        _evolve(history, OPTIMIZERS[optimizer].load(), rng)
    return history.result()


def _check_start(start: Point, space: Space) -> None:
    if start.keys() != space.keys():
        raise InputError(
            f"The start sets {sorted(start)} and the space has {sorted(space)}. Set the same names."
        )
    for name, dimension in space.items():
        if start[name] not in dimension:
            raise InputError(
                f"The start has {name} = {start[name]!r}, outside {dimension}. "
                "Move the start or widen the space."
            )


def _populate(history: History, rng: Generator) -> None:
    """Fill the first generation with distinct, uniformly drawn points."""
    while len(history.trials) < min(history.population, history.budget):
        position = rng.uniform(-1, 1, len(history.space))
        point = history.point(position)
        if history.recall(point):
            if (untried := history.untried_near(position, rng)) is None:
                return
            point, position = untried, history.position(untried)
        history.evaluate(point, position)


def _evolve(history: History, method: Method, rng: Generator) -> None:
    """Make the method's moves. A repeat is free, but a whole generation of them is a collapse:
    the next one is pushed to an untried point nearby, so that the budget always runs down.
    """
    population = Population(history)
    moves = method(population, rng)
    repeats = 0

    while population.remaining:
        move = next(moves)
        position = np.clip(move.position, -1, 1)
        point = history.point(position)

        if repeats >= population.size and history.recall(point):
            if (untried := history.untried_near(position, rng)) is None:
                return
            point, position = untried, history.position(untried)

        known = history.recall(point)
        repeats = repeats + 1 if known else 0
        trial = known or history.evaluate(point, position)
        population.settle(replace(move, position=position), trial.cost)
