"""Running a user's own `backtrader.Strategy`."""

from typing import Any

import backtrader as bt
import numpy as np

from walkcast.data.bars import PRICES
from walkcast.data.errors import InputError
from walkcast.strategies.broker import date_numbers
from walkcast.strategies.failures import blame
from walkcast.strategies.feeds import FORECAST_LINES, Clock, Feed
from walkcast.strategies.loaded import LoadedStrategy
from walkcast.strategies.market import tradable_range
from walkcast.strategies.orders import OrderBroker
from walkcast.strategies.outlook import Outlook
from walkcast.strategies.record import Record

WARM_UP_BARS = 300


def host(strategy: LoadedStrategy, outlook: Outlook) -> tuple[Record, list[str]]:
    market, settings = outlook.market, outlook.settings
    if settings.rebalance != "daily":
        raise InputError(f"{strategy} times its own orders. Leave out rebalance.")

    tables = _feed_tables(outlook)
    numbers = np.unique(np.concatenate([table[:, 0] for table in tables]))
    clock = Clock(numbers)
    feeds = [
        Feed(symbol, table, clock, outlook.horizon)
        for symbol, table in zip(market.symbols, tables, strict=True)
    ]
    record = Record(market, settings)
    days = market.shape[0]
    broker = OrderBroker(market, settings, record, feeds, clock, warm_up=len(numbers) - days)

    joins = np.where(outlook.covered.any(axis=0), outlook.covered.argmax(axis=0), days)
    cerebro = bt.Cerebro(stdstats=False, preload=False, runonce=False)
    cerebro.broker = broker
    for column in np.argsort(joins, kind="stable"):
        cerebro.adddata(feeds[column])
    cerebro.addstrategy(lambda *datas: Guide(strategy.code(*datas), np.sort(joins)).strategy)

    try:
        cerebro.run()
    except Exception as error:
        if not clock.violation:
            raise blame(strategy, market.dates[max(broker.day, 0)], error) from error
    if clock.violation:
        raise clock.violation
    if record.ruined is None and broker.day < days - 1:
        raise InputError(f"{strategy} stopped the run early. Have it close its positions instead.")

    record.ordered = broker.on_order()
    notes = []
    if any(order.exectype != bt.Order.Market for order in broker.pending):
        notes.append(f"{strategy} leaves limit or stop orders that signals do not show.")
    return record, notes


class Guide:
    """Changes when a strategy's `next` is called, and records its weights after each call.

    Backtrader waits for the youngest feed, which tells a strategy about listings still to come.
    Here `next` starts with the first forecast, and `datas` holds the feeds that have joined so far.
    They are in order of joining, so a feed keeps its place in the list.
    """

    def __init__(self, strategy: Any, joins: np.ndarray) -> None:
        self.strategy, self.joins, self.feeds = strategy, joins, strategy.datas
        self.broker: OrderBroker = strategy.broker
        self.ready = 0
        self.status = 1

        self._next, self._prenext = strategy._next, strategy.prenext
        strategy._next, strategy.prenext = self.next, self.prenext
        strategy._getminperstatus = self.reveal
        if type(strategy.sizer) is bt.sizers.FixedSize and strategy.sizer.p.stake == 1:
            strategy.setsizer(EqualShare())

    def next(self) -> None:
        strategy, broker = self.strategy, self.broker
        started = self.ready > 0
        while self.ready < len(self.feeds) and self._is_ready(self.ready):
            self.ready += 1
        self.status = -1 if started else 0 if self.ready else 1

        strategy.datas = self.feeds
        self._next()
        if broker.clock.violation:
            raise broker.clock.violation
        if broker.day >= 0:
            values = (broker.shares + broker.on_order()) * broker.market.close[broker.day]
            broker.record.weights[broker.day] = values / broker.getvalue()

    def prenext(self) -> None:
        if self.broker.day >= 0:
            self._prenext()

    def reveal(self) -> int:
        """Backtrader asks this after moving the indicators, to choose between prenext and next."""
        self.strategy.datas = self.feeds[: self.ready]
        return self.status

    def _is_ready(self, place: int) -> bool:
        warm = len(self.feeds[place]) >= self.strategy._minperiods[place]
        return warm and self.joins[place] <= self.broker.day


class EqualShare(bt.Sizer):
    """An order without a size closes the position it opposes, or else takes an equal share."""

    def _getsizing(self, comminfo: Any, cash: float, data: Any, isbuy: bool) -> float:
        held = self.broker.getposition(data).size
        if held and (held < 0) == isbuy:
            return abs(held)
        return self.broker.getvalue() / max(len(self.strategy.datas), 1) / data.close[0]


def _feed_tables(outlook: Outlook) -> list[np.ndarray]:
    """Each symbol's lines. Without a forecast they read "no change": NaN would stick in an EMA."""
    market = outlook.market
    forecasts = [outlook.expected, *(outlook.column(name) for name in FORECAST_LINES[1:])]

    tables = []
    for column, bars in enumerate(market.bars):
        live = market.live[:, column]
        warm_up = min(len(bars) - live.sum(), WARM_UP_BARS)
        frame = bars.frame.iloc[len(bars) - live.sum() - warm_up :]
        prices = tradable_range(*(frame[name].to_numpy() for name in PRICES))

        lines = np.full((len(forecasts), len(frame)), np.nan)
        lines[:, warm_up:] = [table[live, column] for table in forecasts]
        no_change = [np.zeros(len(frame)), prices[3], prices[3]]
        lines[:3] = np.where(np.isnan(lines[:3]), no_change, lines[:3])
        tables.append(np.vstack([date_numbers(frame.index), prices, frame["volume"], lines]).T)
    return tables
