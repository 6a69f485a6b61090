"""What holds for every strategy, on a market with gaps, halts and mixed calendars."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from markets import assert_ledger_agrees, assert_trades_explain_the_gain, rough_market
from pandas.testing import assert_frame_equal

from walkcast.strategies import STRATEGIES, TradingSettings, hold, trade

EXAMPLES = Path(__file__).parents[2] / "examples"
USERS = {
    "rule": f"{EXAMPLES}/confident_rule.py:Confident",
    "backtrader": f"{EXAMPLES}/trend_strategy.py:WithTheTrend",
}
EVERY = [*STRATEGIES, *USERS, "buy-and-hold"]
MARKETS = [rough_market(seed) for seed in range(4)]

options = st.fixed_dictionaries(
    {
        name: st.sampled_from(values)
        for name, values in {
            "shorts": [True, False],
            "stop_loss": [0.02, None],
            "trailing_stop": [0.03, None],
            "take_profit": [0.03, None],
            "commission_min": [9.0, 0.0],
            "cash_rate_pct": [4.0, 0.0],
            "borrow_bp": [300.0, 0.0],
            "delisting_loss": [0.3, 0.0, 1.0],
            "max_weight": [None, 0.15],
            "max_gross": [1.0, 0.5, 2.0],
            "max_volume_share": [None, 1e-4],
            "rebalance": ["daily", "weekly", "3"],
        }.items()
    }
)


def settings_for(name, **options):
    options |= {"shorts": False} if name == "long-flat" else {}
    options |= {"rebalance": "daily"} if name == "backtrader" else {}
    strategy = "long-short" if name == "buy-and-hold" else USERS.get(name, name)
    return TradingSettings(strategy=strategy, top_k=2, agreement_horizons=(2, 5, 9), **options)


def portfolio_of(name, bars, forecasts, settings):
    if name == "buy-and-hold":
        return hold(bars, forecasts, 2, settings)
    return trade(bars, forecasts, 2, "shrunk", settings)


def until(table, column, date):
    return table[table[column] <= date].reset_index(drop=True)


@pytest.mark.parametrize("name", EVERY)
@examples(max_examples=20)
@given(market=st.sampled_from(range(4)), options=options)
def test_the_books_balance_and_every_fill_could_have_happened(name, market, options):
    bars, forecasts = MARKETS[market]
    settings = settings_for(name, **options)
    portfolio = portfolio_of(name, bars, forecasts, settings)
    fills = portfolio.fills

    assert_ledger_agrees(portfolio, bars, settings)
    assert_trades_explain_the_gain(portfolio, settings)
    assert (fills["filled"] > fills["decided"]).all()

    frames = pd.concat({each.symbol: each.frame for each in bars})
    traded = fills[fills["reason"] != "delisted"]
    bar = frames.loc[list(zip(traded["symbol"], traded["filled"], strict=True))]
    quote = (traded["price"] / (1 + 5e-4 * np.sign(traded["size"]))).to_numpy()
    at_open = traded["reason"].isin(["rebalance", "order"]).to_numpy()
    np.testing.assert_allclose(quote[at_open], bar["open"][at_open])
    assert ((quote > bar["low"] - 1e-9) & (quote < bar["high"] + 1e-9) & (bar["volume"] > 0)).all()

    fee = np.maximum(5e-4 * traded["size"].abs() * traded["price"], settings.commission_min)
    np.testing.assert_allclose(traded["fee"], fee)
    if settings.max_volume_share and name != "buy-and-hold":
        share = traded["size"].abs() / bar["volume"].to_numpy()
        assert (share.groupby([traded["symbol"], traded["filled"]]).sum() < 1.000001e-4).all()


@pytest.mark.parametrize("name", EVERY)
@examples(max_examples=5)
@given(day=st.integers(20, 105), options=options)
def test_cutting_or_scrambling_the_future_changes_nothing_before_it(name, day, options):
    bars, forecasts = MARKETS[day % 4]
    settings = settings_for(name, **options)
    date = pd.Timestamp("2018-01-01") + pd.Timedelta(days=day)
    whole = portfolio_of(name, bars, forecasts, settings)

    cut = (
        [each.until(date) for each in bars if each.dates[0] <= date],
        until(forecasts, "origin", date),
    )
    rng = np.random.default_rng(day)

    def noise(dates):
        return np.where(dates > date, rng.uniform(0.8, 1.2, len(dates)), 1)

    scrambled = (
        [replace(each, frame=each.frame.mul(noise(each.dates), axis=0)) for each in bars],
        forecasts.assign(forecast=forecasts["forecast"] * noise(forecasts["origin"]), actual=1.0),
    )
    for changed in (cut, scrambled):
        other = portfolio_of(name, *changed, settings)
        for table, column in (("weights", "date"), ("fills", "filled"), ("equity", "date")):
            mine, theirs = (until(getattr(each, table), column, date) for each in (whole, other))
            assert_frame_equal(mine, theirs, check_exact=True)


@pytest.mark.parametrize("name", EVERY)
def test_neither_the_scale_of_prices_nor_the_order_of_symbols_matters(name):
    bars, forecasts = MARKETS[0]
    settings = settings_for(name, shorts=True, stop_loss=0.03)
    dearer = [replace(each, frame=each.frame * 3e4) for each in reversed(bars)]
    scaled = forecasts.assign(close=forecasts["close"] * 3e4, forecast=forecasts["forecast"] * 3e4)

    first = portfolio_of(name, bars, forecasts, settings)
    second = portfolio_of(name, dearer, scaled.iloc[::-1].astype({"symbol": "category"}), settings)
    assert len(first.fills) > 5
    assert_frame_equal(first.equity, second.equity, rtol=1e-9)
    assert_frame_equal(first.weights, second.weights, rtol=1e-9)


@pytest.mark.parametrize("name", [*sorted(STRATEGIES.keys() - {"long-short"}), "buy-and-hold"])
def test_long_only_portfolios_never_borrow_whatever_the_gaps(name):
    for bars, forecasts in MARKETS:
        rising = forecasts.assign(forecast=forecasts["forecast"] * 1.006)
        equity = portfolio_of(name, bars, rising, settings_for(name)).equity
        assert 0.5 < equity["gross"].max() < 1 + 1e-9
        assert not equity["borrow"].any()


@pytest.mark.parametrize("name", ["long-short", "ladder", "backtrader"])
def test_the_last_orders_are_the_ones_a_longer_run_fills(name):
    bars, forecasts = MARKETS[1]
    settings = settings_for(name)
    fills = portfolio_of(name, bars, forecasts, settings).fills
    fills = fills[fills["symbol"] == "LATE"]
    assert len(fills) > 1

    for date, decided in list(fills.groupby("decided"))[-4:]:
        cut = [each.until(date) for each in bars], until(forecasts, "origin", date)
        order = portfolio_of(name, *cut, settings).orders.set_index("symbol").loc["LATE"]
        assert order["action"] == ("buy" if decided["size"].sum() > 0 else "sell")
