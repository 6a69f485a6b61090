import chromium
import numpy as np
import pandas as pd
import pytest
from report_tables import make_explanations, make_tables

from walkcast.reports import assess, compare, render, render_components, tearsheet

SYMBOLS = ["<script>", "=1+1", "</script><b id=injected>", 'A "B" & C', "^GDAXI"]
MARKUP = "<b id=injected>mine</b>"
MODELS = ["oracle", MARKUP]


@pytest.fixture(scope="module")
def browser():
    with chromium.launch() as launched:
        yield launched


@pytest.fixture(scope="module")
def tables():
    explanations = make_explanations(SYMBOLS, MODELS, (1, 5))
    return make_tables(SYMBOLS, MODELS, (1, 5), length=280, r2=0.1, trade=True, **explanations)


@pytest.fixture
def show(browser, tmp_path):
    def open_page(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        return chromium.visit(browser, tmp_path / "page.html")

    return open_page


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title))


def drawn(page, title):
    return card(page, title).locator(".chart").evaluate("chart => chart.data")


def test_the_report_draws_every_chart_and_its_controls_work(tables, show):
    assessment = assess(tables)
    returns = assessment.performance.set_index(["model", "horizon", "basis"])["total_return"]
    with show(render(tables, assessment, "tearsheet.html")) as page:
        assert page.locator(".verdict h2").inner_text() == assessment.verdict.headline
        assert page.get_by_role("link", name="Tear sheet").get_attribute("href") == "tearsheet.html"
        strategy = drawn(page, "Equity")[-1]
        assert strategy["x"][0] == "2014-01-01"
        assert strategy["y"][-1] == pytest.approx(returns["oracle", 1, "shrunk"])
        assert page.locator(".js-plotly-plot").count() < page.locator(".chart").count()

        for tab in reversed(page.get_by_role("tab").all()):
            tab.click()
            assert page.locator(".nothing:visible").count() == 0
        for chart in page.locator(".chart").all():
            assert chart.locator(".trace, .hm").count()

        grid = card(page, "Every model and horizon")
        grid.locator("tbody tr").nth(3).click()
        assert drawn(page, "Equity")[-1]["y"][-1] == pytest.approx(returns[MARKUP, 5, "shrunk"])
        assert card(page, "Return, risk and cost").locator("tbody tr:visible").count() == 3

        for symbol in SYMBOLS[:4]:
            page.select_option("select[name=symbol]", symbol)
            closes = tables.prices.loc[tables.prices["symbol"] == symbol, "close"]
            assert drawn(page, "Entries and exits")[0]["y"] == pytest.approx(closes.tolist())

        grid.get_by_role("button", name="Theil's U", exact=True).click()
        errors = grid.locator("tbody td:nth-child(3)").all_inner_texts()
        assert errors == [*sorted(errors[:-2], key=float), "–", "–"]

        assert page.locator("select[name=symbol] option").all_text_contents() == SYMBOLS
        assert MARKUP in card(page, "Entries and exits").inner_text()
        assert MARKUP in page.locator(".legendtext").all_text_contents()
        assert page.locator("#injected").count() == 0


def test_the_comparison_draws_each_run(tables, show):
    with show(compare({"<script>": tables, "other": make_tables(trade=True)})[0]) as page:
        assert len(drawn(page, "The best portfolio of each run")) == 2
        assert "<script>" in card(page, "How the runs differ").inner_text()
        assert "not like for like" in page.locator(".warnings").inner_text()


def test_components_are_drawn_below_their_sum(show):
    parts = pd.DataFrame({"mode1": np.arange(9.0), "residual": 1.0})
    parts.index = pd.bdate_range("2024-01-01", periods=9)
    with show(render_components("<script>", "vmd", parts)) as page:
        assert page.locator("h1").inner_text() == "Components of <script>"
        assert [trace["y"][-1] for trace in drawn(page, "Components")] == [9, 8, 1]


def test_the_tear_sheet_opens_offline_with_the_reports_own_figures(show):
    tables = make_tables(models=[MARKUP], length=150, trade=True)
    waiting = (tables.equity["model"] == MARKUP) & (tables.equity["date"] < "2014-03-01")
    tables.equity.loc[waiting, "equity"] = tables.equity["equity"][0]
    assessment = assess(tables)
    best = assessment.performance.iloc[0]
    with show(tearsheet(tables, assessment)) as page:
        assert MARKUP in page.locator("h1").inner_text()
        for label, figure in (
            ("CAGR", f"{100 * best['cagr']:.2f}"),
            ("Sharpe", f"{best['sharpe']:.2f}"),
        ):
            cell = page.locator("tr", has_text=label).first.locator("td").last.inner_text()
            assert float(cell.rstrip("%")) == float(figure)
