import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import make_bars

import walkcast
from walkcast.engine.folds import schedule

DATES = pd.bdate_range("2018-01-01", "2022-06-30").to_numpy("datetime64[D]")
START = np.datetime64("2021-10-15")


def test_refits_are_quarterly_and_tunings_yearly():
    folds = [(str(fold.date), str(fold.tuned)) for fold in schedule(DATES, START, 505, "quarter")]
    assert folds == [
        ("2020-10-28", "None"),
        ("2021-10-15", "2021-10-15"),
        ("2022-01-03", "2022-01-03"),
        ("2022-04-01", "2022-01-03"),
    ]


@given(end=st.integers(1, len(DATES)), ready=st.integers(505, 1100))
def test_later_bars_move_no_fold(end, ready):
    early, late = (schedule(dates, START, ready, "quarter") for dates in (DATES[:end], DATES))
    assert [(own.date, own.tuned) for own in early] == [
        (own.date, own.tuned) for own in late[: len(early)]
    ]


def test_a_short_history_joins_at_the_first_refit_with_enough_and_the_run_says_when():
    bars = [make_bars("OLD", length=900), make_bars("NEW", length=640, first="2018-12-31")]
    run = walkcast.evaluate(bars, models="linear", horizons=[1, 365], start="2020-06-01")
    first = run.forecasts.groupby("symbol")["origin"].min().astype(str).to_dict()
    assert first == {"OLD": "2020-06-01", "NEW": "2021-01-01"}
    assert any("NEW joins at horizon 1 on 2021-01-01" in note for note in run.notes)
    assert any("OLD has 900 bars, and horizon 365 needs 1234" in note for note in run.notes)
    assert not run.failures


def test_when_nothing_can_be_done_the_error_names_a_start_that_works():
    bars = make_bars(length=515)
    with pytest.raises(walkcast.InputError, match=r"needs 506 at a refit. Start on 2019-12-09"):
        walkcast.evaluate(bars, models="linear", horizons=1, start="2019-06-03")
    run = walkcast.evaluate(bars, models="linear", horizons=1, start="2019-12-09")
    assert len(run.forecasts) == 3 * 10
