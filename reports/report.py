"""report.html: the verdict and warnings first, then one grid, then details on demand."""

import pandas as pd

from walkcast.reports import thinning
from walkcast.reports.assessment import Assessment
from walkcast.reports.grid import grid
from walkcast.reports.page import Block, Page, Tab, Table, render_page
from walkcast.reports.tables import FORECASTER, PORTFOLIO, Tables, contenders
from walkcast.reports.tabs.errors import errors_tab, tests_tab
from walkcast.reports.tabs.forecasts import forecasts_tab
from walkcast.reports.tabs.join import join_tab
from walkcast.reports.tabs.models import in_words, models_tab
from walkcast.reports.tabs.trading import trading_tab
from walkcast.reports.verdict import best_forecaster, best_portfolio, count, name


def render(tables: Tables, assessment: Assessment, tearsheet: str | None = None) -> str:
    """The page. `tearsheet` is the relative address of the tear sheet, if one was written."""
    skill, performance = assessment.extras["skill"], assessment.performance
    everyone = list(assessment.forecasts.grid.symbols)
    symbols = thinning.shown_symbols(everyone, 2 * len(contenders(skill)))

    tabs = [
        forecasts_tab(tables, assessment, symbols),
        errors_tab(assessment, symbols),
        tests_tab(assessment),
        models_tab(tables, assessment, symbols),
        _run_tab(tables),
    ]
    kind, selected, links = "Evaluation", best_forecaster(skill)[FORECASTER], {}
    if performance is not None:
        kind, selected = "Backtest", best_portfolio(performance)[PORTFOLIO]
        tabs = [trading_tab(tables, assessment, symbols), join_tab(assessment), *tabs]
        links = {f"Tear sheet of {name(selected)}": tearsheet} if tearsheet else {}

    subject = ", ".join(everyone) if len(everyone) <= 4 else count(len(everyone), "symbol")
    return render_page(
        Page(
            title=f"{kind} of {subject}",
            headline=assessment.verdict.headline,
            lines=assessment.verdict.lines,
            tone=assessment.verdict.tone,
            facts=_facts(tables, assessment),
            warnings=[*tables.info.get("failures", []), *assessment.warnings],
            notes=tables.info.get("notes", []),
            blocks=[grid(skill, performance)],
            tabs=[tab for tab in tabs if tab.blocks],
            selected=selected.to_dict(),
            links=links,
        )
    )


def _facts(tables: Tables, assessment: Assessment) -> list[str]:
    dates, settings = assessment.forecasts.grid.dates, tables.settings
    facts = [f"{dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}", count(len(dates), "origin")]
    wording = {"effort": "{} effort"}
    if assessment.performance is not None:
        wording |= {
            "strategy": "strategy {}",
            "commission_bp": "{} bp commission",
            "slippage_bp": "{} bp slippage",
        }
    return facts + [
        words.format(in_words(settings[key])) for key, words in wording.items() if key in settings
    ]


def _run_tab(tables: Tables) -> Tab:
    blocks: list[Block] = []
    for title, key, columns in (
        ("Settings", "settings", ["setting", "value"]),
        ("Seconds by stage", "seconds", ["stage", "seconds"]),
        ("Seconds by model", "model_seconds", ["model", "seconds"]),
    ):
        rows = [
            (label, in_words(value) if key == "settings" else round(value, 2))
            for label, value in tables.info.get(key, {}).items()
            if value not in (None, [])
        ]
        if rows:
            blocks.append(Table(title, pd.DataFrame(rows, columns=columns), wide=False))
    return Tab("Run", blocks)
