"""The inputs that every learner gets, with or without a decomposer."""

import numpy as np

from walkcast.forecasters.history import GRAIN, WINDOW, Array, History, windows
from walkcast.forecasters.volatility import FLOOR, Volatility

LAGS = 16
RETURN_LAGS = 192
SPANS = (2, 3, 5, 10, 21, 63, 126, 252)
AVERAGES = (5, 10, 21, 63, 252)
SEASONS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "turn of month")
FEATURE = "feature "
RANK = "rank "


def indicators(history: History, volatility: Volatility) -> dict[str, Array]:
    """The last bars' shape and volume, rates of change, moving averages, season and features."""
    unit = volatility.over(1)[:, None]
    series = history.series
    gap = series["close"] + series["open"]
    price = windows(history.levels("close"))
    sums = np.r_[0, np.cumsum(history.levels("close"))]

    inputs = {
        "return": windows(series["close"])[:, -RETURN_LAGS:] / unit,
        "gap": windows(gap)[:, -LAGS:] / unit,
        "range": windows(series["high"] - series["low"])[:, -LAGS:] / unit,
        "position": windows(-series["high"] - series["low"])[:, -LAGS:] / unit,
        "volume": standardized(np.where(series["seen"], history.levels("volume"), np.nan)),
    }
    for span in SPANS:
        inputs[f"change {span}"] = (price[:, -1:] - price[:, -1 - span, None]) / unit / span**0.5
    for span in AVERAGES:
        above = span * price[:, -1] - (sums[WINDOW:] - sums[WINDOW - span : -span])
        inputs[f"average {span}"] = above[:, None] / unit / span**1.5

    usual = np.sqrt(volatility.usual + FLOOR**2).astype(np.float32)
    inputs["volatility"] = 4 * np.log(unit / usual[:, None])
    inputs |= _season(history)

    for name, values in history.features.items():
        inputs[FEATURE + name] = standardized(values)
    return inputs


def standardized(values: Array) -> Array:
    """The last values at each origin, less their window's mean and over its standard deviation.

    NaN is left out of both, and scores zero.
    """
    real = np.isfinite(values)
    seen = np.r_[0, np.cumsum(real)]
    count = np.maximum(seen[WINDOW:] - seen[:-WINDOW], 1)[:, None]

    # Measured from the window's last value, so that its variance is no small difference of sums.
    away = windows(values) - values[WINDOW - 1 :, None]
    incomplete = np.flatnonzero(count < WINDOW)
    away[incomplete] = np.nan_to_num(away[incomplete], posinf=0, neginf=0)
    mean = away.sum(axis=1, keepdims=True) / count
    variance = np.einsum("ij,ij->i", away, away)[:, None] / count - mean**2

    centred = (away[:, -LAGS:] - mean) * windows(real)[:, -LAGS:]
    scores = centred / np.sqrt(np.where(variance > 0, variance, 1))
    return np.round(scores / GRAIN) * GRAIN


def _season(history: History) -> dict[str, Array]:
    dates = history.dates[:, None]
    weekday = (dates.astype(int) + 3) % 7
    day = (dates - dates.astype("datetime64[M]")).astype(int) + 1
    flags = [*(weekday == number for number in range(5)), (day >= 28) | (day <= 3)]
    return {name: flag.astype(float) for name, flag in zip(SEASONS, flags, strict=True)}
