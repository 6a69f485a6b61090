"""Calibrating and combining: one pass from the raw tracks to the table of forecasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walkcast.engine.groups import FIRST_POOLED_ORIGIN, Group, Source
from walkcast.engine.record import Record, Track, TrackKey
from walkcast.forecasters import calibration
from walkcast.forecasters.ensemble import combine
from walkcast.forecasters.history import Array
from walkcast.forecasters.hybrids.lineup import Lineup
from walkcast.forecasters.hybrids.names import BASELINES, ENSEMBLE
from walkcast.forecasters.volatility import Volatility
from walkcast.settings import Settings

LARGE = 2_000_000
"""Past this many forecasts, names are categoricals, and portfolios are traded one at a time."""

DATES = ("origin", "target", "fold")
COLUMNS = (
    *("symbol", "model", "horizon", "origin", "target", "close", "forecast", "raw"),
    *("lower", "upper", "actual", "trust", "volatility", "scale", "fold"),
)


@dataclass(frozen=True, eq=False)
class Outlook:
    """One symbol at one horizon: per bar, the trailing volatility and the log return to come."""

    source: Source
    horizon: int
    scale: Array
    outcome: Array

    @classmethod
    def of(cls, source: Source, horizon: int) -> "Outlook":
        history = source.history
        outcome = history.outcomes(horizon)
        outcome[:FIRST_POOLED_ORIGIN] = np.nan
        return cls(source, horizon, Volatility.of(history).over(horizon), outcome)

    def evidence(self, track: Track, counted: NDArray[np.bool_] | bool = True) -> Array:
        """What the forecasts show about their slope, on the bars when it became known."""
        found = calibration.evidence(track.mean / self.scale, self.outcome / self.scale)
        found *= np.reshape(counted, (-1, 1))
        return np.vstack([np.zeros((self.horizon, 2)), found])[: len(found)]


def forecast_table(
    sources: Sequence[Source],
    pool: Group | None,
    lineup: Lineup,
    record: Record,
    settings: Settings,
) -> pd.DataFrame:
    horizons = settings.run.horizons
    outlooks = {(s.symbol, h): Outlook.of(s, h) for s in sources for h in horizons}
    tracks = record.tracks | dict(_ensembles(list(outlooks.values()), lineup.members, record))

    pooled = [model.name for model in lineup.forecasters if pool and model.poolable]
    if lineup.members and set(lineup.members) <= set(pooled):
        pooled.append(ENSEMBLE)
    shared = {
        (model, horizon): _pooled_trust(pool, model, horizon, outlooks, tracks)
        for model in pooled
        for horizon in horizons
        if pool
    }

    parts = [
        (outlooks[source.symbol, horizon], model, track, _reported(source, track))
        for source in sources
        for model in lineup.names
        for horizon in horizons
        if (track := tracks.get(TrackKey(source.symbol, model, horizon)))
    ]
    lengths = [len(bars) for *_, bars in parts]
    columns = {
        name: np.empty(sum(lengths), "datetime64[us]" if name in DATES else float)
        for name in COLUMNS[3:]
    }

    for (outlook, model, track, bars), stop in zip(parts, np.cumsum(lengths), strict=True):
        if model in BASELINES:
            trust: Array = np.ones(len(track.mean))
        elif pool and model in pooled:
            position = np.searchsorted(pool.dates, outlook.source.history.dates)
            trust = shared[model, outlook.horizon][position]
        else:
            trust = calibration.trust(outlook.evidence(track), outlook.horizon)
        for name, values in row_parts(outlook, track, trust, settings.forecast.interval).items():
            columns[name][stop - len(bars) : stop] = values[bars]

    def labels(values: list[str]) -> pd.api.extensions.ExtensionArray:
        return pd.array(values, "category" if sum(lengths) > LARGE else "str").repeat(lengths)

    keys = {
        "symbol": labels([outlook.source.symbol for outlook, *_ in parts]),
        "model": labels([model for _, model, *_ in parts]),
        "horizon": np.repeat([outlook.horizon for outlook, *_ in parts], lengths),
    }
    return pd.DataFrame(keys | columns, copy=False)


def _reported(source: Source, track: Track) -> NDArray[np.intp]:
    return np.flatnonzero(~np.isnat(track.fold) & source.history.member)


def _ensembles(
    outlooks: Sequence[Outlook], members: Sequence[str], record: Record
) -> Iterator[tuple[TrackKey, Track]]:
    for outlook in outlooks:
        keys = [TrackKey(outlook.source.symbol, member, outlook.horizon) for member in members]
        if not (tracks := [record.tracks[key] for key in keys if key in record.tracks]):
            continue

        scale = outlook.scale
        forecasts = np.column_stack([track.mean / scale for track in tracks])
        mean = combine(forecasts, outlook.outcome / scale, outlook.horizon).round(9) * scale
        fold = np.fmax.reduce([track.fold for track in tracks])
        yield keys[0]._replace(model=ENSEMBLE), Track(mean, np.full(len(mean), np.nan), fold)


def _pooled_trust(
    pool: Group,
    model: str,
    horizon: int,
    outlooks: dict[tuple[str, int], Outlook],
    tracks: dict[TrackKey, Track],
) -> Array:
    """One weight for all symbols, from outcomes dated before the day: exchanges close in turn."""
    known = np.zeros((len(pool.dates) + 1, 2))
    for source in pool.sources:
        if track := tracks.get(TrackKey(source.symbol, model, horizon)):
            day_after = np.searchsorted(pool.dates, source.history.dates) + 1
            known[day_after] += outlooks[source.symbol, horizon].evidence(
                track, source.history.member
            )
    return calibration.trust(known[:-1], horizon)


def row_parts(outlook: Outlook, track: Track, trust: Array, coverage: float) -> dict[str, NDArray]:
    """Every bar's row. Before a model's first forecast, no-change's errors size its intervals."""
    horizon, dates = outlook.horizon, outlook.source.history.dates
    close = outlook.source.bars.frame["close"].to_numpy()
    shrunk = trust * track.mean
    volatility = np.where(np.isnan(track.volatility), outlook.scale, track.volatility)
    errors = (outlook.outcome - np.nan_to_num(shrunk)) / volatility
    reach = calibration.half_width(errors, horizon, coverage) * volatility

    def later(values: NDArray, unknown: object) -> NDArray:
        return np.r_[values, np.full(horizon, unknown, values.dtype)][horizon:]

    return {
        "origin": dates,
        "target": later(dates, "NaT"),
        "close": close,
        "forecast": close * np.exp(shrunk),
        "raw": close * np.exp(track.mean),
        "lower": close * np.exp(shrunk - reach),
        "upper": close * np.exp(shrunk + reach),
        "actual": later(close, np.nan),
        "trust": trust,
        "volatility": volatility,
        "scale": outlook.scale,
        "fold": track.fold,
    }
