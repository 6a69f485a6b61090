"""The run folder on disk.

The CSV files are for people and other programs. `tables/` holds the same rows and the bars as
Parquet, which is what a run is opened from. run.json is written last, and marks the folder whole.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from walkcast import reports
from walkcast.data import Bars, InputError, WalkcastError
from walkcast.data.atomic import write_atomically
from walkcast.destination import claim
from walkcast.reports import Assessment, Tables
from walkcast.reports.packed import Packed, read_parquet, write_parquet

FORMAT = 1
AS_CSV = ("forecasts", "weights", "fills", "equity", "trades", "repeats", "repeat_performance")
TEARSHEET = "tearsheet.html"


def write_folder(
    folder: Path,
    tables: Tables,
    bars: Sequence[Bars],
    assessment: Assessment,
    tearsheet: bool | None,
) -> Path:
    frames = {
        field.name: frame
        for field in fields(tables)
        if isinstance(frame := getattr(tables, field.name), pd.DataFrame | Packed)
    }
    frames["bars"] = pd.concat({own.symbol: own.frame for own in bars}, names=["symbol"])
    figures = {"metrics": assessment.metrics, "performance": assessment.performance}
    sheets = {name: frames.get(name) for name in AS_CSV} | figures | assessment.extras

    with writing(folder := claim(folder)):
        (folder / "tables").mkdir()
        for name, frame in frames.items():
            write_parquet(frame, folder / "tables" / f"{name}.parquet", index=name == "bars")
        for name, sheet in sheets.items():
            if sheet is not None:
                reports.write_csv(sheet, folder / f"{name}.csv")
        info = json.dumps(
            {"format": FORMAT, **tables.info, "tables": list(frames)}, indent=1, ensure_ascii=False
        )
        write_atomically(folder / "run.json", info.encode())
    return write_report(folder, tables, assessment, tearsheet)


def write_report(
    folder: Path, tables: Tables, assessment: Assessment, tearsheet: bool | None
) -> Path:
    if tearsheet is None:
        models = set(tables.info["models"]) - {"naive", "drift"}
        tearsheet = len(models) > 1 or (folder / TEARSHEET).exists()
    sheet = reports.tearsheet(tables, assessment) if tearsheet else None

    with writing(folder):
        if sheet:
            write_atomically(folder / TEARSHEET, sheet.encode())
        page = reports.render(tables, assessment, TEARSHEET if sheet else None)
        write_atomically(folder / "report.html", page.encode())
    return folder / "report.html"


def read_folder(folder: Path) -> tuple[Tables, tuple[Bars, ...]]:
    if not (folder / "run.json").is_file():
        raise InputError(f"{folder} is not a run folder: it has no run.json.")
    try:
        info = json.loads((folder / "run.json").read_bytes())
        if (found := info.pop("format")) > FORMAT:
            raise InputError(f"{folder} has format {found}, from a newer walkcast. Upgrade.")

        frames: dict[str, Any] = {
            name: read_parquet(folder / "tables" / f"{name}.parquet") for name in info.pop("tables")
        }
        bars = tuple(
            Bars(symbol, frame.droplevel("symbol"), about["calendar"], about["currency"])
            for symbol, frame in frames.pop("bars").groupby("symbol", sort=False)
            for about in [info["data"][symbol]]
        )
        return Tables(**frames, info=info), bars
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder} is damaged, or is not a walkcast run: {error!r}.") from error


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WalkcastError(f"{folder} could not be written: {error.strerror or error}.") from error
