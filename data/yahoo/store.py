"""One Parquet file for each symbol, replaced whole or not at all."""

import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pyarrow as pa

from walkcast.data.atomic import write_atomically
from walkcast.data.errors import WalkcastError
from walkcast.data.folders import cache_root

FORMAT = 1
FIELDS = ["open", "high", "low", "close", "adjusted", "volume", "unadjusted"]


class Damaged(WalkcastError):
    """The stored file cannot be read, so a fetch may replace it."""


@dataclass(frozen=True, eq=False)
class History:
    """Finished daily bars with the columns `FIELDS`. All but `unadjusted` allow for splits."""

    frame: pd.DataFrame
    fetched: pd.Timestamp
    calendar: str | None
    currency: str | None


def store_folder() -> Path:
    return cache_root() / "yahoo"


def store_path(symbol: str) -> Path:
    return store_folder() / f"{quote(symbol, safe='^=&')}.parquet"


def read_history(symbol: str) -> History | None:
    from pyarrow.parquet import ParquetFile

    path = store_path(symbol)
    try:
        table = ParquetFile(
            pa.BufferReader(path.read_bytes()), page_checksum_verification=True
        ).read()
        facts = json.loads(table.schema.metadata[b"walkcast"])
        if facts["format"] != FORMAT:
            raise WalkcastError(
                f"{path} is in store format {facts['format']}, and this walkcast reads {FORMAT}. "
                "Upgrade walkcast, or delete the file."
            )
        frame = table.to_pandas()[FIELDS]
        return History(frame, pd.Timestamp(facts["fetched"]), facts["calendar"], facts["currency"])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Damaged(f"{path} is damaged. Run: walkcast data fetch {symbol}") from error


def write_history(symbol: str, history: History) -> None:
    from pyarrow.parquet import write_table

    facts = {
        "format": FORMAT,
        "fetched": history.fetched.isoformat(),
        "calendar": history.calendar,
        "currency": history.currency,
    }
    table = pa.Table.from_pandas(history.frame)
    table = table.replace_schema_metadata(table.schema.metadata | {b"walkcast": json.dumps(facts)})
    buffer = pa.BufferOutputStream()
    write_table(table, buffer, write_page_checksum=True)
    write_atomically(store_path(symbol), buffer.getvalue().to_pybytes())
