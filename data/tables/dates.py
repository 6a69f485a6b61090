"""Dates and times in any ordinary spelling. One order of day, month and year holds per column."""

import re
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from walkcast.data.errors import InputError
from walkcast.data.tables.months import month_number
from walkcast.data.tables.sheet import Column, looked_up, mask, parts

NAT = np.datetime64("NaT", "s")
SECOND = np.timedelta64(1, "s")
FIRST_YEAR, LAST_YEAR = 1700, 2200
ORDERS = {"ymd": "year first", "dmy": "day first", "mdy": "month first"}

# Only names that mean one thing. A zone that may be on summer time takes its later reading.
ZONE_HOURS = {
    **dict.fromkeys(["z", "utc", "gmt"], 0),
    **{"est": -5, "edt": -4, "et": -5, "pst": -8, "pdt": -7, "pt": -8},
    **{"cet": 1, "cest": 2, "jst": 9, "kst": 9, "hkt": 8, "sgt": 8},
}
CLOCK = (
    r"^(?P<before>.*?)(?:^|t|[\s,_]+(?:at\s)?)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,]\d+)?)?\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*"
    r"(?P<zone>[a-z]+(?:/[a-z_]+)*)?\s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
    r"(?P<year>\s\d{4})?\s*(?:[(\[].*[)\]])?$"
)
FILLER = r"\(.*\)|\bde\b|\bof\b|[年月日년월일]|г\.?$"
FIELDS = (
    r"^[^\pL\d]*(?:\pL+[^\pL\d]+)??"
    r"(?P<a>\d{1,4}|\pL+)[-/.,\s]+(?P<b>\d{1,2}|\pL+)[-/.,\s']+(?P<c>\d{1,4})\.?(?:\s+\pL+)?\s*$"
)
DIGITS_DATE = re.compile(r"\d\s?[-/.年년]\s?\d\d?\s?[-/.月월]\s?\d|^\d{8,19}(\.0)?$")

# The years that databases give to "no end yet". Any other far year is more likely a slip.
LAST_OF_TIME = r"(?:[2-9]999|[3-9]000|2262|4712)"
NO_END = (
    rf"^(?:(?:[\pL\d]+[-/.,\s]+){{2}}|\d\d\pL{{3}}|\d{{4}})?{LAST_OF_TIME}(?:\D|$)"
    rf"|^{LAST_OF_TIME}\d{{4}}(?:\.0)?$"
)


@dataclass(frozen=True, eq=False)
class Moments:
    """Times as the cells spell them, NaT where a cell is no date.

    `offset` is seconds east of UTC, NaN without a zone.
    """

    wall: np.ndarray
    offset: np.ndarray
    spelling: str

    @classmethod
    def zoneless(cls, days: np.ndarray, spelling: str) -> "Moments":
        return cls(days.astype("M8[s]"), np.full(len(days), np.nan), spelling)

    @property
    def dated(self) -> np.ndarray:
        return ~np.isnat(self.wall)


def looks_like_date(cell: str) -> bool:
    if DIGITS_DATE.search(cell):
        return True
    words = re.findall(r"[^\W\d]{3,}", cell)
    return len(re.findall(r"\d+", cell)) >= 2 and len(words) <= 3 and any(map(month_number, words))


def not_a_date(column: Column, position: int) -> InputError:
    return InputError(
        f"{column.cite(position)} is not a date as the other rows spell it. "
        "Correct the cell, or set --date-format."
    )


def parse_moments(column: Column, date_format: str | None = None) -> Moments:
    """Cells that are no date come back as NaT; only an ambiguous column is refused."""
    if date_format:
        moments = _by_format(column, date_format)
        if moments.dated.any() or not column.matches(r"^\d{4}-\d\d-\d\d").any():
            return moments

    iso = column.matches(r"^(?:1[7-9]|2[01])\d\d-\d\d-\d\d$")
    if iso.all():
        try:
            return Moments.zoneless(mask(column.text.cast(pa.date32())), "year first")
        except pa.ArrowInvalid:
            pass

    for digits, parse in [(r"\d{9,19}", _unix_times), (r"[1-7]\d{4}", _serial_days)]:
        counted = column.matches(rf"^{digits}(?:\.\d+)?$|^-{digits}$")
        if counted.sum() * 2 > column.matches(r"\d").sum():
            counted = column.matches(r"^-?\d+(?:\.\d+)?$")
            return parse(mask(pc.if_else(counted, column.text, None).cast(pa.float64())))

    day_text, seconds, offset = _split_clock(column.text)
    days, spelling = _days(column, day_text)
    return _at_clock(days, seconds, offset, spelling)


def with_clock(moments: Moments, clock: Column) -> Moments:
    """Give the cells that are bare dates the time of day in another column."""
    _, seconds, offset = _split_clock(clock.text)
    bare = moments.wall == moments.wall.astype("M8[D]")
    offset = np.where(bare & ~np.isnan(seconds), offset, moments.offset)
    return _at_clock(moments.wall, np.where(bare, seconds, 0), offset, moments.spelling)


def _within_years(seconds: np.ndarray) -> np.ndarray:
    years = 1970 + seconds / 31_556_952
    sound = (years > FIRST_YEAR) & (years < LAST_YEAR)
    return np.where(sound, np.where(sound, seconds, 0).astype(np.int64).astype("M8[s]"), NAT)


def _unix_times(counts: np.ndarray) -> Moments:
    size = np.nanmedian(np.abs(counts))
    per_second = 1000.0 ** np.searchsorted([1e10, 1e13, 1e16], size)
    wall = _within_years(np.floor(counts / per_second))
    return Moments(wall, np.zeros(len(wall)), "as Unix time")


def _serial_days(counts: np.ndarray) -> Moments:
    wall = _within_years(np.round((counts - 25_569) * 86_400))
    return Moments.zoneless(wall, "as spreadsheet day numbers")


def _by_format(column: Column, date_format: str) -> Moments:
    spelling = f"as {date_format}"
    try:
        if not re.search("%[HIXcz]", date_format):
            day_text, seconds, offset = _split_clock(column.text)
            days = pd.to_datetime(day_text.to_pandas(), format=date_format, errors="coerce")
            return _at_clock(days.to_numpy("M8[s]"), seconds, offset, spelling)
    except (ValueError, re.error) as error:
        raise InputError(
            f"--date-format {date_format}: {error}. Use codes as in %d/%m/%Y."
        ) from error

    def in_iso(cell: str) -> str:
        try:
            return datetime.strptime(cell, date_format).isoformat()
        except (ValueError, re.error):
            return ""

    text = pa.array([in_iso(cell) for cell in column.text.to_pylist()], pa.string())
    day_text, seconds, offset = _split_clock(text)
    return _at_clock(_days(column, day_text)[0], seconds, offset, spelling)


def _at_clock(days: np.ndarray, seconds: np.ndarray, offset: np.ndarray, spelling: str) -> Moments:
    wall = days.astype("M8[s]") + np.nan_to_num(seconds).astype(np.int64) * SECOND
    return Moments(wall, offset, spelling)


def _integers(text: pa.Array) -> np.ndarray:
    return looked_up(text, lambda word: int(word) if word.isdecimal() else np.nan)


def _split_clock(cells: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Each cell's date as text, its seconds since midnight, and its zone's offset."""
    text = pc.utf8_lower(pc.utf8_normalize(cells, "NFKC"))
    text = pc.replace_substring_regex(text, r"^(\d{8})[t ](\d\d)(\d\d)(\d\d)?", r"\1 \2:\3:\4")
    part = parts(pc.utf8_rtrim(text, ":"), CLOCK)
    hour, minute = _integers(part["hour"]), _integers(part["minute"])
    afternoon = looked_up(part["half"], lambda half: {"a": 0, "p": 12}.get(half, np.nan))
    hour = np.where(np.isnan(afternoon), hour, hour % 12 + afternoon)
    seconds = 3600 * hour + 60 * minute + np.nan_to_num(_integers(part["second"]))
    timed = (hour <= 24) & (minute < 60)

    east = looked_up(part["sign"], lambda sign: {"+": 1, "-": -1}.get(sign, np.nan))
    east *= 3600 * _integers(part["hours"]) + 60 * np.nan_to_num(_integers(part["minutes"]))
    named = 3600 * looked_up(part["zone"], lambda zone: ZONE_HOURS.get(zone, np.nan))

    day = pc.if_else(timed, pc.binary_join_element_wise(part["before"], part["year"], ""), text)
    return day, np.where(timed, seconds, np.nan), np.where(np.isnan(east), named, east)


def _days(column: Column, text: pa.Array) -> tuple[np.ndarray, str]:
    """The reading that fits the most cells, if it is the only one."""
    text = pc.replace_substring_regex(text, FILLER, " ")
    text = pc.replace_substring_regex(text, r"(\d)(?:st|nd|rd|th|er)\b", r"\1")
    text = pc.replace_substring_regex(text, r"^(\d\d?)(\pL{3,})(\d+)$", r"\1 \2 \3")

    year_first = pc.replace_substring_regex(text, r"^(\d{4})(\d\d)(\d\d)(?:\.0)?$", r"\1-\2-\3")
    year_last = pc.replace_substring_regex(text, r"^(\d\d)(\d\d)(\d{4})$", r"\1-\2-\3")
    first = parts(year_first, FIELDS)
    last = first if year_last.equals(year_first) else parts(year_last, FIELDS)
    readings = {
        "ymd": _assemble(first["a"], first["b"], first["c"]),
        "dmy": _assemble(last["c"], last["b"], last["a"]),
        "mdy": _assemble(last["c"], last["a"], last["b"]),
    }

    fits = {order: int((~np.isnat(days)).sum()) for order, days in readings.items()}
    best = [order for order in readings if fits[order] == max(fits.values())]
    if len(best) > 1:
        # In 15/01/24, the year is the end that changes less often from row to row.
        changes = {order: _year_changes(readings[order]) for order in best}
        best = [order for order in best if changes[order] == min(changes.values())]

    days = readings[best[0]]
    for rival in best[1:]:
        differs = days.view(np.int64) != readings[rival].view(np.int64)
        if differs.any():
            position = int(differs.argmax())
            options = " or ".join(repr(_format_of(column[position], order)) for order in best)
            raise InputError(
                f"{column.cite(position)} is ambiguous: {ORDERS[best[0]]} fits as well as "
                f"{ORDERS[rival]}. Set --date-format {options}."
            )
    return days, ORDERS[best[0]]


def _year_changes(days: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(days[~np.isnat(days)].astype("M8[Y]"))))


def _format_of(cell: str, order: str) -> str:
    """The strptime format that reads the date in `cell` in the given order."""
    fields = re.match(r"(\w+)(\W+)(\w+)(\W+)(\d+)", cell)
    if not fields:
        return "".join("%Y" if code == "y" else f"%{code}" for code in order)
    codes = [
        "%Y" if len(field) == 4 and code == "y" else "%b" if field.isalpha() else f"%{code}"
        for code, field in zip(order, fields.groups()[::2], strict=True)
    ]
    return codes[0] + fields[2] + codes[1] + fields[4] + codes[2]


def _year(word: str) -> float:
    """Two digits stand for the latest such year up to the next one."""
    if not word.isdecimal():
        return np.nan
    if len(word) == 2:
        latest = date.today().year + 1
        return latest - (latest - int(word)) % 100
    return int(word) if FIRST_YEAR <= int(word) < LAST_YEAR else np.nan


def _assemble(years: pa.Array, months: pa.Array, days: pa.Array) -> np.ndarray:
    year, day = looked_up(years, _year), _integers(days)
    month = looked_up(months, lambda word: int(word) if word.isdecimal() else month_number(word))
    sound = ~np.isnan(year + day) & (month >= 1) & (month <= 12)

    start = np.where(sound, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("M8[M]")
    dates = start.astype("M8[D]") + np.where(sound, day - 1, 0).astype("m8[D]")
    return np.where(sound & (dates.astype("M8[M]") == start), dates, NAT)
