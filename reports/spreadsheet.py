"""The one CSV writer: full precision, ISO dates, and text that no spreadsheet will run."""

import csv
import io
import re
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from walkcast.reports.packed import Packed, parts

ROWS_AT_ONCE = 250_000
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
NEEDS_QUOTES = re.compile(r'[",\r\n]')


def to_csv(frame: pd.DataFrame) -> str:
    """The table without its index. Text that would run as a formula gets a leading apostrophe."""
    sink = io.BytesIO()
    _write(frame, sink)
    return sink.getvalue().decode()


def write_csv(table: pd.DataFrame | Packed, path: str | Path) -> None:
    """`to_csv` straight to a UTF-8 file, in little memory."""
    with Path(path).open("wb") as sink:
        for frame in parts(table):
            _write(frame, sink)


def _write(frame: pd.DataFrame, sink: BinaryIO) -> None:
    if not sink.tell():
        header = io.StringIO()
        csv.writer(header, lineterminator="\r\n").writerow(_inert(str(name)) for name in frame)
        sink.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")

    for start in range(0, len(frame), ROWS_AT_ONCE):
        columns = [_arrow(column) for _, column in frame.iloc[start : start + ROWS_AT_ONCE].items()]
        # Arrow quotes all text or none.
        quoted = any(
            NEEDS_QUOTES.search(text)
            for column in columns
            if isinstance(column, pa.DictionaryArray)
            for text in column.dictionary.to_pylist()
        )
        pyarrow.csv.write_csv(
            pa.table(columns, names=[str(number) for number in range(len(columns))]),
            sink,
            pyarrow.csv.WriteOptions(
                include_header=False, quoting_style="needed" if quoted else "none"
            ),
        )


def _arrow(column: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column, from_pandas=True)
    if pd.api.types.is_datetime64_dtype(column):
        dates = pa.array(column, from_pandas=True)
        whole_days = (column.isna() | (column == column.dt.normalize())).all()
        return dates.cast(pa.date32()) if whole_days else dates

    codes, values = pd.factorize(column)
    return pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=codes < 0),
        pa.array([_inert(str(value)) for value in values], pa.string()),
    )


def _inert(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text
