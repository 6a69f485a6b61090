"""Reporting an exception in a user's strategy as bad input."""

import pandas as pd

from walkcast.data.errors import InputError, users_line


def blame(strategy: str, date: pd.Timestamp, error: Exception) -> InputError:
    """An error that names the day and the innermost line of the user's own code."""
    place = users_line(error)
    return InputError(f"{strategy} failed on {date.date()}{place}: {type(error).__name__}: {error}")
