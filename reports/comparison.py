"""Several runs judged as one search: every model, horizon and portfolio in them is a trial."""

from collections.abc import Mapping

import pandas as pd

from walkcast.data.errors import InputError
from walkcast.reports import thinning
from walkcast.reports.assessment import Assessment, assess, summarise
from walkcast.reports.charts import Chart, Figure, axis, line
from walkcast.reports.columns import Column
from walkcast.reports.grid import grid
from walkcast.reports.metrics import corrected
from walkcast.reports.page import Block, Page, Table, render_page
from walkcast.reports.portfolios import growth, with_luck
from walkcast.reports.tables import Tables
from walkcast.reports.tabs.models import in_words
from walkcast.reports.verdict import Verdict, best_portfolio, count, judge, name, skill_labels

CURVE_POINTS = 400_000
WORK = ("jobs", "scheduler", "cache_gb", "quiet")
"""Settings that change no result."""


def compare(runs: Mapping[str, Tables]) -> tuple[str, pd.DataFrame, Verdict]:
    """The page, the summary with a `run` column, and the verdict on all the runs together."""
    if not runs:
        raise InputError("There are no runs to compare. Name at least one run folder.")
    assessed = {run: assess(tables) for run, tables in runs.items()}

    skill = _together({run: found.extras["skill"] for run, found in assessed.items()})
    skill["corrected_p"] = corrected(skill)
    skill["verdict"] = skill_labels(skill)
    traded = {run: a.performance for run, a in assessed.items() if a.performance is not None}
    left_out = sorted({symbol for run in traded for symbol in runs[run].left_out})
    performance = with_luck(_together(traded)).assign(left_out=len(left_out)) if traded else None
    verdict = judge(skill, performance, left_out)

    blocks: list[Block] = [grid(skill, performance)]
    if performance is not None:
        blocks.append(_best_curves(assessed, performance))
    differences = _differences(runs, assessed)
    if len(differences):
        heads = [Column(str(head), str(head)) for head in differences]
        blocks.append(Table("How the runs differ", differences, heads))

    warnings = [
        f"{run}: {warning}"
        for run, found in assessed.items()
        for warning in [*runs[run].info.get("failures", []), *found.warnings]
    ]
    if differences[""].isin(["symbols", "origins"]).any():
        warnings.insert(
            0, "The runs cover different symbols or dates, so they are not like for like."
        )
    page = Page(
        title=f"Comparison of {count(len(runs), 'run')}",
        headline=verdict.headline,
        lines=verdict.lines,
        tone=verdict.tone,
        facts=["Every model, horizon and portfolio of every run counts as a trial"],
        warnings=warnings,
        notes=[f"{run}: {note}" for run in runs for note in runs[run].info.get("notes", [])],
        blocks=blocks,
    )
    return render_page(page), summarise(skill, performance), verdict


def _together(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table.assign(run=run) for run, table in tables.items()], ignore_index=True)


def _best_curves(assessed: Mapping[str, Assessment], performance: pd.DataFrame) -> Chart:
    most = thinning.allowance(CURVE_POINTS, len(assessed))
    traces, longest = [], 0
    for run, rows in performance.groupby("run", sort=False):
        best = best_portfolio(rows)
        book = assessed[run].portfolio(best)
        kept, longest = thinning.every_nth(len(book.dates), most), max(longest, len(book.dates))
        traces.append(line(name(best), book.dates[kept], growth(book.returns)[kept] - 1))
    return Chart(
        "The best portfolio of each run",
        Figure(traces, {"yaxis": axis(digits="+,.1~%"), "showlegend": True, "height": 420}),
        "Return after costs. Each was picked with hindsight, which flatters it."
        + thinning.spacing_note(longest, most),
        wide=True,
    )


def _differences(runs: Mapping[str, Tables], assessed: Mapping[str, Assessment]) -> pd.DataFrame:
    described = {}
    for run, tables in runs.items():
        cells = assessed[run].forecasts.grid
        described[run] = {
            key: in_words(value) for key, value in tables.settings.items() if key not in WORK
        } | {
            "symbols": in_words(sorted(cells.symbols)),
            "origins": f"{cells.dates[0]:%Y-%m-%d} to {cells.dates[-1]:%Y-%m-%d}",
        }
    table = pd.DataFrame(described)
    return table[table.nunique(axis=1, dropna=False) > 1].rename_axis("").reset_index()
