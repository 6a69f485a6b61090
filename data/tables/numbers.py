"""Numbers in any ordinary spelling. One decimal mark holds for a whole column."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from walkcast.data.errors import InputError
from walkcast.data.tables.sheet import Column, Sheet, looked_up, mask, parts

POWERS = {
    **dict.fromkeys(["K", "k", "Tsd"], 3),
    **dict.fromkeys(["M", "m", "mn", "Mio", "mln"], 6),
    **dict.fromkeys(["B", "b", "bn", "Md", "Mrd", "mld"], 9),
    **{"T": 12, "Cr": 7, "万": 4, "萬": 4, "亿": 8, "億": 8, "%": -2, "": 0},
}
SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
# Ł and 」 are what other code pages make of the one byte that Western ones use for £.
CURRENCY = (
    r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|GBp|Rs\.?|Rp|R|kr\.?|zł|Kč|Ft|TL|Fr\.|руб\.?|[p円元원Ł」])"
)
NUMBER = (
    rf"^(?P<before>[-+(]?) ?{CURRENCY}? ?(?P<after>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[eE](?P<exponent>[-+]?\d{1,3}))? ?"
    rf"(?:(?P<power>{'|'.join(filter(None, POWERS))})\.?)? ?{CURRENCY}?(?P<behind>[-)]?)$"
)
GLANCE = 20
UNGROUPED_THOUSANDS = r"^\d{4,}$"
COULD_BE_GROUPED = r"^[-+]?(?:\d*|[1-9]\d{0,2}\.\d{3})$"


def _digits_pattern(decimal: str) -> str:
    """Thousands come in threes, or in the Indian twos and a three."""
    group = "[,' ]" if decimal == "." else "[.' ]"
    western = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    return rf"^(?:\d*|{western}{indian})(?:[{decimal}]\d+)?$"


def _floats(text: pa.Array, keep: np.ndarray) -> np.ndarray:
    chosen = pc.if_else(pa.array(keep), text, None)
    return chosen.cast(pa.float64()).to_numpy(zero_copy_only=False)


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column under each decimal mark. A cell that is no number under a mark reads as NaN."""

    column: Column

    @cached_property
    def present(self) -> np.ndarray:
        return ~self.column.missing()

    @cached_property
    def plain(self) -> np.ndarray | None:
        """The values, if every cell is spelled as a program would spell it."""
        try:
            return _floats(self.column.text, self.present)
        except pa.ArrowInvalid:
            return None

    @cached_property
    def readings(self) -> dict[str, np.ndarray]:
        text = pc.utf8_normalize(self.column.text, "NFKC")
        text = pc.replace_substring_regex(text, "[−–]", "-")
        text = pc.replace_substring(text, "’", "'")
        part = parts(text, NUMBER)

        signs = pc.binary_join_element_wise(part["before"], part["after"], part["behind"], "")
        sign = looked_up(signs, lambda marks: SIGNS.get(marks, np.nan))
        power = looked_up(part["power"], POWERS.__getitem__)
        power += looked_up(part["exponent"], lambda digits: int(digits or 0))
        exponent = pa.array(power.astype(int)).cast(pa.string())
        spelled = mask(pc.not_equal(part["digits"], ""))

        readings = {}
        for decimal in ".,":
            fits = mask(pc.match_substring_regex(part["digits"], _digits_pattern(decimal)))
            bare = pc.replace_substring_regex(part["digits"], rf"[^\d{decimal}]", "")
            bare = pc.binary_join_element_wise(pc.replace_substring(bare, ",", "."), exponent, "e")
            readings[decimal] = sign * _floats(bare, fits & spelled)
        readings[","] = np.where(self.column.typed, readings["."], readings[","])
        return readings

    @cached_property
    def own_mark(self) -> str | None:
        """The mark that the column itself proves, by fitting more of its cells."""
        if self.column.typed[self.present].all():
            return None
        if self.plain is not None:
            # The first few cells nearly always tell.
            filled = np.flatnonzero(self.present)
            groupable = (
                self.column.take(cells).matches(COULD_BE_GROUPED).all()
                for cells in np.split(filled, [GLANCE])
            )
            return None if all(groupable) else "."
        point, comma = (np.isfinite(values).sum() for values in self.readings.values())
        return None if point == comma else "." if point > comma else ","

    def doubt(self) -> int | None:
        """The first cell that the two marks read differently."""
        if self.column.typed[self.present].all():
            return None
        if self.plain is not None:
            differs = mask(pc.match_substring(self.column.text, ".")) & self.present
            differs &= ~self.column.typed
        else:
            point, comma = self.readings.values()
            differs = ~np.isclose(point, comma, rtol=0, atol=0, equal_nan=True)
        return int(differs.argmax()) if differs.any() else None

    def under(self, decimal: str) -> np.ndarray:
        values = self.plain if decimal == "." and self.plain is not None else self.readings[decimal]
        return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True, eq=False)
class Parsed:
    """A column's values. Missing cells are NaN, and so are the `bad` ones."""

    column: Column
    values: np.ndarray
    bad: np.ndarray
    decimal: str

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The values at `positions`, none of which may be bad."""
        if self.bad[positions].any():
            raise InputError(
                f"{self.column.cite(positions[self.bad[positions]][0])} is not a number with "
                f"{self.decimal!r} as its decimal mark. Correct the cell, or set --decimal."
            )
        return self.values[positions]


def parse_columns(
    sheet: Sheet, columns: list[Column], witnesses: Iterable[Column], decimal: str | None
) -> list[Parsed]:
    """Read each column by `decimal`, or its own mark, or the mark of the rest of the sheet.

    `witnesses` are the unused columns, consulted only when `columns` leave a doubt.
    """
    numbers = [Numbers(column) for column in columns]
    marks = [decimal or each.own_mark for each in numbers]

    undecided = (each for each, mark in zip(numbers, marks, strict=True) if mark is None)
    doubtful = [each for each in undecided if each.doubt() is not None]
    shared = "."
    if doubtful:
        proven = set(filter(None, marks))
        shared = _shared_mark(sheet, doubtful, proven, [*columns, *witnesses])

    parsed = []
    for each, mark in zip(numbers, marks, strict=True):
        values = each.under(mark or shared)
        parsed.append(Parsed(each.column, values, each.present & np.isnan(values), mark or shared))
    return parsed


def _shared_mark(
    sheet: Sheet, doubtful: list[Numbers], proven: set[str], columns: list[Column]
) -> str:
    if not proven:
        for each in map(Numbers, columns):
            if each.own_mark and np.isfinite(each.under(each.own_mark)[each.present]).all():
                proven.add(each.own_mark)
    if len(proven) == 1:
        return proven.pop()

    # Programs write bare points: between commas, or between tabs beside ungrouped thousands.
    by_program = not sheet.quoted and all(each.plain is not None for each in doubtful)
    ungrouped = any(column.matches(UNGROUPED_THOUSANDS).any() for column in columns)
    if (
        not proven
        and by_program
        and (sheet.separator == "," or (sheet.separator == "\t" and ungrouped))
    ):
        return "."

    raise InputError(
        f"{doubtful[0].column.cite(doubtful[0].doubt() or 0)} is ambiguous: its mark may part "
        "decimals or thousands. Set --decimal . or --decimal ,"
    )
