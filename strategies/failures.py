"""Reporting an exception in a user's strategy as bad input."""

import traceback
from pathlib import Path

import pandas as pd

from walkcast.data.errors import InputError


def blame(strategy: str, date: pd.Timestamp, error: Exception) -> InputError:
    """An error that names the day and the innermost line of the user's own code."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        if "site-packages" not in file.parts and file.parent != Path(__file__).parent:
            place = f" at {file.name}, line {line}" if file.suffix != ".pyx" else place
    return InputError(f"{strategy} failed on {date.date()}{place}: {type(error).__name__}: {error}")
