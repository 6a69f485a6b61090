"""Which rows are bars, and the session that each belongs to."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkcast.data.calendars import exchange_zone
from walkcast.data.errors import InputError
from walkcast.data.settings import DataSettings
from walkcast.data.tables.dates import Moments, looks_like_date, not_a_date, parse_moments
from walkcast.data.tables.sheet import Column, Sheet
from walkcast.data.vendors.header import named_roles
from walkcast.data.vendors.layout import Layout
from walkcast.data.vendors.vocabulary import roles_of
from walkcast.data.wording import count

DAY = np.timedelta64(1, "D")
HOUR = np.timedelta64(1, "h")
EARLIEST_EASTERN_MIDNIGHT = 11 * HOUR


@dataclass(frozen=True, eq=False)
class Rows:
    """The dated rows, as positions in the sheet. `wanted` marks those up to `end`."""

    positions: np.ndarray
    days: np.ndarray
    times: np.ndarray
    wanted: np.ndarray
    spelling: str
    notes: tuple[str, ...]


def find_rows(sheet: Sheet, layout: Layout, settings: DataSettings) -> Rows:
    positions = np.flatnonzero(sheet.filled())
    positions = positions[positions >= layout.header.body]
    column = sheet.column(layout.date, layout.header.names[layout.date], positions)
    if not column.matches(r"\d").any():
        raise InputError(f"{sheet.place} has a header and no bars. Export it again.")

    moments = parse_moments(column, settings.date_format)
    dated = moments.dated
    if not dated.any():
        raise not_a_date(column, int(column.matches(r"\d").argmax()))

    days, notes = _session_days(moments, settings.calendar)
    late = _past_end(days, settings, several=layout.symbol is not None)
    if not late[-1]:
        _refuse_truncation(sheet, layout, positions, dated)
    if skipped := _skippable(sheet, layout, column, positions, dated, late):
        notes += (f"{count(len(skipped), 'row')} without a date skipped (row {skipped[0]})",)
    _refuse_shifted_cells(sheet, layout, positions[dated & ~late])

    times = moments.wall[dated]
    return Rows(positions[dated], days[dated], times, ~late[dated], moments.spelling, notes)


def _session_days(moments: Moments, calendar: str | None) -> tuple[np.ndarray, tuple[str, ...]]:
    """Times with a local offset already show the exchange's date. Times in UTC may not."""
    days = moments.wall.astype("M8[D]")
    clock = moments.wall - days
    hours = clock[moments.dated] / HOUR
    if (hours == 0).any() and np.isin(hours, [23, 0, 1]).all():
        # Midnights, some of which a change to summer time has put an hour out.
        return (moments.wall + HOUR).astype("M8[D]"), ()
    if np.nan_to_num(moments.offset).any():
        return days, ()

    if calendar and (moments.offset[moments.dated] == 0).all():
        local = pd.DatetimeIndex(moments.wall, tz="UTC").tz_convert(exchange_zone(calendar))
        days = local.tz_localize(None).to_numpy().astype("M8[D]")
        clock = local.tz_localize(None).to_numpy() - days

    # Midnight in Asia or Europe, and the open of a currency's day, fall on the evening before.
    moved = days + DAY * (clock >= EARLIEST_EASTERN_MIDNIGHT)
    before, after = ((~np.is_busday(each[moments.dated])).sum() for each in (days, moved))
    if after * 10 < before and len(np.unique(days)) == len(np.unique(moved)):
        return moved, ("evening times are read as the next day's session, to fit the weekdays",)
    return days, ()


def _past_end(days: np.ndarray, settings: DataSettings, several: bool) -> np.ndarray:
    """A row without a date is past the end when the rows on both sides of it are."""
    if settings.end is None:
        return np.zeros(len(days), bool)
    end = np.datetime64(settings.end)
    series = pd.Series(days)
    beside = np.fmin(series.ffill().to_numpy(), series.bfill().to_numpy())
    return np.where(np.isnat(days) & (not several), beside >= end, beside > end)


def _refuse_truncation(
    sheet: Sheet, layout: Layout, positions: np.ndarray, dated: np.ndarray
) -> None:
    """The last row stops short of the others, in its cells or in the digits of its last one."""
    last, others = positions[-1], positions[:-1][dated[:-1]]
    if sheet.widths is None or not len(others):
        return
    width = sheet.widths[last]
    short = width < sheet.widths[others].min()

    if not dated[-1]:
        cut = short and sheet.open_ended and re.fullmatch(r"[\d\W]*\d\W?", sheet.row(last)[0])
    elif short:
        cut = sheet.open_ended or width > 2
    else:
        cut = sheet.open_ended and _lost_digits(sheet, layout, width - 1, others[-20:], last)
    if cut:
        raise InputError(
            f"{sheet.place}, row {last + 1} stops short, as in a truncated file. Export it again, "
            "delete the row, or if the row is whole, end it with a line break."
        )


def _lost_digits(sheet: Sheet, layout: Layout, index: int, others: np.ndarray, last: int) -> bool:
    """A cut within the decimals does little harm. One before them leaves a far smaller number."""
    cells = [*sheet.cells[index].take(others).to_pylist(), sheet.row(last)[index]]
    wholes = [re.fullmatch(r"\D?(\d{1,18})([.,]\d*)?", cell) for cell in cells]
    *usual, final = [int(whole[1]) if whole else 0 for whole in wholes]
    if index not in layout.used() or not final or (wholes[-1] and wholes[-1][2]):
        return False
    return final * (50 if index in layout.used(["volume"]) else 5) < min(usual)


def _skippable(
    sheet: Sheet,
    layout: Layout,
    dates: Column,
    positions: np.ndarray,
    dated: np.ndarray,
    late: np.ndarray,
) -> list[int]:
    """The undated rows worth a note. One that may be a bar, or a different header, is refused."""
    first, last = np.flatnonzero(dated)[[0, -1]]
    closes = layout.used(["close"])
    header = sheet.row(layout.header.position) if layout.header.position >= 0 else None
    noted = []
    for at in np.flatnonzero(~dated & ~late).tolist():
        row, cell = sheet.row(positions[at]), dates[at]
        priced = any(re.fullmatch(r"\D{0,4}\d[\d.,' ]*\D{0,4}", row[index]) for index in closes)
        wordy = re.search(r"[^\W\d]{3}", cell) and not looks_like_date(cell)
        if priced and (first < at < last or not wordy):
            raise not_a_date(dates, at)

        if header and "close" in named_roles(row) and "date" in named_roles(row):
            if at < last and list(map(roles_of, row)) != list(map(roles_of, header)):
                raise InputError(
                    f"{sheet.place}, row {positions[at] + 1} is a second header with other "
                    "columns. Save each table as a file of its own."
                )
        elif at > first:
            noted.append(int(positions[at]) + 1)
    return noted


def _refuse_shifted_cells(sheet: Sheet, layout: Layout, positions: np.ndarray) -> None:
    if sheet.widths is None or not len(positions):
        return
    position = layout.header.position
    usual = int(np.median(sheet.widths[positions]))
    sheet.refuse_overflow(positions, sheet.width(position) if position >= 0 else usual)

    widths = sheet.widths[positions]
    short = positions[(widths <= min(usual - 1, *layout.used()[-1:])) & (widths > 2)]
    if len(short):
        raise InputError(
            f"{sheet.place}, row {short[0] + 1} has fewer cells than the others, so its values "
            "may be in the wrong columns. Complete the row or delete it."
        )
