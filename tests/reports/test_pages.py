import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import report_tables
from report_tables import make_explanations, make_tables

from walkcast.reports import assess, render, tearsheet, to_csv

TRADING = ("weights", "fills", "trades")


def never_traded(tables):
    equity = tables.equity.assign(equity=100.0, exposure=0.0)
    return replace(tables, equity=equity, **{name: getattr(tables, name)[:0] for name in TRADING})


def flat_prices(tables):
    prices = dict.fromkeys(["close", "forecast", "raw", "lower", "upper", "actual"], 5.0)
    return replace(tables, forecasts=tables.forecasts.assign(**prices, scale=0.0, volatility=0.0))


def ruined(tables):
    equity = tables.equity
    lost = (equity["model"] == "oracle") & (equity["date"] > "2014-04-01")
    return replace(tables, equity=equity.assign(equity=equity["equity"].mask(lost, 0.0)))


def without_hold(tables):
    return replace(tables, equity=tables.equity.query("model != 'buy-and-hold'"))


AWKWARD = {
    "no buy-and-hold": (lambda: without_hold(make_tables(length=50, trade=True)), "is missing"),
    "one origin": (lambda: make_tables(length=1, trade=True), "Too little evidence"),
    "no outcome yet": (lambda: make_tables(length=30, horizons=(365,), trade=True), "Too little"),
    "baselines only": (lambda: make_tables(models=(), length=80, trade=True), "Only the baselines"),
    "never traded": (
        lambda: never_traded(make_tables(length=80, trade=True)),
        "nothing was traded",
    ),
    "flat prices": (lambda: flat_prices(make_tables(length=80)), "Too little evidence"),
    "no trust": (lambda: make_tables(length=80, guess=0.0), "same as a baseline"),
    "ruin": (lambda: ruined(make_tables(length=80, trade=True)), "lost everything"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_runs_get_an_honest_page(case):
    make, words = AWKWARD[case]
    tables = make()
    assessment = assess(tables)
    assert words in render(tables, assessment)
    assert not assessment.verdict.skill and not assessment.verdict.edge
    assert "nan" not in " ".join(assessment.verdict.lines)
    assert all(to_csv(table) for table in assessment.extras.values())
    if case != "baselines only":
        assert tearsheet(tables, assessment) is None


def test_the_same_tables_give_the_same_page():
    tables = make_tables(length=100, trade=True)
    assert render(tables, assess(tables)) == render(tables, assess(tables))


def test_a_large_run_stays_under_15_mb_and_says_what_was_thinned():
    symbols, models = [f"STOCK{n}" for n in range(50)], [f"vmd-fbio-lstm-{n}" for n in range(7)]
    horizons = (1, 10, 100, 365)
    explanations = make_explanations(symbols, models, horizons, years=10, trials=40)
    tables = make_tables(symbols, models, horizons, length=2520, trade=True, **explanations)
    page = render(tables, assess(tables))
    assert len(page.encode()) < 15e6
    assert "forecasts.csv has them all" in page and "trades.csv has them all" in page


def test_symbols_beyond_fifty_count_in_the_figures_but_get_no_charts():
    tables = make_tables([f"STOCK{n}" for n in range(60)], length=30)
    assessment = assess(tables)
    page = render(tables, assessment)
    assert "first 50 of 60 symbols" in page and "STOCK50" not in page
    assert np.all(assessment.extras["skill"]["n"] == 60 * 29)


def test_a_small_run_imports_nothing_heavy():
    script = """
import sys
from report_tables import make_tables
from walkcast.reports import assess, render
tables = make_tables(horizons=(1, 10), trade=True)
render(tables, assess(tables))
print(*{"arch", "plotly", "quantstats", "scipy.stats", "statsmodels"} & set(sys.modules))
"""
    folder = Path(report_tables.__file__).parent
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.strip()) == (0, "")
