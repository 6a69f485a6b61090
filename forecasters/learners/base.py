"""What a learner is: a frozen specification whose `fit` returns something new."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from numpy.random import Generator

from walkcast.forecasters.history import Array
from walkcast.forecasters.optimizers.space import Point, Space
from walkcast.forecasters.rows import Rows

VALIDATION = 0.2
"""The share of the training rows that early stopping watches."""


class Fitted(ABC):
    @abstractmethod
    def predict(self, rows: Rows) -> Array:
        """The expected target of each row, from that row alone."""

    def variance(self, rows: Rows) -> Array | None:
        """The variance of each row's target, where the learner models it."""
        return None

    @property
    def size(self) -> int:
        """The number of parameters."""
        return 0

    @property
    def details(self) -> dict[str, Any]:
        """What `run.json` records about the fit."""
        return {}


class Learner(ABC):
    space: Space = {}
    defaults: Point = {}

    recursive: ClassVar[bool] = False
    """Whether one fit on next-bar rows serves every horizon."""

    parsimony: ClassVar[float] = 0.0
    """What tuning charges for each parameter, in units of one validation row's error."""

    @abstractmethod
    def fit(self, rows: Rows, settings: Point, rng: Generator) -> Fitted: ...
