"""The answer in plain words: is there skill, and was it worth trading?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from walkcast.reports.luck import ENOUGH_BARS
from walkcast.reports.notebook import in_notebook
from walkcast.reports.significance import ENOUGH, LEVEL
from walkcast.reports.tables import BASELINES, contenders

CONFIDENCE = 1 - LEVEL
SMALLEST_EDGE = 0.001  # a year: anything less is rounding, however steady
MOST_NAMED = 3


@dataclass(frozen=True)
class Verdict:
    """`edge` is None when nothing was traded."""

    headline: str
    lines: tuple[str, ...]
    skill: bool
    edge: bool | None

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.lines])

    def _repr_html_(self) -> str:
        return in_notebook(self.headline, self.lines)

    @property
    def tone(self) -> str:
        """Good takes every question asked to come out well."""
        if self.skill and self.edge is not False:
            return "good"
        return "unsure" if self.skill or self.edge else "plain"


def judge(
    skill: pd.DataFrame, performance: pd.DataFrame | None, left_out: Sequence[str]
) -> Verdict:
    """The verdict on the pooled skill table and the performance table, of one run or of several."""
    if skill["doubted"].any():
        headline = "No verdict: an input seems to hold the future."
        line = "Every figure below would be flattered by it. The warnings name the column."
        return Verdict(headline, (line,), False, None if performance is None else False)

    skilled = bool((skill["corrected_p"] < LEVEL).any())
    headline, lines = _on_forecasts(skill)
    if performance is None:
        return Verdict(headline, tuple(lines), skilled, None)
    trading, more = _on_trading(performance, left_out)
    edge = bool(has_edge(performance).any())
    return Verdict(f"{headline} {trading}", (*lines, *more), skilled, edge)


def skill_labels(skill: pd.DataFrame) -> np.ndarray:
    return np.select(
        [
            skill["model"].isin(BASELINES),
            skill["doubted"],
            skill["independent"] < ENOUGH,
            skill["corrected_p"] < LEVEL,
        ],
        ["baseline", "withheld", "too little evidence", "skill"],
        "no skill",
    )


def has_edge(performance: pd.DataFrame) -> pd.Series:
    """Ahead of cash and of the matched benchmark after costs, by more than luck explains."""
    return (
        performance.index.isin(contenders(performance).index)
        & ~_withheld(performance)
        & (performance["deflated_excess"] >= CONFIDENCE)
        & (performance["excess_low"] > 0)
        & (performance["excess_return"] >= SMALLEST_EDGE)
        & (performance["sharpe"] > 0)
        & (performance["total_return"] > 0)
    )


def _withheld(performance: pd.DataFrame) -> pd.Series:
    return (performance["left_out"] > 0) | performance["doubted"]


def edge_labels(performance: pd.DataFrame) -> np.ndarray:
    return np.select(
        [
            performance["ruined"],
            performance["fills"] == 0,
            _withheld(performance),
            performance["bars"] < ENOUGH_BARS,
            has_edge(performance),
        ],
        ["ruined", "never traded", "withheld", "too little evidence", "edge"],
        "no edge",
    )


def best_forecaster(skill: pd.DataFrame) -> pd.Series:
    order = ["corrected_p", "dm_p", "scaled_u"]
    return contenders(skill).sort_values(order, kind="stable").iloc[0]


def best_portfolio(performance: pd.DataFrame) -> pd.Series:
    table = contenders(performance.assign(edge=has_edge(performance)))
    table = table.assign(traded=table["fills"] > 0, paid=table["sharpe"] > 0)
    table["paid"] &= table["total_return"] > 0
    # Among those behind the benchmark, a t-value would favour the noisiest and not the nearest.
    table["lead"] = table["excess_t"].clip(lower=0).fillna(0)
    order = ["edge", "traded", "paid", "lead", "excess_return"]
    return table.sort_values(order, ascending=False, kind="stable").iloc[0]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def name(row: Any) -> str:
    """How the words refer to a forecaster or a portfolio."""
    details = [f"{row[key]}" for key in ("basis", "run") if key in row]
    suffix = f" ({', '.join(details)})" if details else ""
    return f"{row['model']} at {count(row['horizon'], 'bar')}{suffix}"


def some(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _on_forecasts(skill: pd.DataFrame) -> tuple[str, list[str]]:
    models = skill[~skill["model"].isin(BASELINES)]
    if models.empty:
        return "Only the baselines have forecasts, so there is no skill to judge.", []
    tested = models[models["independent"] >= ENOUGH]
    if tested.empty:
        return "Too little evidence to judge the forecasts.", [
            f"A test needs {ENOUGH} outcomes that do not overlap, and this run has at most "
            f"{int(models['independent'].max())}. Start earlier or choose a shorter horizon."
        ]

    best = best_forecaster(tested)
    tests = count(int(tested["corrected_p"].count()), "test")
    saved = 1 - best["scaled_u"]
    gap = f"{abs(saved):.2%} {'below' if saved > 0 else 'above'}"
    errors = (
        f"volatility-scaled error is {'the same as' if abs(saved) < 5e-5 else gap} "
        f"that of no change (Theil's U on prices {best['theil_u']:.4f})"
    )
    if best["corrected_p"] < LEVEL:
        winners = int((tested["corrected_p"] < LEVEL).sum())
        return f"Skill found: {name(best)} beats both no change and drift.", [
            f"Its {errors}, with {p_value(best['corrected_p'])} after correcting for "
            f"{tests}. Skill shows in {winners} of {len(tested)} tested pairs of model and horizon."
        ]

    if np.isnan(best["corrected_p"]):
        return "No skill: no model beats both no change and drift.", [
            "The forecasts are the same as a baseline's."
        ]
    if best["dm_p"] * tested["corrected_p"].count() < LEVEL <= best["drift_p"]:
        reason = "It beats no change but not drift, and drift is not skill"
    elif saved >= 5e-5:
        reason = "Chance explains that much"
    else:
        reason = "Doing nothing was as good"
    return "No skill: no model beats both no change and drift.", [
        f"The nearest is {name(best)}: its {errors}. {reason} "
        f"({p_value(best['corrected_p'])} after correcting for {tests})."
    ]


def _on_trading(performance: pd.DataFrame, left_out: Sequence[str]) -> tuple[str, list[str]]:
    if left_out:
        lacks = f"the portfolio lacks {some(left_out)}, which may flatter it"
        return f"No verdict on trading: {lacks}.", [
            "A symbol that is refused is missing from the whole past of every portfolio, "
            "buy-and-hold included, and what gets it refused is often a collapse. Mend what the "
            "failures name, and run again."
        ]

    best = best_portfolio(performance)
    if best["fills"] == 0:
        return "No edge: nothing was traded.", ["The strategy never opened a position."]

    title = "The best portfolio" if best["edge"] else "The portfolio nearest to an edge"
    result = f"{title}, {name(best)}, returned {best['total_return']:+.1%} after costs"
    if np.isnan(best["hold_total_return"]):
        return "No verdict on trading: buy-and-hold is missing.", [f"{result}."]
    result += (
        f", against {best['hold_total_return']:+.1%} for buy-and-hold and "
        f"{best['matched_total_return']:+.1%} for a benchmark of the same average exposure."
    )
    if best["bars"] < ENOUGH_BARS:
        return "Too little evidence of an edge.", [
            result,
            f"Telling that from luck takes {ENOUGH_BARS} bars, and it has {best['bars']}.",
        ]

    lines = [result]
    if not np.isnan(best["deflated_excess"]):
        lines.append(
            f"Its return above that benchmark is {best['excess_return']:+.1%} a year (95% interval "
            f"{best['excess_low']:+.1%} to {best['excess_high']:+.1%}). Allowing for "
            f"{count(best['trials'], 'portfolio')} tried, its deflated Sharpe ratio is "
            f"{np.floor(100 * best['deflated_excess']) / 100:.2f}; an edge needs {CONFIDENCE:.2f}."
        )
    if best["edge"] or best["excess_return"] < 0 < best["break_even_bp"]:
        lines.append(
            f"It draws level with the benchmark at a cost of {best['break_even_bp']:,.1f} bp "
            "on each purchase and sale."
        )
    if best["edge"]:
        return "Trading had an edge after costs.", lines
    if best["excess_return"] < SMALLEST_EDGE:
        return "No edge after costs.", lines
    if best["total_return"] <= 0 or best["sharpe"] <= 0:
        return "No edge: no portfolio did better than cash.", lines
    return "No edge: luck could explain the best result.", lines
