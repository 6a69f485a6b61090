import json

import numpy as np
import pandas as pd
import pytest
from ledger import rebuild_equity
from sklearn.ensemble import ExtraTreesRegressor
from synthetic import make_bars, make_frame

import walkcast
from walkcast.forecasters import Integer

BARS = make_bars(length=1500, momentum=0.35)
OPTIONS = {"models": "linear", "horizons": [1, 10], "start": "2021-06-01"}


@pytest.fixture(scope="module")
def run():
    return walkcast.backtest(BARS, **OPTIONS)


def test_planted_momentum_is_found_trusted_explained_and_traded(run):
    own = run.metrics.query("model == 'linear' and horizon == 1").iloc[0]
    assert own["theil_u"] < 0.96
    assert 0.87 < own["coverage"] < 0.93
    assert run.verdict.skill and run.verdict.edge
    rises = run.tables.importance.query("horizon == 1").groupby("input")["importance"].mean()
    assert rises.idxmax() == "return"


def test_a_saved_run_opens_whole(run, tmp_path):
    run.save(tmp_path / "run")
    opened = walkcast.open_run(tmp_path / "run")
    for table in ("forecasts", "weights", "fills", "equity", "trades", "metrics", "performance"):
        pd.testing.assert_frame_equal(
            getattr(opened, table), getattr(run, table), check_dtype=False
        )
    assert opened.info == json.loads(json.dumps(run.info))
    assert opened.bars[0].frame.equals(BARS.frame)


def test_equity_rebuilt_from_fills_csv_agrees(run, tmp_path):
    run.save(tmp_path)
    fills = pd.read_csv(tmp_path / "fills.csv", parse_dates=["decided", "filled"])
    equity = pd.read_csv(tmp_path / "equity.csv", parse_dates=["date"])
    closes = BARS.frame[["close"]].set_axis(["AAA"], axis=1)
    for key, own in fills.groupby(["model", "horizon", "basis"]):
        curve = equity.groupby(["model", "horizon", "basis"]).get_group(key)
        rebuilt = rebuild_equity(own, closes, pd.DatetimeIndex(curve["date"]), 100_000)
        assert np.asarray(rebuilt) == pytest.approx(curve["equity"].to_numpy(), rel=1e-9)


def test_a_fill_is_at_the_next_open_and_pays_the_default_costs(run):
    fills, opens = run.fills, BARS.frame["open"]
    assert fills["filled"].tolist() == list(
        BARS.dates[BARS.dates.searchsorted(fills["decided"]) + 1]
    )
    expected = opens[fills["filled"]].to_numpy() * (1 + 5e-4 * np.sign(fills["size"]))
    assert fills["price"].to_numpy() == pytest.approx(expected)
    assert fills["fee"].to_numpy() == pytest.approx(5e-4 * fills["size"].abs() * fills["price"])


def test_trading_a_saved_run_again_equals_a_fresh_backtest(run, tmp_path):
    run.save(tmp_path)
    change = {"strategy": "long-short", "commission_bp": 1}
    again = walkcast.open_run(tmp_path).trade(**change)
    fresh = walkcast.backtest(BARS, **OPTIONS, **change)
    pd.testing.assert_frame_equal(again.equity, fresh.equity, check_dtype=False)
    assert again.info["settings"]["strategy"] == "long-short"
    assert not again.equity.equals(run.equity)


def test_trading_again_cannot_change_the_forecasts(run):
    with pytest.raises(walkcast.InputError, match="Changing seed changes the forecasts"):
        run.trade(seed=3)


def test_saving_overwrites_nothing(run, tmp_path):
    (tmp_path / "forecasts.csv").write_text("mine")
    with pytest.raises(walkcast.InputError, match="already holds files"):
        run.save(tmp_path)
    assert (tmp_path / "forecasts.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "run.json").write_text('{"format": 99}'), "newer walkcast"),
        (lambda folder: (folder / "run.json").unlink(), "not a run folder"),
        (lambda folder: (folder / "tables" / "forecasts.parquet").write_text("x"), "damaged"),
        (lambda folder: (folder / "tables" / "fills.parquet").unlink(), "damaged"),
    ],
)
def test_a_folder_that_cannot_be_opened_says_why(run, tmp_path, damage, message):
    run.save(tmp_path)
    damage(tmp_path)
    with pytest.raises(walkcast.InputError, match=message):
        walkcast.open_run(tmp_path)


def test_repeats_give_each_seeds_figures():
    options = {"models": "dnn", "horizons": 1, "start": "2020-06-01"}
    run = walkcast.backtest(make_bars(), repeats=3, seed=5, **options)
    errors = run.tables.repeats.query("model == 'dnn'").set_index("seed")["rmse"]
    alone = walkcast.evaluate(make_bars(), seed=7, **options).metrics.query("model == 'dnn'")
    assert errors.index.tolist() == [5, 6, 7] and errors.nunique() == 3
    assert errors[7] == alone["rmse"].item()
    assert set(run.tables.repeat_performance["seed"]) == {5, 6, 7}


def test_ablation_reports_each_step_and_its_cost():
    run = walkcast.evaluate(
        make_bars(), models="dwt-linear", ablate=True, horizons=1, start="2020-06-01"
    )
    assert run.info["ladders"] == [["linear", "dwt-linear"]]
    assert run.assessment.extras["ablation"]["model"].tolist() == ["linear", "dwt-linear"]
    assert set(run.info["model_seconds"]) == {"linear", "dwt-linear"}


def test_a_feature_is_used_only_when_asked_for():
    frame = make_frame(length=1100)
    frame["hint"] = np.log(frame["Close"]).diff().shift(-1).fillna(0) + frame["Volume"] / 2e7
    options = {"models": "linear", "horizons": 1, "start": "2021-01-01"}
    unasked, asked = (
        walkcast.evaluate(frame, features=features, **options).metrics.query("model == 'linear'")
        for features in ([], ["hint"])
    )
    assert unasked["theil_u"].item() > 0.99 > 0.9 > asked["theil_u"].item()


def test_a_feature_that_holds_the_future_gets_no_verdict():
    frame = make_frame(length=900)
    frame["score"] = frame["Close"].pct_change().shift(-1)
    run = walkcast.backtest(frame, features="score", **OPTIONS | {"start": "2020-06-01"})
    assert (run.verdict.skill, run.verdict.edge) == (False, False)
    assert "The feature score seems to hold the future" in run.assessment.warnings[0]
    assert not {"skill", "edge"} & {*run.summary["verdict"], *run.summary["trading"]}
    assert walkcast.compare({"one": run, "two": run}).verdict.headline.startswith("No verdict")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda bars: bars["close"].iloc[-1], "not a price"),
        (lambda bars: bars["Close"], r"KeyError at test_runs.py, line \d+: 'Close'"),
    ],
)
def test_a_forecasters_first_mistakes_are_named(answer, message):
    class Mine:
        def predict(self, bars, horizon):
            return answer(bars)

    with pytest.raises(walkcast.WalkcastError, match=message):
        walkcast.evaluate(make_bars(), models=Mine, horizons=1)


def test_a_scikit_learn_regressor_is_tuned_and_repeatable():
    forest = ExtraTreesRegressor(n_estimators=3, max_features=0.2)
    model = walkcast.Model(forest, "dwt", "gwo", {"max_depth": Integer(1, 12)}, name="forest")
    options = {"horizons": 1, "start": "2020-07-01", "effort": "quick"}
    first, second = (walkcast.evaluate(make_bars(), models=model, **options) for _ in range(2))
    assert list(first.info["tuning"][0]["chosen"]) == ["max_depth"]
    pd.testing.assert_frame_equal(first.forecasts, second.forecasts, check_exact=True)
    assert "forest" in set(first.metrics["model"])


def test_what_load_gives_is_a_source(run):
    table = walkcast.load(BARS)
    assert list(table) == ["symbol", "date", "open", "high", "low", "close", "volume"]
    pd.testing.assert_frame_equal(walkcast.evaluate(table, **OPTIONS).forecasts, run.forecasts)


def test_a_notebook_shows_the_verdict_and_names_stay_text():
    class Still:
        def predict(self, bars, horizon):
            return np.zeros(len(bars))

    model = walkcast.Model(Still, name="<script>")
    run = walkcast.evaluate(make_bars(), models=model, horizons=1, start="2020-06-01")
    assert "<table" in run._repr_html_() and "<script>" not in run._repr_html_()
    assert repr(run).startswith(run.verdict.headline)


def test_a_feature_that_starts_late_is_noted_and_its_level_does_not_matter():
    frame = make_frame(length=900)
    frame["late"] = np.random.default_rng(0).standard_normal(900)
    frame.iloc[:650, -1] = np.nan
    options = {"models": "linear", "horizons": 1, "start": "2020-06-01", "features": "late"}
    run, shifted = (
        walkcast.evaluate(frame.assign(late=frame["late"] + level), **options) for level in (0, 50)
    )
    pd.testing.assert_frame_equal(run.forecasts, shifted.forecasts, rtol=1e-8)
    assert any("late is blank on 650 bars" in note for note in run.notes)


def test_a_strategy_that_lacks_the_history_for_a_horizon_is_refused_before_any_fit():
    with pytest.raises(walkcast.InputError, match="needs horizon 365, which needs 1234 bars"):
        walkcast.backtest(make_bars(length=900), strategy="agreement")


def test_a_large_run_is_held_compactly_and_gives_the_same_files(tmp_path, monkeypatch):
    bars = [make_bars(f"S{seed}", seed=seed, momentum=0.3) for seed in (5, 3, 1, 4, 2)]
    options = OPTIONS | {"start": "2020-05-01", "models": ["linear", "arima"]}
    plain = walkcast.backtest(bars, **options)
    plain.save(tmp_path / "plain", tearsheet=False)
    monkeypatch.setattr("walkcast.engine.table.LARGE", 0)
    compact = walkcast.backtest(bars, **options)
    compact.save(tmp_path / "compact", tearsheet=False)

    assert compact.forecasts["symbol"].dtype == compact.weights["model"].dtype.name == "category"
    for file in (tmp_path / "plain").glob("*.csv"):
        assert (tmp_path / "compact" / file.name).read_text() == file.read_text(), file.name
    opened = walkcast.open_run(tmp_path / "compact")
    assert opened.trade().equity.equals(compact.equity)
    assert opened.assessment.extras["edge"].equals(plain.assessment.extras["edge"])
    assert all(len(part.groupby(["model", "basis"])) == 1 for part in opened.tables.weights)
    pd.testing.assert_frame_equal(opened.weights.astype(plain.weights.dtypes), plain.weights)
