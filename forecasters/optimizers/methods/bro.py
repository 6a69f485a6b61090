"""Battle royale optimization (Rahkar Farshi, 2021)."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population

FATAL_DAMAGE = 3

# The paper has no such limit, and its zone closes on a small squad before any optimum is near.
TIGHTEST_SHRINK = 0.75


def battle_royale(squad: Population, rng: Generator) -> Iterator[Move]:
    """Neighbours duel. The loser moves toward the best, or respawns in a shrinking safe zone."""
    damage = np.zeros(squad.size, dtype=int)
    centre, radius = np.zeros(squad.dimensions), np.ones(squad.dimensions)
    next_shrink = max(np.log10(squad.generations), 1)

    for soldier in squad.turns():
        if squad.progress * squad.generations >= next_shrink:
            centre = squad.best
            radius = np.maximum(squad.positions.std(axis=0), radius * TIGHTEST_SHRINK)
            next_shrink *= 1.5

        winner, loser = sorted((soldier, _nearest(squad, soldier)), key=squad.costs.__getitem__)
        damage[winner] = 0

        if damage[loser] < FATAL_DAMAGE:
            damage[loser] += 1
            position = squad.positions[loser]
            yield Move(loser, position + rng.random(squad.dimensions) * (squad.best - position))
        else:
            damage[loser] = 0
            yield Move(loser, centre + radius * rng.uniform(-1, 1, squad.dimensions))


def _nearest(squad: Population, soldier: int) -> int:
    distances = np.linalg.norm(squad.positions - squad.positions[soldier], axis=1)
    distances[soldier] = np.inf
    return int(distances.argmin())
