"""The page of `walkcast audit`. Whatever has seen the future is red, and says so."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from walkcast.reports.charts import BLUE, INK, RED, Chart, Figure, axis, bars, line, points
from walkcast.reports.columns import Column
from walkcast.reports.page import Block, Page, Tab, Table, render_page

KEYS = ("symbol", "model", "horizon")
MOST_LINES = 10
MEANINGS = {
    "paper": "Decomposed and scaled as a whole, and only then split.",
    "causal": "Every input is computed from the bars up to its origin.",
    "whole-series decomposition": "Each component's value is shaped by the bars after it.",
    "whole-series scaling": "The test bars help to set the unit of every input and label.",
    "same-day inputs": "The open, high and low of the target bar are inputs.",
    "shuffled k-fold": "Each test origin is forecast by a fit that includes later ones.",
}
HIDDEN = Column(
    "error_hidden", "Error hidden", "+.1%", "The share of the causal RMSE that vanishes"
)


def audit_verdict(scores: pd.DataFrame) -> list[str]:
    """A headline, and then a sentence for each model, the widest gap first."""
    pairs = _protocol(scores, "paper").merge(
        _protocol(scores, "causal"), on=list(KEYS), suffixes=("_paper", "")
    )
    if pairs.empty:
        return ["No model finished under both protocols."]
    pairs = pairs.sort_values("error_hidden_paper", ascending=False)

    widest = pairs.iloc[0]
    headline = "The papers' protocol does not flatter these models."
    if widest["error_hidden_paper"] >= 0.02:
        headline = (
            f"Look-ahead hides {widest['error_hidden_paper']:.0%} of the error of "
            f"{widest['model']} on {widest['symbol']}."
        )
    lines = [
        f"{row.model} on {row.symbol} at horizon {row.horizon}: RMSE {row.rmse_paper:.4g} with "
        f"look-ahead, {row.rmse:.4g} without, and {row.naive_rmse:.4g} for no change."
        for row in pairs.head(MOST_LINES).itertuples()
    ]
    return [headline, *lines]


def render_audit(
    scores: pd.DataFrame,
    forecasts: pd.DataFrame,
    redrawn: pd.DataFrame | None,
    notes: Sequence[str],
    failures: Sequence[str],
) -> str:
    """`scores` and `forecasts` have a `protocol` column. `redrawn` holds drawings of components."""
    scores = scores.assign(
        label=scores["protocol"].map(_label), meaning=scores["protocol"].map(MEANINGS)
    )
    fitted = scores[scores["model"] != "naive"]
    figures: list[str | Column] = ["rmse", "mape", "r2", "theil_u", "direction", HIDDEN]
    protocol = Column("label", "Protocol")

    blocks: list[Block] = [
        Chart(
            "Where the gap comes from",
            _views(fitted, KEYS, _errors),
            "RMSE on the same test bars. Each kind of look-ahead that applies to the model is "
            "switched on alone. The dotted line is no change.",
            KEYS,
        ),
        Chart(
            "Forecast and outcome",
            _views(forecasts[forecasts["model"] != "naive"], KEYS, _scatter),
            "Returns, not prices. Points on the diagonal knew what was coming.",
            KEYS,
        ),
    ]
    if redrawn is not None:
        blocks.append(
            Chart(
                "The past is redrawn as later bars arrive",
                _views(redrawn, KEYS[:2], _drawings),
                "Each blue line is a component's last values as they stood on the day of its dot: "
                "all that a forecaster had. The red line is the same component once the whole "
                "series is known. It bends toward what happens next, and a model reads that.",
                KEYS[:2],
                wide=True,
            )
        )
    meaning = Column("meaning", "What it does")
    blocks.append(Table("One kind at a time", fitted, [protocol, meaning, *figures], by=KEYS))
    overview = Table(
        "Every model",
        scores[scores["protocol"].isin(["paper", "causal"])],
        [*KEYS, protocol, "n", *figures],
        "Forecasts are scored as made, without shrinkage. naive is no change.",
        picks=KEYS,
    )

    headline, *lines = audit_verdict(scores)
    first, last = forecasts["target"].min(), forecasts["target"].max()
    return render_page(
        Page(
            title=f"Audit of {', '.join(scores['symbol'].unique()[:5])}",
            headline=headline,
            lines=lines,
            tone="unsure",
            facts=[f"Tested on {first:%Y-%m-%d} to {last:%Y-%m-%d}", "One fit, no refits"],
            warnings=[
                "Figures marked LOOKS AHEAD use bars that were not known at the origin. Nobody "
                "could have made those forecasts, and they cannot be traded.",
                *failures,
            ],
            notes=notes,
            blocks=[overview],
            tabs=[Tab("The gap", blocks)],
            selected={name: fitted[name].iloc[0] for name in KEYS},
        )
    )


def _protocol(scores: pd.DataFrame, name: str) -> pd.DataFrame:
    return scores[scores["protocol"] == name]


def _label(protocol: str) -> str:
    return protocol if protocol == "causal" else f"{protocol}: LOOKS AHEAD"


def _views(
    table: pd.DataFrame, by: Sequence[str], draw: Callable[[pd.DataFrame], Figure]
) -> dict[Any, Figure]:
    return {key: draw(rows) for key, rows in table.groupby(list(by), sort=False)}


def _errors(rows: pd.DataFrame) -> Figure:
    style = {"orientation": "h", "texttemplate": "%{x:.4g}", "hoverinfo": "skip"}
    traces = [
        bars(label, own["rmse"], [label], RED if own["looks_ahead"].any() else BLUE, **style)
        for label, own in rows.groupby("label", sort=False)
    ]
    naive = float(rows["naive_rmse"].iloc[0])
    pen = {"color": INK, "width": 1.5, "dash": "dot"}
    mark = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": naive, "x1": naive}
    return Figure(
        traces,
        {
            "xaxis": axis("RMSE"),
            "yaxis": {"autorange": "reversed", "automargin": True},
            "shapes": [mark | {"line": pen}],
            "showlegend": False,
        },
    )


def _scatter(rows: pd.DataFrame) -> Figure:
    traces = []
    for protocol, colour in (("paper", RED), ("causal", BLUE)):
        own = _protocol(rows, protocol)
        outcome, expected = (np.log(own[name] / own["close"]) for name in ("actual", "forecast"))
        dots = {"size": 5, "opacity": 0.6}
        traces.append(points(_label(protocol), outcome, expected, colour, marker=dots))
    return Figure(
        traces,
        {"xaxis": axis("Outcome", "+.1%"), "yaxis": axis("Forecast", "+.1%"), "showlegend": True},
    )


def _drawings(rows: pd.DataFrame) -> Figure:
    whole, known = rows[rows["seen"].isna()], rows.dropna(subset="seen")
    ends = known[known["seen"] == known["date"]]
    traces = [
        line("whole series: LOOKS AHEAD", whole["date"], whole["value"], RED, line={"width": 3}),
        *(
            line(f"as of {seen:%Y-%m-%d}", own["date"], own["value"], BLUE, showlegend=False)
            for seen, own in known.groupby("seen")
        ),
        points("as known on the day", ends["date"], ends["value"], BLUE),
    ]
    title = f"{rows['component'].iloc[0]}, in logs"
    return Figure(traces, {"yaxis": axis(title), "showlegend": True, "height": 380})
