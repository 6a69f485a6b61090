"""`models`: every model, part and strategy by name."""

from typing import TYPE_CHECKING

from walkcast.forecasters.decomposers import DECOMPOSERS
from walkcast.forecasters.hybrids.names import BASELINES, ENSEMBLE, HYBRIDS
from walkcast.forecasters.learners import LEARNERS
from walkcast.forecasters.optimizers import OPTIMIZERS
from walkcast.strategies import STRATEGIES

if TYPE_CHECKING:
    import pandas as pd


def catalogue() -> dict[str, dict[str, str]]:
    """By kind, each name and its summary."""
    ensemble = {ENSEMBLE: "the run's other models, weighted by their matured errors"}
    return {
        "model": HYBRIDS | ensemble | BASELINES,
        "decomposer": {name: entry.summary for name, entry in DECOMPOSERS.items()},
        "optimizer": {name: entry.summary for name, entry in OPTIMIZERS.items()},
        "learner": {name: entry.summary for name, entry in LEARNERS.items()},
        "strategy": {name: entry.summary for name, entry in STRATEGIES.items()},
    }


def models() -> "pd.DataFrame":
    """A table of kind, name and summary. Any `[decomposer-][optimizer-]learner` is a model too."""
    import pandas as pd

    rows = [(kind, *entry) for kind, entries in catalogue().items() for entry in entries.items()]
    return pd.DataFrame(rows, columns=["kind", "name", "summary"])
