from dataclasses import replace

import chromium
import numpy as np
import pandas as pd
import peeking
import pytest
from click.testing import CliRunner
from synthetic import make_bars, make_frame

import walkcast
from walkcast.cli.main import walkcast as command
from walkcast.forecasters.history import History
from walkcast.forecasters.hybrids.lineup import line_up
from walkcast.forecasters.settings import ForecastSettings
from walkcast.leaks.protocols import whole_tails
from walkcast.strategies import TradingSettings, trade

BARS = make_bars(length=800)
CHEAP = {"jobs": 1, "quiet": True, "effort": "quick", "members": 4}


def audit(*models, source=BARS, **options):
    return walkcast.audit(source, models=models, **CHEAP | options)


@pytest.fixture(scope="module")
def found():
    return audit("vmd-linear", "dwt-linear", "gwo-arima")


@pytest.fixture(scope="module")
def theil_u(found):
    return found.breakdown.set_index(["model", "protocol"])["theil_u"]


@pytest.mark.parametrize("model", ["vmd-linear", "dwt-linear"])
def test_the_papers_protocol_finds_skill_in_a_random_walk_and_the_causal_one_none(theil_u, model):
    assert theil_u[model, "paper"] < 0.7
    assert theil_u[model, "causal"] == pytest.approx(1, abs=0.03)


def test_the_breakdown_lays_the_gap_on_its_causes(theil_u):
    own = theil_u["vmd-linear"]
    assert own["whole-series decomposition"] < 0.6
    assert own["same-day inputs"] < 0.6
    assert own["whole-series scaling"] == pytest.approx(1, abs=0.03)
    assert own["shuffled k-fold"] == pytest.approx(1, abs=0.03)
    assert list(theil_u["gwo-arima"].index) == ["paper", "causal", "whole-series scaling"]


def test_only_the_causal_forecasts_ignore_the_last_bars(found):
    frame = BARS.frame.copy()
    frame.iloc[-60:, :4] *= np.linspace(1.1, 3, 60)[:, None]
    other = audit("vmd-linear", source=replace(BARS, frame=frame)).forecasts

    both = found.forecasts.merge(other, on=["model", "protocol", "origin"])
    both = both[(both["origin"] < frame.index[-60]) & (both["model"] != "naive")]
    same = (both["forecast_x"] == both["forecast_y"]).groupby(both["protocol"]).all()
    assert len(same) == 6
    assert list(same.index[same]) == ["causal"]


def test_the_causal_forecasts_are_those_of_a_walk_forwards_first_fold(found):
    own = found.forecasts.query("model == 'dwt-linear' and protocol == 'causal'")
    start = own["origin"].iloc[0].date()
    run = walkcast.evaluate(BARS, models=["dwt-linear"], horizons=[1], start=start, **CHEAP)
    walked = run.forecasts.query("model == 'dwt-linear' and fold == fold.min()")
    np.testing.assert_allclose(own["raw"].head(len(walked)), walked["raw"], rtol=1e-9)


@pytest.mark.parametrize("model", ["vmd-linear", "ceemd-linear", "dwt-linear"])
def test_the_last_bar_of_one_window_has_the_same_components_under_both_protocols(model):
    history = History.of(make_bars(length=256))
    (hybrid,) = line_up([model], ForecastSettings(members=4)).forecasters
    causal = hybrid.decomposition.tails(history[range(255, 256)])[0]
    np.testing.assert_allclose(whole_tails(hybrid.decomposition, history)[-1], causal, atol=1e-6)


def test_every_protocol_is_scored_on_the_last_share_of_the_bars():
    forecasts = audit("linear", horizons=[1, 10], test_share=0.25).forecasts
    for _, rows in forecasts.groupby(["model", "protocol", "horizon"]):
        assert list(rows["target"]) == list(BARS.dates[-200:])


def test_the_routed_hybrid_runs_under_the_papers_protocol():
    scores = audit("iceemdan-bigru-arima", breakdown=False).metrics.set_index(["model", "protocol"])
    assert scores["theil_u"]["iceemdan-bigru-arima", "paper"] < 0.8


def test_a_component_is_drawn_differently_as_bars_arrive(found):
    drawings = found.redrawn.query("model == 'dwt-linear'").dropna(subset="seen")
    first = drawings["seen"].min()
    assert (drawings["date"] <= drawings["seen"]).all()
    assert drawings.loc[drawings["date"] == first, "value"].nunique() == 3


def test_an_audit_cannot_be_traded(found, tmp_path):
    rows = found.forecasts.query("model == 'vmd-linear' and protocol == 'paper'")
    with pytest.raises(walkcast.InputError, match="audit"):
        trade([BARS], rows, 1, "raw", TradingSettings())
    with pytest.raises(walkcast.InputError, match="not a run folder"):
        walkcast.open_run(found.save(tmp_path).parent)


def test_a_short_symbol_does_not_lose_the_others():
    found = audit("linear", source=[BARS, make_bars("BBB", length=300)], breakdown=False)
    assert set(found.metrics["symbol"]) == {"AAA"}
    assert "BBB has 240 bars up to the split" in found.failures[0]


@pytest.mark.parametrize(
    ("model", "options", "remedy"),
    [
        (peeking.Honest, {}, "walkcast check"),
        ("naive", {}, "vmd-lstm"),
        ("linear", {"strategy": "long-short"}, "never trades"),
        ("linear", {"test_share": 1.5}, "test_share"),
        ("linear", {"test_share": 0.9}, "longer history"),
        ("linear", {"test_share": 0.3, "start": "2020-06-01"}, "Keep one"),
        ("linear", {"start": "2030-01-01"}, "Split it earlier"),
        ("linear", {"since": "2030-01-01"}, "earlier date"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(model, options, remedy):
    with pytest.raises(walkcast.InputError, match=remedy):
        audit(model, **options)


def test_the_command_writes_the_table_and_labels_what_looks_ahead(tmp_path):
    make_frame(800).to_csv(file := tmp_path / "AAA.csv")
    options = ["--model", "dwt-linear", "--jobs", "1", "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(command, ["audit", str(file), *options]).exit_code == 0

    table = pd.read_csv(tmp_path / "out" / "audit.csv")
    assert list(table.columns[:6]) == ["symbol", "model", "protocol", "horizon", "n", "rmse"]
    assert table[["model", "protocol", "looks_ahead"]].to_numpy().tolist() == [
        ["dwt-linear", "paper", True],
        ["dwt-linear", "causal", False],
        ["naive", "causal", False],
    ]


def test_the_page_opens_offline_and_keeps_a_symbol_as_text(tmp_path):
    report = audit("dwt-linear", source=replace(BARS, symbol="<i>A</i>")).save(tmp_path)
    with chromium.launch() as browser, chromium.visit(browser, report) as page:
        page.wait_for_selector(".chart .main-svg")
        text = page.inner_text("body")
    assert "Audit of <i>A</i>" in text
    assert "paper: LOOKS AHEAD" in text
    assert "The past is redrawn" in text
