"""The pure functions that workers run, and the keys under which their results are cached."""

import hashlib
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import walkcast.forecasters
from walkcast.data.errors import WalkcastError
from walkcast.forecasters.features import Sample
from walkcast.forecasters.forecaster import Fit, Forecaster, Prediction
from walkcast.forecasters.history import History
from walkcast.forecasters.optimizers import Point

LIBRARIES = ("numpy", "scipy", "numba", "PyWavelets", "torch", "catboost", "statsmodels", "arch")


@dataclass(frozen=True, eq=False)
class Refit:
    """A fit to be made. `keep` asks for the fitted models back, to forecast later bars with."""

    training: Sequence[Sample]
    horizons: tuple[int, ...]
    chosen: Point | None
    identity: str
    keep: bool


@dataclass(frozen=True, eq=False)
class FoldResult:
    predictions: dict[int, Prediction]
    details: dict[int, dict[str, Any]]
    fitted: bytes | None = None


def fit_and_predict(
    forecaster: Forecaster, refit: Refit | bytes, testing: Sequence[Sample], explain: bool
) -> FoldResult:
    """Fitted models travel as bytes, so that only workers import the learners' libraries."""
    kept = None
    if isinstance(refit, bytes):
        fits: dict[int, Fit] = pickle.loads(refit)
    else:
        fits = forecaster.fit(refit.training, refit.horizons, refit.chosen, refit.identity)
        kept = pickle.dumps(fits) if refit.keep else None

    predictions = forecaster.predict(fits, testing, explain)
    dates = np.concatenate([sample.history.dates[sample.skip :] for sample in testing])
    for prediction in predictions.values():
        if (missing := ~np.isfinite(prediction.mean)).any():
            raise WalkcastError(
                f"its forecast for {dates[missing][0]}, from the bars up to that day, "
                "is not a finite number."
            )
    return FoldResult(predictions, {h: dict(fit.details) for h, fit in fits.items()}, kept)


def key_of(what: object, histories: Iterable[History], code: str = "") -> str:
    """A hash of the task's description, its data, and the code in a folder of the forecasters."""
    digest = hashlib.sha256(repr((what, _code_version(code))).encode())
    for history in histories:
        digest.update(history.dates.tobytes())
        for columns in (history.series, history.features, history.context):
            for name, values in columns.items():
                digest.update(name.encode() + values.tobytes())
    return digest.hexdigest()


@cache
def _code_version(part: str) -> str:
    """Changes with any library that computes, and any source file whose path contains `part`."""
    digest = hashlib.sha256(repr(library_versions()).encode())
    for folder in (Path(walkcast.forecasters.__file__).parent, Path(__file__).parent):
        for path in sorted(folder.rglob("*.py")):
            if part in str(path.relative_to(folder)):
                digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}
