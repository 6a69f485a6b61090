"""What happened in one run, by day and symbol number."""

from array import array
from collections import defaultdict
from itertools import accumulate

import numpy as np

from walkcast.strategies.market import Market
from walkcast.strategies.rates import yearly_rates
from walkcast.strategies.settings import TradingSettings
from walkcast.strategies.stops import Stops

REASONS = ["rebalance", "order", "stop-loss", "trailing-stop", "take-profit", "delisted"]
FILL = ["column", "decided", "filled", "size", "price", "fee", "slippage", "reason", "held"]


class Record:
    """It starts as the record of a portfolio that stays in cash, and a run writes over it.

    `ordered` is the shares on order after the last close, estimated at that close. `incidents`
    maps the text of a note to the symbols that it is about.
    """

    def __init__(self, market: Market, settings: TradingSettings) -> None:
        days, symbols = market.shape
        self.riskless = np.r_[0.0, yearly_rates(market.dates, settings)[:-1]] * market.years
        rates = self.riskless[1:].tolist()
        idle = accumulate(rates, lambda cash, rate: cash + cash * rate, initial=settings.cash)
        self.equity = np.fromiter(idle, dtype=float)
        self.interest = np.r_[0.0, self.equity[:-1]] * self.riskless
        self.borrow = np.zeros(days)
        self.borrow_bp = settings.borrow_bp
        self.exposure = np.zeros(days)
        self.gross = np.zeros(days)
        self.weights = np.zeros(market.shape)

        self.shares = np.zeros(symbols)
        self.ordered = np.zeros(symbols)
        self.stops = Stops(symbols, settings)
        self.fills = array("d")
        self.incidents: dict[str, set[int]] = defaultdict(set)
        self.ruined: int | None = None
