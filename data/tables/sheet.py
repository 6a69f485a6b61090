"""The one shape that every kind of table is brought to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from walkcast.data.errors import InputError

HEAD_ROWS = 200
MISSING = pa.array(
    [
        *("", "-", "--", "---", "–", "—", ".", "..", "?"),
        *("null", "none", "nan", "nat", "na", "<na>", "n/a", "n.a.", "n/d", "nd", "k.a."),
        *("#n/a", "#n/a n/a", "#nv", "holiday", "closed", "market closed"),
    ]
)


def mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def parts(text: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """What each named group of `pattern` matches in each cell; blank if the cell does not fit."""
    found = pc.extract_regex(text, pattern)
    return {
        field.name: cells.fill_null("")
        for field, cells in zip(found.type, found.flatten(), strict=True)
    }


def looked_up(text: pa.Array, meaning: Callable[[str], float]) -> np.ndarray:
    """The `meaning` of each cell, worked out once for each distinct one."""
    coded = text.dictionary_encode()
    meanings = np.array([meaning(word) for word in coded.dictionary.to_pylist()], float)
    return meanings[coded.indices.to_numpy()]


@dataclass(frozen=True, eq=False)
class Column:
    """Trimmed text cells, and the row that each came from.

    `typed` marks cells that their source held as numbers, whose point is surely a decimal point.
    """

    place: str
    name: str
    text: pa.Array
    rows: np.ndarray
    typed: np.ndarray

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, position: int) -> str:
        return self.text[int(position)].as_py()

    def take(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            text=self.text.take(positions),
            rows=self.rows[positions],
            typed=self.typed[positions],
        )

    def matches(self, pattern: str) -> np.ndarray:
        return mask(pc.match_substring_regex(self.text, pattern))

    def missing(self) -> np.ndarray:
        return mask(pc.is_in(pc.ascii_lower(self.text), MISSING))

    def cite(self, position: int) -> str:
        """The start of a message about one cell."""
        return f"{self.place}, row {self.rows[position]}: {self[position][:40]!r} under {self.name}"


@dataclass(frozen=True, eq=False)
class Sheet:
    """Every cell of a table, titles and header included. Position 0 is row 1.

    `name` is that of a workbook's sheet, and otherwise blank.
    The last four fields describe delimited text: how many cells each row had, what parted them,
    whether any was in quotes, and whether the last row lacks its line break.
    """

    place: str
    name: str
    cells: list[pa.Array]
    typed: list[np.ndarray] | None = None
    widths: np.ndarray | None = None
    separator: str | None = None
    quoted: bool = False
    open_ended: bool = False

    def __len__(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    def row(self, position: int) -> list[str]:
        return [column[int(position)].as_py() for column in self.cells]

    def head(self) -> Iterator[list[str]]:
        """The rows among which a header is sought."""
        return map(self.row, range(min(len(self), HEAD_ROWS)))

    def column(self, index: int, name: str, positions: np.ndarray) -> Column:
        typed = self.typed[index][positions] if self.typed else np.zeros(len(positions), bool)
        text = self.cells[index].take(positions)
        return Column(self.place, name or f"column {index + 1}", text, positions + 1, typed)

    def filled(self, first_column: int = 0) -> np.ndarray:
        """Which rows hold anything from `first_column` on."""
        found = np.zeros(len(self), bool)
        for column in self.cells[first_column:]:
            found |= mask(pc.not_equal(column, ""))
        return found

    def width(self, position: int) -> int:
        return len(self.cells) if self.widths is None else int(self.widths[position])

    def refuse_overflow(self, positions: np.ndarray, width: int) -> None:
        """A row with more cells than its header has shifted them, so none can be trusted."""
        overflowing = positions[self.filled(width)[positions]]
        if len(overflowing):
            raise InputError(
                f"{self.place}, row {overflowing[0] + 1} has more cells than the header's {width}. "
                f"Put quotes around any cell that holds a {self.separator!r}."
            )
