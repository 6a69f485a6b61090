"""The largest tables that are read."""

from walkcast.data.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 100_000_000


def check_size(place: str, *, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    for amount, limit, unit in [
        (size, MAX_BYTES, "bytes"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ]:
        if amount > limit:
            raise InputError(
                f"{place} is over the limit of {limit:,} {unit}. Split it into smaller files."
            )
