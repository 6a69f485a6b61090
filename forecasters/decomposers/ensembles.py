"""Noise-assisted empirical mode decompositions, on either backend's sifting.

Arrays here have time first and the ensemble's members last, as the native sifting wants them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from walkcast.data.errors import InputError
from walkcast.forecasters.decomposers.request import (
    Request,
    reference_library,
    require_between,
    require_whole,
)

# Windows are sifted in groups of about this many samples, which stay in the processor's cache.
GROUP_SAMPLES = 16 * 50 * 256
MAX_ENSEMBLE_SAMPLES = 100_000_000


@dataclass(frozen=True)
class Sifter:
    backend: str
    sifts: int

    @property
    def dtype(self) -> type[np.floating]:
        return np.float32 if self.backend == "native" else np.float64

    def first_mode(self, signals: np.ndarray) -> np.ndarray:
        """Each signal's fastest mode: zero for a trend, which has under three extrema."""
        columns = np.ascontiguousarray(signals, self.dtype).reshape(len(signals), -1)
        if self.backend == "native":
            from walkcast.forecasters.decomposers.sifting import first_modes

            return first_modes(columns, self.sifts).reshape(signals.shape)

        modes = np.zeros_like(columns)
        emd = reference_library("PyEMD").EMD(FIXE=self.sifts, MAX_ITERATION=self.sifts + 1)
        for index in range(columns.shape[1] if len(columns) > 2 else 0):
            emd.emd(columns[:, index], max_imf=1)
            modes[:, index] = emd.imfs.sum(axis=0)
        return modes.reshape(signals.shape)

    def modes(self, signals: np.ndarray, count: int) -> Iterator[np.ndarray]:
        """Plain empirical mode decomposition."""
        rest = signals.astype(self.dtype)
        for _ in range(count):
            mode = self.first_mode(rest)
            rest -= mode
            yield mode


def ceemd(
    windows: np.ndarray, request: Request, *, noise: float = 0.2, sifts: int = 10
) -> np.ndarray:
    """Average the modes of the window plus and minus each noise (Yeh, Shieh and Huang, 2010)."""
    sifter = _checked_sifter(windows, request, noise, sifts)
    if request.members % 2:
        raise InputError(f"members is {request.members}. CEEMD pairs them: give an even number.")

    white = noise * _white_noise(request.seed, windows.shape[1], request.members // 2)
    pairs = np.hstack([white, -white]).astype(sifter.dtype)

    result = np.empty((len(windows), request.modes, request.tail))
    for group in _groups(windows, request):
        ensemble = windows[group].T.astype(sifter.dtype, order="C")[:, :, None] + pairs[:, None]
        for index, mode in enumerate(sifter.modes(ensemble, request.modes)):
            result[group, index] = mode[-request.tail :].mean(axis=2).T
    return result


def iceemdan(
    windows: np.ndarray, request: Request, *, noise: float = 0.2, sifts: int = 10
) -> np.ndarray:
    """Take each residual as the average local mean of the last one plus a mode of each noise.

    Colominas, Schlotthauer and Torres, 2014. A signal's local mean is the signal less its first
    mode, and the noise is scaled by the residual's standard deviation.
    """
    sifter = _checked_sifter(windows, request, noise, sifts)
    noises = _noise_modes(sifter, request.seed, windows.shape[1], request.members, request.modes)

    result = np.empty((len(windows), request.modes, request.tail))
    for group in _groups(windows, request):
        residual = windows[group].astype(sifter.dtype)
        for index, added in enumerate(noises):
            ensemble = added[:, None] * (float(noise) * residual.std(axis=1, keepdims=True))
            ensemble += residual.T[:, :, None]
            ensemble -= sifter.first_mode(ensemble)

            local_mean = np.ascontiguousarray(ensemble.mean(axis=2).T)
            result[group, index] = (residual - local_mean)[:, -request.tail :]
            residual = local_mean
    return result


def _checked_sifter(windows: np.ndarray, request: Request, noise: float, sifts: int) -> Sifter:
    require_between("noise", noise, 1e-3, 10)
    require_whole("sifts", sifts, 1, 1000)
    samples = windows.shape[1] * int(request.members) * int(request.modes)
    if samples > MAX_ENSEMBLE_SAMPLES:
        raise InputError(
            f"Length × members × modes is {samples:,}. Keep it within {MAX_ENSEMBLE_SAMPLES:,}."
        )
    return Sifter(request.backend, int(sifts))


def _groups(windows: np.ndarray, request: Request) -> list[slice]:
    size = max(1, GROUP_SAMPLES // (windows.shape[1] * request.members))
    return [slice(start, start + size) for start in range(0, len(windows), size)]


@lru_cache(maxsize=4)
def _white_noise(seed: int, length: int, count: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((length, count))


@lru_cache(maxsize=4)
def _noise_modes(
    sifter: Sifter, seed: int, length: int, members: int, modes: int
) -> list[np.ndarray]:
    """The modes of each member's white noise, in standard deviations of its first mode."""
    noises = list(sifter.modes(_white_noise(seed, length, members), modes))
    spread = noises[0].std(axis=0)
    return [mode / np.where(spread > 0, spread, 1) for mode in noises]
