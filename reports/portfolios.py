"""Return, risk and cost of each portfolio, net of costs, beside its benchmarks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data.errors import InputError
from walkcast.reports.luck import deflate, mean_interval, sharpe_t
from walkcast.reports.panel import Array, mean, ratio
from walkcast.reports.tables import HOLD, PORTFOLIO, Tables, group_rows

Key = tuple[str, int, str]


@dataclass(frozen=True, eq=False)
class Portfolio:
    """One equity curve. Flows and returns have a value for each date but the first.

    `hold` and `hold_exposure` are buy-and-hold's on the same dates.
    """

    key: Key
    dates: pd.DatetimeIndex
    equity: Array
    exposure: Array
    gross: Array
    riskless: Array
    flows: dict[str, Array]
    profits: Array
    hold: Array
    hold_exposure: Array

    @property
    def labels(self) -> dict[str, Any]:
        return dict(zip(PORTFOLIO, self.key, strict=True))

    @cached_property
    def bars_per_year(self) -> int:
        days = (self.dates[-1] - self.dates[0]).days
        return max(round((len(self.dates) - 1) * 365.25 / max(days, 1)), 1)

    @cached_property
    def returns(self) -> Array:
        return returns_of(self.equity)

    @cached_property
    def matched(self) -> Array:
        """The returns of a fixed mix of buy-and-hold and cash with the same average exposure."""
        return self._mix(ratio(self.exposure[:-1].sum(), self.hold_exposure[:-1].sum()))

    @property
    def matched_so_far(self) -> Array:
        """`matched` without hindsight: each date's mix has the average exposure up to then."""
        return self._mix(ratio(self.exposure[:-1].cumsum(), self.hold_exposure[:-1].cumsum()))

    @property
    def excess(self) -> Array:
        return np.full(len(self.returns), np.nan) if self.ruined else self.returns - self.matched

    @property
    def ruined(self) -> bool:
        return bool(self.equity.min() <= 0)

    def share(self, *flows: str) -> Array:
        """The sum of these cash flows on each date, as a share of the equity before it."""
        return _per_equity(np.sum([self.flows[name] for name in flows], axis=0), self.equity)

    def yearly(self, returns: Array) -> float:
        return float(mean(returns)) * self.bars_per_year

    def _mix(self, share: Array) -> Array:
        return self.riskless + np.nan_to_num(share) * (returns_of(self.hold) - self.riskless)


def performance(tables: Tables) -> pd.DataFrame:
    """The table of performance.csv: one row per model, horizon and basis, buy-and-hold included."""
    return performance_table(portfolios(tables), tables)


def performance_table(books: list[Portfolio], tables: Tables) -> pd.DataFrame:
    table = pd.DataFrame([_row(portfolio) for portfolio in books])
    return with_luck(table).assign(left_out=len(tables.left_out), doubted=bool(tables.doubts))


def with_luck(table: pd.DataFrame) -> pd.DataFrame:
    """Deflate the Sharpe ratios for all the table's portfolios that ever traded."""
    trials = int(((table["model"] != HOLD) & (table["fills"] > 0)).sum())
    return table.assign(
        trials=trials,
        deflated_sharpe=deflate(table["sharpe_t"].to_numpy(), trials),
        deflated_excess=deflate(table["excess_t"].to_numpy(), trials),
    )


def portfolios(tables: Tables) -> list[Portfolio]:
    if tables.equity is None or tables.fills is None or tables.trades is None:
        raise InputError("This run made no trades. Use `walkcast backtest` to trade its forecasts.")
    equity, fills, trades = tables.equity, tables.fills, tables.trades
    curves, filled, traded = (group_rows(table, PORTFOLIO) for table in (equity, fills, trades))
    days, nothing = equity["date"].to_numpy(), np.array([], int)

    def column(table: pd.DataFrame, name: str, rows: Array) -> Array:
        return table[name].to_numpy(float)[rows]

    books = []
    for key, rows in curves.items():
        rows = rows[np.argsort(days[rows], kind="stable")]
        dates = pd.DatetimeIndex(days[rows])
        hold = equity.iloc[curves.get((HOLD, key[1], "none"), nothing)]
        hold = (
            hold.set_index("date")[["equity", "exposure"]]
            .sort_index()
            .reindex(dates, method="ffill")
            .bfill()
        )

        own = filled.get(key, nothing)
        bar = np.maximum(dates.searchsorted(fills["filled"].to_numpy()[own]) - 1, 0)
        amounts = {
            "fills": np.ones(len(own)),
            "traded": np.abs(column(fills, "size", own) * column(fills, "price", own)),
            "fees": column(fills, "fee", own),
            "slippage": column(fills, "slippage", own),
        }
        flows = {name: np.bincount(bar, cash, len(dates))[:-1] for name, cash in amounts.items()}
        flows |= {name: column(equity, name, rows[1:]) for name in ("borrow", "interest")}
        books.append(
            Portfolio(
                key=key,
                dates=dates,
                equity=column(equity, "equity", rows),
                exposure=column(equity, "exposure", rows),
                gross=column(equity, "gross", rows),
                riskless=column(equity, "riskless", rows[1:]),
                flows=flows,
                profits=column(trades, "profit", traded.get(key, nothing)),
                hold=hold["equity"].to_numpy(float),
                hold_exposure=hold["exposure"].to_numpy(float),
            )
        )
    return books


def returns_of(equity: Array) -> Array:
    return _per_equity(np.diff(equity), equity)


def growth(returns: Array) -> Array:
    """What 1 grows to, the start included. Ruin is final."""
    return np.cumprod(np.r_[1, np.maximum(1 + returns, 0)])


def drawdown(equity: Array) -> Array:
    return equity / np.maximum.accumulate(equity) - 1


def return_and_risk(returns: Array, riskless: Array, bars_per_year: int) -> dict[str, float]:
    """A ruined curve has no Sharpe ratio: its mean return can be positive with nothing left."""
    curve = growth(returns)
    above_cash = returns - riskless if curve[-1] > 0 else np.full(len(returns), np.nan)
    root = np.sqrt(bars_per_year)
    cagr = curve[-1] ** (bars_per_year / len(returns)) - 1 if len(returns) else np.nan
    downside = np.sqrt(mean(np.minimum(above_cash, 0) ** 2))
    deepest = drawdown(curve).min()
    return {
        "total_return": float(np.prod(1 + returns[curve[:-1] != 0]) - 1),
        "cagr": cagr,
        "volatility": _deviation(returns) * root,
        "sharpe": _per_risk(mean(above_cash) * root, _deviation(above_cash)),
        "sortino": _per_risk(mean(above_cash) * root, downside),
        "max_drawdown": deepest,
        "calmar": _per_risk(cagr, -deepest),
    }


def _row(portfolio: Portfolio) -> dict[str, Any]:
    per_year, riskless, excess = portfolio.bars_per_year, portfolio.riskless, portfolio.excess
    above_cash = portfolio.returns - riskless
    row = portfolio.labels | return_and_risk(portfolio.returns, riskless, per_year)

    profits = portfolio.profits
    turnover = portfolio.yearly(portfolio.share("traded"))
    row |= {
        "exposure": float(mean(portfolio.exposure[:-1])),
        "gross_exposure": float(mean(portfolio.gross[:-1])),
        "turnover": turnover,
        "fills": int(portfolio.flows["fills"].sum()),
        "trades": len(profits),
        "win_rate": float(mean(1.0 * (profits > 0))),
        "profit_factor": float(ratio(profits[profits > 0].sum(), -profits[profits < 0].sum())),
        **{
            name: portfolio.flows[name].sum() for name in ("fees", "slippage", "borrow", "interest")
        },
        "cost_drag": portfolio.yearly(portfolio.share("fees", "slippage", "borrow")),
    }

    for name, returns in (("hold", returns_of(portfolio.hold)), ("matched", portfolio.matched)):
        beside = return_and_risk(returns, riskless, per_year)
        shown = ("total_return", "cagr", "sharpe", "max_drawdown")
        row |= {f"{name}_{figure}": beside[figure] for figure in shown}

    low, high = mean_interval(excess)
    before_costs = portfolio.yearly(excess + portfolio.share("fees", "slippage"))
    return row | {
        "excess_return": portfolio.yearly(excess),
        "excess_low": low * per_year,
        "excess_high": high * per_year,
        "excess_sharpe": _per_risk(mean(excess) * np.sqrt(per_year), _deviation(excess)),
        "break_even_bp": 1e4 * float(ratio(before_costs, turnover)),
        "bars": len(excess),
        "bars_per_year": per_year,
        "ruined": portfolio.ruined,
        "sharpe_t": np.nan if portfolio.ruined else sharpe_t(above_cash),
        # Hindsight favours buying dips: their average exposure is high just when prices fell.
        "excess_t": np.minimum(
            sharpe_t(excess), sharpe_t(portfolio.returns - portfolio.matched_so_far)
        ),
    }


def _per_equity(cash: Array, equity: Array) -> Array:
    return cash / np.where(equity[:-1] > 0, equity[:-1], np.inf)


def _deviation(values: Array) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan


def _per_risk(reward: Any, risk: Any) -> float:
    """A portfolio that sat in cash has no ratio, whatever rounding leaves of its risk."""
    return float(reward / risk) if risk > 1e-12 else np.nan
