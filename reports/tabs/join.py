"""Whether better forecasts made more money, and how much of it is luck."""

import pandas as pd

from walkcast.reports.assessment import Assessment
from walkcast.reports.charts import BLUE, GREY, ORANGE, Chart, Figure, axis, bars, line, points
from walkcast.reports.columns import column
from walkcast.reports.page import Tab, Table
from walkcast.reports.significance import ENOUGH
from walkcast.reports.tables import FORECASTER, HOLD, PORTFOLIO, split
from walkcast.reports.verdict import edge_labels, name

STAGES = {
    "close_to_close": "Close to close",
    "next_open": "From the next open",
    "before_costs": "As traded",
    "after_costs": "After costs",
}


def join_tab(assessment: Assessment) -> Tab:
    assert assessment.performance is not None
    performance = assessment.performance.assign(trading=edge_labels(assessment.performance))
    performance = performance[performance["model"] != HOLD]
    extras = assessment.extras
    return Tab(
        "Forecast to money",
        [
            _skill_and_sharpe(extras["skill"], performance),
            _stages(extras["edge"]),
            _folds(extras["fold_profits"]),
            _luck(performance),
        ],
    )


def _skill_and_sharpe(skill: pd.DataFrame, performance: pd.DataFrame) -> Chart:
    both = performance.merge(
        skill[[*FORECASTER, "scaled_u", "raw_scaled_u", "independent"]], on=FORECASTER
    )
    traces = []
    for basis, error, colour in (("shrunk", "scaled_u", BLUE), ("raw", "raw_scaled_u", ORANGE)):
        rows = both[both["basis"] == basis]
        names = [name(row) for row in rows[PORTFOLIO].to_dict("records")]
        shapes = ["circle" if n >= ENOUGH else "circle-open" for n in rows["independent"]]
        style = {"text": names, "marker": {"symbol": shapes}}
        traces.append(points(basis, 1 - rows[error], rows["sharpe"], colour, **style))
    return Chart(
        "Forecast skill against net Sharpe ratio",
        Figure(
            traces,
            {"xaxis": axis("Error saved on no change", "+.2~%"), "yaxis": axis("Sharpe", ".2f")},
        ),
        "Each dot is a portfolio that traded. A high Sharpe ratio at or left of zero came from "
        "the market or from luck, not from the forecast. Hollow dots have too little evidence.",
    )


def _stages(edge: pd.DataFrame) -> Chart:
    figures, colours = {}, {"color": [GREY, GREY, GREY, BLUE]}
    for row in edge.to_dict("records"):
        values = [row[stage] for stage in STAGES]
        figures[tuple(row[key] for key in PORTFOLIO)] = Figure(
            [
                bars(
                    "Excess",
                    list(STAGES.values()),
                    values,
                    marker=colours,
                    texttemplate="%{y:+.1%}",
                )
            ],
            {"yaxis": axis("A year", "+.1~%")},
        )
    return Chart(
        "Where the edge goes",
        figures,
        "The return above the matched benchmark: had orders filled at the deciding close; after "
        "the overnight gap that they miss; with stops, caps and real sizes; and after costs.",
        tuple(PORTFOLIO),
    )


def _folds(folds: pd.DataFrame) -> Chart:
    layout = {
        "grid": {"rows": 2, "columns": 1},
        "yaxis": axis("Error saved", "+.2~%"),
        "yaxis2": axis("Return", "+.1~%"),
        "xaxis": axis("Refit", type="category"),
        "hovermode": "x unified",
        "height": 400,
    }
    dots = {"mode": "lines+markers", "yaxis": "y2"}
    figures = {
        key: Figure(
            [
                bars("Error saved on no change", rows["fold"], 1 - rows["scaled_u"], GREY),
                bars("Return after costs", rows["fold"], rows["net_return"], yaxis="y2"),
                line("Matched benchmark", rows["fold"], rows["matched_return"], ORANGE, **dots),
            ],
            layout,
        )
        for key, rows in split(folds.astype({"fold": str}), PORTFOLIO)
    }
    return Chart(
        "Error and profit, fold by fold",
        figures,
        "Each fold runs from one refit to the next. A real edge earns in the folds where the "
        "forecasts were good, and in more than one or two of them.",
        tuple(PORTFOLIO),
        wide=True,
    )


def _luck(performance: pd.DataFrame) -> Table:
    excess = ("excess_return", "excess_low", "excess_high")
    return Table(
        "Luck",
        performance,
        [
            *PORTFOLIO,
            "sharpe",
            *(column(figure, group="Above the matched benchmark") for figure in excess),
            column("deflated_sharpe", group="Deflated Sharpe ratio"),
            column("deflated_excess", group="Deflated Sharpe ratio"),
            "break_even_bp",
            "trading",
        ],
        f"The best of {performance['trials'].iloc[0]} portfolios looks good even if all are "
        "worthless. The deflated Sharpe ratio is the confidence that one beats that best of luck.",
        picks=tuple(PORTFOLIO),
    )
