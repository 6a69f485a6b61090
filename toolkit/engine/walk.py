"""The walk forward: features, then tuning by the year, then a fit and forecasts by the fold."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from walkcast.engine.components import Components
from walkcast.engine.execution import Done
from walkcast.engine.folds import NEVER, Fold
from walkcast.engine.groups import Group, Span
from walkcast.engine.record import Importance, Record, TuningKey
from walkcast.engine.store import Cache
from walkcast.engine.tasks import FoldResult, Refit, fit_and_predict, key_of
from walkcast.engine.workers import Task, Workers
from walkcast.forecasters.forecaster import Forecaster, training_window
from walkcast.forecasters.tuning import EFFORTS
from walkcast.settings import Settings


@dataclass(frozen=True, eq=False)
class Job:
    """One forecaster's work on one fold: the horizons that can be fitted, the origins to do."""

    group: Group
    forecaster: Forecaster
    fold: Fold
    horizons: tuple[int, ...]
    testing: list[Span]

    @property
    def tuning(self) -> TuningKey | None:
        if self.fold.lead_in or not self.forecaster.tuned:
            return None
        return TuningKey(self.group.name, self.forecaster.name, str(self.fold.tuned))

    @property
    def seconds(self) -> float:
        return 1.5 * self.forecaster.seconds * len(self.horizons) * len(self.group.sources) ** 0.6


class Walk:
    """Adds to `record` whatever it lacks, from the cache where possible."""

    def __init__(self, settings: Settings, record: Record, workers: Workers, cache: Cache) -> None:
        self._settings, self._record = settings, record
        self._workers, self._cache = workers, cache
        self._components = Components(workers, cache)

    def run(self, pairs: Sequence[tuple[Group, Forecaster]]) -> None:
        untuned: dict[TuningKey, list[Job]] = defaultdict(list)
        ready: list[Task] = []
        for job in (job for pair in pairs for job in self._jobs(*pair)):
            if job.tuning and not self._recall_tuning(job):
                untuned[job.tuning].append(job)
                self._components.want(job.forecaster, [*self._training(job), *job.testing])
                self._workers.progress.expect(job.seconds)
            elif task := self._fold_task(job):
                ready.append(task)

        tunings = [self._tuning_task(jobs) for jobs in untuned.values()]
        self._workers.progress.expect(sum(task.seconds for task in [*tunings, *ready]))
        self._components.queue()
        self._workers.drain()

        for task in [*sorted(tunings, key=lambda task: -task.seconds), *ready]:
            self._workers.add(task)
        self._workers.drain()

        for name, decomposition in {(model.name, model.decomposition) for _, model in pairs}:
            if decomposition:
                self._record.seconds[name] += self._components.seconds.get(decomposition, 0)

    def _jobs(self, group: Group, forecaster: Forecaster) -> list[Job]:
        jobs = []
        for fold in group.folds:
            horizons = group.horizons(fold, self._settings.run.horizons)
            spans = [self._missing(span, forecaster, horizons) for span in group.testing(fold)]
            if testing := [span for span in spans if span.origins]:
                jobs.append(Job(group, forecaster, fold, horizons, testing))
        return jobs

    def _missing(self, span: Span, forecaster: Forecaster, horizons: Sequence[int]) -> Span:
        """The span from its first origin without a forecast."""
        own = slice(span.origins.start, span.origins.stop)
        tracks = [self._record.track(span.source, forecaster.name, h) for h in horizons]
        missing = np.flatnonzero(np.isnan([track.mean[own] for track in tracks]).any(axis=0))
        return Span(span.source, span.origins[missing[0] if len(missing) else len(span.origins) :])

    def _training(self, job: Job) -> list[Span]:
        longest = max(job.horizons)
        window = training_window(self._settings.forecast, longest)
        return job.group.training(job.fold.date, window + longest)

    def _tuning_rows(self, job: Job) -> list[Span]:
        assert job.fold.tuned is not None
        return job.group.training(job.fold.tuned, training_window(self._settings.forecast, 1) + 1)

    def _key(self, job: Job, what: object, spans: Sequence[Span]) -> str | None:
        if job.forecaster.key is None:
            return None
        samples = [span.sample(job.forecaster) for span in spans]
        described = job.forecaster.key, job.group.name, what, [sample.skip for sample in samples]
        return key_of(described, [sample.history for sample in samples])

    def _tuning_key(self, job: Job) -> str | None:
        return self._key(job, job.tuning, self._tuning_rows(job))

    def _recall_tuning(self, job: Job) -> bool:
        assert job.tuning
        known = job.tuning in self._record.tunings
        if not known and (cached := self._cache.get(self._tuning_key(job))):
            self._note_tuning(job.tuning, cached)
        return job.tuning in self._record.tunings

    def _note_tuning(self, key: TuningKey, done: Done) -> None:
        self._record.tunings[key] = done.value
        self._record.seconds[key.model] += done.seconds

    def _tuning_task(self, jobs: list[Job]) -> Task:
        """Tune, and then queue the folds that were waiting for it."""
        first, spans = jobs[0], self._tuning_rows(jobs[0])
        forecaster, key = first.forecaster, first.tuning
        assert key
        self._components.want(forecaster, spans)

        def prepare() -> Callable[[], Any]:
            samples = self._components.samples(forecaster, spans)
            return partial(forecaster.tune, samples, f"{key.group} {key.date}")

        def then(done: Done) -> None:
            if not done.error:
                self._cache.put(self._tuning_key(first), done)
                self._note_tuning(key, done)
            for job in jobs:
                if done.error:
                    self._record.fail(key.group, key.model, job.fold.date, done.error)
                elif task := self._fold_task(job):
                    self._workers.add(task)

        trials = EFFORTS[self._settings.forecast.effort].trials
        seconds = 0.7 * trials * forecaster.seconds * min(len(spans), 8) ** 0.6
        return Task("tune", seconds, self._components.checked(forecaster, spans, prepare), then)

    def _fold_task(self, job: Job) -> Task | None:
        """None if the cache had the forecasts. The last fold's models are kept for later bars."""
        forecaster, training = job.forecaster, self._training(job)
        explain = self._settings.forecast.explain and not job.fold.lead_in
        chosen = self._record.tunings[job.tuning]["chosen"] if job.tuning else None
        identity = f"{job.group.name} {job.fold.date}"

        fit_key = self._key(job, (identity, job.horizons, chosen), training)
        key = self._key(job, (fit_key, explain), job.testing)
        if cached := self._cache.get(key):
            self._note_fold(job, cached)
            return None

        fitted = self._cache.get(fit_key)
        spans = job.testing if fitted else [*training, *job.testing]
        self._components.want(forecaster, spans)

        def prepare() -> Callable[[], Any]:
            refit = fitted or Refit(
                self._components.samples(forecaster, training),
                job.horizons,
                chosen,
                identity,
                keep=bool(fit_key and job.fold.until == NEVER),
            )
            testing = self._components.samples(forecaster, job.testing)
            return partial(fit_and_predict, forecaster, refit, testing, explain)

        def then(done: Done) -> None:
            if done.error:
                self._record.fail(job.group.name, forecaster.name, job.fold.date, done.error)
                return
            if done.value.fitted:
                self._cache.put(fit_key, done.value.fitted)
            done = replace(done, value=replace(done.value, fitted=None))
            self._cache.put(key, done)
            self._note_fold(job, done)

        seconds = job.seconds * (0.1 if fitted else 1)
        return Task("fit", seconds, self._components.checked(forecaster, spans, prepare), then)

    def _note_fold(self, job: Job, done: Done) -> None:
        record, name, fold = self._record, job.forecaster.name, job.fold
        result: FoldResult = done.value
        record.seconds[name] += done.seconds

        for horizon, prediction in result.predictions.items():
            record.remarks.update(prediction.remarks)
            first = 0
            for span in job.testing:
                own = slice(first, first := first + len(span.origins))
                volatility = None if prediction.volatility is None else prediction.volatility[own]
                record.track(span.source, name, horizon).fill(
                    span, fold, prediction.mean[own], volatility
                )
            if fold.lead_in:
                continue

            about = {"symbol": job.group.name, "model": name, "horizon": horizon}
            record.fits.append(about | {"date": str(fold.date)} | result.details[horizon])
            if permuted := prediction.permuted:
                outcomes = np.concatenate(
                    [span.source.history.outcomes(horizon)[span.origins] for span in job.testing]
                )
                if (rises := permuted.importance(outcomes)) is not None:
                    record.importance.append(
                        Importance(job.group.name, name, horizon, fold.date, permuted.inputs, rises)
                    )
