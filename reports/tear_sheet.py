"""The quantstats tear sheet of the best portfolio."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from walkcast.reports.assessment import Assessment
from walkcast.reports.luck import ENOUGH_BARS
from walkcast.reports.portfolios import returns_of
from walkcast.reports.tables import Tables
from walkcast.reports.verdict import best_portfolio, name

TITLE = "walkcast-title"
ICON = re.compile(r'<link rel="shortcut icon"[^>]*>')


def tearsheet(tables: Tables, assessment: Assessment) -> str | None:
    """The page, or None where there is nothing to draw: no trades, under 60 bars, or ruin."""
    if assessment.performance is None:
        return None
    best = best_portfolio(assessment.performance)
    if best["fills"] == 0 or best["bars"] < ENOUGH_BARS or best["ruined"]:
        return None
    portfolio = assessment.portfolio(best)
    dates, per_year = portfolio.dates[1:], portfolio.bars_per_year

    import quantstats

    with TemporaryDirectory() as folder, _quietly():
        page = Path(folder, "tearsheet.html")
        quantstats.reports.html(
            pd.Series(portfolio.returns, dates),
            benchmark=pd.Series(returns_of(portfolio.hold), dates, name="Buy-and-hold"),
            rf=float((1 + portfolio.riskless.mean()) ** per_year - 1),
            title=TITLE,
            output=str(page),
            periods_per_year=per_year,
            match_dates=False,
        )
        html = page.read_text(encoding="utf-8")
    # quantstats escapes nothing, fetches its icon from the web and calls a script that it left out.
    html = html.replace(' onload="save()"', "")
    strategy = tables.settings.get("strategy", "strategy")
    title = escape(f"{name(best)}, {strategy}, after costs; the run's best in hindsight")
    return ICON.sub('<link rel="icon" href="data:,">', html).replace(TITLE, title)


@contextmanager
def _quietly() -> Iterator[None]:
    """quantstats asks for Arial, and matplotlib complains at every label where there is none."""
    fonts = logging.getLogger("matplotlib.font_manager")
    level = fonts.level
    fonts.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        fonts.setLevel(level)
