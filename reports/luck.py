"""How much of a trading result chance could explain."""

import math

import numpy as np
from scipy import special

from walkcast.reports.panel import Array

ENOUGH_BARS = 60
RESAMPLES = 2000


def mean_interval(returns: Array) -> tuple[float, float]:
    """A 95% interval on the mean return, by the circular block bootstrap."""
    n = len(returns)
    if n < ENOUGH_BARS:
        return np.nan, np.nan
    length = math.ceil(n ** (1 / 3))
    blocks = np.convolve(np.r_[returns, returns[: length - 1]], np.ones(length) / length, "valid")
    drawn = np.random.default_rng(0).integers(n, size=(RESAMPLES, n // length))
    low, high = np.quantile(blocks[drawn].mean(axis=1), [0.025, 0.975])
    return low, high


def sharpe_t(returns: Array) -> float:
    """The Sharpe ratio in standard errors, allowing for skew and fat tails (Mertens, 2002).

    The allowance only ever widens the error: a few lucky days are skewed in just the way that
    would narrow it.
    """
    if len(returns) < ENOUGH_BARS or returns.std() < 1e-12:
        return np.nan
    sharpe = returns.mean() / returns.std(ddof=1)
    standard = (returns - returns.mean()) / returns.std()
    variance = 1 - np.mean(standard**3) * sharpe + (np.mean(standard**4) - 1) / 4 * sharpe**2
    return sharpe * math.sqrt((len(returns) - 1) / max(variance, 1))


def best_by_luck(trials: int) -> float:
    """The expected largest of so many standard normal draws."""
    if trials < 2:
        return 0.0
    near, far = special.ndtri([1 - 1 / trials, 1 - 1 / (trials * math.e)])
    return (1 - np.euler_gamma) * near + np.euler_gamma * far


def deflate(t: Array, trials: int) -> Array:
    """The deflated Sharpe ratio of Bailey and López de Prado (2014), from `sharpe_t`.

    It is the confidence that the true ratio is above the best that `trials` worthless strategies
    would show. They are taken as independent and spread by their sampling error.
    """
    return special.ndtr(t - best_by_luck(trials))
