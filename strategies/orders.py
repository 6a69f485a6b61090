"""The broker for a user's backtrader strategy, which may place any of backtrader's orders."""

from collections import deque
from typing import Any, NoReturn

import backtrader as bt
import numpy as np

from walkcast.data.errors import InputError
from walkcast.strategies.broker import HALTED, Broker, total
from walkcast.strategies.feeds import Clock, Feed
from walkcast.strategies.market import Market
from walkcast.strategies.record import Record
from walkcast.strategies.settings import TradingSettings
from walkcast.strategies.turns import Turn

CUT = "An order was cut or refused to stay within max_gross and max_weight"
CANCELLED = "An order was cancelled because a stop or a delisting came first"

# How far an order sized at the close may pass a cap at the open and still be filled in full.
SLACK = 1.02


class OrderBroker(Broker):
    """Backtrader matches the orders; this class keeps them off stale bars and within the caps."""

    _now: Turn

    def __init__(
        self,
        market: Market,
        settings: TradingSettings,
        record: Record,
        feeds: list[Feed],
        clock: Clock,
        warm_up: int,
    ) -> None:
        super().__init__(market, settings, record)
        self.feeds, self.clock = feeds, clock
        self.day -= warm_up
        self._columns = {id(feed): column for column, feed in enumerate(feeds)}
        self._size = 0.0
        self._range = np.zeros((3, len(feeds)))
        self.p.filler = lambda order, price, ago: abs(self._size)

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise InputError("cash, costs and fill rules come from the settings. Remove this call.")

    set_cash = setcash = add_cash = setcommission = addcommissioninfo = _refuse
    set_coc = set_coo = set_slippage_perc = set_slippage_fixed = set_filler = _refuse
    set_checksubmit = set_shortcash = _refuse

    def next(self) -> None:
        if self.cerebro._timerscheat or self.cerebro.p.cheat_on_open or self.p.coc or self.p.coo:
            raise InputError("a cheat mode trades on a bar it has already seen. Remove it.")
        self.clock.tick()
        super().next()

    def submit(self, order: Any, check: bool = True) -> Any:
        if order.exectype == bt.Order.Historical or not np.isfinite(order.created.size):
            raise InputError("an order has no finite size or names its own fill. Correct it.")
        order.decided = max(self.day, 0)
        return super().submit(order, check)

    def on_order(self) -> np.ndarray:
        """The shares in market orders that are waiting."""
        shares = np.zeros_like(self.shares)
        for order in self.pending:
            if order.exectype == bt.Order.Market:
                shares[self._column(order)] += order.executed.remsize
        return shares

    def has_orders_for_the_close(self) -> bool:
        return any(order.exectype == bt.Order.Close for order in self.pending)

    def fill_orders(self, turn: Turn) -> None:
        market, day, self._now = self.market, self.day, turn
        if not turn.closing:
            np.copyto(self._range, super().rest_of_bar(), where=turn.symbols)
        if self._anyone_gone[day]:
            for column in np.flatnonzero((market.last_bar[day] >= 0) & ~market.present[day]):
                self._withdraw(int(column))
        if self.pending:
            self.pending: deque[Any] = deque(sorted(self.pending, key=self._priority))
            bt.BackBroker.next(self)

    def rest_of_bar(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._range[0], self._range[1], self._range[2]

    def force(self, column: int, size: float, quote: float, reason: str) -> None:
        self._withdraw(column)
        if size:
            place = self.buy if size > 0 else self.sell
            order = place(self.cerebro.runningstrats[0], self.feeds[column], abs(size))
            order.decided = int(self.market.last_bar[self.day - 1, column])
            self.pending.remove(order)
            self._fill(order, size, quote, reason)

    def _withdraw(self, column: int) -> None:
        for order in list(self.pending):
            if self._column(order) == column and self.cancel(order):
                self.report(CANCELLED, column)

    def _column(self, order: Any) -> int:
        return self._columns[id(order.data)]

    def _priority(self, order: Any) -> int:
        """Sales at the open pay for purchases at the open; the rest of the bar comes after."""
        if order.exectype != bt.Order.Market:
            return 2
        return 0 if order.executed.remsize * self.shares[self._column(order)] < 0 else 1

    def _try_exec(self, order: Any) -> None:
        market, cell = self.market, (self.day, self._column(order))
        if not self._now.symbols[cell[1]] or self._now.closing != (
            order.exectype == bt.Order.Close
        ):
            return
        if market.tradable[cell]:
            if not self._stopped_first(order, cell[1]):
                super()._try_exec(order)
        elif market.live[cell] and order.exectype == bt.Order.Market:
            self.report(HALTED, cell[1])

    def _stopped_first(self, order: Any, column: int) -> bool:
        """An exit at a limit or at the close does not escape a stop that the same bar reaches."""
        late = order.exectype in (bt.Order.Limit, bt.Order.Close)
        if not (self._stops and late and order.executed.remsize * self.shares[column] < 0):
            return False
        exits = self._stops.touched(*self.rest_of_bar())
        return any(each == column and reason != "take-profit" for each, _, reason in exits)

    def _execute(self, order: Any, ago: int, price: float, **_: Any) -> None:
        """Fill a matched order: first what closes a position, then what opens one."""
        column, state = self._column(order), order.executed
        held = float(self.shares[column])
        if abs(held + state.remsize) < 1e-9 * abs(held):
            state.remsize = -held

        if held * state.remsize < 0:
            size = -held if abs(state.remsize) > abs(held) else state.remsize
            self._fill(order, self.within_volume(column, size), price, "order")
        if state.remsize and self.shares[column] * state.remsize >= 0:
            self._open(order, column, price)

    def _open(self, order: Any, column: int, quote: float) -> None:
        size = self.within_volume(column, order.executed.remsize)
        if size and self._within_caps(column, size, quote, SLACK) != size:
            self.report(CUT, column)
            size = order.executed.remsize = self._within_caps(column, size, quote, 1.0)
            for child in self._pchildren.get(order.ref, ()):
                if child.parent is order:
                    child.executed.remsize = -(order.executed.size + size)
            if not size:
                order.margin()
                self.notify(order)
                self._ococheck(order)
                self._bracketize(order, cancel=True)
        self._fill(order, size, quote, "order")

        # The bar's best price may have come before an entry in mid-session.
        if size and order.exectype != bt.Order.Market:
            close = self.market.close[self.day, column]
            _, high, low = self._range[:, column]
            if order.exectype == bt.Order.Close:
                high = low = close
            ends = (max(quote, close), low) if size > 0 else (high, min(quote, close))
            self._range[:, column] = (quote, *ends)

    def _within_caps(self, column: int, size: float, quote: float, slack: float) -> float:
        prices = self._now.prices.copy()
        prices[column] = quote
        fraction = self.affordable(abs(size) * quote, 1, prices, slack)
        if limit := self.settings.max_weight:
            equity = self.cash + total(self.shares * prices)
            room = slack * limit * equity / quote - abs(self.shares[column])
            fraction = min(fraction, float(room / abs(size)) if room > 1e-9 * abs(size) else 0.0)
        return size * fraction

    def _fill(self, order: Any, size: float, quote: float, reason: str) -> None:
        if not size:
            return
        price = self.slipped(size, quote, reason)
        if order.exectype in (bt.Order.Limit, bt.Order.StopLimit, bt.Order.StopTrailLimit):
            created = order.created
            limit = created.price if order.exectype == bt.Order.Limit else created.pricelimit
            price = min(price, limit) if size > 0 else max(price, limit)

        column, self._size = self._column(order), size
        self.settle(order, column, size, price, self.clock.today)
        bit = order.executed[-1]
        self.write(column, order.decided, size, price, quote, bit.comm, reason, bit.psize)

    def _get_value(self, datas: list[Any] | None = None, lever: bool = False) -> float:
        """As backtrader's: the value of one position, or of several together with the cash."""
        if not datas:
            return self._value
        values = [float(self.values[self._columns[id(data)]]) for data in datas]
        return values[0] if len(values) == 1 else self.cash + sum(values)
