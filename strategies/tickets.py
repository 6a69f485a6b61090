"""The broker for rules, whose only orders are for the next open.

A rule needs no lines, indicators or notifications, which are most of backtrader's time. So the
run has one feed, its calendar, and an order is a ticket with just what `BackBroker` asks of one.
"""

from array import array
from typing import Any

import backtrader as bt
import numpy as np

from walkcast.strategies.broker import HALTED, UNFUNDED, Broker, date_numbers, total
from walkcast.strategies.market import Market
from walkcast.strategies.record import Record
from walkcast.strategies.settings import TradingSettings
from walkcast.strategies.turns import Turn


class Calendar(bt.feed.DataBase):
    """A feed of dates alone."""

    def preload(self) -> None:
        days = array("d", date_numbers(self.p.dataname))
        for line in self.lines:
            line.array = days
        self.home()

    def advance(self, size: int = 1, datamaster: Any = None, ticks: bool = True) -> None:
        self.lines.advance(size)


class Today:
    """Stands in for a feed's datetime line, and converts the date once a day, not once a fill."""

    value: Any = None

    def datetime(self) -> Any:
        return self.value


class Instrument:
    """What the broker files a position under."""

    _compensate = None

    def __init__(self, today: Today) -> None:
        self.datetime = today


class Ticket:
    """An order that fills in full, at once."""

    __slots__ = ("data", "executed", "fee", "held", "remsize")

    def __init__(self, data: Instrument, size: float) -> None:
        self.data, self.remsize = data, size
        self.executed: Ticket | None = self

    def execute(self, *bit: Any) -> None:
        """Takes the arguments of `backtrader.Order.execute`."""
        self.fee, self.held = bit[5] + bit[8], bit[11]
        self.executed = None

    def addcomminfo(self, comminfo: Any) -> None:
        pass


class TicketBroker(Broker):
    """Fills `reductions`, in shares, and then `additions`, in cash. Both are signed.

    It marks a symbol as `unfinished` when its order fell short, and in `stopped` leaves the side of
    a position that a stop closed.
    """

    def __init__(self, market: Market, settings: TradingSettings, record: Record) -> None:
        super().__init__(market, settings, record)
        self._today = Today()
        self._numbers = date_numbers(market.dates).tolist()
        self._datetimes = market.dates.to_pydatetime()
        self.feeds = [Instrument(self._today) for _ in market.symbols]
        self.reductions = np.zeros_like(self.shares)
        self.additions = np.zeros_like(self.shares)
        self.stopped = np.zeros_like(self.shares)
        self.unfinished = np.zeros(len(self.shares), dtype=bool)

    def next(self) -> None:
        self._today.value = self._datetimes[self.day + 1]
        super().next()

    def notify(self, order: Any) -> None:
        pass

    def _ococheck(self, order: Any) -> None:
        pass

    def fill_orders(self, turn: Turn) -> None:
        market, day = self.market, self.day
        waiting = turn.symbols & ((self.reductions != 0) | (self.additions != 0))
        if not waiting.any():
            return

        live, tradable = market.live[day], market.tradable[day] & turn.symbols
        for column in (waiting & live & ~tradable).nonzero()[0].tolist():
            self.report(HALTED, column)
            self.unfinished[column] = True

        columns = (tradable & (self.reductions != 0)).nonzero()[0]
        self._fill_at_open(columns, self.reductions[columns])

        columns = (tradable & (self.additions != 0)).nonzero()[0]
        if len(columns):
            amounts = self.additions[columns]
            fraction = self.affordable(total(np.abs(amounts)), len(columns), turn.prices)
            if fraction < 0.9:
                self.unfinished[columns] = True
                for column in columns.tolist():
                    self.report(UNFUNDED, column)
            self._fill_at_open(columns, fraction * amounts / turn.prices[columns])

        settled = waiting & (live | ~market.present[day])
        self.reductions[settled] = self.additions[settled] = 0.0

    def force(self, column: int, size: float, quote: float, reason: str) -> None:
        held = self.shares[column]
        self.reductions[column] = 0.0
        if self.additions[column] * held > 0:
            self.additions[column] = 0.0
        if reason != "delisted":
            self.stopped[column] = np.sign(held)
            self.unfinished[column] = size != -held
        if size:
            self._fill(column, int(self.market.last_bar[self.day - 1, column]), size, quote, reason)

    def _fill_at_open(self, columns: np.ndarray, sizes: np.ndarray) -> None:
        market, day = self.market, self.day
        quotes, decided = market.open[day, columns], market.last_bar[day - 1, columns]
        capped = self.settings.max_volume_share
        for column, size, quote, when in zip(
            columns.tolist(), sizes.tolist(), quotes.tolist(), decided.tolist(), strict=True
        ):
            if capped and (allowed := self.within_volume(column, size)) != size:
                self.unfinished[column] = True
                size = allowed
            if size:
                self._fill(column, when, size, quote, "rebalance")

    def _fill(self, column: int, decided: int, size: float, quote: float, reason: str) -> None:
        ticket = Ticket(self.feeds[column], size)
        price = self.slipped(size, quote, reason)
        self.settle(ticket, column, size, price, self._numbers[self.day])
        self.write(column, decided, size, price, quote, ticket.fee, reason, ticket.held)
