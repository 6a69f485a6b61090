"""When a symbol trades: by its exchange's calendar, or else by the weekdays of its bars."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data.bars import Bars
from walkcast.data.errors import InputError

DAY = pd.Timedelta(days=1)
WEEK = pd.Timedelta(weeks=1)
SEARCH = pd.Timedelta(days=45)
RECENT_BARS = 120

# Without a calendar. The last markets close at 17:00 in New York; all-week ones at midnight UTC.
LATEST_CLOSE = pd.Timedelta(hours=22)


def calendar_name(name: str) -> str:
    """The exchange_calendars name for a name or alias in any case."""
    import exchange_calendars

    known = {each.upper(): each for each in exchange_calendars.get_calendar_names()}
    if name.upper() not in known:
        choices = ", ".join(exchange_calendars.get_calendar_names(include_aliases=False))
        raise InputError(f"Unknown calendar {name!r}. Choose from {choices}.")
    return exchange_calendars.resolve_alias(known[name.upper()])


def exchange_zone(calendar: str) -> Any:
    return _one_month(calendar).tz


def is_weekly(bars: Bars) -> bool:
    steps = np.diff(bars.dates[-RECENT_BARS:].to_numpy())
    return len(steps) > 1 and bool(np.median(steps) >= np.timedelta64(5, "D"))


def sessions_between(bars: Bars, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(closing_times(bars, first, last).index)


def closing_times(bars: Bars, first: pd.Timestamp, last: pd.Timestamp) -> pd.Series:
    """Each day's session from `first` to `last`, and the UTC time by which it has closed."""
    if bars.calendar:
        return _exchange_times(bars.calendar, "closes", first.year, last.year).loc[first:last]
    weekdays = _weekdays(bars)
    days = pd.date_range(first, last)
    days = days[days.day_of_week.isin(weekdays)]
    return pd.Series(days.tz_localize("UTC") + (DAY if len(weekdays) > 5 else LATEST_CLOSE), days)


def session_hours(calendar: str, dates: pd.DatetimeIndex) -> np.ndarray:
    """Two rows: the hours from each date's UTC midnight to its open, and to its close.

    A date that is no session has the usual hours.
    """
    rows = []
    for edge in ("opens", "closes"):
        times = _exchange_times(calendar, edge, dates[0].year, dates[-1].year).reindex(dates)
        times = times.fillna(_usual_times(calendar, edge, dates[times.isna()]))
        rows.append((times.dt.tz_localize(None) - dates) / pd.Timedelta(hours=1))
    return np.array(rows)


def next_session(bars: Bars, after: pd.Timestamp) -> pd.Timestamp:
    """The date that the first bar after the date `after` will carry."""
    after = pd.Timestamp(after).tz_localize(None).normalize()
    if not is_weekly(bars):
        return sessions_between(bars, after + DAY, after + SEARCH)[0]

    # A holiday moves a weekly bar's date by a day or two, which makes it no other week's.
    start = after + (3 * DAY if after in bars.dates else DAY)
    return start + DAY * ((_usual_weekday(bars) - start.day_of_week) % 7)


def last_finished_session(bars: Bars, now: pd.Timestamp) -> pd.Timestamp:
    """The date of the latest bar that has closed by `now`, whether or not `bars` holds it."""
    today = now.tz_convert("UTC").tz_localize(None).normalize()
    closes = closing_times(bars, today - SEARCH, today + SEARCH)
    if not is_weekly(bars):
        return closes.index[closes <= now][-1]

    monday = closes.index[closes > now][0].to_period("W").start_time - WEEK
    # A bar dated Sunday may start its week or end it. The first is the cautious reading.
    usual = _usual_weekday(bars)
    label = monday + DAY * (-1 if usual == 6 else usual)
    own = bars.dates[abs(bars.dates - label) < 3 * DAY]
    return own[-1] if len(own) else label


def _usual_weekday(bars: Bars) -> int:
    return int(np.bincount(bars.dates[-RECENT_BARS:].day_of_week).argmax())


def _weekdays(bars: Bars) -> list[int]:
    """Those seen often of late, so that one special Saturday does not count."""
    seen = np.bincount(bars.dates[-RECENT_BARS:].day_of_week, minlength=7)
    if is_weekly(bars):
        # Unless its bars are dated Friday, the week may run through Sunday.
        return list(range(5 if _usual_weekday(bars) == 4 else 7))
    if len(bars) < 10:
        seen[:5] = seen.max()
    return np.flatnonzero(seen * 4 >= seen.max()).tolist()


@lru_cache
def _one_month(name: str) -> Any:
    import exchange_calendars

    # Each calendar knows its holidays for some span, and every span holds these days.
    return exchange_calendars.get_calendar(name, start="2022-06-01", end="2022-06-30")


def _usual_times(name: str, edge: str, days: pd.DatetimeIndex) -> pd.Series:
    sample = _one_month(name)
    latest = getattr(sample, edge).iloc[-1]
    clock = latest.tz_convert(sample.tz).tz_localize(None) - sample.sessions[-1]
    local = (days + clock).tz_localize(sample.tz, ambiguous=False, nonexistent="shift_forward")
    return pd.Series(local.tz_convert("UTC"), days)


@lru_cache(maxsize=128)
def _exchange_times(name: str, edge: str, first_year: int, last_year: int) -> pd.Series:
    """The sessions' `opens` or `closes`.

    Outside the years whose holidays are known, every usual weekday is taken as a session.
    """
    import exchange_calendars

    sample = _one_month(name)
    days = pd.date_range(f"{first_year}-01-01", f"{last_year}-12-31")
    start = max(days[0], sample.bound_min() or days[0])
    end = min(days[-1], sample.bound_max() or days[-1])

    unknown = days[
        ((days < start) | (days > end)) & days.day_of_week.isin(sample.sessions.day_of_week)
    ]
    assumed = _usual_times(name, edge, unknown)
    if start >= end:
        return assumed
    known = getattr(exchange_calendars.get_calendar(name, start=start, end=end), edge)
    return pd.concat([known, assumed]).sort_index()
