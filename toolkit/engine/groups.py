"""The symbols that one fitted model serves, and what each task may see of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walkcast.data import Bars
from walkcast.engine.folds import FIRST_ORIGIN, NEVER, Fold, bars_needed, schedule
from walkcast.forecasters.features import Sample
from walkcast.forecasters.forecaster import Forecaster
from walkcast.forecasters.history import History

POOL = "(pooled)"
FIRST_POOLED_ORIGIN = 20
"""A pool has learnt from other symbols, so it forecasts a new listing after a month."""


@dataclass(frozen=True, eq=False)
class Source:
    bars: Bars
    history: History

    @property
    def symbol(self) -> str:
        return self.bars.symbol

    @cached_property
    def joined(self) -> np.datetime64:
        """The first date on which it was in the universe."""
        member = self.history.member
        return self.history.dates[member.argmax()] if member.any() else NEVER


@dataclass(frozen=True, eq=False)
class Span:
    """Consecutive origins of one symbol."""

    source: Source
    origins: range

    def reaching(self, forecaster: Forecaster) -> range:
        """These origins, and the earlier ones whose components they need."""
        earliest = min(FIRST_ORIGIN, self.origins.start)
        return range(max(earliest, self.origins.start - forecaster.reach), self.origins.stop)

    def sample(self, forecaster: Forecaster) -> Sample:
        """The symbol cut off after the last origin, as yet without components."""
        origins = self.reaching(forecaster)
        bars = self.source.bars.filled().iloc[: origins.stop] if forecaster.reads_bars else None
        return Sample(self.source.history[origins], self.origins.start - origins.start, bars=bars)


@dataclass(frozen=True, eq=False)
class Group:
    """One symbol, or a pool.

    A pool learns only from bars dated before its refit: on the day itself, one exchange's close may
    still lie in another's future. It learns from the symbols that have joined the universe by then.
    """

    sources: Sequence[Source]
    start: np.datetime64
    refit: str
    pooled: bool = False

    @property
    def name(self) -> str:
        return POOL if self.pooled else self.sources[0].symbol

    @cached_property
    def dates(self) -> NDArray[np.datetime64]:
        return np.unique(np.concatenate([source.history.dates for source in self.sources]))

    @cached_property
    def folds(self) -> list[Fold]:
        return schedule(self.dates, self.start, self.ready(1), self.refit)

    def ready(self, horizon: int) -> int:
        """The number, in `dates`, of the first on which a fit has enough history."""
        needed = bars_needed(horizon)
        dates = [
            max(source.history.dates[needed - 1] + 1, source.joined)
            if self.pooled
            else source.history.dates[needed - 1]
            for source in self.sources
            if len(source.history) >= needed
        ]
        return int(np.searchsorted(self.dates, min(dates, default=NEVER)))

    def horizons(self, fold: Fold, asked: Sequence[int]) -> tuple[int, ...]:
        bar = np.searchsorted(self.dates, fold.date)
        return tuple(horizon for horizon in asked if self.ready(horizon) <= bar)

    def training(self, date: np.datetime64, length: int) -> list[Span]:
        """Each symbol's latest `length` origins up to the last bar known at a refit on `date`."""
        oldest = self.dates[max(0, int(np.searchsorted(self.dates, date)) - 2 * length)]
        spans = []
        for source in self.sources:
            dates = source.history.dates
            stop = int(np.searchsorted(dates, date, "left" if self.pooled else "right"))
            origins = range(max(FIRST_ORIGIN, stop - length), stop)
            if origins and dates[stop - 1] >= oldest and (not self.pooled or source.joined <= date):
                spans.append(Span(source, origins))
        return spans

    def testing(self, fold: Fold) -> list[Span]:
        spans = []
        for source in self.sources:
            origins = fold.origins(source.history.dates)
            if origins := range(max(FIRST_POOLED_ORIGIN, origins.start), origins.stop):
                spans.append(Span(source, origins))
        return spans
