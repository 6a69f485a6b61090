"""Opening a file of any kind. Its first bytes tell the kind; its name does not."""

import gzip
import io
import re
import zipfile
import zlib
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from walkcast.data.errors import InputError
from walkcast.data.tables.delimited import read_delimited
from walkcast.data.tables.frames import from_frame, spell
from walkcast.data.tables.limits import MAX_BYTES, check_size
from walkcast.data.tables.sheet import Sheet

SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".gz"}


def open_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """The file's table, or each sheet of a workbook that holds anything."""
    place = str(path)
    try:
        check_size(place, size=path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{place}: no such file.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise _damaged(place, "gzip", error) from error
    except OSError as error:
        raise InputError(f"{place} cannot be read: {error.strerror}.") from error
    check_size(place, size=len(content))

    if content.startswith(b"PAR1"):
        return [_read_parquet(content, place)]
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(content, place)
    return [read_delimited(content, place, encoding)]


def _damaged(place: str, kind: str, error: Exception) -> InputError:
    reason = str(error).partition("\n")[0][:120]
    return InputError(f"{place} is truncated or no {kind} file ({reason}). Export it again.")


def _read_parquet(content: bytes, place: str) -> Sheet:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(content))
        check_size(place, rows=file.metadata.num_rows, columns=file.metadata.num_columns)
        return from_frame(file.read().to_pandas(), place)
    except (pa.ArrowException, OSError) as error:
        raise _damaged(place, "Parquet", error) from error


def _read_workbook(content: bytes, place: str) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            _check_unpacked_size(content, place)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {
            name: _grid(workbook.get_sheet_by_name(name, load_merged_cells=False))
            for name in workbook.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise _damaged(place, "workbook", error) from error

    grids = {name: grid for name, grid in grids.items() if grid.size}
    if not grids:
        raise InputError(f"{place} is empty. Export it again.")

    sheets = []
    for name, grid in grids.items():
        spelled = [spell(pd.Series(values, dtype=object)) for values in grid.T]
        cells, typed = map(list, zip(*spelled, strict=True))
        own_place = f"{place}, sheet {name}" if len(grids) > 1 else place
        sheets.append(Sheet(own_place, name, cells, typed))
    return sheets


def _grid(worksheet: Any) -> np.ndarray:
    if not worksheet.width:
        return np.empty((0, 0))
    values = np.fromiter(chain.from_iterable(worksheet.iter_rows()), object)
    return values.reshape(-1, worksheet.width)


def _check_unpacked_size(content: bytes, place: str) -> None:
    """A sheet is loaded as one rectangle, so a lone cell in a far corner counts in full."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(place, size=sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        with archive.open(name) as member:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
        if corner:
            columns = sum(26**at * (letter - 64) for at, letter in enumerate(corner[1][::-1]))
            check_size(place, rows=int(corner[2]), columns=columns)
