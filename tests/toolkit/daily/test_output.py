import io
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from desk import FRAMES, plugin
from markupsafe import escape

from walkcast.cli.main import walkcast
from walkcast.daily.monitoring import monitor
from walkcast.daily.state import Terms
from walkcast.daily.terms import agree

CONTRACT = "symbol,model,horizon,origin,close,forecast,raw,trust,lower,upper,weight,action,status"


def run(desk, *arguments):
    return CliRunner().invoke(walkcast, ["signals", "--state", str(desk.state), *arguments])


def test_every_format_tells_the_same_and_stale_data_exits_with_1(desk):
    table = desk.begin().table
    as_csv = run(desk, "--format", "csv")
    assert (as_csv.exit_code, as_csv.stdout[: len(CONTRACT)]) == (0, CONTRACT)
    assert np.allclose(pd.read_csv(io.StringIO(as_csv.stdout))["forecast"], table["forecast"])

    desk.close(1, "AAA")
    as_json = run(desk, "--format", "json")
    stale = json.loads(as_json.stdout)["signals"][1]
    assert as_json.exit_code == 1
    assert (stale["status"], stale["weight"], stale["session"]) == ("stale", None, None)
    assert "BBB is stale" in as_json.stderr

    (held := desk.folder / "held.csv").write_text("symbol,shares\n")
    shown = run(desk, "--positions", str(held), "--equity", "1000").stdout
    assert "following linear at horizon 1" in shown
    assert "backtest" in shown


def test_the_page_is_small_and_a_symbol_stays_text(desk):
    desk.write("<b>&", FRAMES["AAA"])
    page = desk.begin([]).page.read_text()
    assert "&lt;b&gt;&amp;" in page
    assert "<b>&" not in page
    assert len(page) < 50_000


def test_the_page_leads_with_the_followed_model_and_marks_a_failure(desk):
    idle = "class Mine:\n    def predict(self, bars, horizon):\n        return -0.01\n"
    models = [plugin(desk.folder / "idle.py", idle), "drift", "linear"]
    desk.begin(["AAA", "BBB", "CCC"], models=models, order_model="Mine", band=0)
    desk.close(1)
    (desk.prices / "CCC.csv").unlink()
    found = desk.call()
    assert found.table["action"].isin(["buy", "sell"]).any()
    assert found.table.query("model == 'Mine'")["action"].tolist() == ["flat", "flat", "none"]

    page = found.page.read_text()
    assert "Mine at horizon 1: 3 symbols, none to buy or sell, 1 without a signal." in page
    followed = page[page.index("Followed by orders") : page.index("Other signals")]
    assert (followed.count(">Mine<"), followed.count(">linear<")) == (3, 0)
    assert followed.count('"badge bad">failed') == 1


def test_a_notebook_shows_orders_and_failures_as_text(desk):
    desk.write("<b>&", FRAMES["BBB"])
    desk.begin(["AAA"])
    desk.close(1, "AAA")
    shown = desk.order("AAA,1")._repr_html_()
    assert "&lt;b&gt;&amp; is stale" in shown
    assert "<b>&" not in shown.replace("<b>&lt;", "")
    assert shown.count("<table") == 3


def test_a_feature_that_holds_the_future_is_a_warning_everywhere(desk):
    frame = FRAMES["AAA"]
    desk.write("AAA", frame.assign(hint=frame["Close"].pct_change().shift(-1)))
    found = desk.begin([], features="hint")
    (warning,) = found.warnings
    assert "hint" in warning
    assert escape(warning) in found.page.read_text()
    assert "Warning" in run(desk).stderr


def monitored(width=1.645, bias=0.0):
    """500 backtested days, and then 120 live ones with these faults."""
    live = np.arange(620) >= 500
    expected, reach = 0.01 * bias * live, 0.01 * np.where(live, width, 1.645)
    forecasts = pd.DataFrame({"origin": pd.bdate_range("2020-01-01", periods=620)}).assign(
        symbol="AAA",
        model="linear",
        horizon=1,
        close=1.0,
        scale=0.01,
        actual=np.exp(0.01 * np.random.default_rng(0).standard_normal(620)),
        forecast=np.exp(expected),
        raw=np.exp(expected),
        lower=np.exp(-reach),
        upper=np.exp(reach),
    )
    plan = agree(Terms("."), {"models": "linear", "horizons": 1})
    replay = SimpleNamespace(forecasts=forecasts, plan=plan, portfolio=lambda *key: None)
    return monitor(replay, forecasts[live].drop(columns=["actual", "scale"]).assign(kind="live"))


@pytest.mark.parametrize(
    ("faults", "decay"), [({}, ""), ({"width": 0.8}, "coverage"), ({"bias": 1.0}, "error")]
)
def test_live_forecasts_are_set_beside_the_backtest_and_decay_is_named(faults, decay):
    record, warnings = monitored(**faults)
    assert record[["kind", "n"]].to_numpy().tolist() == [["backtest", 500], ["live", 120]]
    assert record["decay"].tolist() == ["", decay]
    assert len(warnings) == bool(decay)
