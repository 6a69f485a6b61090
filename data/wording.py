"""Pieces of notes and messages."""

import numpy as np
import pandas as pd


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day(moment: np.datetime64 | pd.Timestamp) -> str:
    return pd.Timestamp(moment).date().isoformat()


def tally(days: np.ndarray, noun: str, what: str) -> tuple[str, ...]:
    """A note such as `3 rows without a close dropped (first 2020-01-02)`, or none."""
    if not len(days):
        return ()
    first = "first " if len(days) > 1 else ""
    return (f"{count(len(days), noun)} {what} ({first}{day(days.min())})",)
