"""Where output goes. Nothing that exists is ever overwritten."""

import os
from datetime import datetime
from itertools import count
from pathlib import Path

from walkcast.data.errors import InputError

RUNS = Path("runs")


def check_free(folder: Path | None) -> None:
    """Refuse, before any work is done, a folder that `claim` would refuse afterwards."""
    nearest = next(path for path in _lineage(folder or RUNS) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is not a folder that can be written to. Choose another --out.")
    if folder and folder.is_dir() and any(folder.iterdir()):
        raise InputError(f"{folder} already holds files. Choose a new or empty folder.")


def claim(folder: Path | None, name: str = "run") -> Path:
    """Make the folder, or else a new one under `runs/` that is named by the time."""
    check_free(folder)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    stem = f"{datetime.now():%Y-%m-%d-%H%M%S}-{name}"
    for number in count(1):
        folder = RUNS / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            continue
    assert folder
    return folder


def _lineage(folder: Path) -> list[Path]:
    return [folder, *folder.absolute().parents]
