"""Tests that allow for overlapping horizons and for the number of things tried."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from walkcast.reports.panel import Array, mean, ratio

LEVEL = 0.05
ENOUGH = 12  # independent samples, below which no p-value is given
CONFIDENCE_SET_SIZE = 0.1


class Evidence(NamedTuple):
    independent: Array
    t: Array
    p: Array


def above_zero(gains: Array, overlap: int) -> Evidence:
    """Is the mean of each column positive? On loss differences this is Diebold-Mariano, one-sided.

    The statistic is that of statsmodels' `diebold_mariano_test` with Harvey's adjustment. Overlap
    makes neighbours alike, so the Bartlett window is twice the overlap, the variance is raised by
    the part that the window's taper still misses (about a sixth), and n values count as
    n / overlap in the degrees of freedom. NaN marks a date without a value.
    """
    missing = np.isnan(gains)
    n = (~missing).sum(axis=0)
    average = mean(gains, axis=0)
    packed = np.take_along_axis(gains, np.argsort(missing, axis=0, kind="stable"), axis=0)
    centred = np.nan_to_num(packed - average)

    lags = np.maximum(2 * (overlap - 1), np.ceil(n ** (1 / 3)))
    reach = int(lags.max(initial=0)) + 1
    size = 1 << (len(gains) + reach).bit_length()
    power = np.abs(np.fft.rfft(centred, size, axis=0)) ** 2
    products = np.fft.irfft(power, size, axis=0)[:reach]
    bartlett = np.maximum(1 - np.arange(reach)[:, None] / (lags + 1), 0)
    captured = 1 - (overlap**2 - 1) / (3 * overlap * (lags + 1))
    variance = (2 * (bartlett * products).sum(axis=0) - products[0]) / captured

    independent = n / overlap
    harvey = ratio(n + 1 - 2 * overlap + ratio(overlap * (overlap - 1), n), n)
    t = ratio(average * n * np.sqrt(np.abs(harvey)), np.sqrt(np.maximum(variance, 0)))
    t = np.where(independent >= ENOUGH, t, np.nan)
    return Evidence(independent, t, special.stdtr(np.maximum(independent - 1, 1), -t))


def by_date(values: Array) -> Array:
    """The sum over symbols. Symbols move together, so a date is one sample, however many it has."""
    return np.where(np.isnan(values).all(axis=1), np.nan, np.nansum(values, axis=1))


def holm(p: Array) -> Array:
    """Holm's correction for the number of tests made. NaN is a test that could not be made."""
    order = np.argsort(p)
    remaining = np.sum(~np.isnan(p)) - np.arange(len(p))
    corrected = np.empty(len(p))
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * remaining), 1)
    return corrected


def friedman(losses: Array, overlap: int) -> tuple[Array, float]:
    """Each column's mean rank and the p-value that all are alike, from dates × models.

    A block is a month of dates or the overlap if that is longer, so blocks are nearly independent.
    """
    length, k = max(21, overlap), losses.shape[1]
    n = max(len(losses) // length, 1)
    blocks = np.array([block.sum(axis=0) for block in np.array_split(losses, n)])
    ranks = pd.DataFrame(blocks).rank(axis=1).to_numpy() - (k + 1) / 2
    statistic = ratio((k - 1) * np.sum(ranks.sum(axis=0) ** 2), np.sum(ranks**2))
    p = float(special.chdtrc(k - 1, statistic)) if n >= ENOUGH else np.nan
    return ranks.mean(axis=0) + (k + 1) / 2, p


def confidence_set(losses: Array, overlap: int) -> Array:
    """Each column's p-value in Hansen, Lunde and Nason's model confidence set."""
    if len(losses) / overlap < ENOUGH or not np.isfinite(losses).all():
        return np.full(losses.shape[1], np.nan)
    distinct, which = np.unique(losses, axis=1, return_inverse=True)
    if distinct.shape[1] == 1:
        return np.ones(losses.shape[1])

    from arch.bootstrap import MCS

    block = max(2 * overlap, math.ceil(len(losses) ** (1 / 3)))
    test = MCS(distinct, CONFIDENCE_SET_SIZE, block_size=block, bootstrap="circular", seed=0)
    test.compute()
    return test.pvalues.iloc[:, 0].sort_index().to_numpy()[which.ravel()]
