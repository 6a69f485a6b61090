"""Backtrader's broker, with the costs, stops, limits and delistings that every strategy meets.

Each fill goes through `BackBroker._execute`, which moves the position, the cash and the commission.
"""

from datetime import datetime
from math import fsum
from typing import Any

import backtrader as bt
import numpy as np

from walkcast.strategies.market import DELISTING_DAYS, Market
from walkcast.strategies.record import REASONS, Record
from walkcast.strategies.settings import TradingSettings
from walkcast.strategies.turns import Turn, Turns

DELISTED = f"A position was closed because its symbol had no bar for {DELISTING_DAYS} days"
HALTED = "An order waited because the bar repeated the last close with no volume of its own"
THIN = "An order was cut to max_volume_share"
UNFUNDED = "An order was cut by more than a tenth to stay within the cash and the caps"
REASON_CODES = {reason: code for code, reason in enumerate(REASONS)}


def total(values: np.ndarray) -> float:
    """A sum that does not depend on the order of the symbols, nor on those not yet listed."""
    return fsum(values.tolist())


class Commission(bt.CommInfoBase):
    """A share of the value traded, with a minimum, on fractional shares."""

    params = (("stocklike", True), ("commtype", bt.CommInfoBase.COMM_PERC), ("percabs", True))
    stocklike = True
    margin = None

    def __init__(self, rate: float, least: float) -> None:
        super().__init__()
        self.rate, self.least = rate, least
        self.p.commission = rate

    def getsize(self, price: float, cash: float) -> float:
        return cash / price

    def getcommission(self, size: float, price: float) -> float:
        return max(abs(size) * price * self.rate, self.least)

    def confirmexec(self, size: float, price: float) -> None:
        pass


class Broker(bt.BackBroker):
    """Each day: interest, delistings, stops that the open jumped, orders, other stops, the close.

    Jumped stops and orders go turn by turn, so that no fill depends on a later price.
    A subclass says how its orders fill, and gives `feeds`, one for each of the market's symbols.
    """

    feeds: list[Any]

    def __init__(self, market: Market, settings: TradingSettings, record: Record) -> None:
        self.p.cash = settings.cash
        self.p.checksubmit = False
        super().__init__()
        self.market, self.settings, self.record = market, settings, record
        self.costs = Commission(settings.commission, settings.commission_min)
        self._free = Commission(0.0, 0.0)
        self.day = -1
        self.shares = record.shares
        self.values = np.zeros_like(self.shares)
        self.liquidity = np.full_like(self.shares, np.inf)
        self._stops = record.stops if record.stops.active else None
        self._shorts = 0.0
        self._anyone_gone = ((market.last_bar >= 0) & ~market.present).any(axis=1)
        self._turns = Turns(market)

    def fill_orders(self, turn: Turn) -> None:
        raise NotImplementedError

    def has_orders_for_the_close(self) -> bool:
        return False

    def force(self, column: int, size: float, quote: float, reason: str) -> None:
        """Withdraw the symbol's orders and fill `size` at once."""
        raise NotImplementedError

    def rest_of_bar(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first, highest and lowest prices that positions meet after the day's orders."""
        market, day = self.market, self.day
        return market.open[day], market.high[day], market.low[day]

    def getcommissioninfo(self, data: Any) -> Commission:
        return self.costs

    def next(self) -> None:
        self.day += 1
        market, day = self.market, self.day
        if day < 0:
            return

        if day > 0:
            self._accrue()
            if self._anyone_gone[day]:
                self._delist()
            if share := self.settings.max_volume_share:
                self.liquidity = share * market.volume[day]
            for turn in self._turns.on(day, self.has_orders_for_the_close()):
                if self._stops and not turn.closing:
                    quotes = np.where(turn.symbols, turn.prices, np.nan)
                    self._stop_out(quotes, quotes, quotes)
                self.fill_orders(turn)
            self._stop_out(*self.rest_of_bar())
        self._mark()

    def settle(self, order: Any, column: int, size: float, price: float, dt: float) -> None:
        """Have backtrader execute `size` of the order. The caps, not its cash test, limit it."""
        credit = max(2 * (abs(size) * price + self.costs.least) - self.cash, 0.0)
        self.cash += credit
        bt.BackBroker._execute(self, order, 0, price, dtcoc=dt)
        self.cash -= credit

        position = self.positions[order.data]
        self.shares[column] = position.size
        if self._stops:
            self._stops.follow_fill(column, position.size, position.price)

    def write(
        self,
        column: int,
        decided: int,
        size: float,
        price: float,
        quote: float,
        fee: float,
        reason: str,
        held: float,
    ) -> None:
        slippage = size * (price - quote)
        self.record.fills.extend(
            (column, decided, self.day, size, price, fee, slippage, REASON_CODES[reason], held)
        )

    def slipped(self, size: float, quote: float, reason: str) -> float:
        if reason == "delisted":
            return quote
        slippage = self.settings.slippage
        return quote * (1 + slippage if size > 0 else 1 - slippage)

    def within_volume(self, column: int, size: float) -> float:
        """As much of `size` as is left of today's share of the volume, which it then uses up."""
        if not self.settings.max_volume_share:
            return size
        left = float(self.liquidity[column])
        if abs(size) > left:
            self.report(THIN, column)
            size = left if size > 0 else -left
        self.liquidity[column] -= abs(size)
        return size

    def affordable(self, amount: float, orders: int, prices: np.ndarray, slack: float = 1) -> float:
        """The fraction of new positions worth `amount` that fits in `max_gross` after its costs."""
        settings, values = self.settings, self.shares * prices
        equity = self.cash + total(values) - orders * settings.commission_min
        room = slack * settings.max_gross * equity - total(np.abs(values))
        costs = settings.slippage + settings.commission * (1 + settings.slippage)
        fraction = room / (amount * (1 + settings.max_gross * costs))
        return min(fraction, 1.0) if room > 1e-9 * abs(equity) else 0.0

    def report(self, incident: str, column: int) -> None:
        self.record.incidents[incident].add(column)

    def _accrue(self) -> None:
        record, day = self.record, self.day
        interest = self.cash * float(record.riskless[day])
        overdraft = -self.cash if self.cash < -1e-9 * self._value else 0.0
        years = float(self.market.years[day])
        borrow = (self._shorts + overdraft) * self.settings.borrow_bp / 10_000 * years
        record.interest[day], record.borrow[day] = interest, borrow
        self.cash += interest - borrow

    def _delist(self) -> None:
        """No trade takes place, so there is no cost. Nor does a short gain from the loss."""
        market, costs = self.market, self.costs
        self.costs = self._free
        for column in np.flatnonzero(~market.present[self.day] & (self.shares != 0)).tolist():
            shares = float(self.shares[column])
            loss = self.settings.delisting_loss if shares > 0 else 0.0
            price = float(market.close[self.day, column]) * (1 - loss)
            self.force(column, -shares, price, "delisted")
            self.report(DELISTED, column)
        self.costs = costs

    def _stop_out(self, first: np.ndarray, high: np.ndarray, low: np.ndarray) -> None:
        if not self._stops:
            return
        market, day = self.market, self.day
        for column, quote, reason in self._stops.touched(first, high, low):
            if market.tradable[day, column]:
                size = self.within_volume(column, -float(self.shares[column]))
                self.force(column, size, quote, reason)

    def _mark(self) -> None:
        record, day = self.record, self.day
        close = self.market.close[day]
        self.values = self.shares * close
        net, gross = total(self.values), total(np.abs(self.values))
        self._shorts = (gross - net) / 2
        self._value = record.equity[day] = self.cash + net
        if self._stops:
            self._stops.follow_close(close)

        if self._value <= 0:
            record.ruined = day
            self.cerebro.runstop()
        else:
            record.exposure[day], record.gross[day] = net / self._value, gross / self._value


def date_numbers(dates: Any) -> np.ndarray:
    """Dates as backtrader counts them."""
    epoch = bt.date2num(datetime(1970, 1, 1))
    return np.asarray(dates).astype("datetime64[D]").astype(float) + epoch
