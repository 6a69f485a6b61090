"""Noticing that a user's code has been edited, by what it does with the inputs that it had before.

Source text cannot tell: a notebook keeps none, and a file's says nothing of what the file imports.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from walkcast.daily.replay import KEY, Replay
from walkcast.daily.state import Precedent, State
from walkcast.daily.terms import Plan
from walkcast.data import InputError
from walkcast.data.wording import day
from walkcast.engine.forecasting import forecast
from walkcast.engine.record import TrackKey
from walkcast.engine.workers import Workers
from walkcast.forecasters.hybrids.lineup import Lineup
from walkcast.strategies import trade
from walkcast.strategies.loaded import LoadedRates, LoadedStrategy
from walkcast.strategies.outlook import VISIBLE

PORTFOLIO = ["model", "horizon"]
RECHECKED = 40
"""The recorded origins that a user's forecaster is asked for again."""


def precedent(state: State, replay: Replay) -> Precedent:
    """What a user's strategy was given and what it did. While it fails, the old one is kept."""
    weights = replay.traded_weights
    if not isinstance(replay.settings.strategy, LoadedStrategy) or weights.empty:
        return state.precedent
    if _portfolios(state.precedent.weights) - _portfolios(weights):
        return state.precedent

    bars, forecasts = replay.inputs
    columns = [name for name in (*KEY, "origin", "close", *VISIBLE) if name in forecasts]
    rates = replay.settings._rates
    return Precedent(
        {
            symbol: [source, day(bars[symbol].dates[-1])]
            for symbol, source in replay.sources.items()
        },
        forecasts.loc[forecasts["model"].isin(replay.plan.shown), columns],
        weights[[*KEY, "date", "weight"]],
        pd.DataFrame({"date": rates.dates, "rate": rates.rates} if rates else None),
    )


def refuse_edited_strategy(state: State, replay: Replay) -> None:
    """Symbols that join, leave or catch up move past weights too. So where those have moved, the
    strategy is run again on the very inputs that gave the recorded ones."""
    recorded, weights = state.precedent.weights, replay.traded_weights
    if recorded.empty or weights.empty:
        return

    end = min(recorded["date"].max(), replay.intake.last_day)
    moved = _differences(recorded[recorded["date"] <= end], weights[weights["date"] <= end])
    for model, horizon in sorted(_portfolios(moved) & _portfolios(recorded) & _portfolios(weights)):
        own = recorded[(recorded["model"] == model) & (recorded["horizon"] == horizon)]
        changed = _differences(own, _traded_again(state, replay, model, horizon))
        if len(changed):
            row = changed.sort_values("date").iloc[0]
            raise InputError(
                f"The strategy has changed since the last call: it gave {row['symbol']} a weight "
                f"of {row['weight then']:.6g} on {day(row['date'])} ({model} at horizon "
                f"{horizon}), and now gives {row['weight']:.6g}. Undo the edit, to it or to what "
                "it uses, or start a new --state. If it draws random numbers, seed them."
            )


def edited_models(state: State, plan: Plan, workers: Workers) -> list[str]:
    """The user's forecasters that no longer give one symbol's latest recorded forecasts."""
    models = tuple(model for model in plan.lineup.forecasters if model.key is None)
    if not models or state.forecasts.empty:
        return []

    bars = {symbol: state.seen[symbol].bars for symbol in state.symbols() if symbol in state.seen}
    record, recorded = state.record(bars), {}
    for model in models:
        keys = [key for key in record.tracks if key.model == model.name]
        keys.sort(key=lambda key: -np.isfinite(record.tracks[key].mean).sum())
        pooled = plan.settings.run.pooled and model.poolable
        for key in (key for key in keys if key.symbol == keys[0].symbol):
            mean = record.tracks[key].mean
            at = np.flatnonzero(np.isfinite(mean))[-RECHECKED:]
            if pooled and state.regrouped:
                at = at[bars[key.symbol].dates[at] > state.regrouped]
            recorded[key] = at, mean[at]
            mean[at] = np.nan
    if not recorded:
        return []

    forecast(list(bars.values()), Lineup(models), plan.settings, workers, record)

    def differs(key: TrackKey) -> bool:
        at, then = recorded[key]
        gaps = np.abs(record.tracks[key].mean[at] - then)
        return bool((gaps > 1e-5 * np.abs(then).max(initial=0) + 1e-9).any())

    return sorted({key.model for key in recorded if differs(key)})


def edit_warnings(edits: dict[str, str]) -> list[str]:
    return [
        f"{model} has changed, or is random: it did not repeat its forecasts up to {date}. Those "
        "stand, so its record and its trust mix two models. Start a new --state for the new one."
        for model, date in sorted(edits.items())
    ]


def _traded_again(state: State, replay: Replay, model: str, horizon: int) -> pd.DataFrame:
    then, settings = state.precedent, replay.settings.model_copy()
    if settings._rates:
        dates, rates = (tuple(then.rates[name]) for name in ("date", "rate"))
        settings._rates = LoadedRates(settings._rates.path, dates, rates)
    bars = [
        replace(state.seen[source].bars.until(pd.Timestamp(end)), symbol=symbol)
        for symbol, (source, end) in then.bars.items()
    ]
    forecasts = then.forecasts[then.forecasts["model"] == model]
    return trade(bars, forecasts, horizon, replay.plan.own.basis, settings).weights


def _differences(recorded: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    both = recorded.merge(weights, "outer", [*KEY, "date"], suffixes=(" then", ""))
    both = both.fillna({"weight then": 0.0, "weight": 0.0})
    return both[(both["weight then"] - both["weight"]).abs() > 1e-9]


def _portfolios(weights: pd.DataFrame) -> set[tuple[str, int]]:
    if weights.empty:
        return set()
    return set(weights[PORTFOLIO].drop_duplicates().itertuples(index=False, name=None))
