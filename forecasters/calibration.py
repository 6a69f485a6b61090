"""Trust and intervals, learnt at each origin from the forecasts that had matured by then.

Arrays have one value per bar, NaN where there is none. Forecasts and outcomes are log returns over
their trailing volatility, and the outcome of origin t is known at bar t + horizon.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from walkcast.forecasters.history import Array

MEMORY = 1008
"""Matured origins that count."""

LARGEST_OUTCOME = 5.0

_EDGES = np.linspace(0, 1, 101)
SLOPES = (_EDGES[1:] + _EDGES[:-1]) / 2
LOG_PRIOR = np.log(0.9 * -np.diff(np.exp(-_EDGES / 0.05)) + 0.1 * np.diff(_EDGES))
"""90% exponential with scale 0.05, and 10% uniform: most forecasts deserve little trust."""

NORMAL_SAMPLES = 5
"""The weight, in independent errors, of the normal interval that the observed ones correct."""


def matured(values: Array, delay: int) -> Array:
    """Each bar's sum of the last `MEMORY` values that are at least `delay` bars old."""
    sums = np.cumsum(np.nan_to_num(values), axis=0)
    sums = np.concatenate([np.zeros((delay + MEMORY, *sums.shape[1:])), sums])
    return sums[MEMORY:-delay] - sums[: -delay - MEMORY]


def evidence(forecast: Array, outcome: Array) -> Array:
    """Shape (bars, 2): forecast × outcome, and forecast², where both are known."""
    product = forecast * np.clip(outcome, -LARGEST_OUTCOME, LARGEST_OUTCOME)
    return np.nan_to_num(np.column_stack([product, forecast**2 * np.isfinite(product)]))


def trust(known: Array, horizon: int) -> Array:
    """The posterior mean, on [0, 1], of the slope of outcome on forecast.

    `known` is `evidence`, placed at the bar on which it became known; a pool adds up its symbols'.
    The slope's variance is the larger of the textbook one and the sandwich estimate, which allows
    for correlated symbols, and overlapping outcomes count as n/h samples.
    """
    product, square = known.T
    terms = np.column_stack([product, square, product**2, product * square, square**2])
    a, b, aa, ab, bb = matured(np.vstack([terms, np.zeros(5)]), 1)[1:].T

    informed = b > 1e-12
    slope = np.where(informed, a / np.where(informed, b, 1), 0)
    spread = np.maximum(aa - 2 * slope * ab + slope**2 * bb, 0.5 * b)
    precision = np.where(informed, b**2 / np.where(informed, spread, 1), 0) / horizon

    posterior = LOG_PRIOR - 0.5 * precision[:, None] * (SLOPES - slope[:, None]) ** 2
    chance = np.exp(posterior - posterior.max(axis=1, keepdims=True))
    return ((chance * SLOPES).sum(axis=1) / chance.sum(axis=1)).round(10)


def half_width(errors: Array, horizon: int, coverage: float) -> Array:
    """The conformal bound on the absolute error, widened where independent errors are few."""
    window = pd.Series(np.abs(errors)).shift(horizon).rolling(max(MEMORY, 5 * horizon), 1)
    samples = window.count().fillna(0).to_numpy() / horizon
    observed = window.quantile(coverage, "higher").fillna(0).to_numpy()

    level = (1 + coverage) / 2
    blended = (samples * observed + NORMAL_SAMPLES * ndtri(level)) / (samples + NORMAL_SAMPLES)
    freedoms, position = np.unique(np.ceil(samples) + NORMAL_SAMPLES, return_inverse=True)
    return blended * stdtrit(freedoms, level)[position] / ndtri(level)
