"""The seam between the engine and anything that forecasts."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from walkcast.forecasters.decomposition import Decomposition
from walkcast.forecasters.explain import Permuted
from walkcast.forecasters.features import Sample
from walkcast.forecasters.history import Array
from walkcast.forecasters.optimizers import Point
from walkcast.forecasters.settings import ForecastSettings

FEWEST_ROWS = 250
"""Labelled origins that a fit needs, once the purge between training and validation is taken."""


def rows_needed(horizon: int) -> int:
    return FEWEST_ROWS + horizon - 1


def training_window(settings: ForecastSettings, horizon: int) -> int:
    return 10**9 if settings.expanding else max(settings.window, rows_needed(horizon))


def generator(*keys: object) -> np.random.Generator:
    """A generator that depends on its keys alone, and so on nothing else in the run."""
    digest = hashlib.sha256(repr(keys).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


@dataclass(frozen=True, eq=False)
class Fit:
    """One horizon's fitted model, and what `run.json` records about it."""

    model: Any
    details: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Prediction:
    """Per origin, the samples one after another: the expected log return and its volatility."""

    mean: Array
    volatility: Array | None = None
    permuted: Permuted | None = None
    remarks: tuple[str, ...] = ()


class Forecaster(ABC):
    """Samples end at the last bar that may be seen, so no label can reach past the refit.

    There is one sample per symbol: a single one, or many in a pooled run. `identity` is the symbol
    and the fit date, which seed whatever is random.
    """

    name: str
    decomposition: Decomposition | None = None
    reach = 0
    tuned = False
    poolable = False
    reads_bars = False
    seconds = 0.05

    key: str | None = None
    """All that the results depend on besides the data. Users' code has none and is not cached."""

    def tune(self, samples: Sequence[Sample], identity: str) -> dict[str, Any]:
        raise NotImplementedError

    @abstractmethod
    def fit(
        self,
        samples: Sequence[Sample],
        horizons: Sequence[int],
        chosen: Point | None,
        identity: str,
    ) -> dict[int, Fit]: ...

    @abstractmethod
    def predict(
        self, fits: Mapping[int, Fit], samples: Sequence[Sample], explain: bool
    ) -> dict[int, Prediction]: ...
