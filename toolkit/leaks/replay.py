"""Taking the luck of fitting out of a comparison of runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from walkcast.engine.tasks import key_of
from walkcast.forecasters.features import Sample
from walkcast.forecasters.forecaster import Fit, Forecaster, Prediction
from walkcast.forecasters.optimizers import Point

TRAITS = ("name", "decomposition", "reach", "tuned", "poolable", "reads_bars", "seconds")


class Replayed(Forecaster):
    """Given the same rows again, it returns the same fit. It remembers only within one process.

    An unseeded forest then forecasts alike in every run, and the smallest leak shows.
    """

    def __init__(self, forecaster: Forecaster) -> None:
        vars(self).update({trait: getattr(forecaster, trait) for trait in TRAITS})
        self._forecaster = forecaster
        self._made: dict[str, Any] = {}

    def tune(self, samples: Sequence[Sample], identity: str) -> dict[str, Any]:
        return self._once(self._forecaster.tune, samples, identity)

    def fit(
        self,
        samples: Sequence[Sample],
        horizons: Sequence[int],
        chosen: Point | None,
        identity: str,
    ) -> dict[int, Fit]:
        return self._once(self._forecaster.fit, samples, horizons, chosen, identity)

    def predict(
        self, fits: Mapping[int, Fit], samples: Sequence[Sample], explain: bool
    ) -> dict[int, Prediction]:
        return self._forecaster.predict(fits, samples, explain)

    def _once(self, make: Callable[..., Any], samples: Sequence[Sample], *arguments: Any) -> Any:
        key = key_of(arguments, [sample.history for sample in samples])
        if key not in self._made:
            self._made[key] = make(samples, *arguments)
        return self._made[key]
