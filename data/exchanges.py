"""Telling exchanges apart by their holidays, for symbols whose source names none."""

import numpy as np
from numpy.typing import NDArray

MOST_EXTRA = 0.004
"""The share of its dates on which a symbol may trade while its exchange seems shut."""

MOST_MISSING = 0.1
"""The share of its exchange's dates that it may miss, as halts do."""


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
        waiting = waiting[~alike]
        numbers[waiting] += 1
    return numbers
