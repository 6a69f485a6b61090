"""A fill depends only on the prices that are known by then."""

from dataclasses import replace

import backtrader as bt
import numpy as np
import pandas as pd
import pytest
from markets import FREE, assert_ledger_agrees, quoted, rough_market, run

from walkcast.strategies import TradingSettings, trade

DAYS = pd.bdate_range("2024-02-05", periods=5)


def switching(today):
    return {"SOLD": 1.0} if today.attrs["date"] < DAYS[2] else {"BOUGHT": 1.0}


class Switching(bt.Strategy):
    exit = bt.Order.Market

    def next(self):
        if len(self) == 1:
            self.buy(self.getdatabyname("SOLD"), 500)
        if len(self) == 3:
            self.sell(self.getdatabyname("SOLD"), 500, exectype=self.exit)
            self.buy(self.getdatabyname("BOUGHT"), 1000)


class SwitchingAtTheClose(Switching):
    exit = bt.Order.Close


def switch(price, calendars=(None, None), has_open=True, strategy=switching, **options):
    """The shares bought on the fourth day, when the symbol being sold trades at `price`."""
    sold = quoted([100, 100, 100, price, price], "SOLD", DAYS)
    if not has_open:
        sold = replace(sold, frame=sold.frame.assign(open=np.nan))
    bars = [quoted([100] * 5, "BOUGHT", DAYS), sold]
    bars = [replace(each, calendar=name) for each, name in zip(bars, calendars, strict=True)]
    portfolio = run(bars, [0, 0], strategy=strategy, **FREE, **options)
    assert portfolio.equity["gross"].max() < 1 + 1e-9
    fills = portfolio.fills[portfolio.fills["symbol"] == "BOUGHT"]
    return [fills.loc[fills["filled"] == day, "size"].sum() for day in DAYS[3:]]


@pytest.mark.parametrize("strategy", [switching, Switching])
@pytest.mark.parametrize("stop_loss", [None, 0.1])
@pytest.mark.parametrize("later", [{"calendars": ("XTKS", "XNYS")}, {"has_open": False}])
def test_a_purchase_is_not_sized_by_a_sale_later_that_day(later, stop_loss, strategy):
    first, second = (
        switch(price, strategy=strategy, stop_loss=stop_loss, **later)[0] for price in (100, 80)
    )
    assert first == second


def test_a_purchase_that_has_to_wait_for_its_cash_fills_the_next_day():
    assert switch(80, ("XTKS", "XNYS")) == pytest.approx([0, 800])
    assert switch(80, has_open=False) == pytest.approx([0, 800])


@pytest.mark.parametrize("calendars", [("XNYS", "XTKS"), ("XNYS", None), (None, None)])
def test_a_sale_that_is_not_later_pays_for_a_purchase_that_day(calendars):
    assert switch(80, calendars) == pytest.approx([800, 0])


def test_a_sale_at_the_close_pays_only_for_purchases_after_that_close():
    after = switch(80, ("XNYS", "XTKS"), strategy=SwitchingAtTheClose)
    before = switch(80, ("XNYS", "XLON"), strategy=SwitchingAtTheClose)
    assert [after[0], before[0]] == pytest.approx([900, 500])


def test_the_books_balance_without_borrowing_on_several_exchanges():
    bars, forecasts = rough_market(0)
    calendars = ["XTKS", "XNYS", None, "XLON", "XNYS"]
    bars = [replace(each, calendar=name) for each, name in zip(bars, calendars, strict=True)]
    settings = TradingSettings(stop_loss=0.03)
    portfolio = trade(bars, forecasts, 2, "shrunk", settings)
    assert_ledger_agrees(portfolio, bars, settings)
    assert portfolio.fills["symbol"].nunique() == 5
    assert not portfolio.equity["borrow"].any()
