"""What a run records about itself: run.json, and the tables that explain its forecasts."""

import hashlib
import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data import Bars
from walkcast.engine.forecasting import Forecasts
from walkcast.engine.record import Record
from walkcast.engine.tasks import library_versions
from walkcast.forecasters.hybrids.lineup import Lineup
from walkcast.settings import Settings


def describe(
    bars: Sequence[Bars], lineup: Lineup, settings: Settings, found: Forecasts
) -> dict[str, Any]:
    record = found.record
    versions = {name: version(name) for name in ("walkcast", "pandas", "backtrader")}
    return {
        "settings": settings.plain(),
        "models": lineup.names,
        "data": {own.symbol: _fingerprint(own) for own in bars},
        "versions": {"python": platform.python_version(), **versions, **library_versions()},
        "notes": found.notes,
        "doubts": found.doubts,
        "failures": record.failures(),
        "model_seconds": {name: round(record.seconds[name], 3) for name in sorted(record.seconds)},
        "ladders": [list(ladder) for ladder in lineup.ladders],
        "tuning": [
            {"symbol": key.group, "model": key.model, "date": key.date, **record.tunings[key]}
            for key in sorted(record.tunings)
        ],
        "fits": sorted(record.fits, key=lambda fit: list(fit.values())[:4]),
    }


def price_table(bars: Sequence[Bars], first: pd.Timestamp) -> pd.DataFrame:
    prices = {own.symbol: own.filled().loc[first:, ["open", "close"]] for own in bars}
    return pd.concat(prices, names=["symbol"]).reset_index()


def importance_table(record: Record) -> pd.DataFrame:
    found = sorted(record.importance, key=lambda own: own[:4])
    if not found:
        return pd.DataFrame()
    keys = pd.DataFrame([own[:4] for own in found], columns=["symbol", "model", "horizon", "fold"])
    table = keys.loc[keys.index.repeat([len(own.inputs) for own in found])].reset_index(drop=True)
    return table.assign(
        input=[name for own in found for name in own.inputs],
        importance=np.concatenate([own.rises for own in found]),
    )


def _fingerprint(bars: Bars) -> dict[str, Any]:
    content = bars.dates.to_numpy("datetime64[D]").tobytes() + bars.frame.to_numpy().tobytes()
    return {
        "bars": len(bars),
        "first": f"{bars.dates[0]:%Y-%m-%d}",
        "last": f"{bars.dates[-1]:%Y-%m-%d}",
        "calendar": bars.calendar,
        "currency": bars.currency,
        "sha256": hashlib.sha256(content).hexdigest(),
    }
