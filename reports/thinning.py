"""How much of a large run goes into its page. Figures and CSV files always use all of it."""

import math
from collections.abc import Sequence

import numpy as np

from walkcast.reports.panel import Array

MOST_SYMBOLS = 50
MOST_VIEWS = 3000


def shown_symbols(symbols: Sequence[str], views_each: int) -> list[str]:
    """The symbols that get charts and rows of their own."""
    return list(symbols[: min(MOST_SYMBOLS, max(MOST_VIEWS // max(views_each, 1), 1))])


def allowance(budget: int, series: int) -> int:
    """The points that each of so many series may have."""
    return max(budget // max(series, 1), 5)


def every_nth(length: int, most: int) -> Array:
    """About `most` evenly spaced positions, the first and the last among them."""
    return np.unique(np.r_[np.arange(0, length, max(math.ceil(length / most), 1)), length - 1])


def spacing_note(length: int, most: int) -> str:
    step = math.ceil(length / most)
    return f" Drawn at one date in {step} to keep the page small." if step > 1 else ""


def symbols_note(shown: Sequence[str], total: int, file: str) -> str:
    if len(shown) == total:
        return ""
    return f" Only the first {len(shown)} of {total} symbols are here: {file} has them all."
