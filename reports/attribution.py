"""The join of forecasts and money: where the edge goes, and in which folds it was made."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from walkcast.reports.packed import Packed, parts
from walkcast.reports.panel import Array, Grid, Moves, ratio
from walkcast.reports.portfolios import Key, Portfolio
from walkcast.reports.tables import FORECASTER, HOLD, PORTFOLIO, group_rows, stack


def edge_stages(
    books: list[Portfolio], weights: pd.DataFrame | Packed, moves: Moves
) -> pd.DataFrame:
    """The yearly return above the matched benchmark at four stages, from paper to pocket.

    `close_to_close` holds each target weight from the close that decided it. `next_open` loses the
    overnight gap on every change of weight. `before_costs` is what was really held, with stops,
    caps and the no-trade band, and `after_costs` is what was really earned.
    """
    traded = {portfolio.key: portfolio for portfolio in books if portfolio.key[0] != HOLD}
    paper = {
        key: _on_paper(traded[key], weight, moves)
        for key, weight in _targets(weights, moves.grid)
        if key in traded
    }
    rows = []
    for key, portfolio in traded.items():
        on_paper, missed = paper.get(key, (np.nan, np.nan))
        costs = portfolio.share("fees", "slippage", "borrow")
        rows.append(
            portfolio.labels
            | {
                "close_to_close": on_paper,
                "next_open": on_paper - missed,
                "before_costs": portfolio.yearly(portfolio.excess + costs),
                "after_costs": portfolio.yearly(portfolio.excess),
            }
        )
    return pd.DataFrame(rows)


def _targets(weights: pd.DataFrame | Packed, like: Grid) -> Iterator[tuple[Key, Array]]:
    """Each portfolio's weights, as dates × symbols."""
    for part in parts(weights):
        grid = Grid(part, "date", like)
        for key, rows in group_rows(part, PORTFOLIO).items():
            yield key, grid.cells(rows).spread("weight")


def _on_paper(portfolio: Portfolio, weight: Array, moves: Moves) -> tuple[float, float]:
    """The yearly edge from close to close, and the part of it that comes before the next open."""
    weight[moves.grid.dates >= portfolio.dates[-1]] = np.nan
    weight = np.where(np.isnan(moves.next_bar), np.nan, np.nan_to_num(weight))
    change = weight - pd.DataFrame(weight).ffill().shift().fillna(0).to_numpy()
    per_year = float(ratio(portfolio.bars_per_year, len(portfolio.returns)))
    edge = np.nansum(weight * moves.next_bar) * per_year
    edge += portfolio.yearly(portfolio.share("interest") - portfolio.matched)
    return edge, np.nansum(change * moves.overnight) * per_year


def fold_profits(books: list[Portfolio], folds: pd.DataFrame) -> pd.DataFrame:
    """Each fold's error beside the net return from its refit's close to the next refit's."""
    groups = group_rows(folds, FORECASTER)
    parts = []
    for portfolio in books:
        if (rows := groups.get(portfolio.key[:2])) is None:
            continue
        starts = folds["fold"].to_numpy()[rows]
        bounds = portfolio.dates.searchsorted(starts)
        own, matched = (
            np.array([np.prod(1 + fold) - 1 for fold in np.split(returns, bounds)[1:]])
            for returns in (portfolio.returns, portfolio.matched)
        )
        error = "raw_scaled_u" if portfolio.key[2] == "raw" else "scaled_u"
        parts.append(
            portfolio.labels
            | {
                "fold": starts,
                "scaled_u": folds[error].to_numpy()[rows],
                "net_return": own,
                "matched_return": matched,
                "excess_return": own - matched,
            }
        )
    return stack(parts)
