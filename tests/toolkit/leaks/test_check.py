from dataclasses import replace

import numpy as np
import pandas as pd
import peeking
import pytest
from click.testing import CliRunner
from synthetic import make_bars, make_frame

import walkcast
from walkcast.cli.main import walkcast as command
from walkcast.engine.groups import Group
from walkcast.forecasters import calibration

BARS = make_bars(length=640)
CHEAP = {"horizons": [1], "start": "2020-03-02", "jobs": 1, "quiet": True}
CUT = pd.Timestamp("2020-04-15")


def check(*models, source=BARS, cuts=1, **options):
    return walkcast.check(source, models=models, cuts=cuts, **CHEAP | options)


def with_feature(values, bars=BARS):
    return replace(bars, frame=bars.frame.assign(mood=values))


@pytest.fixture(scope="module")
def suspects():
    return check(
        *(peeking.Honest, peeking.Centred, peeking.CentredWithGaps, peeking.ScaledOnTestRows),
        *(peeking.MinMaxOnTestRows, peeking.WholeSeries, peeking.NextVolume, peeking.NextFeature),
        source=with_feature(np.random.default_rng(0).normal(size=len(BARS))),
        cuts=[CUT],
    )


@pytest.mark.parametrize(
    ("model", "origin"),
    [
        ("Centred", "2020-04-14"),
        ("CentredWithGaps", "2020-04-14"),
        ("ScaledOnTestRows", "2020-04-01"),
        ("MinMaxOnTestRows", "2020-04-01"),
        ("NextVolume", "2020-04-15"),
        ("NextFeature", "2020-04-15"),
    ],
)
def test_a_leak_is_named_with_the_first_origin_that_moved(suspects, model, origin):
    (leak,) = (leak for leak in suspects.leaks if leak.name == model)
    assert (leak.kind, leak.origin, leak.what) == ("model", pd.Timestamp(origin), "raw forecast")


def test_only_the_guilty_are_blamed(suspects):
    blamed = {leak.name for leak in suspects.leaks}
    assert "WholeSeries" in blamed
    assert not blamed & {"Honest", "naive", "drift", "long-flat", "buy-and-hold", "mood"}
    assert not suspects.passed
    assert not suspects.failures
    assert not suspects.random


def test_a_random_model_passes_unless_it_also_leaks():
    found = check(peeking.Noisy, peeking.NoisyAndLeaky)
    assert found.random == ("Noisy",)
    assert [leak.name for leak in found.leaks] == ["NoisyAndLeaky"]


def test_a_random_fit_hides_no_leak_however_small():
    found = check(peeking.LuckyFit, peeking.LuckyFitWithASmallLeak)
    assert found.random == ("LuckyFit",)
    assert [leak.name for leak in found.leaks] == ["LuckyFitWithASmallLeak"]


@pytest.mark.parametrize(
    ("model", "reason"), [(peeking.Broken, "out of luck"), (peeking.Blank, "not a finite number")]
)
def test_a_failed_model_is_never_a_pass(model, reason):
    found = check(model)
    assert not found.passed
    assert not found.leaks
    assert reason in found.failures[0]


def test_a_model_that_brings_its_own_copy_of_the_future_is_caught():
    answers = np.log(BARS.frame["close"]).diff().shift(-1).fillna(0)

    class Smuggler:
        def predict(self, bars, horizon):
            return answers[bars.index]

    (leak,) = check(Smuggler).leaks
    assert "somewhere besides the bars" in leak.evidence


def test_a_strategy_that_reads_the_next_close_is_caught():
    (leak,) = check(strategy=peeking.ReadsTomorrow).leaks
    assert (leak.kind, leak.origin) == ("strategy", pd.Timestamp("2020-03-02"))
    assert "close[1]" in leak.evidence


def test_an_honest_backtrader_strategy_passes():
    assert check(strategy=peeking.FollowsTheForecast).passed


def test_a_shifted_feature_is_flagged():
    (leak,) = check(source=with_feature(BARS.frame["close"].shift(-1)), features=["mood"]).leaks
    assert (leak.kind, leak.name, leak.what) == ("feature", "mood", "the next bar's return")


def test_a_pool_with_a_late_listing_passes():
    late = make_bars("CCC", length=60, seed=2, first="2020-03-20")
    found = check("linear", source=[BARS, make_bars("BBB", length=640, seed=1), late], pooled=True)
    assert found.passed, found


def test_a_warm_cache_cannot_hide_a_label_from_beyond_the_refit(monkeypatch):
    walkcast.evaluate(BARS, models=["linear"], **CHEAP)
    honest = Group.training
    monkeypatch.setattr(Group, "training", lambda own, date, size: honest(own, date + 1, size))
    monkeypatch.setattr("walkcast.engine.walk.key_of", lambda what, histories: "0" * 64)

    found = check("linear")
    assert [(leak.name, leak.origin) for leak in found.leaks] == [("linear", found.cuts[0])]


def test_intervals_that_see_an_unmatured_error_are_caught(monkeypatch):
    honest = calibration.half_width
    monkeypatch.setattr(
        calibration, "half_width", lambda errors, _, level: honest(errors, 1, level)
    )
    assert {leak.what for leak in check("naive", horizons=[10]).leaks} == {"lower bound"}


@pytest.mark.parametrize("cuts", [0, 101, "soon", [], ["2019-01-01"], ["2020-06-12"]])
def test_cuts_that_test_nothing_are_refused(cuts):
    with pytest.raises(walkcast.InputError, match="cut"):
        check("naive", cuts=cuts)


@pytest.mark.parametrize(
    ("model", "code", "word"), [("Honest", 0, "PASSED"), ("Centred", 1, "LEAK")]
)
def test_the_command_exits_with_one_on_a_leak(tmp_path, model, code, word):
    make_frame(640).to_csv(file := tmp_path / "AAA.csv")
    options = f"--horizon 1 --start 2020-03-02 --jobs 1 --cut 2 --model {peeking.__file__}:{model}"
    result = CliRunner().invoke(command, ["check", str(file), *options.split()])
    assert (result.exit_code, result.stdout.partition(":")[0]) == (code, word)
