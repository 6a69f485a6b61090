"""`audit`: the papers' protocol beside the causal one, on one split."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from walkcast.api import SAMPLE
from walkcast.data import Bars, InputError, WalkcastError, gather
from walkcast.engine.components import Components
from walkcast.engine.execution import Done
from walkcast.engine.folds import FIRST_ORIGIN
from walkcast.engine.groups import Source, Span
from walkcast.engine.record import Track
from walkcast.engine.store import Cache
from walkcast.engine.table import Outlook, row_parts
from walkcast.engine.workers import Task, Workers
from walkcast.forecasters.forecaster import Prediction
from walkcast.forecasters.history import History
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.forecasters.hybrids.lineup import line_up
from walkcast.forecasters.tuning import EFFORTS
from walkcast.leaks.gap import Audit
from walkcast.leaks.protocols import CAUSAL, PAPER, SWITCHES, Protocol
from walkcast.leaks.redrawing import redrawn
from walkcast.leaks.settings import UNUSED, AuditSettings
from walkcast.leaks.split import Split, forecast_split
from walkcast.settings import Settings, given_settings, section_of
from walkcast.strategies.settings import TradingSettings

TEST_SHARE = 0.2


class Job(NamedTuple):
    source: Source
    split: Split
    hybrid: Hybrid
    protocol: Protocol


def audit(sources: Any = None, config: str | Path | None = None, **options: Any) -> Audit:
    """Score each model on one split, with the papers' look-ahead and without, beside no change.

    It takes the arguments of `evaluate`, and `test_share`, `since` and `breakdown`. The horizon is
    1 unless given, and `start` puts the split on a date.
    """
    settings, own = _settings(config, options)
    hybrids = _hybrids(settings)
    bars, unread = gather(SAMPLE if sources is None else sources, settings.data)
    splits, failures = _splits(bars, settings, own)

    protocols = [PAPER, CAUSAL, *SWITCHES * own.breakdown]
    jobs = [
        Job(source, split, hybrid, protocol)
        for source, split in splits
        for hybrid in hybrids
        for protocol in protocols
        if protocol.applies_to(hybrid)
    ]
    results, notes = _run(jobs, settings)
    made = [(job, done.value) for job, done in zip(jobs, results, strict=True) if not done.error]
    failures += [f"{symbol} was left out: {error}" for symbol, error in unread.items()]
    errors = [
        f"{job.source.symbol}: {job.hybrid.name} failed at horizon {job.split.horizon} "
        f"({job.protocol.name}): {done.error}"
        for job, done in zip(jobs, results, strict=True)
        if done.error
    ]
    if not made:
        raise WalkcastError(f"Every model failed. {errors[0]}")

    level = settings.forecast.interval
    tables = [_rows(*job[:2], job.hybrid.name, job.protocol, found, level) for job, found in made]
    tables += [
        _rows(source, split, "naive", CAUSAL, Prediction(np.zeros(len(split.origins))), level)
        for source, split in splits
    ]
    drawn = {(job.source, job.hybrid.name): job for job, _ in made if job.protocol == PAPER}
    drawings = [
        redrawn(job.hybrid, job.split) for job in drawn.values() if job.hybrid.decomposition
    ]

    notes += [f"No source was given, so this runs on {SAMPLE}."] if sources is None else []
    notes += [f"{each.symbol}: {note}" for each in bars for note in each.notes]
    return Audit(
        pd.concat(tables, ignore_index=True),
        pd.concat(drawings, ignore_index=True) if drawings else None,
        level,
        tuple(notes),
        (*failures, *errors),
    )


def _settings(config: str | Path | None, options: dict[str, Any]) -> tuple[Settings, AuditSettings]:
    own = section_of(AuditSettings, options)
    others = {name: options[name] for name in options if name not in AuditSettings.model_fields}
    for name in given_settings(None, others).keys() & {*UNUSED, *TradingSettings.model_fields}:
        raise InputError(f"An audit fits once and never trades. Leave out {name}.")

    given = {"horizons": (1,)} | given_settings(config, others)
    settings = Settings.of(None, **given | {"expanding": True})
    if own.test_share and settings.run.start:
        raise InputError("Both start and test_share say where to split. Keep one of them.")
    return settings, own


def _hybrids(settings: Settings) -> list[Hybrid]:
    lineup = line_up(settings.run.models, settings.forecast, settings.run.ablate)
    hybrids = [model for model in lineup.forecasters if isinstance(model, Hybrid)]
    for model in lineup.forecasters:
        if not isinstance(model, Hybrid):
            raise InputError(
                f"{model.name} prepares its own inputs, so an audit cannot change how. "
                "Use `walkcast check` to find look-ahead in it."
            )
    if lineup.members or not hybrids:
        raise InputError("An audit takes models with a learner, such as vmd-lstm. Name those only.")
    return hybrids


def _splits(
    bars: Sequence[Bars], settings: Settings, own: AuditSettings
) -> tuple[list[tuple[Source, Split]], list[str]]:
    start = np.datetime64(settings.run.start) if settings.run.start else None
    splits, failures = [], []
    for each in bars:
        read = replace(each, frame=each.frame.loc[pd.Timestamp(own.since or each.dates[0]) :])
        if not len(read):
            failures.append(f"{each.symbol} ends before {own.since}. Read it from an earlier date.")
            continue
        source = Source(read, History.of(read))
        for horizon in settings.run.horizons:
            try:
                split = Split.of(source.history, horizon, own.test_share or TEST_SHARE, start)
                splits.append((source, split))
            except InputError as error:
                failures.append(str(error))
    if not splits:
        raise InputError(failures[0])
    return splits, failures


def _run(jobs: Sequence[Job], settings: Settings) -> tuple[list[Done], list[str]]:
    """Only the causal components are cached: nothing that has seen the future is ever stored."""
    results = [Done(None)] * len(jobs)
    cache = Cache(settings.work.cache_gb)

    def spans(job: Job) -> list[Span]:
        return [Span(job.source, range(FIRST_ORIGIN, len(job.source.history)))]

    def prepare(job: Job) -> Callable[[], Any]:
        (sample,) = components.samples(job.hybrid, spans(job))
        split = replace(job.split, tails=sample.tails)
        return partial(forecast_split, job.hybrid, split, job.protocol)

    trials = EFFORTS[settings.forecast.effort].trials
    seconds = [job.hybrid.seconds * (1 + trials * job.hybrid.tuned) for job in jobs]
    with Workers(settings.work) as workers:
        workers.progress.expect(sum(seconds))
        components = Components(workers, cache)
        for job in jobs:
            components.want(job.hybrid, spans(job))
        components.queue()
        workers.drain()

        for number, job in enumerate(jobs):
            checked = components.checked(job.hybrid, spans(job), partial(prepare, job))
            workers.add(Task("fit", seconds[number], checked, partial(results.__setitem__, number)))
        workers.drain()
    cache.close()
    return results, cache.notes


def _rows(
    source: Source, split: Split, model: str, protocol: Protocol, found: Prediction, level: float
) -> pd.DataFrame:
    """The forecasts at face value, as the papers score them. `protocol` bars them from trading."""
    track = Track.empty(len(source.history))
    track.write(split.origins, found.mean, found.volatility)
    track.fold[split.origins] = source.history.dates[split.origins.start]

    columns = row_parts(Outlook.of(source, split.horizon), track, np.ones(len(track.mean)), level)
    keys = {
        "symbol": source.symbol,
        "model": model,
        "protocol": protocol.name,
        "horizon": split.horizon,
    }
    return pd.DataFrame(keys | {name: values[split.origins] for name, values in columns.items()})
