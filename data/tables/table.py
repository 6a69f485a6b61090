"""Small tables with named columns: positions, rates, headlines."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from walkcast.data.errors import InputError
from walkcast.data.tables.dates import NO_END, not_a_date, parse_moments
from walkcast.data.tables.files import open_sheets
from walkcast.data.tables.frames import from_frame
from walkcast.data.tables.months import unaccented
from walkcast.data.tables.numbers import parse_columns
from walkcast.data.tables.sheet import Column, Sheet, mask

Wanted = Iterable[str] | Mapping[str, Sequence[str]]


def fold(name: str) -> str:
    """A column's name without case, accents, spaces or punctuation."""
    return re.sub(r"[^\w%]|_", "", unaccented(name))


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under a header. Each Series is indexed by the file's row numbers."""

    sheet: Sheet
    header: list[str]
    found: dict[str, int]
    positions: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    def __contains__(self, name: str) -> bool:
        return name in self.found

    def column(self, name: str) -> Column:
        index = self.found[name]
        return self.sheet.column(index, self.header[index], self.positions)

    def text(self, name: str) -> pd.Series:
        return self._series(name, self.column(name).text.to_pylist())

    def numbers(self, name: str, decimal: str | None = None) -> pd.Series:
        """Floats, NaN for a blank cell. `5%` is 0.05."""
        (parsed,) = parse_columns(self.sheet, [self.column(name)], [], decimal)
        return self._series(name, parsed.at(np.arange(len(self))))

    def dates(self, name: str, date_format: str | None = None, ends: bool = False) -> pd.Series:
        """Zoneless midnights, NaT for a blank cell. Among `ends`, 9999-12-31 is a blank too."""
        column = self.column(name)
        if ends:
            column = replace(column, text=pc.if_else(column.matches(NO_END), "", column.text))
        moments = parse_moments(column, date_format)
        bad = ~moments.dated & ~column.missing()
        if bad.any():
            raise not_a_date(column, int(bad.argmax()))
        return self._series(name, moments.wall.astype("M8[D]").astype("M8[us]"))

    def _series(self, name: str, values: np.ndarray | list[str]) -> pd.Series:
        return pd.Series(values, pd.Index(self.positions + 1, name="row"), name=name)


def read_table(
    source: str | Path | pd.DataFrame,
    required: Wanted,
    optional: Wanted = (),
    encoding: str | None = None,
) -> Table:
    """The table under the first row that names every `required` column.

    Columns are given as names, or as a mapping from each name to its spellings, best first.
    Titles, blank rows and repeats of the header are left out.
    """
    needed = _spellings(required)
    spellings = needed | _spellings(optional)
    if isinstance(source, pd.DataFrame):
        sheets = [from_frame(source, "The DataFrame")]
    else:
        sheets = open_sheets(Path(source).expanduser(), encoding)

    for sheet in sheets:
        for position, header in enumerate(sheet.head()):
            folded = [fold(cell) for cell in header]
            found = {
                name: hits[0]
                for name, words in spellings.items()
                if (hits := [folded.index(word) for word in words if word in folded])
            }
            if needed.keys() <= found.keys():
                return Table(sheet, header, found, _body(sheet, position, header))

    raise InputError(
        f"{sheets[0].place} has no header row with the columns {', '.join(needed)}. Add one."
    )


def _spellings(wanted: Wanted) -> dict[str, list[str]]:
    words = wanted if isinstance(wanted, Mapping) else {name: [name] for name in wanted}
    return {name: [fold(word) for word in each] for name, each in words.items()}


def _body(sheet: Sheet, header_position: int, header: list[str]) -> np.ndarray:
    positions = np.flatnonzero(sheet.filled())
    positions = positions[positions > header_position]

    repeats = np.ones(len(sheet), bool)
    for cells, name in zip(sheet.cells, header, strict=True):
        repeats &= mask(pc.equal(cells, name))
    positions = positions[~repeats[positions]]

    sheet.refuse_overflow(positions, sheet.width(header_position))
    return positions
