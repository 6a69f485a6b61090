"""Forecast errors, always beside those of "no change" on the same origins."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from walkcast.reports.drift import drift_p
from walkcast.reports.panel import Array, Forecasts, Panel, mean, ratio
from walkcast.reports.significance import above_zero, holm
from walkcast.reports.tables import BASELINES, stack

Totals = dict[str, Array]

FIRST = [
    *["symbol", "model", "horizon", "n", "rmse", "mse", "mae", "mape", "r2", "theil_u"],
    *["direction", "coverage", "dm_p"],
]


def score(forecasts: pd.DataFrame, interval: float = 0.9) -> pd.DataFrame:
    """The table of metrics.csv: one row per symbol, model and horizon."""
    book = Forecasts(forecasts)
    parts = []
    for horizon in book.horizons:
        drift = None
        for panel in book.panels(horizon):
            drift = panel if panel.model == "drift" else drift
            parts.append(by_symbol(panel, totals(panel, interval, np.array([0])), drift))
    return metrics_table(book, parts)


def totals(panel: Panel, interval: float, starts: Array) -> Totals:
    """The sums that every figure is made of, as periods × symbols. `starts` are the first lines."""
    sums = {}
    for name, values in _terms(panel, interval):
        there = ~np.isnan(values)
        sums[name] = np.add.reduceat(np.where(there, values, 0), starts)
        sums[f"{name} count"] = np.add.reduceat(there, starts, dtype=np.int64)
    return sums


def figures(sums: Totals) -> dict[str, Array]:
    """The metrics that follow from totals of any shape."""

    def average(name: str) -> Array:
        return ratio(sums[name], sums[f"{name} count"])

    def variance(name: str) -> Array:
        square = average(f"{name} squared")
        spread = square - average(name) ** 2
        return np.where(spread > 1e-12 * square, spread, np.nan)

    found = {"n": sums["outcome count"]}
    for prefix in ("", "naive_", "raw_"):
        mse, mape = average(f"{prefix}squared"), 100 * average(f"{prefix}relative")
        found |= {
            f"{prefix}rmse": np.sqrt(mse),
            f"{prefix}mse": mse,
            f"{prefix}mae": average(f"{prefix}absolute"),
            f"{prefix}mape": mape,
            f"{prefix}r2": 1 - mse / variance("level"),
            f"{prefix}accuracy": 100 - mape,
        }
    for prefix in ("", "raw_"):
        together = average(f"{prefix}product") - average(f"{prefix}expected") * average("outcome")
        found |= {
            f"{prefix}theil_u": ratio(found[f"{prefix}rmse"], found["naive_rmse"]),
            f"{prefix}scaled_u": np.sqrt(ratio(average(f"{prefix}loss"), average("naive_loss"))),
            f"{prefix}direction": average(f"{prefix}hit"),
            f"{prefix}correlation": together
            / np.sqrt(variance(f"{prefix}expected") * variance("outcome")),
        }
    plain = ("always_up", "coverage", "interval_score", "qlike", "naive_qlike", "trust")
    return found | {name: average(name) for name in plain}


def by_symbol(panel: Panel, sums: Totals, drift: Panel | None) -> dict[str, Any]:
    """The panel's rows of metrics.csv. `drift` is that baseline's panel, if the run has it."""
    against_naive = above_zero(panel.naive_loss - panel.loss, panel.horizon)
    columns = figures({name: total.sum(axis=0) for name, total in sums.items()}) | {
        "symbol": panel.symbols.to_numpy(),
        "independent": against_naive.independent,
        "dm_p": against_naive.p,
        "drift_p": drift_p(panel, drift, together=False),
    }
    return panel.key | {name: values[panel.covered] for name, values in columns.items()}


def metrics_table(book: Forecasts, parts: list[dict[str, Any]]) -> pd.DataFrame:
    if not parts:
        return pd.DataFrame(columns=FIRST)
    table = book.ordered(stack(parts))
    table["corrected_p"] = corrected(table, against_drift="drift" in book.models)
    return table[FIRST + [name for name in table if name not in FIRST]]


def corrected(table: pd.DataFrame, against_drift: bool = True) -> Array:
    """The p-value of beating both baselines, corrected for all the table's other models' rows."""
    p = table["dm_p"].to_numpy(float)
    if against_drift:
        p = np.maximum(p, table["drift_p"].to_numpy(float))
    return holm(np.where(table["model"].isin(BASELINES), np.nan, p))


def _terms(panel: Panel, interval: float) -> Iterator[tuple[str, Array]]:
    spread, outcome = panel.cells.spread, panel.outcome
    actual = spread("actual")
    level = actual - mean(actual, axis=0)
    yield from (("level", level), ("level squared", level**2))
    yield from (("outcome", outcome), ("outcome squared", outcome**2))
    yield "trust", spread("trust")

    for prefix, column in (("", "forecast"), ("naive_", "close"), ("raw_", "raw")):
        error = np.abs(actual - spread(column))
        yield f"{prefix}squared", error**2
        yield f"{prefix}absolute", error
        yield f"{prefix}relative", error / actual

    # A bar that did not move has no direction, and a forecast of no change is half right.
    moved = np.where(outcome == 0, np.nan, np.sign(outcome))
    yield "always_up", (1 + moved) / 2
    yield "naive_loss", panel.naive_loss
    for prefix, expected in (("", panel.expected), ("raw_", panel.returns("raw"))):
        yield f"{prefix}loss", ((outcome - expected) / panel.scale) ** 2
        yield f"{prefix}hit", (1 + moved * np.sign(expected)) / 2
        yield f"{prefix}expected", expected
        yield f"{prefix}expected squared", expected**2
        yield f"{prefix}product", expected * outcome

    lower, upper = spread("lower"), spread("upper")
    miss = np.maximum(np.maximum(lower - actual, actual - upper), 0)
    yield "coverage", 1 - np.sign(miss)
    yield "interval_score", 100 * (upper - lower + 2 / (1 - interval) * miss) / panel.close

    for name, volatility in (("qlike", spread("volatility")), ("naive_qlike", panel.scale)):
        variance = np.where(volatility > 0, volatility**2, np.nan)
        yield name, np.log(variance) + outcome**2 / variance
