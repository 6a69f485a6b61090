"""The learners by name. A learner's libraries are imported only when it is used."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from walkcast.forecasters.learners.base import Learner


@dataclass(frozen=True)
class Entry:
    """`reads` is `rows` for a learner of independent rows, which can therefore be pooled;
    `returns` for one that filters a symbol's returns; `series` for one that filters its components.

    `seconds` is roughly what one fit takes, for the estimate of time remaining.
    """

    location: str
    summary: str
    seconds: float
    reads: Literal["rows", "returns", "series"] = "rows"
    uses_device: bool = False
    tunable: bool = True

    def load(self, device: str) -> "Learner":
        learner = resolve_name(f"{__name__}.{self.location}")
        return learner(device) if self.uses_device else learner()


LEARNERS = {
    "linear": Entry("linear:Linear", "sparse Bayesian regression", 0.005, tunable=False),
    "lstm": Entry("recurrent:Lstm", "long short-term memory net", 0.05, uses_device=True),
    "bigru": Entry("recurrent:BiGru", "bidirectional GRU", 0.07, uses_device=True),
    "dnn": Entry("dense:Dense", "dense net, by momentum descent", 0.03, uses_device=True),
    "catboost": Entry("boosting:Boosting", "gradient-boosted trees", 0.04),
    "arima": Entry("arima:Arima", "ARIMA of the log price", 0.005, "returns"),
    "arima-garch": Entry("arima:ArimaGarch", "ARIMA with GARCH volatility", 0.007, "returns"),
    "bigru-arima": Entry(
        "routed:Routed", "ARIMA for stationary components, else a BiGRU", 0.09, "series", True
    ),
}
