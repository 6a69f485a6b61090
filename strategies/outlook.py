"""One model's forecasts, laid out on the market's calendar."""

from functools import cached_property

import numpy as np
import pandas as pd

from walkcast.data.errors import InputError
from walkcast.strategies.market import Market
from walkcast.strategies.settings import CALENDAR_PERIODS, TradingSettings

BASES = {"shrunk": "forecast", "raw": "raw"}
VISIBLE = ["forecast", "raw", "lower", "upper", "trust", "volatility", "scale"]


class Outlook:
    """All that a rule may know, as arrays of days by symbols. It holds no outcome.

    `expected` is the forecast log return on the chosen basis. A forecast stands through its
    symbol's holidays, so the symbol keeps its share of the equity. `covered` says where one stands.
    """

    def __init__(
        self,
        market: Market,
        forecasts: pd.DataFrame,
        horizon: int,
        basis: str,
        settings: TradingSettings,
    ) -> None:
        self.market, self.horizon, self.basis, self.settings = market, horizon, basis, settings
        known = ["symbol", "horizon", "origin", "close", *VISIBLE]
        self._forecasts = forecasts[[name for name in known if name in forecasts]]
        self._rows = self._forecasts[self._forecasts["horizon"] == horizon]
        self._cells = self._locate(self._rows)

        self.expected = self._expected(self._rows, self._cells)
        self.covered = np.isfinite(self.expected)
        self.unusable = len(self._rows) - int(self.covered[self._cells].sum())

    def expected_at(self, horizon: int) -> np.ndarray:
        """`expected` at another of the run's horizons."""
        table = self._forecasts
        rows = table[(table["horizon"] == horizon) & (table["origin"] >= self.market.dates[0])]
        return self._expected(rows, self._locate(rows))

    def column(self, name: str) -> np.ndarray:
        """One of the `VISIBLE` columns, where `forecast` is the price on the chosen basis."""
        name = BASES[self.basis] if name == "forecast" else name
        values = self._rows[name].to_numpy(dtype=float) if name in self._rows else np.nan
        return self._spread(values, self._cells)

    @cached_property
    def share(self) -> np.ndarray:
        """An equal share of the equity for each symbol with a forecast."""
        return self.covered / np.maximum(self.covered.sum(axis=1, keepdims=True), 1)

    @cached_property
    def band(self) -> np.ndarray:
        """The forecast return that pays for one trade of an equal share, for each day."""
        settings = self.settings
        least = settings.commission_min * self.covered.sum(axis=1, keepdims=True) / settings.cash
        return settings.band * (np.maximum(settings.commission, least) + settings.slippage)

    @cached_property
    def due(self) -> np.ndarray:
        """The days on which targets are set: the first of each rebalancing period."""
        dates, period = self.market.dates, self.settings.rebalance
        if period in CALENDAR_PERIODS:
            return ~dates.to_period(CALENDAR_PERIODS[period]).duplicated()
        return np.arange(len(dates)) % int(period) == 0

    def _expected(self, rows: pd.DataFrame, cells: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        ratio = rows[BASES[self.basis]].to_numpy(dtype=float) / rows["close"].to_numpy(dtype=float)
        return self._spread(np.log(np.where((ratio > 0) & (ratio < np.inf), ratio, np.nan)), cells)

    def _spread(
        self, values: np.ndarray | float, cells: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        table = np.full(self.market.shape, np.nan)
        table[cells] = values
        return self.market.carried(table)

    def _locate(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        market = self.market
        codes, symbols = pd.factorize(rows["symbol"])
        columns = market.symbols.get_indexer(symbols.astype(str))[codes]
        days = market.dates.get_indexer(pd.DatetimeIndex(rows["origin"]))

        unmatched = (days < 0) | (columns < 0) | ~market.live[days, columns]
        _refuse(rows, unmatched, "has no bar. Trade forecasts on the bars they were made from")
        cells = days * market.shape[1] + columns
        _refuse(rows, np.bincount(cells)[cells] > 1, "appears twice. Keep one of the rows")
        return days, columns


def _refuse(rows: pd.DataFrame, wrong: np.ndarray, cause: str) -> None:
    if wrong.any():
        row = rows.iloc[int(wrong.argmax())]
        raise InputError(f"The forecast for {row['symbol']} at {row['origin']:%Y-%m-%d} {cause}.")
