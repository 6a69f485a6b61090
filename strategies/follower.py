"""The backtrader strategy that follows target weights."""

from dataclasses import dataclass

import backtrader as bt
import numpy as np

from walkcast.strategies.broker import total
from walkcast.strategies.market import Market
from walkcast.strategies.record import Record
from walkcast.strategies.settings import TradingSettings
from walkcast.strategies.tickets import Calendar, TicketBroker

DUST = 1e-9


@dataclass(frozen=True)
class Plan:
    """The targets in force at each close, the days they are `due`, and bars out after a stop."""

    targets: np.ndarray
    due: np.ndarray
    cooldown: int


def follow(plan: Plan, market: Market, settings: TradingSettings) -> Record:
    record = Record(market, settings)
    if not plan.targets.any():
        return record

    cerebro = bt.Cerebro(stdstats=False)
    cerebro.broker = broker = TicketBroker(market, settings, record)
    cerebro.adddata(Calendar(dataname=market.dates))
    cerebro.addstrategy(Follower, plan=plan)
    cerebro.run()
    record.ordered = broker.reductions + broker.additions / market.close[-1]
    return record


class Follower(bt.Strategy):
    """Orders a symbol at its own close when its target has changed or its position has drifted.

    `aim` is the weight last decided, which a stop sets to zero. A symbol is `owed` a decision from
    a due day until its next bar.
    """

    broker: TicketBroker

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        symbols = plan.targets.shape[1]
        self.aim = np.zeros(symbols)
        self.owed = np.zeros(symbols, dtype=bool)
        self.barred = np.zeros(symbols)
        self.wait = np.zeros(symbols, dtype=int)

    def next(self) -> None:
        broker, day = self.broker, self.broker.day
        live, target = broker.market.live[day], self.plan.targets[day]
        self.owed |= self.plan.due[day]
        deciding = live & (self.owed | (target == 0))
        self.owed &= ~live

        self.aim[~broker.market.present[day]] = 0.0
        wanted = np.where(deciding, target, self.aim)
        if broker.record.stops.active:
            self._cool_off(wanted, deciding, live)

        held = broker.values / broker.getvalue()
        drifted = np.abs(held - wanted) > broker.settings.rebalance_tolerance * np.abs(wanted)
        moving = (wanted != self.aim) | (deciding & drifted) | (live & broker.unfinished)
        broker.unfinished &= ~live
        self.aim = broker.record.weights[day] = wanted
        if moving.any():
            self._order(moving | (live & self._must_fund(moving, held)), held)

    def _cool_off(self, wanted: np.ndarray, deciding: np.ndarray, live: np.ndarray) -> None:
        """Keep a stopped symbol from going back to the same side too soon."""
        stopped = self.broker.stopped
        if (hit := stopped != 0).any():
            self.barred[hit], self.wait[hit] = stopped[hit], self.plan.cooldown
            closed = hit & (self.aim * stopped > 0)
            self.aim[closed] = 0.0
            wanted[closed & ~deciding] = 0.0
            stopped.fill(0.0)

        cooling = self.wait > 0
        wanted[cooling & (wanted * self.barred > 0)] = 0.0
        self.wait -= cooling & live

    def _must_fund(self, moving: np.ndarray, held: np.ndarray) -> np.ndarray:
        """The positions above their targets, if today's purchases need the room they take."""
        settings = self.broker.settings
        now, aim = np.abs(held), np.abs(self.aim)
        planned = np.where(moving, aim, now)
        excess = total(planned) - settings.max_gross
        if excess > DUST:
            purchases = total(np.maximum(planned - now * (held * self.aim > 0), 0)[moving])
            if purchases and excess > min(settings.rebalance_tolerance, 0.05) * purchases:
                return now > aim
        return moving

    def _order(self, moving: np.ndarray, held: np.ndarray) -> None:
        broker, aim = self.broker, self.aim
        equity, close = broker.getvalue(), broker.market.close[broker.day]

        stays = held * aim > 0
        change = np.where(stays, aim - held, aim)
        change[np.abs(change) < DUST] = 0.0
        grows = change * aim > 0

        trim = np.where(grows, 0.0, change * equity / close)
        np.copyto(broker.reductions, np.where(stays, trim, -broker.shares), where=moving)
        np.copyto(broker.additions, np.where(grows, change * equity, 0.0), where=moving)
