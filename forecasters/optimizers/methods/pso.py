"""Particle swarm optimization (Kennedy and Eberhart, 1995), with Clerc's constriction."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from walkcast.forecasters.optimizers.population import Move, Population

INERTIA = 0.7298
ATTRACTION = 1.49618


def particle_swarm(swarm: Population, rng: Generator) -> Iterator[Move]:
    """The population holds each particle's own best; the particles themselves fly here."""
    positions = swarm.positions.copy()
    velocities = (rng.uniform(-1, 1, positions.shape) - positions) / 2

    for particle in swarm.turns():
        position = positions[particle]
        own, social = rng.uniform(0, ATTRACTION, (2, swarm.dimensions))
        velocity = (
            INERTIA * velocities[particle]
            + own * (swarm.positions[particle] - position)
            + social * (swarm.best - position)
        )
        arrival = np.clip(position + velocity, -1, 1)

        velocities[particle] = np.where(np.abs(arrival) < 1, velocity, -velocity / 2)
        positions[particle] = arrival
        yield Move(particle, arrival, greedy=True)
