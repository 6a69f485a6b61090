"""Running the engine for `check`, and laying out what it produced for comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data import Bars, InputError, WalkcastError
from walkcast.engine.forecasting import forecast
from walkcast.engine.record import Record
from walkcast.engine.workers import Workers
from walkcast.forecasters.forecaster import Prediction
from walkcast.forecasters.hybrids.custom import Custom
from walkcast.forecasters.hybrids.lineup import Lineup
from walkcast.settings import Settings
from walkcast.strategies import hold, trade, traded_horizons
from walkcast.strategies.settings import TradingSettings

KEYS = ["name", "model", "basis", "symbol", "horizon", "origin"]
RETURNS = {
    "raw": "raw forecast",
    "forecast": "forecast",
    "lower": "lower bound",
    "upper": "upper bound",
}
HOLD = "buy-and-hold"

NO_FORECAST = -math.pi
"""Carries a NaN through the engine, which would otherwise drop the whole fold."""


@dataclass(frozen=True, eq=False)
class Outputs:
    """`values` is indexed by `KEYS`, where `name` is the model or strategy that is answerable."""

    values: pd.DataFrame
    failures: list[str]


class Unguarded(Custom):
    """A user's forecaster exactly as written, so that what it reads ahead shows in its output."""

    def fold(self, model: Any, bars: pd.DataFrame, count: int, horizon: int) -> Prediction:
        forecasts = self.call(model, bars, horizon)[-count:]
        if len(forecasts) < count:
            forecasts = super().fold(model, bars, count, horizon).mean
        return Prediction(np.where(np.isfinite(forecasts), forecasts, NO_FORECAST))


def unguarded(lineup: Lineup) -> Lineup:
    forecasters = [
        Unguarded(own.name, own.template, own.settings) if isinstance(own, Custom) else own
        for own in lineup.forecasters
    ]
    return replace(lineup, forecasters=tuple(forecasters))


@dataclass(frozen=True, eq=False)
class Forecasted(Outputs):
    """`gaps` says, by model, where it returned no number."""

    table: pd.DataFrame
    gaps: dict[str, str]
    notes: list[str]


def forecasted(
    bars: Sequence[Bars], lineup: Lineup, settings: Settings, workers: Workers
) -> Forecasted:
    record = Record()
    try:
        found = forecast(bars, lineup, settings, workers, record)
    except WalkcastError as error:
        if isinstance(error, InputError) or not record.failed:
            raise
        found = forecast(bars, Lineup(()), settings, workers)

    table = found.table
    values = np.log(table[list(RETURNS)].div(table["close"], axis=0)).rename(columns=RETURNS)
    values = values.mask(np.isclose(values[["raw forecast"]], NO_FORECAST, rtol=1e-12).repeat(4, 1))
    values = values.join(table[["trust", "volatility", "scale"]])
    values.index = pd.MultiIndex.from_frame(table.assign(name=table["model"], basis="")[KEYS])

    dates = {own.symbol: own.dates for own in bars}
    gaps = {}
    for (symbol, model, _), track in record.tracks.items():
        for date in dates[symbol][track.mean == NO_FORECAST][:1]:
            gaps[model] = f"{symbol}: {model}'s forecast for {date.date()} is not a finite number."
    return Forecasted(values, record.failures(), table, gaps, found.notes)


def traded(bars: Sequence[Bars], forecasts: pd.DataFrame, settings: TradingSettings) -> Outputs:
    """Weights and fills, made in this process so that a strategy's errors keep their type."""
    horizons = traded_horizons(sorted(set(forecasts["horizon"].tolist())), settings)
    portfolios = []
    for model, rows in forecasts.groupby("model", sort=False):
        for horizon in (own for own in horizons if (rows["horizon"] == own).any()):
            portfolios += [trade(bars, rows, horizon, own, settings) for own in ("shrunk", "raw")]
            if model == "naive":
                portfolios.append(hold(bars, rows, horizon, settings))

    weights = pd.concat([own.weights for own in portfolios]).rename(columns={"date": "origin"})
    fills = pd.concat([own.fills for own in portfolios]).rename(columns={"filled": "origin"})
    rows = pd.concat([weights, fills.assign(fill=fills["size"] * fills["price"] / settings.cash)])
    rows["name"] = np.where(rows["model"] == HOLD, HOLD, str(settings.strategy))
    return Outputs(rows.groupby(KEYS)[["weight", "fill"]].sum(), [])
