"""Long tables laid out as dates × symbols, one model and horizon at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data.exchanges import exchanges
from walkcast.reports.tables import BASELINES, FORECASTER, group_rows

Array = np.ndarray

HOLIDAYS = np.timedelta64(10, "D")


def ratio(top: Any, bottom: Any) -> Array:
    """The quotient, or NaN where the divisor is zero."""
    return np.asarray(top / np.where(bottom == 0, np.nan, bottom))


def mean(values: Array, axis: int | None = None) -> Array:
    """The mean of the values that are there, or NaN, without numpy's warning."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


class Grid:
    """Places the rows of a long table by date and symbol: its own, or those of another grid."""

    def __init__(self, table: pd.DataFrame, date: str, like: "Grid | None" = None) -> None:
        self.table = table
        self._days = table[date].to_numpy()
        codes, names = pd.factorize(table["symbol"])
        names = pd.Index([str(name) for name in names])
        self.symbols: pd.Index = like.symbols if like else names
        self.dates: pd.DatetimeIndex = (
            like.dates if like else pd.DatetimeIndex(np.sort(pd.unique(self._days)))
        )
        self._columns = self.symbols.get_indexer(names).astype(np.int32)[codes]

    def cells(self, rows: Array | None = None) -> "Cells":
        """Where the given rows, or all, belong. Those outside the grid are left out."""
        rows = np.arange(len(self.table)) if rows is None else rows
        lines, columns = self.dates.get_indexer(self._days[rows]), self._columns[rows]
        inside = (lines >= 0) & (columns >= 0)
        return Cells(self, rows[inside], lines[inside], columns[inside])


@dataclass(frozen=True, eq=False)
class Cells:
    grid: Grid
    rows: Array
    lines: Array
    columns: Array

    def take(self, name: str) -> Array:
        return self.grid.table[name].to_numpy()[self.rows]

    def spread(self, name: str) -> Array:
        """One column as dates × symbols, NaN where there is no row or no such column."""
        values = np.full((len(self.grid.dates), len(self.grid.symbols)), np.nan, order="F")
        if name in self.grid.table:
            values[self.lines, self.columns] = self.take(name)
        return values

    def where(self, keep: Array) -> "Cells":
        return Cells(self.grid, self.rows[keep], self.lines[keep], self.columns[keep])


class Panel:
    """One model's forecasts at one horizon whose outcome is known. Returns are log returns."""

    def __init__(self, model: str, horizon: int, issued: Cells) -> None:
        self.model, self.horizon = model, horizon
        self.dates, self.symbols = issued.grid.dates, issued.grid.symbols
        self.issued = issued
        self.covered = np.flatnonzero(np.bincount(issued.columns))
        self.cells = issued.where(
            pd.notna(issued.take("actual")) & pd.notna(issued.take("forecast"))
        )
        self.close = self.cells.spread("close")
        self.outcome = self.returns("actual")
        self.expected = self.returns("forecast")
        scale = self.cells.spread("scale")
        self.scale = np.where(scale > 0, scale, np.nan)

    @property
    def key(self) -> dict[str, Any]:
        return {"model": self.model, "horizon": self.horizon}

    def returns(self, name: str) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(self.cells.spread(name) / self.close)

    @cached_property
    def loss(self) -> Array:
        """The squared error in units of trailing volatility, on which all tests rest."""
        return ((self.outcome - self.expected) / self.scale) ** 2

    @cached_property
    def naive_loss(self) -> Array:
        return (self.outcome / self.scale) ** 2

    @cached_property
    def overlap(self) -> int:
        """How many dates a forecast spans, which exceeds the horizon on mixed calendars."""
        cells = self.cells
        spans = self.dates.searchsorted(cells.take("target")) - cells.lines
        by_symbol = ratio(np.bincount(cells.columns, spans), np.bincount(cells.columns))
        return round(np.nanmax(by_symbol, initial=self.horizon))

    def folds(self) -> Array:
        """The line at which each fold starts.

        Holidays move a refit by a day or two between symbols, so the symbol with the most
        forecasts sets the dates for as long as it lasts.
        """
        cells = self.issued
        folds = cells.take("fold")
        longest = cells.columns == np.bincount(cells.columns).argmax()
        own = np.unique(folds[longest])
        outside = (folds < own[0]) | (folds > cells.take("origin")[longest].max())
        dates = np.union1d(own, folds[outside])
        of_longest = np.isin(dates, own)
        distinct = (np.diff(dates) > HOLIDAYS) | (of_longest[1:] & of_longest[:-1])
        return np.unique(self.dates.searchsorted(dates[np.r_[True, distinct]]))


class Forecasts:
    """The forecasts table, served as panels so that memory holds one at a time."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.grid = Grid(table, "origin")
        self.rows = group_rows(table, FORECASTER)
        self.horizons = sorted({horizon for _, horizon in self.rows})
        named = dict.fromkeys(model for model, _ in self.rows)
        self.models = [model for model in named if model not in BASELINES]
        self.models += [model for model in BASELINES if model in named]

    def panels(self, horizon: int) -> Iterator[Panel]:
        """The horizon's panels, `drift` first, since the others are measured against it."""
        for model in sorted(self.models, key=lambda model: model != "drift"):
            if (model, horizon) in self.rows:
                yield Panel(model, horizon, self.grid.cells(self.rows[model, horizon]))

    def ordered(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows by symbol and model, as the run names them with baselines last, and horizon."""
        if table.empty:
            return table
        keys = [table["horizon"], pd.Index(self.models).get_indexer(table["model"])]
        if "symbol" in table:
            keys.append(self.grid.symbols.get_indexer(table["symbol"]))
        return table.iloc[np.lexsort(keys)].reset_index(drop=True)


class Moves:
    """What each symbol's price does after each of its closes, on the grid of the forecasts.

    `exchange` has a number for each symbol, equal for those with prices on the same dates.
    """

    def __init__(self, prices: pd.DataFrame, like: Grid) -> None:
        prices = prices.reset_index(drop=True)
        following = prices.sort_values("date").groupby("symbol", observed=True)[["open", "close"]]
        following = following.shift(-1).div(prices["close"], axis=0) - 1
        moves = prices[["symbol", "date"]].join(following).assign(priced=1.0)
        cells = Grid(moves, "date", like).cells()
        self.grid = like
        self.overnight = cells.spread("open")
        self.next_bar = cells.spread("close")
        self.exchange = exchanges(cells.spread("priced") == 1)
