"""What a call adds to the state."""

from dataclasses import replace

import numpy as np
import pandas as pd

from walkcast.daily.edits import precedent
from walkcast.daily.replay import KEY, Replay
from walkcast.daily.state import State
from walkcast.daily.terms import recorded
from walkcast.data.wording import day
from walkcast.engine.groups import POOL
from walkcast.engine.record import TrackKey
from walkcast.forecasters.hybrids.names import BASELINES


def advanced(state: State, replay: Replay, journal: pd.DataFrame, edits: dict[str, str]) -> State:
    """A pool's forecasts made while a symbol was late are made again once its bars have come."""
    intake = replay.intake
    first_open = min(intake.awaited.values(), default=intake.last_day + pd.Timedelta(days=1))
    unsettled = max(state.unsettled, day(first_open))

    universes = dict(state.universes)
    if intake.symbols != state.symbols():
        universes[day(max(intake.last_day, state.last_day))] = intake.symbols
    regrouped = state.seen and intake.seen.keys() != state.seen.keys() & state.symbols()
    forecasts = _forecasts(state, replay, np.datetime64(unsettled))
    tunings = {
        key: found
        for key, found in replay.found.record.tunings.items()
        if key.group != POOL or key.date <= unsettled
    }
    return replace(
        state,
        terms=recorded(intake.terms, replay.plan),
        universes=universes,
        seen=state.seen | intake.seen,
        forecasts=forecasts,
        tunings=tunings,
        journal=journal,
        unsettled=unsettled,
        regrouped=day(state.last_day) if regrouped else state.regrouped,
        # An edit that is undone before it has made a forecast leaves no mark.
        edits=edits if len(forecasts) > len(state.forecasts) else state.edits,
        precedent=precedent(state, replay),
    )


def _forecasts(state: State, replay: Replay, unsettled: np.datetime64) -> pd.DataFrame:
    """The raw forecasts as log returns. Trust, intervals and the baselines follow from them."""
    bars = {symbol: own.bars for symbol, own in (state.seen | replay.intake.seen).items()}
    departed = {symbol: bars[symbol] for symbol in bars.keys() - replay.intake.seen.keys()}
    tracks = (state.record(departed).tracks if departed else {}) | replay.found.record.tracks
    keys = [key for key in sorted(tracks) if key.model not in BASELINES]
    if not keys:
        return pd.DataFrame()

    def columns(key: TrackKey) -> dict[str, np.ndarray]:
        dates, track = bars[key.symbol].dates.to_numpy(), tracks[key]
        kept = ~np.isnan(track.mean)
        if replay.pooled(key.model):
            kept &= dates < unsettled
        own = {"mean": track.mean, "volatility": track.volatility, "fold": track.fold}
        return {name: values[kept] for name, values in ({"origin": dates} | own).items()}

    parts = [columns(key) for key in keys]
    labels = pd.DataFrame(keys, columns=KEY).astype({"symbol": "category", "model": "category"})
    labels = labels.take(np.repeat(np.arange(len(keys)), [len(part["mean"]) for part in parts]))
    return labels.assign(**{name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
