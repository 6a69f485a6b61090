"""Trading one model's forecasts as one portfolio, and buy-and-hold beside it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from walkcast.data.bars import Bars
from walkcast.data.errors import InputError, unknown
from walkcast.strategies.follower import Plan, follow
from walkcast.strategies.loaded import LoadedStrategy
from walkcast.strategies.loading import is_backtrader_strategy, prepare
from walkcast.strategies.market import Market
from walkcast.strategies.outlook import BASES, Outlook
from walkcast.strategies.portfolio import Portfolio, Tables
from walkcast.strategies.rates import rate_notes
from walkcast.strategies.settings import TradingSettings
from walkcast.strategies.targets import target_weights

NO_LIMITS = {
    "stop_loss": None,
    "trailing_stop": None,
    "take_profit": None,
    "max_gross": 1.0,
    "max_volume_share": None,
    "rebalance_tolerance": 0.0,
}


def trade(
    bars: Sequence[Bars],
    forecasts: pd.DataFrame,
    horizon: int,
    basis: str,
    settings: TradingSettings,
) -> Portfolio:
    """Decide at each origin's close and fill at the symbol's next open.

    `forecasts` holds one model's rows, for any horizons and symbols, and at least one at `horizon`.
    """
    settings = prepare(settings)
    outlook, model = _outlook(bars, forecasts, horizon, basis, settings)
    market, strategy = outlook.market, settings.strategy

    if isinstance(strategy, LoadedStrategy) and is_backtrader_strategy(strategy.code):
        from walkcast.strategies.hosting import host

        record, notes = host(strategy, outlook)
    else:
        targets, notes = target_weights(outlook)
        cooldown = horizon if settings.cooldown is None else settings.cooldown
        record = follow(Plan(targets, outlook.due, cooldown), market, settings)

    notes += _notes(outlook)
    return Tables(market, record, model, horizon, basis).portfolio(outlook.covered, notes)


def hold(
    bars: Sequence[Bars], forecasts: pd.DataFrame, horizon: int, settings: TradingSettings
) -> Portfolio:
    """Buy equal shares of the symbols with a forecast, and trade again only when they change.

    Keeping cash aside for a symbol that lists later would take foresight, and idle cash would make
    the benchmark easy to beat. So the equity is shared out anew whenever a symbol joins or leaves.
    """
    settings = prepare(settings).model_copy(update=NO_LIMITS)
    outlook, _ = _outlook(bars, forecasts, horizon, "shrunk", settings)
    changed = np.diff(outlook.covered, axis=0, prepend=False).any(axis=1)
    record = follow(Plan(outlook.share, changed, cooldown=0), outlook.market, settings)
    tables = Tables(outlook.market, record, "buy-and-hold", horizon, "none")
    return tables.portfolio(outlook.covered, _notes(outlook))


def _outlook(
    bars: Sequence[Bars],
    forecasts: pd.DataFrame,
    horizon: int,
    basis: str,
    settings: TradingSettings,
) -> tuple[Outlook, str]:
    if "protocol" in forecasts:
        raise InputError(
            "These forecasts come from an audit and may have seen the future, so they cannot be "
            "traded. Make forecasts with backtest or evaluate."
        )
    if basis not in BASES:
        raise unknown("basis", basis, BASES)
    for name in ("symbol", "model", "horizon", "origin", "close", BASES[basis]):
        if name not in forecasts:
            raise InputError(f"The forecasts have no {name} column. Give the table of a run.")

    origins = forecasts["origin"][forecasts["horizon"] == horizon]
    if origins.empty:
        raise InputError(f"There is no forecast at horizon {horizon} to trade.")
    models = forecasts["model"].unique()
    if len(models) > 1:
        raise InputError(f"The forecasts hold {len(models)} models. Trade one at a time.")

    start = pd.Timestamp(origins.min())
    if not any(len(each) and each.frame.index[-1] >= start for each in bars):
        raise InputError(f"The bars end before the first forecast, {start.date()}. Give its bars.")
    if settings.max_volume_share:
        for each in bars:
            if len(each) and not (each.frame["volume"] > 0).any():
                raise InputError(f"{each.symbol} has no volume. Leave out max_volume_share.")
    return Outlook(Market(bars, start), forecasts, horizon, basis, settings), str(models[0])


def _notes(outlook: Outlook) -> list[str]:
    notes = rate_notes(outlook.market.dates, outlook.settings)
    if outlook.unusable:
        notes.append(f"{outlook.unusable} forecasts are not positive prices and count as missing.")
    return notes
