"""From bars to calibrated forecasts: the one path of evaluate, backtest and signals."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkcast.data import Bars, InputError, WalkcastError
from walkcast.engine.folds import bars_needed
from walkcast.engine.groups import FIRST_POOLED_ORIGIN, Group
from walkcast.engine.record import Record
from walkcast.engine.store import Cache
from walkcast.engine.table import forecast_table
from walkcast.engine.universe import sources_of, telling_features
from walkcast.engine.walk import Walk
from walkcast.engine.workers import Workers
from walkcast.forecasters.baselines import drift
from walkcast.forecasters.forecaster import training_window
from walkcast.forecasters.hybrids.lineup import Lineup
from walkcast.settings import Settings

BATCH = 8
"""Symbols walked at once, per worker. Only their components are in memory."""


@dataclass(frozen=True, eq=False)
class Forecasts:
    """`doubts` say which inputs seem to hold the future."""

    table: pd.DataFrame
    record: Record
    notes: list[str]
    doubts: list[str]


def with_start(settings: Settings, bars: Sequence[Bars]) -> Settings:
    """The settings with the default start resolved."""
    last = max(own.dates[-1] for own in bars)
    return settings if settings.run.start else settings.but(start=f"{last.year - 2:04}-01-01")


def forecast(
    bars: Sequence[Bars],
    lineup: Lineup,
    settings: Settings,
    workers: Workers,
    record: Record | None = None,
) -> Forecasts:
    """Walk forward from the resolved start. Given a record, add only the origins that it lacks."""
    record = record or Record()
    run, start = settings.run, np.datetime64(settings.run.start, "D")
    sources, notes = sources_of(bars, settings)

    together = [model for model in lineup.forecasters if run.pooled and model.poolable]
    apart = [model for model in lineup.forecasters if model not in together]
    in_order = sorted(sources, key=lambda source: source.symbol)
    pool = Group(in_order, start, run.refit, pooled=True) if together else None
    singles = [Group([source], start, run.refit) for source in sources if apart or not pool]
    groups = [*singles, *filter(None, [pool])]

    notes += _joining(groups, run.horizons)
    if pool and not singles:
        served = {
            span.source for fold in pool.folds if not fold.lead_in for span in pool.testing(fold)
        }
        notes += [
            f"{source.symbol} has no forecasts: it has no bar from the start on, after its first "
            f"{FIRST_POOLED_ORIGIN}."
            for source in sources
            if source not in served
        ]
    if run.pooled and apart:
        names = ", ".join(model.name for model in apart)
        notes.append(f"Fitted per symbol, as they cannot be pooled: {names}.")

    size = BATCH * workers.size if len(singles) > BATCH else BATCH
    batches = [
        [(group, model) for group in singles[first : first + size] for model in apart]
        for first in range(0, len(singles), size)
    ]
    batches += [[(pool, model)] for model in together if pool]

    cache = Cache(settings.work.cache_gb)
    for number, batch in enumerate(batches, start=1):
        workers.progress.begin_batch(left=len(batches) - number)
        Walk(settings, record, workers, cache).run(batch)
    cache.close()

    began = time.perf_counter()
    for group in groups:
        _baselines(group, record, settings)
    table = forecast_table(sources, pool, lineup, record, settings)
    workers.progress.seconds["calibrate"] += time.perf_counter() - began

    if table.empty:
        raise InputError("No symbol is a member from the start on. Check --membership.")
    fitted = [model.name for model in lineup.forecasters]
    if fitted and record.failed and not table["model"].isin(fitted).any():
        raise WalkcastError(f"Every model failed. {record.failures()[0]}")
    return Forecasts(
        table, record, notes + sorted(record.remarks) + cache.notes, telling_features(bars)
    )


def _baselines(group: Group, record: Record, settings: Settings) -> None:
    window = training_window(settings.forecast, 1)
    for fold in (fold for fold in group.folds if not fold.lead_in):
        horizons = group.horizons(fold, settings.run.horizons)
        for span in group.testing(fold):
            source = span.source
            mean = drift(source.history, span.origins.start, window)
            for horizon in horizons:
                record.track(source, "naive", horizon).fill(span, fold, 0.0, None)
                record.track(source, "drift", horizon).fill(span, fold, horizon * mean, None)


def _joining(groups: Sequence[Group], horizons: Sequence[int]) -> list[str]:
    """Notes on the horizons that join late or never. If all never do, that is the error."""
    notes, anything = [], False
    for group in groups:
        for horizon in horizons:
            refits = [
                fold.date
                for fold in group.folds
                if not fold.lead_in and group.horizons(fold, [horizon])
            ]
            anything |= bool(refits)
            if not refits:
                notes.append(_never(group, horizon))
            elif refits[0] > group.dates[np.searchsorted(group.dates, group.start)]:
                notes.append(
                    f"{group.name} joins at horizon {horizon} on {refits[0]}, the first refit "
                    f"with the {bars_needed(horizon)} bars that it needs."
                )
    if not anything:
        raise InputError(notes[0])
    return list(dict.fromkeys(notes))


def _never(group: Group, horizon: int) -> str:
    dates, ready = group.dates, group.ready(horizon)
    if dates[-1] < group.start:
        return (
            f"{group.name} ends on {dates[-1]}, before the start on {group.start}. Start earlier."
        )

    needs = f"horizon {horizon} needs {bars_needed(horizon)}"
    if ready >= len(dates):
        return f"{group.name} has {len(dates)} bars, and {needs}. Bring a longer history."
    had = np.searchsorted(dates, group.start, "right")
    return (
        f"{group.name} has {had} bars up to {group.start}, and {needs} at a refit. "
        f"Start on {dates[ready]} or later."
    )
