"""`evaluate` and `backtest`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from walkcast.data import Bars, InputError, gather
from walkcast.engine.folds import bars_needed
from walkcast.engine.forecasting import forecast, with_start
from walkcast.engine.workers import Workers
from walkcast.forecasters.hybrids.lineup import line_up
from walkcast.provenance import describe, importance_table, price_table
from walkcast.reports import Tables, performance, score
from walkcast.run import Run, traded
from walkcast.settings import Settings

SAMPLE = "sample:nasdaq"


def evaluate(sources: Any = None, config: str | Path | None = None, **options: Any) -> Run:
    """Walk the models forward and score their forecasts at each horizon.

    `sources` is a path, folder, Yahoo symbol, DataFrame, mapping of symbols to DataFrames, or a
    list of these. `options` are the settings, by the names of the command line's options.
    """
    return _run(sources, Settings.of(config, **options), trading=False)


def backtest(sources: Any = None, config: str | Path | None = None, **options: Any) -> Run:
    """`evaluate`, and then trade every model's forecasts through backtrader."""
    return _run(sources, Settings.of(config, **options), trading=True)


def _run(sources: Any, settings: Settings, trading: bool) -> Run:
    began = time.perf_counter()
    if trading:
        from walkcast.strategies import prepare, traded_horizons

        traded_horizons(settings.run.horizons, prepare(settings.trading))
    line_up(settings.run.models, settings.forecast, settings.run.ablate)

    bars, unread = gather(SAMPLE if sources is None else sources, settings.data)
    settings = with_start(settings, bars)
    notes = [f"No source was given, so this runs on {SAMPLE}."] if sources is None else []
    notes += [f"{own.symbol}: {note}" for own in bars for note in own.notes]
    failures = [f"{symbol} was left out: {error}" for symbol, error in unread.items()]

    if trading:
        _check_history(bars, settings)

    with Workers(settings.work) as workers:
        tables = _one_seed(bars, settings, workers, trading)
        if settings.run.repeats > 1:
            tables = _repeated(tables, bars, settings, workers, trading)

    seconds = {**workers.progress.seconds, "wall": time.perf_counter() - began}
    info = tables.info | {
        "seconds": {stage: round(taken, 3) for stage, taken in seconds.items()},
        "notes": notes + tables.info["notes"],
        "failures": failures + tables.info["failures"],
        "left_out": list(unread),
    }
    return Run(replace(tables, info=info), tuple(bars), settings)


def _check_history(bars: Sequence[Bars], settings: Settings) -> None:
    """A strategy that needs several horizons is refused before any fit, if one can never join."""
    from walkcast.strategies import traded_horizons

    longest = max(map(len, bars))
    possible = [horizon for horizon in settings.run.horizons if bars_needed(horizon) <= longest]
    try:
        traded_horizons(possible or settings.run.horizons, settings.trading)
    except InputError:
        short = min(set(settings.run.horizons) - set(possible))
        raise InputError(
            f"The strategy needs horizon {short}, which needs {bars_needed(short)} bars, and the "
            f"longest history has {longest}. Bring more, or change --agreement-horizons."
        ) from None


def _one_seed(bars: Sequence[Bars], settings: Settings, workers: Workers, trading: bool) -> Tables:
    tables = _forecast_tables(bars, settings, workers)
    return traded(tables, bars, settings, workers) if trading else tables


def _forecast_tables(bars: Sequence[Bars], settings: Settings, workers: Workers) -> Tables:
    lineup = line_up(settings.run.models, settings.forecast, settings.run.ablate)
    found = forecast(bars, lineup, settings, workers)
    return Tables(
        found.table,
        price_table(bars, found.table["origin"].min()),
        importance=importance_table(found.record),
        info=describe(bars, lineup, settings, found),
    )


def _repeated(
    first: Tables, bars: Sequence[Bars], settings: Settings, workers: Workers, trading: bool
) -> Tables:
    """The first seed's tables, with the figures of the seeds that follow it."""
    metrics, performances, failures = [], [], list(first.info["failures"])
    for seed in range(settings.forecast.seed, settings.forecast.seed + settings.run.repeats):
        tables = first
        if seed != settings.forecast.seed:
            tables = _one_seed(bars, settings.but(seed=seed, explain=False), workers, trading)
            failures += [f"With seed {seed}, {failure}" for failure in tables.info["failures"]]
        metrics.append(score(tables.forecasts, settings.forecast.interval).assign(seed=seed))
        if trading:
            performances.append(performance(tables).assign(seed=seed))

    return replace(
        first,
        repeats=pd.concat(metrics, ignore_index=True),
        repeat_performance=pd.concat(performances, ignore_index=True) if trading else None,
        info=first.info | {"failures": failures},
    )
