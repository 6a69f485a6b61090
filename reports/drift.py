"""Does a model beat the `drift` forecast, and by knowing something other than drift?

`drift` is one symbol's noisy mean, so a steadier estimate of the same mean beats it with no skill.
A forecast must therefore also covary with the outcome once all that drift explains is taken out of
both: a constant log return, a constant scaled return and a multiple of the `drift` forecast.
"""

import numpy as np

from walkcast.reports.panel import Array, Panel
from walkcast.reports.significance import above_zero, by_date

# What is left of a sum of squares below this share of it is rounding.
ROUNDING = 1e-12


def drift_p(panel: Panel, drift: Panel | None, together: bool) -> Array:
    """The larger p of the two tests: one for the symbols `together`, or else one for each."""
    if drift is None:
        return np.full(1 if together else len(panel.symbols), np.nan)

    def tested(values: Array) -> Array:
        if together:
            return above_zero(by_date(values)[:, None], panel.overlap).p
        return above_zero(values, panel.horizon).p

    gain = drift.loss - panel.loss
    products = _products_beyond_drift(panel, drift, ~np.isnan(gain), None if together else 0)
    return np.maximum(tested(gain), np.nan_to_num(tested(products), nan=1.0))


def _products_beyond_drift(panel: Panel, drift: Panel, there: Array, axis: int | None) -> Array:
    """Scaled forecast times scaled outcome, each less its least-squares fit on drift."""

    def dot(first: Array, second: Array) -> Array:
        return np.sum(first * second, axis=axis, keepdims=True)

    def residual(returns: Array | float, basis: list[Array]) -> Array:
        left = np.where(there, returns / panel.scale, 0.0)
        whole = dot(left, left)
        for unit in basis:
            left -= dot(left, unit) * unit
        return left * (dot(left, left) > ROUNDING * whole)

    basis: list[Array] = []
    for term in (1.0, panel.scale, drift.expected):
        new = residual(term, basis)
        length = np.sqrt(dot(new, new))
        basis.append(new / np.where(length > 0, length, 1))
    products = residual(panel.expected, basis) * residual(panel.outcome, basis)
    return np.where(there, products, np.nan)
