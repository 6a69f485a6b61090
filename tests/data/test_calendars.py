import pandas as pd
import pytest

from walkcast.data import Bars
from walkcast.data.calendars import last_finished_session, next_session


def bars_every(step, calendar=None, last="2024-06-28"):
    dates = pd.date_range(end=last, periods=60, freq=step, name="date")
    return Bars("AAA", pd.DataFrame({"close": 1.0}, dates), calendar)


@pytest.mark.parametrize(
    ("step", "calendar", "after", "expected"),
    [
        ("B", None, "2024-06-28", "2024-07-01"),
        ("D", None, "2024-06-28", "2024-06-29"),
        ("B", None, "2024-07-03", "2024-07-04"),
        ("B", "XNYS", "2024-07-03", "2024-07-05"),
        ("B", "XSHG", "2024-09-30", "2024-10-08"),
        ("B", "XSHG", "2060-01-02", "2060-01-05"),
        ("W-FRI", None, "2024-06-28", "2024-07-05"),
        ("W-MON", "XNYS", "2024-06-24", "2024-07-01"),
    ],
)
def test_the_next_session_skips_days_without_trading(step, calendar, after, expected):
    assert next_session(bars_every(step, calendar), pd.Timestamp(after)) == pd.Timestamp(expected)


@pytest.mark.parametrize(
    ("step", "calendar", "now", "expected"),
    [
        ("B", "XNYS", "2024-07-02 15:59-04:00", "2024-07-01"),
        ("B", "XNYS", "2024-07-02 16:00-04:00", "2024-07-02"),
        ("B", "XNYS", "2024-07-03 13:05-04:00", "2024-07-03"),
        ("B", "XTKS", "2024-07-02 03:00-04:00", "2024-07-02"),
        ("B", None, "2024-07-02 21:00Z", "2024-07-01"),
        ("B", None, "2024-07-07 12:00Z", "2024-07-05"),
        ("D", None, "2024-07-07 23:00Z", "2024-07-06"),
        ("D", "24/7", "2024-07-07 00:01Z", "2024-07-06"),
        ("W-FRI", None, "2024-07-05 12:00Z", "2024-06-28"),
        ("W-FRI", None, "2024-07-06 12:00Z", "2024-07-05"),
        ("W-MON", "XNYS", "2024-07-03 23:00Z", "2024-06-24"),
        ("W-MON", "XNYS", "2024-07-05 23:00Z", "2024-07-01"),
        ("W-MON", None, "2024-07-06 12:00Z", "2024-06-24"),
        ("W-MON", None, "2024-07-08 01:00Z", "2024-07-01"),
    ],
)
def test_a_bar_is_finished_only_after_its_last_close(step, calendar, now, expected):
    bars = bars_every(step, calendar)
    assert last_finished_session(bars, pd.Timestamp(now)) == pd.Timestamp(expected)
