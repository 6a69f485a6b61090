"""The result of trading one model at one horizon on one basis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from walkcast.strategies.market import Market
from walkcast.strategies.record import FILL, REASONS, Record
from walkcast.strategies.trips import round_trips


@dataclass(frozen=True, eq=False)
class Portfolio:
    """Sizes and prices are in the bars' total-return prices.

    `orders` has a row per symbol: the `date` of its last bar, the weight `held` now, the target
    `weight`, the `action` at its next open (buy, sell or hold) and its `size` at the last close.
    `stops` has a row for each position that stands after those orders, if any stop is set: `side`,
    `entry`, `stop` (the nearer of stop-loss and trailing stop) and `take_profit`, or NaN.
    """

    weights: pd.DataFrame
    fills: pd.DataFrame
    equity: pd.DataFrame
    trades: pd.DataFrame
    orders: pd.DataFrame
    stops: pd.DataFrame
    notes: tuple[str, ...]


class Tables:
    """Turns a record's day and symbol numbers into labelled tables."""

    def __init__(self, market: Market, record: Record, model: str, horizon: int, basis: str):
        self.market, self.record = market, record
        self.model, self.horizon, self.basis = model, horizon, basis
        self.end = market.shape[0] - 1 if record.ruined is None else record.ruined

        values = np.frombuffer(record.fills).reshape(-1, len(FILL))
        self.fills: dict[str, np.ndarray] = dict(zip(FILL, values.T, strict=True))
        for name in ("column", "decided", "filled", "reason"):
            self.fills[name] = self.fills[name].astype(int)

    def portfolio(self, covered: np.ndarray, notes: Sequence[str]) -> Portfolio:
        return Portfolio(
            self._weights(covered),
            self._fills(),
            self._equity(),
            self._trades(),
            self._orders(),
            self._stops(),
            (*notes, *self._notes()),
        )

    def _weights(self, covered: np.ndarray) -> pd.DataFrame:
        """A row for each origin, and for any other bar at which a position is held or given up."""
        weights = self.record.weights
        shown = covered | (weights != 0)
        shown[1:] |= weights[:-1] != 0
        columns, days = np.nonzero((shown & self.market.live).T)
        return self._table(columns, date=self._dates(days), weight=weights[days, columns])

    def _fills(self) -> pd.DataFrame:
        fills = self.fills
        return self._table(
            fills["column"],
            decided=self._dates(fills["decided"]),
            filled=self._dates(fills["filled"]),
            **{name: fills[name].copy() for name in ("size", "price", "fee", "slippage")},
            reason=_words(REASONS, fills["reason"]),
        )

    def _equity(self) -> pd.DataFrame:
        days = np.arange(self.end + 1)
        names = ("equity", "exposure", "gross", "interest", "borrow", "riskless")
        columns = {name: getattr(self.record, name)[days] for name in names}
        return pd.DataFrame(self._labels(len(days)) | {"date": self._dates(days)} | columns)

    def _trades(self) -> pd.DataFrame:
        trips = round_trips(self.fills, self.market, self.end, self.record.borrow_bp)
        return self._table(
            trips["column"],
            side=_words(["short", "long"], trips["long"]),
            opened=self._dates(trips["opened"]),
            closed=self._dates(trips["closed"]),
            **{name: trips[name] for name in ("bars", "size", "entry", "exit", "profit", "return")},
            reason=_words([*REASONS, "open"], trips["reason"]),
        )

    def _orders(self) -> pd.DataFrame:
        market, record = self.market, self.record
        columns = np.flatnonzero(market.last_bar[-1] >= 0)
        held, ordered = np.zeros((2, market.shape[1]))
        if record.ruined is None:
            held = record.shares * market.close[-1] / record.equity[-1]
            ordered = record.ordered * market.present[-1]
        return self._table(
            columns,
            date=self._dates(market.last_bar[-1, columns]),
            held=held[columns],
            weight=record.weights[-1, columns],
            action=_words(["sell", "hold", "buy"], np.sign(ordered[columns]) + 1),
            size=ordered[columns] + 0.0,
        )

    def _stops(self) -> pd.DataFrame:
        record, stops, close = self.record, self.record.stops, self.market.close[-1]
        after = record.shares + record.ordered
        standing = stops.active & (record.ruined is None) & (after != 0) & self.market.present[-1]
        columns = np.flatnonzero(standing)

        for column in np.flatnonzero(standing & (record.ordered * after > 0)).tolist():
            kept = max(record.shares[column] / after[column], 0.0)
            entry = close[column] + (kept * (stops.entry[column] - close[column]) if kept else 0.0)
            stops.follow_fill(column, float(after[column]), entry)

        stop, _, take_profit = stops.levels()
        return self._table(
            columns,
            side=_words(["short", "long"], after[columns] > 0),
            entry=stops.entry[columns],
            stop=stop[columns],
            take_profit=take_profit[columns],
        )

    def _notes(self) -> list[str]:
        market, record = self.market, self.record
        notes = []
        at_close = market.no_open[self.fills["filled"], self.fills["column"]]
        if at_close.any():
            symbols = self._listed(self.fills["column"][at_close])
            notes.append(f"Orders filled at the next close on bars that have no open: {symbols}.")

        for incident, columns in record.incidents.items():
            notes.append(f"{incident}: {self._listed(np.array(list(columns)))}.")

        if record.ruined is not None:
            notes.append(
                f"Ruin: the equity of {self.model} at horizon {self.horizon} ({self.basis}) fell "
                f"to {record.equity[self.end]:,.2f} on {market.dates[self.end].date()}. "
                "Its curve and its trading end there."
            )
        return notes

    def _listed(self, columns: np.ndarray) -> str:
        symbols = self.market.symbols[np.unique(columns)]
        others = f" and {len(symbols) - 10} others" if len(symbols) > 10 else ""
        return ", ".join(symbols[:10]) + others

    def _dates(self, days: np.ndarray) -> pd.DatetimeIndex:
        """Day -1 is no date."""
        return self.market.dates.take(days, allow_fill=True, fill_value=pd.NaT)

    def _labels(self, rows: int) -> dict[str, Any]:
        zeros = np.zeros(rows, dtype=int)
        return {
            "model": _words([self.model], zeros),
            "horizon": zeros + self.horizon,
            "basis": _words([self.basis], zeros),
        }

    def _table(self, columns: np.ndarray, **values: Any) -> pd.DataFrame:
        symbol = {"symbol": self.market.symbols.array.take(columns)}
        return pd.DataFrame(symbol | self._labels(len(columns)) | values, copy=False)


def _words(words: list[str], codes: np.ndarray) -> Any:
    return pd.array(words, dtype="str").take(codes.astype(int))
