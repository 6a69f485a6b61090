"""The one composition of decomposer, optimizer and learner that serves every model name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from walkcast.forecasters.decomposition import OHLCV, Decomposition
from walkcast.forecasters.explain import permute
from walkcast.forecasters.features import Features, Sample, View
from walkcast.forecasters.forecaster import (
    Fit,
    Forecaster,
    Prediction,
    generator,
    training_window,
)
from walkcast.forecasters.hybrids.names import Model
from walkcast.forecasters.learners import LEARNERS
from walkcast.forecasters.learners.base import Fitted, Learner
from walkcast.forecasters.learners.pooling import exchanges_of, ranked_targets
from walkcast.forecasters.optimizers import Point
from walkcast.forecasters.rows import Rows, Splitter, purged_split
from walkcast.forecasters.settings import ForecastSettings
from walkcast.forecasters.tuning import tune

LARGEST_FORECAST = 3.0
"""In volatilities. Anything beyond is a model extrapolating, not a forecast."""

TUNED_PER_DATE = 8
FITTED_PER_DATE = 100
"""A larger pool's symbols take turns, which bounds the time and memory of a tuning and a fit."""


@dataclass(frozen=True)
class Recipe:
    """What a decomposer is applied to, after the paper that uses it."""

    channels: tuple[str, ...] = ("close",)
    of_returns: bool = False
    view: View = "tails"
    most_modes: int = 12


RECIPES = {
    "vmd": Recipe(OHLCV, of_returns=True),
    "ceemd": Recipe(OHLCV),
    "dwt": Recipe(view="approximation", most_modes=2),
}


@dataclass(frozen=True)
class Hybrid(Forecaster):
    """The feature builder and the splitter are arguments, so that an audit can swap them."""

    model: Model
    settings: ForecastSettings
    features: Features
    splitter: Splitter = purged_split

    @classmethod
    def of(cls, model: Model, settings: ForecastSettings) -> Self:
        reads = LEARNERS[model.learner].reads if isinstance(model.learner, str) else "rows"
        if model.decomposer is None:
            return cls(model, settings, Features(view="returns" if reads == "returns" else "tails"))

        plain = RECIPES.get(model.decomposer, Recipe())
        recipe = Recipe(view="series") if reads == "series" else plain
        decomposition = Decomposition(
            model.decomposer,
            recipe.channels,
            recipe.of_returns,
            min(settings.modes, recipe.most_modes),
            settings.members,
            settings.seed,
            settings.backend,
        )
        return cls(model, settings, Features(decomposition, recipe.view))

    def __post_init__(self) -> None:
        entry = LEARNERS[self.model.learner] if isinstance(self.model.learner, str) else None
        settings = self.settings.model_dump(exclude={"interval", "explain"})
        vars(self).update(
            name=self.model.label,
            decomposition=self.features.decomposition,
            reach=self.features.reach,
            tuned=self.model.optimizer is not None,
            poolable=entry is None or entry.reads == "rows",
            seconds=entry.seconds if entry else Forecaster.seconds,
            key=repr((self.model, settings, self.features, self.splitter.__qualname__))
            if entry
            else None,
        )

    @property
    def learner(self) -> Learner:
        if isinstance(self.model.learner, str):
            return LEARNERS[self.model.learner].load(self.settings.device)
        return self.model.learner

    def tune(self, samples: Sequence[Sample], identity: str) -> dict[str, Any]:
        """Tuning looks one bar ahead for all horizons: longer ones hold too few samples."""
        assert self.model.optimizer
        stride = -(-len(samples) // TUNED_PER_DATE)
        rows = self._training(self.features.rows(samples, [1], stride)[1], samples)
        rng = generator(self.settings.seed, self.name, identity)
        return tune(self.learner, rows, self.model.optimizer, self.settings.effort, rng)

    def fit(
        self,
        samples: Sequence[Sample],
        horizons: Sequence[int],
        chosen: Point | None,
        identity: str,
    ) -> dict[int, Fit]:
        learner = self.learner

        def fit_one(rows: Rows) -> Fit:
            rng = generator(self.settings.seed, self.name, identity, rows.horizon)
            rows = self._training(rows, samples)
            fitted = learner.fit(rows, chosen or learner.defaults, rng)
            return Fit(fitted, {"rows": len(rows), **fitted.details})

        stride = -(-len(samples) // FITTED_PER_DATE)
        if learner.recursive:
            return dict.fromkeys(horizons, fit_one(self.features.rows(samples, [1], stride)[1]))
        return {
            horizon: fit_one(rows)
            for horizon, rows in self.features.rows(samples, horizons, stride).items()
        }

    def predict(
        self, fits: Mapping[int, Fit], samples: Sequence[Sample], explain: bool
    ) -> dict[int, Prediction]:
        return {
            horizon: _predict(fits[horizon].model, rows, explain)
            for horizon, rows in self.features.rows(samples, list(fits)).items()
        }

    def _training(self, rows: Rows, samples: Sequence[Sample]) -> Rows:
        """The labelled rows of the latest origins."""
        labelled = np.isfinite(rows.target)
        first = np.unique(rows.origin[labelled])[-training_window(self.settings, rows.horizon) :][0]
        chosen = rows[np.flatnonzero(labelled & (rows.origin >= first))]
        if len(samples) > 1:
            dates = [own.history.dates[own.history.dates >= first] for own in samples]
            chosen = ranked_targets(replace(chosen, exchanges=exchanges_of(dates)))
        return replace(chosen, splitter=self.splitter)


def _predict(fitted: Fitted, rows: Rows, explain: bool) -> Prediction:
    # Rounding hides how the last bits of a matrix product depend on the size of the batch.
    mean = np.clip(fitted.predict(rows), -LARGEST_FORECAST, LARGEST_FORECAST).round(9)
    variance = fitted.variance(rows)
    return Prediction(
        mean * rows.scale,
        None if variance is None else np.sqrt(variance).round(9) * rows.scale,
        permute(fitted, rows) if explain and len(rows) > 1 else None,
    )
