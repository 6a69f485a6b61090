"""Bars and forecasts for tests of trading."""

from dataclasses import replace

import numpy as np
import pandas as pd
from ledger import rebuild_equity
from synthetic import make_bars

from walkcast.data import Bars
from walkcast.strategies import TradingSettings, trade

FREE = {"commission_bp": 0, "slippage_bp": 0, "borrow_bp": 0}


def quoted(rows, symbol="AAA", dates=None, volume=None):
    """Bars from closes, which are then the other prices too, or from (open, high, low, close)."""
    volume = 1e6 + np.arange(len(rows)) if volume is None else volume
    rows = [row if isinstance(row, tuple) else (row,) * 4 for row in rows]
    dates = pd.bdate_range("2024-01-01", periods=len(rows)) if dates is None else dates
    index = pd.DatetimeIndex(dates, name="date")
    frame = pd.DataFrame(rows, index, ["open", "high", "low", "close"], dtype=float)
    return Bars(symbol, frame.assign(volume=np.float64(volume), unadjusted=frame["close"]))


def forecast(bars, expected, horizon=1, volatility=0.012):
    """A forecast table from log returns, with no row where the return is NaN."""
    close = bars.frame["close"].to_numpy()
    price = close * np.exp(np.asarray(expected, dtype=float))
    table = pd.DataFrame(
        {
            "symbol": bars.symbol,
            "model": "test",
            "horizon": horizon,
            "origin": bars.dates,
            "target": pd.Series(bars.dates).shift(-horizon),
            "close": close,
            "forecast": price,
            "raw": price,
            "actual": pd.Series(close).shift(-horizon),
            "volatility": volatility * np.sqrt(horizon),
        }
    )
    return table.dropna(subset="forecast")


def run(bars, expected, horizon=1, **options):
    """Trade one symbol, or lists of symbols and of their forecast returns."""
    if isinstance(bars, Bars):
        bars, expected = [bars], [expected]
    table = pd.concat(map(forecast, bars, expected, [horizon] * len(bars)))
    return trade(bars, table, horizon, "shrunk", TradingSettings(**options))


def rough_market(seed, length=110):
    """Five symbols with holidays, jumps, a late listing, a halt, a long silence and a delisting."""
    rng = np.random.default_rng(seed)
    days = np.arange(length)
    keeps = {
        "LATE": days > 30,
        "GONE": days < 55,
        "PAUSE": (days < 25) | (days > 60),
        "ABROAD": (rng.random(length) > 0.15) | (days == 39),
        "COIN": days >= 0,
    }
    bars, tables = [], []
    for symbol, keep in keeps.items():
        each = make_bars(symbol, length=length, seed=rng.integers(1 << 30))
        frame = each.frame.copy()
        prices = frame.columns.drop("volume")
        jumps = np.exp(np.cumsum(rng.normal(0, 0.08, length) * (rng.random(length) < 0.1)))
        frame[prices] = frame[prices].mul(jumps, axis=0)
        frame.loc[frame.index[40:43], prices] = frame["close"].iloc[39]
        frame.loc[frame.index[40:43], "volume"] = 0.0
        if symbol == "COIN":
            frame.index = pd.date_range(frame.index[0], periods=length, name="date")
        bars.append(replace(each, frame=frame[keep]))

        for horizon in (2, 5, 9):
            expected = pd.Series(rng.normal(0, 0.01, keep.sum())).rolling(3).mean()
            expected[rng.random(len(expected)) < 0.03] = np.nan
            volatility = rng.uniform(0.005, 0.03, len(expected))
            tables.append(forecast(bars[-1], expected, horizon, volatility))
    return bars, pd.concat(tables, ignore_index=True)


def assert_ledger_agrees(portfolio, bars, settings, rates=None):
    ledger = rebuild_equity(
        portfolio.fills,
        {each.symbol: each.frame["close"] for each in bars},
        portfolio.equity["date"],
        settings.cash,
        settings.cash_rate_pct,
        settings.borrow_bp,
        rates,
    )
    np.testing.assert_allclose(portfolio.equity["equity"], ledger, rtol=1e-9)


def assert_trades_explain_the_gain(portfolio, settings):
    """Beside the round trips, only cash earns and pays."""
    equity = portfolio.equity
    overdraft = (equity["equity"] * (equity["exposure"] - 1)).clip(lower=0).shift()
    years = equity["date"].diff().dt.days / 365
    carry = equity["interest"].sum() - (overdraft * years).sum() * settings.borrow_bp / 10_000
    gain = equity["equity"].iloc[-1] - settings.cash
    np.testing.assert_allclose(portfolio.trades["profit"].sum() + carry, gain, rtol=0, atol=1e-6)
