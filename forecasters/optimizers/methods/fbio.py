"""Forensic-based investigation optimization (Chou and Nguyen, 2020)."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population


def investigation(team: Population, rng: Generator) -> Iterator[Move]:
    """Take each member through the four steps in order, keeping every improvement.

    Neighbours are one step apart, so a budget of one generation already uses all four.
    """
    steps = (_interpret_findings, _direct_inquiry, _pursue, _coordinate)
    for sweep in count():
        for member in range(team.size):
            step = steps[(sweep + member) % len(steps)]
            yield Move(member, step(team, member, rng), greedy=True)


def _interpret_findings(team: Population, member: int, rng: Generator) -> np.ndarray:
    """Step A1: shift one coordinate by its distance from the mean of two colleagues."""
    position = team.positions[member].copy()
    axis = rng.integers(team.dimensions)
    colleagues = team.positions[team.others(member, 2, rng), axis]
    position[axis] += rng.uniform(-1, 1) * (position[axis] - colleagues.mean())
    return position


def _direct_inquiry(team: Population, member: int, rng: Generator) -> np.ndarray:
    """Step A2: the less likely a location, the likelier that some coordinates are rebuilt."""
    position = team.positions[member]
    if rng.random() < _probability(team.costs, member):
        return position

    first, second, third = team.positions[team.others(member, 3, rng)]
    lead = team.best + first + rng.random(team.dimensions) * (second - third)
    changed = rng.random(team.dimensions) < 0.5
    changed[rng.integers(team.dimensions)] = True
    return np.where(changed, lead, position)


def _pursue(team: Population, member: int, rng: Generator) -> np.ndarray:
    """Step B1: head for the best location."""
    position = team.positions[member]
    stay, approach = rng.random((2, team.dimensions))
    return stay * position + approach * (team.best - position)


def _coordinate(team: Population, member: int, rng: Generator) -> np.ndarray:
    """Step B2: move from the worse of two agents toward the better, and on toward the best."""
    pair = [member, *team.others(member, 1, rng)]
    better, worse = team.positions[sorted(pair, key=team.costs.__getitem__)]
    retreat, approach = rng.random((2, team.dimensions))
    return team.positions[member] + retreat * (better - worse) + approach * (team.best - better)


def _probability(costs: np.ndarray, member: int) -> float:
    """From 0 for the worst member, or a failed one, to 1 for the best."""
    finite = costs[np.isfinite(costs)]
    if np.isinf(costs[member]) or finite.min() == finite.max():
        return 0.0
    return (finite.max() - costs[member]) / np.ptp(finite)
