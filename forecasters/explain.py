"""Which inputs a fitted model leans on: its forecasts with one input at a time shuffled."""

from dataclasses import dataclass

import numpy as np

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.base import Fitted
from walkcast.forecasters.rows import Index, Rows

MOST_ROWS = 64


@dataclass(frozen=True, eq=False)
class Permuted:
    """Scaled forecasts of the rows at `index`: as they are, then with each of `inputs` shuffled.

    Outcomes are joined later, so this holds nothing that was unknown at the origins.
    """

    inputs: tuple[str, ...]
    index: Index
    scale: Array
    forecasts: Array

    def importance(self, outcomes: Array) -> Array | None:
        """The rise in scaled squared error per input, given the log returns of all the rows."""
        target = outcomes[self.index] / self.scale
        known = np.isfinite(target)
        if known.sum() < 2:
            return None
        errors = np.mean((self.forecasts[:, known] - target[known]) ** 2, axis=1)
        return errors[1:] - errors[0]


def permute(fitted: Fitted, rows: Rows) -> Permuted:
    """Shuffle whole rows of each input, so that its lags stay together."""
    rng = np.random.default_rng(0)
    index = rng.permutation(len(rows))[:MOST_ROWS]
    copies = len(rows.inputs) + 1
    batch = rows[np.tile(index, copies)]

    for number, values in enumerate(batch.inputs.values(), start=1):
        own = slice(number * len(index), (number + 1) * len(index))
        values[own] = np.roll(values[own], 1, axis=0)

    forecasts = fitted.predict(batch).reshape(copies, -1).astype(np.float32)
    return Permuted(tuple(rows.inputs), index, rows.scale[index], forecasts)
