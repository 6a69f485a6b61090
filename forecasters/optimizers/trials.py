"""The record of a search."""

import math
from dataclasses import dataclass

from walkcast.forecasters.optimizers.space import Point


@dataclass(frozen=True)
class Trial:
    """One call of the objective. A generation is `population` calls; the first is number 0."""

    point: Point
    scores: tuple[float, ...]
    generation: int

    @property
    def cost(self) -> float:
        """The first score, or infinity if that is not finite."""
        return self.scores[0] if math.isfinite(self.scores[0]) else math.inf


@dataclass(frozen=True)
class Search:
    """Every trial in order, the non-dominated ones by rising first score, and the one chosen.

    With a single objective the front is `best` alone. Of equal trials the earliest counts.
    If every trial failed, `best` is the first, with the scores that show it.
    """

    trials: tuple[Trial, ...]
    best: Trial
    front: tuple[Trial, ...]
