"""What a walk forward has found so far. A later walk continues it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walkcast.engine.folds import Fold
from walkcast.engine.groups import Source, Span
from walkcast.forecasters.history import Array


class TrackKey(NamedTuple):
    symbol: str
    model: str
    horizon: int


class TuningKey(NamedTuple):
    group: str
    model: str
    date: str


@dataclass(eq=False)
class Track:
    """Raw forecasts, one per bar of the symbol and NaN where there is none.

    `mean` is a log return, and `volatility` its standard deviation where the model gives one.
    `fold` is the date of the refit, and NaT for the lead-in, whose forecasts are never reported.
    """

    mean: Array
    volatility: Array
    fold: NDArray[np.datetime64]

    @classmethod
    def empty(cls, length: int) -> "Track":
        # Most models give no volatility, so theirs takes no memory until it is first written.
        unknown = np.broadcast_to(np.nan, length)
        return cls(unknown.copy(), unknown, np.full(length, "NaT", "datetime64[D]"))

    def extended(self, length: int) -> "Track":
        more = Track.empty(length - len(self.mean))
        return Track(
            np.r_[self.mean, more.mean],
            np.r_[self.volatility, more.volatility],
            np.r_[self.fold, more.fold],
        )

    def write(self, bars: range | NDArray[np.intp], mean: Array, volatility: Array | None) -> None:
        self.mean[bars] = mean
        if volatility is not None:
            self.volatility = self.volatility.copy()
            self.volatility[bars] = volatility

    def fill(self, span: Span, fold: Fold, mean: Array | float, volatility: Array | None) -> None:
        """Write the span's forecasts. One that is there already stands."""
        bars = np.array(span.origins)
        new = np.isnan(self.mean[bars])
        own = None if volatility is None else volatility[new]
        self.write(bars[new], np.broadcast_to(mean, new.shape)[new], own)
        if not fold.lead_in:
            self.fold[bars[new]] = fold.date


class Importance(NamedTuple):
    symbol: str
    model: str
    horizon: int
    fold: np.datetime64
    inputs: tuple[str, ...]
    rises: Array


@dataclass
class Record:
    tracks: dict[TrackKey, Track] = field(default_factory=dict)
    tunings: dict[TuningKey, dict[str, Any]] = field(default_factory=dict)
    fits: list[dict[str, Any]] = field(default_factory=list)
    importance: list[Importance] = field(default_factory=list)
    failed: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)
    """By group and model: each failed refit's date, and why."""
    remarks: set[str] = field(default_factory=set)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """By model: what its tasks took when they were computed, in this run or a cached one."""

    def track(self, source: Source, model: str, horizon: int) -> Track:
        """The track, made or lengthened to span the source's bars."""
        key, length = TrackKey(source.symbol, model, horizon), len(source.history)
        if key not in self.tracks:
            self.tracks[key] = Track.empty(length)
        elif len(self.tracks[key].mean) < length:
            self.tracks[key] = self.tracks[key].extended(length)
        return self.tracks[key]

    def fail(self, group: str, model: str, date: np.datetime64, reason: str) -> None:
        self.failed.setdefault((group, model), {})[str(date)] = reason

    def failures(self) -> list[str]:
        messages = []
        for (group, model), reasons in sorted(self.failed.items()):
            first = min(reasons)
            more = f" and {len(reasons) - 1} later" if len(reasons) > 1 else ""
            messages.append(
                f"{group}: {model} has no forecasts from the refit of {first}{more}: "
                f"{reasons[first]}"
            )
        return messages
