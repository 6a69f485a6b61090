from fractions import Fraction

import numpy as np
import pytest
from synthetic import make_frame

from walkcast.data import DataSettings, InputError, gather, load

WHOLE = make_frame(120, first="2024-01-01")
DAY = "2024-03-25"


def unadjusted(ratio, frame=WHOLE, day=DAY):
    factor = np.where(frame.index < day, float(Fraction(ratio)), 1)
    return frame.mul(factor, axis=0).assign(Volume=frame["Volume"] / factor)


def gathered(source, **settings):
    return gather(source, DataSettings(**settings))[0][0]


@pytest.mark.parametrize("columns", [list(WHOLE), ["Close"]])
@pytest.mark.parametrize("ratio", ["3/2", "2", "3", "4", "7", "20", "1/2", "1/10", "100"])
def test_an_unadjusted_split_stops_a_run_and_names_the_options(ratio, columns):
    frame = unadjusted(ratio)[columns]
    with pytest.raises(InputError, match=f"--split data:{DAY}={ratio} for a split.*--on-split"):
        gather(frame)
    assert len(load(frame)[0]) == len(WHOLE)


def test_a_split_on_the_last_bar_or_within_a_week_stops_it_too():
    with pytest.raises(InputError, match=DAY):
        gather(unadjusted("2")[:DAY])
    rules = {"Open": "first", "High": "max", "Low": "min", "Close": "last", "Volume": "sum"}
    with pytest.raises(InputError, match="2024-03-29"):
        gather(unadjusted("2", day="2024-03-27").resample("W-FRI").agg(rules))


@pytest.mark.parametrize("choice", [{"on_split": "adjust"}, {"splits": [f"data:{DAY}=4:1"]}])
def test_adjusting_restores_the_history_and_says_so(choice):
    bars = gathered(unadjusted("4"), **choice)
    np.testing.assert_allclose(bars.frame.iloc[:, :5], WHOLE)
    assert bars.frame["unadjusted"].tolist() == unadjusted("4")["Close"].tolist()
    assert bars.notes == (f"adjusted for a 4-for-1 split on {DAY}",)
    assert gathered(bars, **choice).frame.equals(bars.frame)


def test_one_split_does_not_hide_the_next():
    twice = unadjusted("2", unadjusted("10"), "2024-03-27")
    np.testing.assert_allclose(gathered(twice, on_split="adjust").frame["close"], WHOLE["Close"])
    with pytest.raises(InputError, match="2024-03-27"):
        gathered(twice, splits=[f"{DAY}=10"])


@pytest.mark.parametrize("choice", [{"on_split": "keep"}, {"splits": [f"{DAY}=1"]}])
def test_a_jump_can_be_kept_as_real_with_a_note(choice):
    bars = gathered(unadjusted("2"), **choice)
    assert bars.frame["close"].equals(bars.frame["unadjusted"])
    assert "kept as a real move" in bars.notes[0]


def test_a_crash_on_a_flood_of_volume_passes():
    crash = unadjusted("2").assign(Volume=WHOLE["Volume"])
    crash.loc[DAY, "Volume"] *= 25
    assert gathered(crash).notes == ()


def test_a_squeeze_passes_even_on_closes_alone():
    daily = np.ones(len(WHOLE))
    daily[60:72] = [1.55, 1.25, 0.9, 1.1, 1.5, 1.2, 1.95, 2.3, 0.55, 1.7, 0.68, 0.4]
    daily[85] = 2.0
    assert gathered(WHOLE["Close"] * daily.cumprod()).notes == ()


def test_an_adjusted_close_that_covers_the_split_is_enough():
    bars = gathered(unadjusted("4").assign(adj_close=WHOLE["Close"]))
    np.testing.assert_allclose(bars.frame["open"], WHOLE["Open"])


def test_a_split_after_the_end_changes_nothing():
    for choice in ({}, {"splits": [f"{DAY}=4"]}):
        bars = gathered(unadjusted("4"), end="2024-03-22", **choice)
        assert bars.frame["close"].equals(bars.frame["unadjusted"])


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("A:yesterday=2", "DATE=RATIO"),
        (f"A:{DAY}=0", "DATE=RATIO"),
        (f"{DAY}=2", "name the symbol"),
        (f"C:{DAY}=2", "Unknown symbol"),
    ],
)
def test_a_mistyped_split_is_refused(entry, message):
    with pytest.raises(InputError, match=message):
        gathered({"A": WHOLE, "B": WHOLE}, splits=[entry])
