"""ARMA by conditional least squares, started from statsmodels' Hannan-Rissanen estimate.

It reaches the coefficients of statsmodels' exact likelihood in a fiftieth of the time, which is
what lets a tuner try dozens of orders.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import leastsq
from scipy.signal import lfilter
from statsmodels.tsa.arima.estimators.hannan_rissanen import hannan_rissanen

from walkcast.forecasters.history import Array

LONG_ORDER = 30
LARGEST_AR_ROOT = 0.9995
LARGEST_MA_ROOT = 0.988
"""A forecast filters one window, so the filter must have forgotten its start by the end."""

SPECTRUM = 8192
PEAK_WIDTH = 32


@dataclass(frozen=True, eq=False)
class Arma:
    """ar(B) x = ma(B) e for a series x of mean zero. Both polynomials begin with 1."""

    ar: Array
    ma: Array

    @classmethod
    def fit(
        cls, series: Array, p: int, q: int, weights: Array, starts: list[Array] | None = None
    ) -> "Arma":
        """Minimise the weighted squares of the last `len(weights)` innovations.

        `starts` are the series' `starting_values`, which fits with other weights can share.
        """
        if starts is None:
            starts = list(starting_values(series, p, q))
        if not starts:
            return cls(np.ones(1), np.ones(1))

        def unpack(values: Array) -> Arma:
            ma = _inside(np.append(1, values[p:]), LARGEST_MA_ROOT)
            return cls(np.append(1, -values[:p]), ma)

        def errors(values: Array) -> Array:
            return unpack(values).innovations(series)[-len(weights) :] * weights

        def slopes(values: Array) -> Array:
            model = unpack(values)
            both = lfilter([-1], np.append(model.ma, 0), [series, model.innovations(series)])
            lagged = sliding_window_view(both[:, :-1], len(weights), axis=1)[:, ::-1]
            return np.vstack([lagged[0, :p], lagged[1, :q]]) * weights

        start = min(starts, key=lambda values: np.sum(errors(values) ** 2))
        values = leastsq(
            errors, start, Dfun=slopes, col_deriv=True, full_output=True, ftol=1e-5, maxfev=40
        )[0]
        model = unpack(values)
        return cls(_inside(model.ar, LARGEST_AR_ROOT), model.ma)

    @property
    def size(self) -> int:
        return len(self.ar) + len(self.ma) - 2

    def innovations(self, series: Array) -> Array:
        # The zero keeps scipy off its path for a constant denominator, which loops over rows.
        return lfilter(self.ar, np.append(self.ma, 0), series)

    def response(self, length: int) -> Array:
        """What one innovation adds to the series 0, 1, 2... bars later."""
        return lfilter(self.ma, self.ar, np.eye(1, length)[0])

    def value(self, pasts: Array, horizon: int) -> Array:
        """The expected value `horizon` bars after each row of `pasts` ends."""
        response = self.response(pasts.shape[1] + horizon)
        return self._effect(pasts, response[horizon:])

    def total(self, pasts: Array, horizon: int) -> Array:
        """The expected sum of the next `horizon` values."""
        response = np.cumsum(self.response(pasts.shape[1] + horizon))
        return self._effect(pasts, response[horizon:] - response[:-horizon])

    def _effect(self, pasts: Array, by_age: Array) -> Array:
        """Each row's innovations, weighted by age. Filters commute, so one serves all the rows."""
        return pasts @ np.ascontiguousarray(self.innovations(by_age)[::-1])


def starting_values(series: Array, p: int, q: int) -> Iterator[Array]:
    """Hannan and Rissanen's estimate, and one with pairs of roots on the spectrum's highest peaks.

    A lasting cycle needs AR and MA roots that nearly cancel, which no short regression comes near.
    A flat series has nothing to estimate.
    """
    if np.ptp(series) == 0:
        return
    long_order = LONG_ORDER if q else None
    first, _ = hannan_rissanen(
        series, ar_order=p, ma_order=q, demean=False, initial_ar_order=long_order, unbiased=False
    )
    yield np.r_[first.ar_params, _inside(np.r_[1, first.ma_params], LARGEST_MA_ROOT)[1:]]

    power = np.abs(np.fft.rfft(series[-SPECTRUM:], SPECTRUM))
    turns = np.array([])
    for _ in range(min(p, q) // 2):
        peak = int(power.argmax())
        power[max(0, peak - PEAK_WIDTH) : peak + PEAK_WIDTH] = 0
        turns = np.r_[turns, np.exp(np.array([2j, -2j]) * np.pi * peak / SPECTRUM)]
        ar, ma = np.poly(0.997 * turns).real[1:], np.poly(0.98 * turns).real[1:]
        yield np.r_[-ar, np.zeros(p - len(ar)), ma, np.zeros(q - len(ma))]


def _inside(polynomial: Array, radius: float) -> Array:
    """The polynomial damped until it is stable, so that no filter or forecast explodes."""
    if np.abs(polynomial[1:]).sum() < radius ** len(polynomial):
        return polynomial
    largest = np.abs(np.roots(polynomial)).max()
    return polynomial * min(1, radius / largest) ** np.arange(len(polynomial))
