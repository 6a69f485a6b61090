"""What a learner is given: one row per symbol and origin."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from walkcast.forecasters.history import Array

Index = NDArray[np.intp]
Splitter = Callable[["Rows", float], tuple[Index, Index]]
T = TypeVar("T")


def purged_split(rows: "Rows", share: float) -> tuple[Index, Index]:
    """Hold out the latest `share` of the origins; train on those whose labels end before them."""
    dates, position = np.unique(rows.origin, return_inverse=True)
    purge = rows.horizon - 1
    first_held = len(dates) - max(1, round(share * (len(dates) - purge)))
    return np.flatnonzero(position < first_held - purge), np.flatnonzero(position >= first_held)


@dataclass(frozen=True, eq=False)
class Rows:
    """Each input has shape (rows, lags), oldest lag first, as it was known at the row's origin.

    `target` is the log return over `horizon` bars divided by `scale`, its trailing volatility.
    Inputs that are price moves are divided by `unit`, the trailing volatility of one bar.
    A pool's training rows have `exchanges`: for each symbol, a number that its exchange's share.
    """

    inputs: Mapping[str, Array]
    symbol: Index
    origin: NDArray[np.datetime64]
    unit: Array
    scale: Array
    target: Array
    horizon: int
    splitter: Splitter = purged_split
    exchanges: Index | None = None
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.origin)

    def __getitem__(self, index: Index | slice) -> Self:
        return replace(
            self,
            inputs={name: values[index] for name, values in self.inputs.items()},
            **{name: getattr(self, name)[index] for name in _PER_ROW},
        )

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        inputs = {
            name: np.concatenate([part.inputs[name] for part in parts]) for name in parts[0].inputs
        }
        per_row: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in _PER_ROW
        }
        return replace(parts[0], inputs=inputs, **per_row)

    def split(self, share: float) -> tuple[Self, Self]:
        """Rows to train on, and about `share` of the rows to validate on."""

        def cut() -> tuple[Self, Self]:
            training, validation = self.splitter(self, share)
            return self[training], self[validation]

        return self.once(("split", share), cut)

    def table(self, lags: int) -> Array:
        """The last `lags` values of every input, side by side."""
        return np.hstack([values[:, -lags:] for values in self.inputs.values()])

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Work that every tuning trial on these rows would otherwise repeat."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]


_PER_ROW = ("symbol", "origin", "unit", "scale", "target")
