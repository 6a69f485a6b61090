"""GARCH (Bollerslev, 1986): estimated by arch, forecast for many origins at once."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from walkcast.forecasters.history import Array


@contextmanager
def _without_matplotlib() -> Iterator[None]:
    """If it can, arch imports matplotlib for a type hint, which takes longer than tuning does."""
    modules: dict[str, object] = sys.modules  # type: ignore[assignment]
    hidden = modules.setdefault("matplotlib", None) is None
    try:
        yield
    finally:
        if hidden:
            del modules["matplotlib"]


with _without_matplotlib():
    from arch.univariate import GARCH, ZeroMean


@dataclass(frozen=True, eq=False)
class Garch:
    """variance = omega + alpha · last squared innovations + beta · last variances."""

    omega: float
    alpha: Array
    beta: Array
    usual: float
    converged: bool = True

    @classmethod
    def fit(cls, innovations: Array, p: int, q: int) -> "Garch":
        usual = float(np.mean(innovations**2))
        if usual == 0:
            return cls(0.0, np.zeros(p), np.zeros(q), usual)

        model = ZeroMean(innovations / usual**0.5, volatility=GARCH(p=p, q=q), rescale=False)
        start = np.r_[0.05, np.full(p, 0.08 / p), np.full(q, 0.87 / q)]
        with warnings.catch_warnings():
            result = model.fit(disp="off", show_warning=False, starting_values=start, tol=1e-2)
        values = result.params.to_numpy()
        converged = bool(result.convergence_flag == 0)
        return cls(values[0] * usual, values[1 : 1 + p], values[1 + p :], usual, converged)

    def next_variance(self, innovations: Array) -> Array:
        """Along the last axis: the variance of the bar after each innovation."""
        feedback = np.r_[1, -self.beta]
        # Filtered as departures from the usual variance, which is where the recursion starts.
        pull = self.omega - self.usual * (1 - self.alpha.sum() - self.beta.sum())
        settling = lfilter([1], feedback, np.full(innovations.shape[-1], pull))
        return self.usual + settling + lfilter(self.alpha, feedback, innovations**2 - self.usual)

    def path(self, innovations: Array, horizon: int) -> Array:
        """Shape (horizon, rows): the expected variance of each bar after each row ends."""
        variances = self._last_variances(innovations)
        squares = [*(innovations[:, -len(self.alpha) :] ** 2).T, variances[-1]]
        for _ in range(horizon - 1):
            following = (
                self.omega
                + self.alpha @ squares[: -len(self.alpha) - 1 : -1]
                + self.beta @ variances[: -len(self.beta) - 1 : -1]
            )
            squares.append(following)
            variances.append(following)
        return np.array(variances[-horizon:])

    def _last_variances(self, innovations: Array) -> list[Array]:
        """The columns of `next_variance` that the recursion still needs, without the others."""
        length, squares = innovations.shape[1], innovations**2
        calm = self.next_variance(np.zeros(length))
        by_age = lfilter(self.alpha, np.r_[1, -self.beta], np.eye(1, length)[0])
        return [
            calm[stop - 1] + squares[:, :stop] @ np.ascontiguousarray(by_age[:stop][::-1])
            for stop in range(length - len(self.beta) + 1, length + 1)
        ]
