"""What each portfolio earned and risked."""

import calendar

import numpy as np
import pandas as pd

from walkcast.reports import thinning
from walkcast.reports.assessment import Assessment
from walkcast.reports.charts import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    Chart,
    Figure,
    axis,
    heatmap,
    line,
    points,
)
from walkcast.reports.columns import column
from walkcast.reports.page import Tab, Table
from walkcast.reports.panel import Array
from walkcast.reports.portfolios import Portfolio, drawdown, growth, returns_of
from walkcast.reports.tables import HOLD, PORTFOLIO, Tables, contenders

BY = tuple(PORTFOLIO)
CURVE_POINTS = 100_000
PRICE_POINTS = 140_000
TRADES_MARKED = 40_000
FIGURES = ["total_return", "cagr", "sharpe", "max_drawdown"]


def trading_tab(tables: Tables, assessment: Assessment, symbols: list[str]) -> Tab:
    assert assessment.performance is not None
    books = [book for book in assessment.portfolios if book.key[0] != HOLD]
    most = thinning.allowance(CURVE_POINTS, len(books))
    thinned = thinning.spacing_note(max(len(book.dates) for book in books), most)
    kept = {book: thinning.every_nth(len(book.dates), most) for book in books}
    return Tab(
        "Trading",
        [
            Chart(
                "Equity",
                {book.key: _equity(book, kept[book]) for book in books},
                "Return after costs. The matched benchmark holds buy-and-hold at the strategy's "
                f"average exposure, and the rest in cash: timing has to beat that.{thinned}",
                BY,
                wide=True,
            ),
            _figures(assessment.performance),
            Chart(
                "Drawdown",
                {book.key: _drawdown(book, kept[book]) for book in books},
                "The fall from the highest equity so far.",
                BY,
            ),
            Chart(
                "Rolling Sharpe ratio",
                {book.key: _rolling_sharpe(book, kept[book]) for book in books},
                "Over the last half year, so it begins half a year into the run.",
                BY,
            ),
            _entries_and_exits(tables, assessment, symbols),
            Chart(
                "Monthly returns",
                {book.key: _months(book) for book in books},
                "After costs. The first and the last month may be partial.",
                BY,
                wide=True,
            ),
        ],
    )


def _figures(performance: pd.DataFrame) -> Table:
    own = performance[performance["model"] != HOLD]
    benchmarks = [
        own[PORTFOLIO].assign(portfolio=label, **{name: own[prefix + name] for name in FIGURES})
        for prefix, label in (("matched_", "Matched benchmark"), ("hold_", "Buy-and-hold"))
    ]
    only_own = ["volatility", "sortino", "exposure", "turnover", "cost_drag", "trades", "win_rate"]
    return Table(
        "Return, risk and cost",
        pd.concat([own.assign(portfolio="Strategy"), *benchmarks]),
        [column("portfolio", label=""), *FIGURES, *only_own],
        f"Annualised at the data's own {own['bars_per_year'].iloc[0]} bars a year.",
        BY,
    )


def _equity(book: Portfolio, kept: Array) -> Figure:
    dates = book.dates[kept]
    return Figure(
        [
            line("Buy-and-hold", dates, growth(returns_of(book.hold))[kept] - 1, GREY),
            line("Matched benchmark", dates, growth(book.matched)[kept] - 1, ORANGE),
            line("Strategy", dates, growth(book.returns)[kept] - 1, BLUE, line={"width": 2.2}),
        ],
        {"yaxis": axis(digits="+,.1~%"), "hovermode": "x unified", "height": 380},
    )


def _drawdown(book: Portfolio, kept: Array) -> Figure:
    def deepest(returns: Array) -> Array:
        return np.minimum.reduceat(drawdown(growth(returns)), kept)

    dates = book.dates[kept]
    shaded = {"fill": "tozeroy", "fillcolor": "rgba(37,99,201,0.12)"}
    return Figure(
        [
            line("Buy-and-hold", dates, deepest(returns_of(book.hold)), GREY),
            line("Matched benchmark", dates, deepest(book.matched), ORANGE),
            line("Strategy", dates, deepest(book.returns), BLUE, **shaded),
        ],
        {"yaxis": axis(digits=".1~%"), "hovermode": "x unified"},
    )


def _rolling_sharpe(book: Portfolio, kept: Array) -> Figure:
    def rolling(returns: Array) -> Array:
        window = pd.Series(np.r_[np.nan, returns - book.riskless]).rolling(
            max(book.bars_per_year // 2, 2)
        )
        risk = window.std().to_numpy()
        sharpe = window.mean().to_numpy() / np.where(risk > 1e-8, risk, np.nan)
        return sharpe[kept] * np.sqrt(book.bars_per_year)

    dates = book.dates[kept]
    return Figure(
        [
            line("Buy-and-hold", dates, rolling(returns_of(book.hold)), GREY),
            line("Strategy", dates, rolling(book.returns), BLUE),
        ],
        {"xaxis": axis(type="date"), "yaxis": axis(digits=".1f"), "hovermode": "x unified"},
    )


def _months(book: Portfolio) -> Figure:
    months = book.dates[1:].to_numpy().astype("datetime64[M]").astype(int)
    months, starts = np.unique(months, return_index=True)
    years, row = np.unique(1970 + months // 12, return_inverse=True)
    table = np.full((len(years), 12), np.nan)
    table[row, months % 12] = np.multiply.reduceat(1 + book.returns, starts) - 1
    colours = [[0, "#e8938c"], [0.5, "#f7f8fa"], [1, "#72c49b"]]
    labels = [str(year) for year in years]
    cells = heatmap(calendar.month_abbr[1:], labels, table, "+.1%", zmid=0, colorscale=colours)
    return Figure(
        [cells],
        {
            "xaxis": axis(side="top", showgrid=False),
            "yaxis": axis(type="category", autorange="reversed", showgrid=False),
            "height": 50 + 32 * len(years),
        },
    )


def _entries_and_exits(tables: Tables, assessment: Assessment, symbols: list[str]) -> Chart:
    assert tables.trades is not None and assessment.performance is not None
    keys = list(contenders(assessment.performance)[PORTFOLIO].itertuples(index=False, name=None))
    most = thinning.allowance(TRADES_MARKED, len(keys) * len(symbols))
    most_prices = thinning.allowance(PRICE_POINTS, len(symbols))
    trades = tables.trades[tables.trades["symbol"].isin(symbols)].sort_values("opened")
    groups = trades.groupby([*PORTFOLIO, "symbol"], observed=True).indices
    opened, closed, entry, leaving = (
        trades[name].to_numpy() for name in ("opened", "closed", "entry", "exit")
    )
    short = (trades["side"] == "short").to_numpy(bool)

    figures, longest = {}, 0
    prices = tables.prices[tables.prices["symbol"].isin(symbols)]
    for symbol, bars in prices.groupby("symbol", observed=True, sort=False):
        longest = max(longest, len(bars))
        bars = bars.iloc[thinning.every_nth(len(bars), most_prices)]
        price = line("Close", bars["date"].to_numpy(), bars["close"].to_numpy(), GREY)
        for key in keys:
            rows = groups.get((*key, symbol), np.array([], int))[-most:]
            marks = [
                ("Long entry", rows[~short[rows]], opened, entry, GREEN, "triangle-up"),
                ("Short entry", rows[short[rows]], opened, entry, RED, "triangle-down"),
                ("Exit", rows[pd.notna(closed[rows])], closed, leaving, INK, "x-thin-open"),
            ]
            figures[*key, symbol] = Figure(
                [price]
                + [
                    points(name, when[own], at[own], colour, marker={"symbol": shape})
                    for name, own, when, at, colour, shape in marks
                    if len(own)
                ]
            )

    caption = "On total-return prices." + thinning.spacing_note(longest, most_prices)
    if any(len(rows) > most for rows in groups.values()):
        caption += f" Only each symbol's last {most} trades are marked: trades.csv has them all."
    caption += thinning.symbols_note(symbols, len(assessment.forecasts.grid.symbols), "trades.csv")
    return Chart("Entries and exits", figures, caption, (*BY, "symbol"), wide=True)
