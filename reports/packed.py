"""A long table kept as Parquet in memory, for runs whose weights would not fit as a DataFrame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile, ParquetWriter, read_schema

MARK = b"walkcast.packed"


@dataclass(frozen=True, eq=False)
class Packed:
    """An ordinary Parquet file whose row groups are the parts that it was made of."""

    content: bytes = field(repr=False)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        file = ParquetFile(pa.BufferReader(self.content))
        for number in range(file.num_row_groups):
            yield file.read_row_group(number).to_pandas()


class Packer:
    """Takes parts with the same columns and types, and keeps none of them."""

    def __init__(self) -> None:
        self._sink = pa.BufferOutputStream()
        self._writer: ParquetWriter | None = None

    def add(self, part: pd.DataFrame) -> None:
        table = pa.Table.from_pandas(part, preserve_index=False)
        schema = table.schema.with_metadata(table.schema.metadata | {MARK: b""})
        self._writer = self._writer or ParquetWriter(self._sink, schema)
        self._writer.write_table(table, row_group_size=max(len(part), 1))

    def packed(self) -> Packed:
        assert self._writer
        self._writer.close()
        return Packed(self._sink.getvalue().to_pybytes())


def parts(table: pd.DataFrame | Packed) -> Iterable[pd.DataFrame]:
    return table if isinstance(table, Packed) else [table]


def whole(table: pd.DataFrame | Packed) -> pd.DataFrame:
    return pd.read_parquet(pa.BufferReader(table.content)) if isinstance(table, Packed) else table


def write_parquet(table: pd.DataFrame | Packed, path: Path, index: bool) -> None:
    if isinstance(table, Packed):
        path.write_bytes(table.content)
    else:
        table.to_parquet(path, index=index)


def read_parquet(path: Path) -> pd.DataFrame | Packed:
    """What was written packed stays packed."""
    packed = MARK in (read_schema(path).metadata or {})
    return Packed(path.read_bytes()) if packed else pd.read_parquet(path)
