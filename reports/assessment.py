"""Everything that is computed from a run's tables, once, for the terminal and the page alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from walkcast.data.errors import InputError
from walkcast.reports.attribution import edge_stages, fold_profits
from walkcast.reports.cautions import cautions
from walkcast.reports.explanations import explanations
from walkcast.reports.panel import Array, Forecasts, Moves
from walkcast.reports.portfolios import Portfolio, performance_table, portfolios
from walkcast.reports.skill import study
from walkcast.reports.tables import FORECASTER, HOLD, PORTFOLIO, Tables
from walkcast.reports.verdict import Verdict, edge_labels, judge, skill_labels

SHOWN_ERRORS = [
    *["n", "theil_u", "raw_theil_u", "direction", "always_up", "coverage"],
    *["corrected_p", "verdict"],
]
SHOWN_TRADING = ["total_return", "sharpe"]


@dataclass(frozen=True, eq=False)
class Assessment:
    """`summary` is the model × horizon grid over all symbols; `extras` are tables by file stem.

    `warnings` come from the results, and do not repeat the run's own notes and failures.
    """

    metrics: pd.DataFrame = field(repr=False)
    performance: pd.DataFrame | None = field(repr=False)
    verdict: Verdict
    warnings: list[str]
    summary: pd.DataFrame = field(repr=False)
    extras: dict[str, pd.DataFrame] = field(repr=False)
    forecasts: Forecasts = field(repr=False)
    saved: dict[tuple[str, int], Array] = field(repr=False)
    portfolios: list[Portfolio] = field(repr=False)

    def portfolio(self, row: pd.Series) -> Portfolio:
        """The curve behind a row of `performance`."""
        return next(book for book in self.portfolios if book.key == tuple(row[PORTFOLIO]))


def assess(tables: Tables) -> Assessment:
    if tables.forecasts.empty:
        raise InputError("The run has no forecasts to assess. Start it earlier.")
    book = Forecasts(tables.forecasts)
    moves = Moves(tables.prices, book.grid)
    found = study(tables, book, moves)
    extras = found.tables | explanations(tables)
    skill = extras["skill"]
    skill["doubted"] = bool(tables.doubts)
    skill["verdict"] = skill_labels(skill)

    books, performance = [], None
    if tables.equity is not None and tables.weights is not None:
        books = portfolios(tables)
        performance = performance_table(books, tables)
        extras["edge"] = edge_stages(books, tables.weights, moves)
        extras["fold_profits"] = fold_profits(books, extras["folds"])

    return Assessment(
        metrics=found.metrics,
        performance=performance,
        verdict=judge(skill, performance, tables.left_out),
        warnings=cautions(tables, skill, found.metrics, performance),
        summary=summarise(skill, performance),
        extras={stem: table for stem, table in extras.items() if len(table)},
        forecasts=book,
        saved=found.saved,
        portfolios=books,
    )


def summarise(
    skill: pd.DataFrame,
    performance: pd.DataFrame | None,
    trading: Sequence[str] = SHOWN_TRADING,
) -> pd.DataFrame:
    """One row per model and horizon, with both bases side by side and buy-and-hold below."""
    keys = ["run", *FORECASTER] if "run" in skill else FORECASTER
    summary = skill[[*keys, *SHOWN_ERRORS]]
    if performance is None:
        return summary

    performance = performance.assign(trading=edge_labels(performance))
    for basis, prefix in (("shrunk", ""), ("raw", "raw_")):
        rows = performance[performance["basis"] == basis].set_index(keys)
        summary = summary.join(rows[[*trading, "trading"]].add_prefix(prefix), on=keys)
    hold = performance.loc[performance["model"] == HOLD, [*keys, *SHOWN_TRADING]]
    return pd.concat([summary, hold], ignore_index=True).astype({"n": "Int64"})
