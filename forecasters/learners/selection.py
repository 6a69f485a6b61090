"""Least squares that believes only the columns for which the evidence outweighs the prior odds."""

import numpy as np

from walkcast.forecasters.history import Array

MOST_TERMS = 30
EFFECT_SIZES = np.array([[0.01], [0.03], [0.1], [0.3]])
"""Prior standard deviations, equally likely, of a column's effect, relative to the target's."""

NEW_SHARE = 1e-3
"""A column counts only while this share of its variance is not in the chosen ones already."""

GIVE_UP = 6.0
"""The search ends when its log posterior has fallen this far below the best so far."""


def sparse_regression(
    columns: Array, target: Array, odds: Array, overlap: int
) -> tuple[Array, int]:
    """Posterior mean weights for centred data, and the likeliest number of terms.

    Forward selection adds one orthogonalised column at a time. Each step averages over every column
    that it could have added, and the steps are averaged by their posterior. `overlap` rows count
    as one sample.
    """
    count, width = columns.shape
    energy = np.einsum("ij,ij->j", columns, columns)
    total = left = float(target @ target)
    weights = np.zeros(width)
    if total == 0:
        return weights, 0

    # After each step: what is new in each column, and its product with the unexplained target.
    fresh, product = energy.copy(), columns.T @ target
    # Row k of `basis` expresses the k-th orthonormal direction as weights on the columns.
    basis, loadings = np.zeros((0, width)), np.zeros((0, width))
    candidates, posteriors, path = [weights], [0.0], 0.0

    for _ in range(min(MOST_TERMS, width)):
        usable = fresh > NEW_SHARE * energy + 1e-9
        if not usable.any():
            break
        slopes = np.where(usable, product / np.where(usable, fresh, 1), 0)
        noise = max(left, 1e-12 * total) * overlap / count
        gain, shrinkage = _evidence(slopes * product / noise, noise / total)
        gain = np.where(usable, gain + np.log(odds), -np.inf)

        chance = np.exp(gain - gain.max())
        step = chance / chance.sum() * shrinkage * slopes
        candidates.append(weights + step - (loadings @ step) @ basis)
        posteriors.append(path + gain.max() + np.log(chance.sum()))

        best = int(gain.argmax())
        path += gain[best]
        if path < max(posteriors) - GIVE_UP:
            break

        length = np.sqrt(fresh[best])
        direction = -loadings[:, best] @ basis
        direction[best] += 1
        loading = (columns.T @ columns[:, best] - loadings[:, best] @ loadings) / length
        explained = product[best] / length

        weights = weights + shrinkage[best] * explained * direction / length
        basis, loadings = np.vstack([basis, direction / length]), np.vstack([loadings, loading])
        fresh, product = fresh - loading**2, product - explained * loading
        left -= explained**2

    chance = np.exp(np.array(posteriors) - max(posteriors))
    return chance @ np.array(candidates) / chance.sum(), int(chance.argmax())


def _evidence(squared_t: Array, error: float) -> tuple[Array, Array]:
    """Each column's log Bayes factor and shrinkage, given its estimate's sampling variance."""
    kept = EFFECT_SIZES**2 / (EFFECT_SIZES**2 + error)
    factors = 0.5 * (kept * squared_t + np.log(error / (EFFECT_SIZES**2 + error)))
    peak = factors.max(axis=0)
    chance = np.exp(factors - peak)
    return peak + np.log(chance.mean(axis=0)), (chance * kept).sum(axis=0) / chance.sum(axis=0)
