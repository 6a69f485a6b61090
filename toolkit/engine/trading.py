"""The trade stage: one backtrader run for each model, horizon and basis."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from walkcast.data import Bars, WalkcastError
from walkcast.engine import table
from walkcast.engine.execution import Done
from walkcast.engine.workers import Task, Workers
from walkcast.strategies import Portfolio, hold, trade, traded_horizons
from walkcast.strategies.settings import TradingSettings

BASES = ("shrunk", "raw")
HOLD = "buy-and-hold"
TABLES = ("weights", "fills", "equity", "trades")
SECONDS_PER_ROW = 4e-6


class PortfolioKey(NamedTuple):
    model: str
    horizon: int
    basis: str


@dataclass(frozen=True, eq=False)
class Trading:
    portfolios: dict[PortfolioKey, Portfolio]
    failures: list[str]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for own in self.portfolios.values() for note in own.notes))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            name: pd.concat(
                [getattr(own, name) for own in self.portfolios.values()], ignore_index=True
            )
            for name in TABLES
        }


def is_large(forecasts: pd.DataFrame) -> bool:
    return len(forecasts) > table.LARGE


def trade_all(
    bars: Sequence[Bars],
    forecasts: pd.DataFrame,
    settings: TradingSettings,
    workers: Workers,
    wanted: Callable[[PortfolioKey], bool] = lambda key: True,
    take_weights: Callable[[pd.DataFrame], None] | None = None,
) -> Trading:
    """Every `wanted` portfolio, buy-and-hold among them. `settings` are prepared ones.

    A large run hands each portfolio's weights to `take_weights`, if given, and keeps none.
    """
    rows = forecasts.groupby("model", sort=False, observed=True).indices
    all_horizons = forecasts["horizon"].to_numpy()
    horizons = sorted(set(pd.unique(all_horizons).tolist()))
    traded = traded_horizons(horizons, settings)

    keys = [
        PortfolioKey(model, horizon, basis)
        for model in pd.unique(forecasts["model"])
        for horizon in traded
        if (all_horizons[rows[model]] == horizon).any()
        for basis in BASES
    ]
    keys += [PortfolioKey(HOLD, horizon, "none") for horizon in traded]
    results: dict[PortfolioKey, Done] = dict.fromkeys(filter(wanted, keys), Done(None))

    large = is_large(forecasts)
    names = {
        "symbol": pd.CategoricalDtype([own.symbol for own in bars]),
        "model": pd.CategoricalDtype([*rows, HOLD]),
        "basis": pd.CategoricalDtype([*BASES, "none"]),
    }

    def prepare(key: PortfolioKey) -> Callable[[], Any]:
        own = rows["naive" if key.model == HOLD else key.model]
        if traded == horizons:
            own = own[all_horizons[own] == key.horizon]
        if key.model == HOLD:
            return partial(hold, bars, forecasts.iloc[own], key.horizon, settings)
        return partial(trade, bars, forecasts.iloc[own], key.horizon, key.basis, settings)

    def keep(key: PortfolioKey, done: Done) -> None:
        if large and not done.error:
            weights = done.value.weights.astype(names)
            if take_weights:
                take_weights(weights)
                weights = weights[:0].copy()
            done = replace(done, value=replace(done.value, weights=weights))
            # Backtrader's objects refer to one another, and so keep the market's arrays alive.
            gc.collect()
        results[key] = done

    seconds = SECONDS_PER_ROW * len(rows["naive"]) / len(horizons)
    workers.progress.expect(seconds * len(results))
    for key in results:
        workers.add(Task("trade", seconds, partial(prepare, key), partial(keep, key)))
    # Each worker would hold a copy of all the bars and forecasts.
    workers.drain(here=large)

    failures = [
        f"{key.model} at horizon {key.horizon} ({key.basis}) could not be traded: {done.error}"
        for key, done in results.items()
        if done.error
    ]
    portfolios = {key: done.value for key, done in results.items() if not done.error}
    if failures and all(key.model == HOLD for key in portfolios):
        raise WalkcastError(failures[0])
    return Trading(portfolios, failures)
