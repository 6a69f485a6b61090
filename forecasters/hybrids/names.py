"""Model names, read without importing any part."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from walkcast.data.errors import InputError, unknown
from walkcast.data.plugins import is_plugin
from walkcast.forecasters.decomposers import DECOMPOSERS
from walkcast.forecasters.learners import LEARNERS
from walkcast.forecasters.optimizers import OPTIMIZERS, Space

HYBRIDS = {
    "vmd-fbio-lstm": "VMD of prices and volume into an LSTM, tuned by FBIO",
    "ceemd-mpa-catboost": "CEEMD of prices and volume into CatBoost, tuned by marine predators",
    "iceemdan-mowoa-bigru-arima": "ICEEMDAN components routed by ADF, tuned by Pareto whales",
    "gwo-arima-garch": "ARIMA and GARCH orders chosen by grey wolves",
    "dwt-dnn": "a wavelet approximation and moving averages into a dense net",
}
BASELINES = {"naive": "no change", "drift": "the training window's mean return"}
ENSEMBLE = "ensemble"


@dataclass(frozen=True)
class Model:
    """A model by its parts. `learner` is a name, a scikit-learn regressor or a `Learner`.

    `space` lists the regressor's parameters for the optimizer to tune.
    """

    learner: Any
    decomposer: str | None = None
    optimizer: str | None = None
    space: Space | None = None
    name: str | None = None

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        return "-".join(filter(None, [self.decomposer, self.optimizer, _label(self.learner)]))

    def ladder(self) -> list["Model"]:
        """The model built up one part at a time, from its bare learner."""
        own = replace(self, name=None, optimizer=None)
        first = self.learner.split("-")[0] if self.learner in list(LEARNERS) else self.learner
        rungs = [replace(own, learner=first, decomposer=None), replace(own, learner=first), own]
        if not self.optimizer:
            rungs = [self if rung == own else rung for rung in rungs]
        return list({rung.label: rung for rung in [*rungs, self]}.values())


def parse(name: str) -> Model:
    """The parts of `[decomposer-][optimizer-]learner`, where the learner may be `file.py:Class`."""
    rest = name.strip()
    parts: list[str | None] = []
    for table in (DECOMPOSERS, OPTIMIZERS):
        head, _, tail = rest.partition("-")
        found = head.lower() in table and tail and not Path(rest.rpartition(":")[0]).is_file()
        parts.append(head.lower() if found else None)
        rest = tail if found else rest

    if is_plugin(rest):
        return Model(rest, *parts)  # type: ignore[arg-type]
    if rest.lower() not in LEARNERS:
        prefix = "".join(f"{part}-" for part in parts if part)
        own = [prefix + learner for learner in LEARNERS]
        raise unknown("model", name, dict.fromkeys([*HYBRIDS, ENSEMBLE, *BASELINES, *own]))
    return Model(rest.lower(), *parts)  # type: ignore[arg-type]


def check(model: Model) -> None:
    """Refuse parts that are unknown or that make no sense together."""
    if model.decomposer is not None and model.decomposer not in DECOMPOSERS:
        raise unknown("decomposer", model.decomposer, DECOMPOSERS)
    if model.optimizer is not None and model.optimizer not in OPTIMIZERS:
        raise unknown("optimizer", model.optimizer, OPTIMIZERS)
    if not isinstance(model.learner, str):
        return
    if model.learner not in LEARNERS:
        raise unknown("learner", model.learner, LEARNERS)

    entry = LEARNERS[model.learner]
    if entry.reads == "returns" and model.decomposer:
        raise InputError(
            f"{model.label}: {model.learner} reads returns, not components. Drop the decomposer, "
            f"or use {model.decomposer}-bigru-arima, which gives ARIMA the stationary ones."
        )
    if entry.reads == "series" and not model.decomposer:
        raise InputError(f"{model.label} has no components to route. Use iceemdan-{model.label}.")
    if model.optimizer and not entry.tunable:
        raise InputError(f"{model.label}: {model.learner} has nothing to tune. Drop the optimizer.")


def _label(learner: Any) -> str:
    if isinstance(learner, str):
        return learner.rpartition(":")[2]
    return learner.__name__ if isinstance(learner, type) else type(learner).__name__
