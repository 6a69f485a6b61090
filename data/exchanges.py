"""Telling exchanges apart by their holidays, for symbols whose source names none."""

import numpy as np
from numpy.typing import NDArray

MOST_EXTRA = 0.004
"""The share of its dates on which a symbol may trade while its exchange seems shut."""

MOST_MISSING = 0.1
"""The share of its exchange's dates that it may miss, as halts do."""

LEAST_SHARED = 0.75
FEWEST_HOLIDAYS = 3
"""The share and the number of their missing dates that two symbols share if these are holidays."""


def exchanges(traded: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A number per symbol from a table of dates by symbols, equal for those that trade together.

    It decides only what is compared with what. Markets with the same holidays can still close
    hours apart, so it never decides what a forecast may see.
    """
    listed = np.maximum.accumulate(traded) & np.maximum.accumulate(traded[::-1])[::-1]
    numbers = np.zeros(traded.shape[1], np.intp)
    waiting = np.argsort(-traded.sum(axis=0), kind="stable")

    while len(waiting):
        leader, theirs = traded[:, waiting[:1]], traded[:, waiting]
        both = listed[:, waiting[:1]] & listed[:, waiting]
        dates = (both & (leader | theirs)).sum(axis=0)
        extra, missing = (
            (both & theirs & ~leader).sum(axis=0),
            (both & leader & ~theirs).sum(axis=0),
        )
        alike = (extra <= MOST_EXTRA * dates) & (missing <= MOST_MISSING * dates)
        patchy = np.flatnonzero(alike & (missing > MOST_EXTRA * dates))
        absent = (both & leader & ~theirs)[:, patchy]
        alike[patchy] = ~_absent_together(absent, both[:, patchy])
        waiting = waiting[~alike]
        numbers[waiting] += 1
    return numbers


def _absent_together(absent: NDArray[np.bool_], listed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which symbols miss the same dates as another does. A halt is one's own; a holiday is not."""
    dates = absent.any(axis=1)
    missed = absent[dates].astype(np.float32)
    shared = missed.T @ missed
    own = missed.T @ listed[dates].astype(np.float32)
    twins = (shared >= FEWEST_HOLIDAYS) & (shared >= LEAST_SHARED * np.maximum(own, own.T))
    np.fill_diagonal(twins, False)
    return twins.sum(axis=1) > 0
