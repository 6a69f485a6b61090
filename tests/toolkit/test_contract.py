"""The rules that never bend, for every forecaster."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from synthetic import make_bars

import walkcast
from walkcast.data.bars import PRICES
from walkcast.forecasters import HYBRIDS

BARS = make_bars(length=600, momentum=0.3)
REFIT = "2020-04-01"
OPTIONS = {"horizons": [1, 5], "start": "2020-03-16", "effort": "quick", "members": 4}
MODELS = [*HYBRIDS, "bigru", "arima", "vmd-linear"]
EVERY = [*MODELS, "ensemble"]


def same(first, second, **options):
    pd.testing.assert_frame_equal(
        first.reset_index(drop=True), second.reset_index(drop=True), **options
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WALKCAST_CACHE", str(tmp_path_factory.mktemp("cold")))
        yield walkcast.backtest(BARS, models=EVERY, jobs=1, **OPTIONS)


def test_cutting_or_scrambling_the_future_changes_no_forecast_or_weight():
    found = walkcast.check(BARS, models=EVERY, cuts=[REFIT, "2020-03-24"], jobs=1, **OPTIONS)
    assert found.passed, found
    assert not found.random


def test_nor_does_it_in_a_pool():
    bars = [make_bars(f"S{seed}", length=600, seed=seed, momentum=0.3) for seed in range(4)]
    models = ["dwt-lstm", "random-catboost", "dnn", "ensemble"]
    found = walkcast.check(bars, models=models, pooled=True, cuts=[REFIT], jobs=1, **OPTIONS)
    assert found.passed, found
    assert not found.random


class Peeking:
    def predict(self, bars, horizon):
        return np.log(bars["close"]).diff().shift(-1).fillna(0)


def test_the_contract_fails_for_a_forecaster_that_leaks():
    found = walkcast.check(BARS, models=[Peeking], cuts=[REFIT], **OPTIONS)
    assert [leak.name for leak in found.leaks if leak.kind == "model"] == ["Peeking"]


def test_a_run_gives_a_forecaster_that_leaks_no_future_to_read():
    run = walkcast.backtest(BARS, models=[Peeking], **OPTIONS)
    own = run.forecasts.query("model == 'Peeking'")
    assert own["raw"].equals(own["close"])
    assert any("Peeking changes its forecasts" in note for note in run.notes)


def test_a_forecaster_may_answer_for_the_last_bar_alone():
    class Last:
        def predict(self, bars, horizon):
            return np.log(bars["close"].iloc[-1] / bars["close"].iloc[-2])

    own = walkcast.evaluate(BARS, models=[Last], **OPTIONS).forecasts.query("model == 'Last'")
    assert own["raw"].iloc[1] == pytest.approx(own["close"].iloc[1] ** 2 / own["close"].iloc[0])
    assert walkcast.check(BARS, models=[Last], cuts=[REFIT], **OPTIONS).passed


@pytest.mark.parametrize("work", [{"jobs": 2, "cache_gb": 0}, {"jobs": 1}], ids=["jobs", "warm"])
def test_neither_workers_nor_the_cache_change_a_number(run, work):
    again = walkcast.backtest(BARS, models=EVERY, **work, **OPTIONS)
    for table in ("forecasts", "weights", "fills", "equity", "metrics"):
        same(getattr(again, table), getattr(run, table), check_exact=True)
    assert again.info["tuning"] == run.info["tuning"]


def test_other_models_horizons_and_symbols_change_no_forecast(run):
    bars = [make_bars("BBB", length=560, seed=1), BARS]
    options = OPTIONS | {"horizons": [5], "cache_gb": 0, "jobs": 1}
    other = walkcast.evaluate(bars, models=list(HYBRIDS)[::-1], **options).forecasts
    for model in [*HYBRIDS, "drift"]:
        rows = f"symbol == 'AAA' and model == '{model}' and horizon == 5"
        same(other.query(rows), run.forecasts.query(rows), check_exact=True)


def test_forecast_returns_are_free_of_price_level_and_volume_unit(run):
    frame = BARS.frame.copy()
    frame[[*PRICES, "unadjusted"]] *= 0.0037
    frame["volume"] *= 411.3
    scaled = walkcast.backtest(
        replace(BARS, frame=frame), models=EVERY, cache_gb=0, jobs=1, **OPTIONS
    )
    prices = ["forecast", "raw", "lower", "upper"]
    same(scaled.forecasts[prices] / 0.0037, run.forecasts[prices], rtol=1e-12)
    same(scaled.weights, run.weights)


def test_every_model_has_a_filled_row_for_every_origin(run):
    origins = BARS.dates[BARS.dates >= OPTIONS["start"]]
    groups = run.forecasts.groupby(["model", "horizon"])
    assert len(groups) == 2 * (len(EVERY) + 2)
    for (_, horizon), rows in groups:
        assert rows["origin"].tolist() == origins.tolist()
        assert rows.drop(columns=["target", "actual"]).notna().all(axis=None)
        assert rows["target"].dropna().tolist() == origins[horizon:].tolist()
        assert rows["actual"].dropna().tolist() == rows["close"][horizon:].tolist()
        assert ((rows["lower"] < rows["forecast"]) & (rows["forecast"] < rows["upper"])).all()


def test_run_json_shows_what_was_tried_chosen_and_routed(run):
    tuned = {entry["model"] for entry in run.info["tuning"]}
    assert tuned == set(HYBRIDS) - {"dwt-dnn"}
    for entry in run.info["tuning"]:
        assert entry["chosen"] in [trial["point"] for trial in entry["trials"]]
    routed = [fit for fit in run.info["fits"] if fit["model"].endswith("bigru-arima")]
    assert all(len(fit["routes"]) == 7 for fit in routed)
    assert {fit["date"] for fit in routed} == {OPTIONS["start"], REFIT}


def test_close_only_prices_serve_all_five_hybrids():
    run = walkcast.backtest(BARS.frame[["close"]], jobs=1, **OPTIONS | {"horizons": 1})
    assert not run.failures
    assert set(HYBRIDS) <= set(run.metrics["model"])
    assert (run.fills["price"] / BARS.frame["close"][run.fills["filled"]].to_numpy()).sub(
        1
    ).abs().max() == pytest.approx(5e-4)
    assert any("close" in note and "fill" in note for note in run.notes)
