"""CSV and its kin."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from walkcast.data.errors import InputError
from walkcast.data.tables.limits import check_size
from walkcast.data.tables.sheet import HEAD_ROWS, Sheet

ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "gbk", "cp1251", "cp1250", "shift_jis", "cp950"),
]
SEPARATORS = "\t;|,"
BATCH = 500
LONE_VALUE = re.compile(r"[^\t;|\d]*\d[^\t;|]*")


def read_delimited(content: bytes, place: str, encoding: str | None) -> Sheet:
    text = _decode(content, place, encoding)
    if not text.strip():
        raise InputError(f"{place} is empty. Export it again.")
    if re.match(r'\s*(<!doctype|<html|<\?xml|\[?\s*\{\s*")', text, re.IGNORECASE):
        raise InputError(f"{place} is HTML, XML or JSON, not a table. Export it as CSV.")
    check_size(place, rows=text.count("\n"))

    sample = text[:100_000].splitlines()[:HEAD_ROWS]
    separator = _separator(sample)
    rows = _rows(text, separator, place)
    widths = rows.value_lengths().to_numpy()
    check_size(place, rows=len(rows), columns=int(widths.max()))

    values = pc.utf8_trim_whitespace(rows.flatten())
    starts = rows.offsets.to_numpy()[:-1]
    cells = [
        values.take(pa.array(starts + index, mask=widths <= index)).fill_null("")
        for index in range(widths.max())
    ]
    return Sheet(
        place,
        "",
        cells,
        widths=widths,
        separator=separator,
        quoted=any(re.search(r'"[\d.,]+"', line) for line in sample[-3:]),
        open_ended=text[-1] not in "\r\n",
    )


def _decode(content: bytes, place: str, encoding: str | None) -> str:
    allowed = [encoding] if encoding else ENCODINGS
    matches = from_bytes(content, cp_isolation=allowed, steps=1, threshold=float("inf"))
    # They come best first, but tables look like no language, and valid UTF-8 is no accident.
    match = max(
        matches, key=lambda each: ("\0" not in str(each), each.encoding == "utf_8"), default=None
    )
    if match is None or "\0" in str(match):
        raise InputError(
            f"{place} is not {encoding or 'readable'} text, a workbook or Parquet. "
            "Export it as CSV, or name its --encoding."
        )
    return str(match).lstrip("\ufeff").rstrip("\x1a")


def _separator(sample: list[str]) -> str:
    """The mark that sets the most values apart, and then splits the most rows."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in csv.reader(sample, delimiter=separator) if len(row) > 1]
        return sum(bool(LONE_VALUE.fullmatch(cell)) for row in rows for cell in row), len(rows)

    present = [mark for mark in SEPARATORS if any(mark in line for line in sample)]
    if len(present) > 1:
        return max(present, key=merit)
    return present[0] if present else " "


def _rows(text: str, separator: str, place: str) -> pa.Array:
    """Each row as a list of cells. Text without quotes needs no parser."""
    if '"' in text or separator == " ":
        return pa.concat_arrays(list(_batches(text, separator, place)))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return pc.split_pattern(pc.split_pattern(pa.array([text]), "\n").flatten(), separator)


def _batches(text: str, separator: str, place: str) -> Iterator[pa.Array]:
    """A batch of rows at a time, so that few Python strings live at once."""
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        while batch := list(islice(reader, BATCH)):
            yield pa.array(batch, pa.list_(pa.string()))
            done, last = done + len(batch), batch[-1]
    except csv.Error as error:
        raise InputError(
            f"{place}, line {reader.line_num}: {error}. Look for an unclosed quote above it."
        ) from error

    # An unclosed quote swallows the rest of the file into the last cell.
    if last and last[-1] and text.endswith('"' + last[-1].replace('"', '""')):
        raise InputError(
            f"{place}, row {done}: a quote is never closed, as in a truncated file. "
            "Export it again."
        )
