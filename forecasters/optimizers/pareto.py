"""Fronts of scores, one row a trial, where lower is better in every column."""

import numpy as np


def nondominated(scores: np.ndarray) -> np.ndarray:
    """The rows that no other row dominates, by rising first score. Of equal rows, the first."""
    import moocore

    distinct, rows = np.unique(scores, axis=0, return_index=True)
    return rows[moocore.is_nondominated(distinct)]


def knee(front: np.ndarray) -> int:
    """The row that bulges furthest below the chord between the front's ends.

    Where none does, as on a front of one or two rows, it is the one with the lowest first score.
    """
    heights = _normalised(front).sum(axis=1).round(12)
    return int(np.lexsort((front[:, 0], heights))[0])


def crowding_distance(front: np.ndarray) -> np.ndarray:
    """The gap between each row's neighbours, summed over the scores (Deb et al., 2002).

    An end counts its one gap twice, which keeps the distances finite for a roulette wheel.
    """
    distances = np.zeros(len(front))
    for column in _normalised(front).T:
        order = column.argsort(kind="stable")
        distances[order] += 2 * np.gradient(column[order])
    return distances


def _normalised(front: np.ndarray) -> np.ndarray:
    spans = np.ptp(front, axis=0)
    return (front - front.min(axis=0)) / np.where(spans > 0, spans, 1)
