"""The error figures in full, and the tests between models."""

import numpy as np
import pandas as pd

from walkcast.reports import thinning
from walkcast.reports.assessment import Assessment
from walkcast.reports.charts import BLUE, ORANGE, Chart, Figure, axis, heatmap, level, line
from walkcast.reports.columns import column
from walkcast.reports.page import Block, Tab, Table
from walkcast.reports.significance import ENOUGH
from walkcast.reports.tables import FORECASTER, contenders, split

BY = tuple(FORECASTER)
SIGNIFICANT = [[0, "#72c49b"], [0.05, "#c4e6d4"], [0.0501, "#f1f3f6"], [1, "#f1f3f6"]]
PAPERS = ("rmse", "mse", "mae", "mape", "r2", "accuracy")


def errors_tab(assessment: Assessment, symbols: list[str]) -> Tab:
    metrics, extras = contenders(assessment.metrics), assessment.extras
    total = len(assessment.forecasts.grid.symbols)
    shown = metrics[metrics["symbol"].isin(symbols)]
    pairs = [
        column(prefix + name, label=label, group=column(name).label)
        for name in PAPERS
        for prefix, label in (("", "Model"), ("naive_", "No change"))
    ]
    calls = ["theil_u", "raw_theil_u", "direction", "always_up", "correlation", "coverage"]
    blocks: list[Block] = [
        Table(
            "By symbol",
            shown,
            ["symbol", "n", *calls, "interval_score", "trust", "dm_p", "drift_p", "corrected_p"],
            "The corrected p is that of beating both no change and drift, allowing for every "
            "symbol, model and horizon. With too little evidence there is none."
            + thinning.symbols_note(symbols, total, "metrics.csv"),
            BY,
        ),
        Table(
            "The papers' metrics",
            shown,
            ["symbol", *pairs],
            "On price levels, where doing nothing looks excellent. Read each beside no change's.",
            BY,
        ),
        Table("By year", extras["years"], ["year", "n", *calls, "trust"], by=BY),
        _folds(extras["folds"]),
    ]
    return Tab("Errors", blocks)


def tests_tab(assessment: Assessment) -> Tab:
    extras = assessment.extras
    tests = ["independent", "scaled_u", "raw_scaled_u", "dm_p", "drift_p", "corrected_p", "verdict"]
    blocks: list[Block] = [
        Table(
            "Against the baselines",
            extras["skill"],
            [
                *FORECASTER,
                *tests,
                *["correlation", "interval_score", "qlike"],
                column("naive_qlike", label="QLIKE, trailing"),
            ],
            "All symbols together, each date counting once. Skill takes a corrected p below 0.05.",
            picks=BY,
        )
    ]
    if "dm_matrix" in extras:
        blocks.append(_matrix(extras["dm_matrix"], assessment.forecasts.models))
    if "ranks" in extras:
        blocks.append(
            Table(
                "Ranks and the model confidence set",
                extras["ranks"].sort_values("rank", kind="stable"),
                ["model", "rank", "friedman_p", "mcs_p", "in_mcs"],
                "On the origins that all models share. While naive is in the set, no model is "
                "clearly better than it. The set needs two models besides the baselines.",
                ("horizon",),
                wide=False,
            )
        )
    overlap = (
        "Forecasts h bars ahead overlap, so n of them count as n ÷ h independent samples. With "
        f"fewer than {ENOUGH} there is too little evidence, and no p-value is given."
    )
    return Tab("Tests", blocks, [overlap])


def _folds(folds: pd.DataFrame) -> Chart:
    layout = {"yaxis": axis("Theil's U", ".4~f"), "shapes": level(1), "hovermode": "x unified"}
    figures = {
        key: Figure(
            [
                line("Raw", rows["fold"], rows["raw_theil_u"], ORANGE, mode="lines+markers"),
                line("Shrunk", rows["fold"], rows["theil_u"], BLUE, mode="lines+markers"),
            ],
            layout,
        )
        for key, rows in split(folds, FORECASTER)
    }
    return Chart("By fold", figures, "Each fold runs from one refit to the next.", BY, wide=True)


def _matrix(duels: pd.DataFrame, models: list[str]) -> Chart:
    layout = {
        "xaxis": axis(type="category", showgrid=False),
        "yaxis": axis(type="category", autorange="reversed", showgrid=False),
        "height": 200 + 30 * len(models),
    }
    place, figures = pd.Index(models).get_indexer, {}
    for horizon, rows in duels.dropna(subset="dm_p").groupby("horizon"):
        p = np.full((len(models), len(models)), np.nan)
        p[place(rows["model"]), place(rows["rival"])] = rows["dm_p"]
        cells = heatmap(models, models, p, ".3f", zmin=0, zmax=1, colorscale=SIGNIFICANT)
        figures[(horizon,)] = Figure([cells], layout)
    return Chart(
        "Model against model",
        figures,
        "Diebold-Mariano p-values that the row beats the column, on the origins they share. They "
        "are not corrected: one cell in 20 is green by chance.",
        ("horizon",),
    )
