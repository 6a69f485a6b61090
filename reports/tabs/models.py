"""Which parts of each model earn their keep, what it leans on, and how it was tuned."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from walkcast.reports.assessment import Assessment
from walkcast.reports.charts import BLUE, GREY, ORANGE, Chart, Figure, axis, bars, line, points
from walkcast.reports.columns import column
from walkcast.reports.page import Block, Tab, Table
from walkcast.reports.tables import FORECASTER, PORTFOLIO, Tables, split

MOST_INPUTS = 20
MOST_SEARCHES = 4
MOST_TRIALS_DRAWN = 200
FIT_LABELS = ("symbol", "model", "horizon", "date", "rows")

Search = dict[str, Any]


def models_tab(tables: Tables, assessment: Assessment, symbols: list[str]) -> Tab:
    extras, everyone = assessment.extras, set(assessment.forecasts.grid.symbols)
    blocks: list[Block] = []
    if "ablation" in extras:
        blocks.append(_ablation(extras["ablation"]))
    if "seed_errors" in extras:
        blocks.append(_seeds("Errors across seeds", extras["seed_errors"], FORECASTER))
    if "seed_returns" in extras:
        blocks.append(_seeds("Returns across seeds", extras["seed_returns"], PORTFOLIO))
    if "inputs" in extras:
        blocks.append(_inputs(extras["inputs"]))

    searches: dict[tuple[str, str], list[Search]] = defaultdict(list)
    for search in sorted(tables.info.get("tuning", []), key=lambda search: str(search["date"])):
        for symbol in _served(search, symbols, everyone):
            searches[search["model"], symbol].append(search)
    if searches:
        blocks += _tuning({key: found[-MOST_SEARCHES:] for key, found in searches.items()})

    fits = {
        (fit["model"], fit["horizon"], fit["symbol"]): fit
        for fit in sorted(tables.info.get("fits", []), key=lambda fit: str(fit["date"]))
        if _served(fit, symbols, everyone)
    }
    if fits:
        blocks.append(_latest_fits(list(fits.values())))
    return Tab("Inside the models", blocks)


def in_words(value: Any) -> str:
    """A setting, or a nest of them, on one line."""
    if isinstance(value, dict):
        return ", ".join(
            f"{key} ({in_words(item)})" if isinstance(item, dict) else f"{key} {in_words(item)}"
            for key, item in value.items()
        )
    if isinstance(value, (list, tuple)):
        return ", ".join(map(in_words, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _served(record: dict[str, Any], symbols: list[str], everyone: set[str]) -> list[str]:
    """The shown symbols that a search or a fit was for. A pooled one names none and serves all."""
    if record["symbol"] not in everyone:
        return symbols
    return [record["symbol"]] if record["symbol"] in symbols else []


def _ablation(ablation: pd.DataFrame) -> Table:
    return Table(
        "What each part gained and cost",
        ablation,
        [
            *["horizon", "ladder"],
            column("model", label="Step"),
            *["over", "gain", "raw_gain", "dm_p", "corrected_p", "extra_seconds"],
        ],
        "Each step adds one part to the one before. It earns its keep if it saves error with a "
        "corrected p below 0.05. Seconds are for all horizons together.",
    )


def _seeds(title: str, spread: pd.DataFrame, keys: list[str]) -> Table:
    labels = {"min": "Lowest", "mean": "Mean", "max": "Highest"}
    figures = [name.removesuffix("_mean") for name in spread if name.endswith("_mean")]
    columns = [
        column(figure, name=f"{figure}_{part}", label=label, group=column(figure).label)
        for figure in figures
        for part, label in labels.items()
    ]
    caption = "The same run with other seeds. A difference inside this range says nothing."
    return Table(title, spread, [*keys, "seeds", *columns], caption)


def _inputs(inputs: pd.DataFrame) -> Chart:
    figures = {}
    for key, rows in split(inputs, FORECASTER):
        names, importance = rows["input"][:MOST_INPUTS], rows["importance"][:MOST_INPUTS]
        figures[key] = Figure(
            [bars("Importance", names, importance)],
            {"xaxis": axis(type="category"), "yaxis": axis("Rise in scaled error", ".3~r")},
        )
    return Chart(
        "What the model leans on",
        figures,
        "How much the out-of-sample error rises when one input is shuffled, averaged over folds "
        f"and symbols. Near or below zero, the input did not help. At most {MOST_INPUTS} are "
        "drawn: inputs.csv has them all.",
        tuple(FORECASTER),
        wide=True,
    )


def _tuning(searches: dict[tuple[str, str], list[Search]]) -> list[Block]:
    by = ("model", "symbol")
    fronts = {
        key: _front(found[-1])
        for key, found in searches.items()
        if len(found[-1]["objectives"]) > 1
    }
    blocks: list[Block] = [
        Chart(
            "The tuner's convergence",
            {key: _convergence(found) for key, found in searches.items()},
            f"The best validation score so far, in up to {MOST_SEARCHES} of the latest searches. "
            "run.json has them all.",
            by,
            wide=not fronts,
        )
    ]
    if fronts:
        caption = "In the latest search: the trials that no other beats on both counts."
        blocks.append(Chart("The Pareto front", fronts, caption, by))
    chosen = [
        (model, symbol, str(search["date"])[:10], search["optimizer"], in_words(search["chosen"]))
        for (model, symbol), found in searches.items()
        for search in found
    ]
    table = pd.DataFrame(chosen, columns=[*by, "date", "optimizer", "chosen"])
    return [*blocks, Table("Tuned settings", table, by=by)]


def _scores(search: Search) -> np.ndarray:
    """Trials × objectives, NaN where a trial failed."""
    scores = np.array([trial["scores"] for trial in search["trials"]], float)
    return np.where(np.isfinite(scores), scores, np.nan).reshape(-1, len(search["objectives"]))


def _convergence(searches: list[Search]) -> Figure:
    traces = []
    for search in searches:
        best = np.fmin.accumulate(_scores(search)[:, 0])
        corners = (best != np.r_[np.nan, best[:-1]]) | (best != np.r_[best[1:], np.nan])
        steps = np.flatnonzero(corners)
        traces.append(line(str(search["date"])[:10], steps + 1, best[steps], line={"shape": "hv"}))
    layout = {"xaxis": axis("Trial"), "yaxis": axis(searches[-1]["objectives"][0])}
    return Figure(traces, layout | {"showlegend": True})


def _front(search: Search) -> Figure:
    scores, trials = _scores(search), search["trials"]
    front = scores[search["front"]]
    front = front[np.argsort(front[:, 1])]
    chosen = scores[[trial["point"] == search["chosen"] for trial in trials]]
    tried = scores[:MOST_TRIALS_DRAWN]
    return Figure(
        [
            points("Tried", tried[:, 1], tried[:, 0], GREY, marker={"size": 6}),
            line("Front", front[:, 1], front[:, 0], BLUE, mode="lines+markers"),
            points("Chosen", chosen[:, 1], chosen[:, 0], ORANGE, marker={"size": 13}),
        ],
        {"xaxis": axis(search["objectives"][1]), "yaxis": axis(search["objectives"][0])},
    )


def _latest_fits(fits: list[dict[str, Any]]) -> Table:
    rows = [
        {name: fit.get(name) for name in FIT_LABELS}
        | {"date": str(fit["date"])[:10]}
        | {"details": in_words({name: fit[name] for name in fit if name not in FIT_LABELS})}
        for fit in fits
    ]
    return Table(
        "The latest fit",
        pd.DataFrame(rows),
        caption="run.json has every fit.",
        by=tuple(FORECASTER),
    )
