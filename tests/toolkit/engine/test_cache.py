from dataclasses import replace

import pandas as pd
import pytest
from synthetic import make_bars

import walkcast
from walkcast.engine import store, tasks
from walkcast.engine.workers import Workers

BARS = make_bars(length=700, momentum=0.3)
OPTIONS = {"models": ["dwt-linear", "gwo-arima"], "horizons": 1, "start": "2020-05-15"}


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WALKCAST_CACHE", str(tmp_path))


@pytest.fixture
def stages(monkeypatch):
    """The stage of each task that is really computed."""
    seen, add = [], Workers.add

    def spy(self, task):
        seen.append(task.stage)
        add(self, task)

    monkeypatch.setattr(Workers, "add", spy)
    return seen


def forecasts(bars=BARS, **options):
    return walkcast.evaluate(bars, effort="quick", jobs=1, **OPTIONS | options).forecasts


def test_a_rerun_computes_nothing(stages):
    cold = forecasts()
    stages.clear()
    pd.testing.assert_frame_equal(forecasts(), cold, check_exact=True)
    assert stages == []


def test_one_more_month_computes_only_that_month(stages):
    forecasts(end="2020-07-31")
    stages.clear()
    longer = forecasts(end="2020-08-31")
    assert sorted(stages) == ["features", "fit", "fit"]
    pd.testing.assert_frame_equal(longer, forecasts(end="2020-08-31", cache_gb=0), check_exact=True)


def test_one_more_symbol_or_model_computes_only_its_own(stages):
    forecasts()
    first = len(stages)
    forecasts([BARS, make_bars("BBB", seed=1)])
    assert len(stages) == 2 * first
    forecasts(models=[*OPTIONS["models"], "linear"])
    assert stages[2 * first :] == ["fit"] * 3


@pytest.mark.parametrize(("column", "bar"), [("close", 400), ("volume", 690), ("high", 500)])
def test_changed_data_is_never_answered_from_the_cache(column, bar):
    before = forecasts()
    frame = BARS.frame.copy()
    frame.iloc[bar, frame.columns.get_loc(column)] *= 1.05
    changed = replace(BARS, frame=frame)
    pd.testing.assert_frame_equal(forecasts(changed), forecasts(changed, cache_gb=0))
    assert not forecasts(changed)["raw"].equals(before["raw"])


@pytest.mark.parametrize("setting", [{"seed": 1}, {"window": 260}, {"modes": 1}])
def test_changed_settings_are_never_answered_from_the_cache(setting):
    setting = setting | {"models": ["dwt-dnn"]}
    before = forecasts(models=["dwt-dnn"])
    pd.testing.assert_frame_equal(forecasts(**setting), forecasts(cache_gb=0, **setting))
    assert not forecasts(**setting)["raw"].equals(before["raw"])


def test_changed_code_is_never_answered_from_the_cache(stages, monkeypatch):
    forecasts()
    first = len(stages)
    monkeypatch.setattr(tasks, "_code_version", lambda part: "another")
    forecasts()
    assert len(stages) == 2 * first


def test_damaged_entries_are_recomputed():
    before = forecasts()
    for number, path in enumerate(store.cache_folder().glob("*/*")):
        content = path.read_bytes()
        path.write_bytes(content[:-9] + b"\0" * 9 if number % 2 else content[:20])
    pd.testing.assert_frame_equal(forecasts(), before, check_exact=True)


def test_an_interrupted_run_continues_where_it_stopped(stages, monkeypatch):
    whole = forecasts(cache_gb=0)
    total, finish, finished = len(stages), Workers._finish, []

    def interrupted(self, task, done):
        if len(finished) == total - 2:
            raise KeyboardInterrupt
        finished.append(finish(self, task, done))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Workers, "_finish", interrupted)
        forecasts()
    stages.clear()
    pd.testing.assert_frame_equal(forecasts(), whole, check_exact=True)
    assert stages.count("fit") == 2
    assert "tune" not in stages


def test_the_cache_keeps_under_its_cap_by_dropping_the_oldest():
    cache = store.Cache(store.SHARDS * 3500 / 1e9)
    for number in range(10):
        cache.put(f"aa{number}", bytes(1000))
    cache.close()
    assert store.cache_usage()[0] == 3
    assert cache.get("aa9") == bytes(1000)


def test_a_cache_that_cannot_be_written_costs_only_a_note(tmp_path):
    (tmp_path / "tasks").write_text("in the way")
    run = walkcast.evaluate(BARS, effort="quick", **OPTIONS)
    assert any("could not be written" in note for note in run.notes)
    assert not run.failures
