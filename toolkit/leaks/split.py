"""One fit on the older bars and one test on the rest, under any protocol."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from walkcast.data import InputError, WalkcastError
from walkcast.engine.folds import FIRST_ORIGIN, bars_needed
from walkcast.forecasters.features import Sample
from walkcast.forecasters.forecaster import Prediction, generator
from walkcast.forecasters.history import Array, History
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.forecasters.optimizers import Point
from walkcast.leaks.protocols import (
    Protocol,
    shuffled_split,
    whole_scaled,
    whole_tails,
    with_target_bar,
)

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """The model is fitted at the close of the first of `origins`. `tails` begin at FIRST_ORIGIN."""

    history: History
    horizon: int
    origins: range
    tails: Array | None = None
    withheld: NDArray[np.bool_] | None = None

    @classmethod
    def of(cls, history: History, horizon: int, share: float, start: np.datetime64 | None) -> Self:
        """The targets are the last `share` of the bars, or else the origins begin at `start`."""
        count, needed = len(history), bars_needed(horizon)
        first = count - horizon - round(share * count)
        if start is not None:
            first = int(np.searchsorted(history.dates, start))

        if first + 1 < needed:
            raise InputError(
                f"{history.symbol} has {max(0, first + 1)} bars up to the split, and horizon "
                f"{horizon} needs {needed}. Bring a longer history, or test on less of it."
            )
        if count - horizon - first < 2:
            raise InputError(
                f"{history.symbol} leaves nothing to test at horizon {horizon}. Split it earlier."
            )
        return cls(history, horizon, range(first, count - horizon))

    def training(self, stop: int | None = None) -> Sample:
        """Every origin with a full window, up to the fit's own unless told where to stop."""
        return self._sample(range(FIRST_ORIGIN, stop or self.origins.start + 1), 0)

    def testing(self, reach: int) -> Sample:
        return self._sample(range(self.origins.start - reach, self.origins.stop), reach)

    def _sample(self, origins: range, skip: int) -> Sample:
        own = slice(origins.start - FIRST_ORIGIN, origins.stop - FIRST_ORIGIN)
        tails = None if self.tails is None else self.tails[own]
        withheld = False if self.withheld is None else self.withheld[origins]
        return Sample(self.history[origins], skip, tails, withheld=withheld)


def forecast_split(hybrid: Hybrid, split: Split, protocol: Protocol) -> Prediction:
    """Tune, fit and forecast. Every protocol has the same seed, so only the protocol differs."""
    history = split.history
    if protocol.decomposition and hybrid.decomposition:
        split = replace(split, tails=whole_tails(hybrid.decomposition, history)[FIRST_ORIGIN:])
    if protocol.scaling:
        hybrid = replace(hybrid, features=whole_scaled(hybrid.features, history))
    if protocol.same_day:
        split = replace(split, history=with_target_bar(history, split.horizon))
    if protocol.shuffled:
        hybrid = replace(hybrid, splitter=shuffled_split)

    chosen = hybrid.tune([split.training()], identity(split))["chosen"] if hybrid.tuned else None
    if protocol.shuffled:
        prediction = _out_of_fold(hybrid, split, chosen)
    else:
        prediction = fit_and_test(hybrid, split, chosen)
    if not np.isfinite(prediction.mean).all():
        raise WalkcastError("some of its forecasts are not finite numbers.")
    return prediction


def identity(split: Split) -> str:
    return f"{split.history.symbol} {split.history.dates[split.origins.start]}"


def fit_and_test(
    hybrid: Hybrid, split: Split, chosen: Point | None, stop: int | None = None
) -> Prediction:
    fits = hybrid.fit([split.training(stop)], [split.horizon], chosen, identity(split))
    return hybrid.predict(fits, [split.testing(hybrid.reach)], explain=False)[split.horizon]


def _out_of_fold(hybrid: Hybrid, split: Split, chosen: Point | None) -> Prediction:
    """All origins are dealt into folds, and each is forecast by a fit on the other folds."""
    history = split.history
    folds = generator(hybrid.settings.seed, "folds").permutation(len(history)) % FOLDS
    mean = np.empty(len(split.origins))
    for fold in range(FOLDS):
        others = replace(split, withheld=folds == fold)
        prediction = fit_and_test(hybrid, others, chosen, len(history))
        held = folds[split.origins] == fold
        mean[held] = prediction.mean[held]
    return Prediction(mean)
