"""From the models that were asked for to the forecasters that run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from walkcast.data.errors import InputError
from walkcast.data.plugins import is_plugin, load_plugin
from walkcast.forecasters.forecaster import Forecaster
from walkcast.forecasters.hybrids.custom import Custom
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.forecasters.hybrids.names import BASELINES, ENSEMBLE, HYBRIDS, Model, check, parse
from walkcast.forecasters.learners.base import Learner
from walkcast.forecasters.learners.regressor import Regressor
from walkcast.forecasters.settings import ForecastSettings


@dataclass(frozen=True)
class Lineup:
    """The forecasters, the ensemble's members among them, and each ablation's names in order."""

    forecasters: tuple[Forecaster, ...]
    members: tuple[str, ...] = ()
    ladders: tuple[tuple[str, ...], ...] = ()

    @property
    def names(self) -> list[str]:
        """Every model of the run, in the order of its tables."""
        fitted = [forecaster.name for forecaster in self.forecasters]
        return [*fitted, *[ENSEMBLE] * bool(self.members), *BASELINES]


def line_up(asked: Sequence[Any], settings: ForecastSettings, ablate: bool = False) -> Lineup:
    """`asked` holds names, `file.py:Class`, `Model`s, regressors and users' forecasters."""
    special = {item.strip().lower() for item in asked if isinstance(item, str)}
    models = [
        _model(item)
        for item in asked
        if not (isinstance(item, str) and item.strip().lower() in (*BASELINES, ENSEMBLE))
    ]
    if not models and (ENSEMBLE in special or not asked):
        models = [parse(name) for name in HYBRIDS]

    ladders = [model.ladder() if ablate else [model] for model in models]
    named: dict[str, Model] = {}
    for model in (rung for ladder in ladders for rung in ladder):
        taken = model.label.lower() in (*BASELINES, ENSEMBLE, "buy-and-hold")
        if taken or named.setdefault(model.label, model) != model:
            raise InputError(f"Two models are both called {model.label!r}. Rename one of them.")

    return Lineup(
        tuple(_forecaster(model, settings) for model in named.values()),
        tuple(named) if ENSEMBLE in special else (),
        tuple(tuple(rung.label for rung in ladder) for ladder in ladders if len(ladder) > 1),
    )


def _model(item: Any) -> Model:
    if isinstance(item, str):
        return parse(item)
    return item if isinstance(item, Model) else Model(item)


def _forecaster(model: Model, settings: ForecastSettings) -> Forecaster:
    name, learner = model.label, model.learner
    if isinstance(learner, str) and is_plugin(learner):
        learner = load_plugin(learner)
    if isinstance(learner, type):
        try:
            learner = learner()
        except TypeError as error:
            raise InputError(f"{name} must be constructible without arguments: {error}") from error
    if hasattr(learner, "get_params"):
        learner = Regressor(learner, model.space or getattr(learner, "space", None))

    model = replace(model, learner=learner, name=name)
    check(model)
    if isinstance(learner, Learner) and model.optimizer and not learner.space:
        raise InputError(f"{name} has no `space` to tune. Give it one, or drop the optimizer.")
    if isinstance(learner, str | Learner):
        return Hybrid.of(model, settings)

    if not hasattr(learner, "predict"):
        raise InputError(f"{name} is not a forecaster. Give it a method predict(bars, horizon).")
    if model.decomposer or model.optimizer:
        raise InputError(f"{name}: a forecaster that reads bars takes no decomposer or optimizer.")
    return Custom(name, learner, settings)
