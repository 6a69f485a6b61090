"""The features stage: each symbol is decomposed once, a month of origins to a task."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from walkcast.data.errors import WalkcastError
from walkcast.engine.execution import Done
from walkcast.engine.groups import Source, Span
from walkcast.engine.store import Cache
from walkcast.engine.tasks import key_of
from walkcast.engine.workers import Task, Workers
from walkcast.forecasters.decomposition import Decomposition
from walkcast.forecasters.features import Sample
from walkcast.forecasters.forecaster import Forecaster
from walkcast.forecasters.history import Array

Owner = tuple[Source, Decomposition]
Prepare = Callable[[], Callable[[], Any]]


class Components:
    """Folds, horizons, tuning trials and models with the same decomposer all share them."""

    def __init__(self, workers: Workers, cache: Cache) -> None:
        self.seconds: dict[Decomposition, float] = {}
        self._workers, self._cache = workers, cache
        self._wanted: dict[Owner, range] = {}
        self._tails: dict[Owner, Array] = {}
        self._errors: dict[Owner, str] = {}

    def want(self, forecaster: Forecaster, spans: Iterable[Span]) -> None:
        if forecaster.decomposition is None:
            return
        for span in spans:
            owner, origins = (span.source, forecaster.decomposition), span.reaching(forecaster)
            before = self._wanted.get(owner, origins)
            self._wanted[owner] = range(
                min(before.start, origins.start), max(before.stop, origins.stop)
            )

    def queue(self) -> None:
        """Read what is wanted from the cache, and give the workers the rest."""
        for owner, wanted in self._wanted.items():
            months = owner[0].history.dates[wanted.start : wanted.stop].astype("datetime64[M]")
            changes = wanted.start + 1 + np.flatnonzero(np.diff(months))
            for first, stop in pairwise([wanted.start, *changes, wanted.stop]):
                self._queue_month(owner, range(first, stop))

    def checked(self, forecaster: Forecaster, spans: list[Span], prepare: Prepare) -> Prepare:
        """`prepare`, or a call that fails in its place if the spans could not be decomposed."""

        def checked() -> Callable[[], Any]:
            for (source, decomposition), error in self._errors.items():
                if decomposition == forecaster.decomposition and any(
                    span.source is source for span in spans
                ):
                    return partial(_fail, f"{source.symbol} could not be decomposed: {error}")
            return prepare()

        return checked

    def samples(self, forecaster: Forecaster, spans: Iterable[Span]) -> list[Sample]:
        def complete(span: Span) -> Sample:
            if forecaster.decomposition is None:
                return span.sample(forecaster)
            owner, origins = (span.source, forecaster.decomposition), span.reaching(forecaster)
            first = origins.start - self._wanted[owner].start
            tails = self._tails[owner][first : first + len(origins)]
            return replace(span.sample(forecaster), tails=tails)

        return [complete(span) for span in spans]

    def _queue_month(self, owner: Owner, origins: range) -> None:
        source, decomposition = owner
        history = replace(source.history[origins], features={}, context={})
        key = key_of(decomposition, [history], code="decompos")

        def keep(done: Done) -> None:
            if done.error:
                self._errors[owner] = done.error
                return
            wanted = self._wanted[owner]
            if owner not in self._tails:
                self._tails[owner] = np.empty((len(wanted), *done.value.shape[1:]), np.float32)
            first = origins.start - wanted.start
            self._tails[owner][first : first + len(origins)] = done.value
            self.seconds[decomposition] = self.seconds.get(decomposition, 0) + done.seconds

        def store(done: Done) -> None:
            if not done.error:
                self._cache.put(key, done)
            keep(done)

        if cached := self._cache.get(key):
            keep(cached)
            return
        seconds = decomposition.seconds * len(origins)
        self._workers.progress.expect(seconds)
        self._workers.add(
            Task("features", seconds, lambda: partial(decomposition.tails, history), store)
        )


def _fail(reason: str) -> None:
    raise WalkcastError(reason)
