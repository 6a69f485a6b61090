"""What changes when a date has many symbols' rows: they share the market, and can be ranked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walkcast.data.exchanges import exchanges
from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.terms import ROWS_AT_ONCE
from walkcast.forecasters.rows import Index, Rows

FEWEST_RANKED = 10
RANK_EFFECT = 0.01
"""The prior standard deviation of each rank's effect on the scaled return."""


def exchanges_of(dates: Sequence[NDArray[np.datetime64]]) -> Index:
    union = np.unique(np.concatenate(dates))
    return exchanges(np.column_stack([np.isin(union, own) for own in dates]))


def _sessions(rows: Rows) -> Index:
    """A number for each date and exchange. Frankfurt's next return holds New York's afternoon, so
    returns are compared only within these.
    """
    assert rows.exchanges is not None
    keys = rows.origin.astype(int) * len(rows.exchanges) + rows.exchanges[rows.symbol]
    return np.unique(keys, return_inverse=True)[1]


def ranked_targets(rows: Rows) -> Rows:
    """Within each session, labels evenly spread in the order of the returns, about the same mean.

    A few earnings jumps hold much of a cross-section's variance, and would decide every fit.
    """
    sessions = _sessions(rows)
    returns = pd.Series(rows.target * rows.scale).groupby(sessions)
    count = returns.transform("size").to_numpy()
    scores = (returns.rank().to_numpy() - (count + 1) / 2) / count * 12**0.5
    mean = pd.Series(rows.target).groupby(sessions).transform("mean").to_numpy()
    spread = np.std(rows.target - mean)
    return replace(
        rows, target=np.where(count < FEWEST_RANKED, rows.target, mean + spread * scores)
    )


def discount_the_market(columns: Array, target: Array, rows: Rows) -> None:
    """The random-effects transform, in place: a move that a date's symbols share counts once.

    Weights fitted to the result still forecast each symbol's whole return, and what is left over
    for a net or for trees is nearly free of the market's noise.
    """
    from scipy.sparse import csr_array

    day = _sessions(rows)
    sizes = np.bincount(day)
    averaging = csr_array((1 / sizes[day], (day, np.arange(len(rows)))))
    means = averaging @ target
    own = np.sum((target - means[day]) ** 2) / max(1, len(rows) - len(sizes))
    if own < 1e-12:
        return

    shared = max(0.0, np.mean(means**2 - own / sizes))
    discount = 1 - np.sqrt(own / (own + sizes * shared))
    target -= (discount * means)[day]
    shares = discount[:, None] * (averaging @ columns)
    for first in range(0, len(rows), ROWS_AT_ONCE):
        columns[first : first + ROWS_AT_ONCE] -= shares[day[first : first + ROWS_AT_ONCE]]


def ridge(ranks: Array, target: Array, overlap: int) -> Array:
    """Ranks have many small effects, each of which a sparse regression would pass over."""
    penalty = (target.var() * overlap / RANK_EFFECT**2 + 1e-9) * np.eye(ranks.shape[1])
    return np.linalg.solve(ranks.T @ ranks + penalty, ranks.T @ target)
