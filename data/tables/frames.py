"""DataFrames, as the sheet that saving them would give."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from walkcast.data.tables.limits import check_size
from walkcast.data.tables.sheet import Sheet


def from_frame(frame: pd.DataFrame, place: str) -> Sheet:
    """The index comes first, and each level of the column labels makes a header row."""
    check_size(place, rows=len(frame), columns=frame.shape[1])
    levels = frame.columns.nlevels
    labelled: list[tuple[Sequence[Any], pd.Series]] = []
    if not isinstance(frame.index, pd.RangeIndex):
        for level, name in enumerate(frame.index.names):
            labels = [name, *[""] * (levels - 1)]
            labelled.append((labels, pd.Series(frame.index.get_level_values(level))))
    labelled += [(name if levels > 1 else [name], values) for name, values in frame.items()]

    cells, typed = [], []
    for names, values in labelled:
        header = pa.array(["" if name is None else str(name).strip() for name in names])
        text, numeric = spell(values)
        cells.append(pa.concat_arrays([header, text]))
        typed.append(np.r_[np.zeros(levels, bool), numeric])
    return Sheet(place, "", cells, typed)


def spell(values: pd.Series) -> tuple[pa.Array, np.ndarray]:
    """The values as text that loses no digit, and which of them were numbers."""
    if values.dtype.kind in "fiub":
        numbers = values.astype("Int8") if values.dtype.kind == "b" else values
        text, numeric = pa.array(numbers), np.ones(len(values), bool)
    else:
        text, numeric = pa.array(values.astype("str")), np.zeros(len(values), bool)
        if values.dtype == object:
            kinds = list(map(type, values.to_numpy()))
            is_number = {kind: issubclass(kind, Real) for kind in set(kinds)}
            numeric = np.fromiter(map(is_number.get, kinds), bool)

    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    return pc.utf8_trim_whitespace(text.cast(pa.string())).fill_null(""), numeric
