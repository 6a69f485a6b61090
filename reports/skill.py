"""One pass over the forecasts, which yields every table about their quality."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from walkcast.reports import contest, ranking
from walkcast.reports.drift import drift_p
from walkcast.reports.metrics import Totals, by_symbol, corrected, figures, metrics_table, totals
from walkcast.reports.panel import Array, Forecasts, Moves, Panel, mean
from walkcast.reports.significance import holm
from walkcast.reports.tables import FORECASTER, Tables, stack

IN_PRICE_UNITS = ("rmse", "mse", "mae")
MEAN_OF_SYMBOLS = ("theil_u", "r2")


@dataclass(frozen=True, eq=False)
class Study:
    """`saved` has, for each model and horizon, the scaled squared error saved on each date."""

    metrics: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    saved: dict[tuple[str, int], Array]


def study(tables: Tables, book: Forecasts, moves: Moves) -> Study:
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    parts: dict[str, list[dict[str, Any]]] = defaultdict(list)
    saved = {}
    on_ladders = {"naive"}.union(*tables.info.get("ladders", []))

    for horizon in book.horizons:
        losses, raw_losses, overlap = {}, {}, horizon
        drift = None
        for panel in book.panels(horizon):
            drift = panel if panel.model == "drift" else drift
            losses[panel.model] = panel.loss
            if panel.model in on_ladders:
                raw_losses[panel.model] = (
                    (panel.outcome - panel.returns("raw")) / panel.scale
                ) ** 2
            overlap = max(overlap, panel.overlap)
            saved[panel.model, horizon] = mean(panel.naive_loss - panel.loss, axis=1)
            _measure(panel, tables.interval, drift, rows, parts)
            if panel.model != "naive":
                parts["quantiles"] += ranking.quantile_returns(panel, moves)
            if len(panel.symbols) >= ranking.ENOUGH_SYMBOLS and panel.model != "naive":
                rows["rank_ic"] += filter(None, [ranking.rank_ic(panel, moves)])

        rows["dm_matrix"] += contest.dm_matrix(horizon, losses, overlap)
        rows["ranks"] += contest.ranks(horizon, losses, overlap)
        rows["ablation"] += contest.ablation(horizon, losses, raw_losses, overlap, tables.info)

    metrics = metrics_table(book, parts.pop("metrics"))
    found = {name: pd.DataFrame(table) for name, table in rows.items() if table}
    found |= {name: stack(table) for name, table in parts.items() if table}
    found = {
        name: table if name == "ablation" else book.ordered(table) for name, table in found.items()
    }
    found["skill"]["corrected_p"] = corrected(found["skill"])
    if "ablation" in found:
        found["ablation"]["corrected_p"] = holm(found["ablation"]["dm_p"].to_numpy())
    if "rank_ic" in found:
        metrics = metrics.merge(found["rank_ic"].drop(columns="dates"), "left", FORECASTER)
    return Study(metrics, found, saved)


def _measure(
    panel: Panel,
    interval: float,
    drift: Panel | None,
    rows: dict[str, list[dict[str, Any]]],
    parts: dict[str, list[dict[str, Any]]],
) -> None:
    """Add the panel's errors by symbol, in all, by fold and by year."""
    periods = {"fold": panel.folds(), "year": np.unique(panel.dates.year, return_index=True)[1]}
    cuts = np.unique(np.concatenate([[0], *periods.values()]))
    sums = totals(panel, interval, cuts)
    parts["metrics"].append(by_symbol(panel, sums, drift))

    against_naive = contest.duel(panel.loss, panel.naive_loss, panel.overlap)
    rows["skill"].append(
        panel.key
        | {"symbols": len(panel.covered)}
        | {name: values[0] for name, values in _pooled(sums, np.array([0])).items()}
        | {name: against_naive[name] for name in ("independent", "dm_t", "dm_p")}
        | {"drift_p": drift_p(panel, drift, together=True)[0]}
    )

    for period, starts in periods.items():
        dates = panel.dates[starts]
        columns = {period: (dates.year if period == "year" else dates).to_numpy()}
        columns |= _pooled(sums, cuts.searchsorted(starts))
        parts[f"{period}s"].append(panel.key | columns)


def _pooled(sums: Totals, starts: Array) -> dict[str, Array]:
    """Each period's figures over all symbols. Errors in price units need a single symbol."""
    periods = {name: np.add.reduceat(total, starts) for name, total in sums.items()}
    apart = figures(periods)
    if periods["outcome"].shape[1] == 1:
        return {name: values[:, 0] for name, values in apart.items()}
    together = figures({name: total.sum(axis=1) for name, total in periods.items()})
    return {
        name: mean(apart[name], axis=1) if name.endswith(MEAN_OF_SYMBOLS) else values
        for name, values in together.items()
        if not name.endswith(IN_PRICE_UNITS)
    }
