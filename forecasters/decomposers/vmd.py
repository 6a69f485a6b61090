"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014), without dual ascent."""

from functools import lru_cache

import numpy as np
from numba import njit
from scipy.fft import dct, idct

from walkcast.forecasters.decomposers.request import Request, reference_library, require_between

# vmdpy stops at its 499th iterate and returns the one before.
MAX_ITERATIONS = 498


def vmd(
    windows: np.ndarray, request: Request, *, alpha: float = 2000.0, tolerance: float = 1e-7
) -> np.ndarray:
    """A larger `alpha` gives narrower bands. Their centres start evenly spaced."""
    require_between("alpha", alpha, 1e-3, 1e9)
    require_between("tolerance", tolerance, 0, 1)

    # vmdpy would drop the newest sample of an odd window, so both backends repeat the oldest.
    if windows.shape[1] % 2:
        windows = np.hstack([windows[:, :1], windows])

    solve = _native if request.backend == "native" else _reference
    settings = int(request.modes), float(alpha), float(tolerance)
    tails = np.empty((len(windows), request.modes, request.tail))
    centres = np.empty((len(windows), request.modes))
    for row, window in enumerate(windows):
        modes, centres[row] = solve(window, *settings)
        tails[row] = modes[:, -request.tail :]
    return tails[np.arange(len(windows))[:, None], np.argsort(-centres, kind="stable")]


def _reference(
    window: np.ndarray, modes: int, alpha: float, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    vmdpy = reference_library("vmdpy")
    bands, _, centres = vmdpy.VMD(window, alpha, tau=0, K=modes, DC=False, init=1, tol=tolerance)
    return bands, centres[-1]


def _native(
    window: np.ndarray, modes: int, alpha: float, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """The Fourier transform of a mirrored window is its cosine transform, so all stays real.

    Windows go singly because a batched transform may round its last rows differently.
    """
    spectra, centres = _settle(dct(window), modes, alpha, tolerance)
    return idct(spectra) + spectra[:, -1:] * _nyquist_wave(len(window)), centres


@lru_cache(maxsize=8)
def _nyquist_wave(length: int) -> np.ndarray:
    """The authors' code fills the empty Nyquist bin with a copy of its neighbour, adding this."""
    return -np.cos(np.pi / (2 * length)) / (2 * length) * (-1.0) ** np.arange(length)


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
def _settle(
    unexplained: np.ndarray, modes: int, alpha: float, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Filter each mode out of what the others leave, and move its centre to its mean frequency."""
    length = len(unexplained)
    frequencies = np.arange(length) / (2 * length)
    centres = np.arange(modes) / (2 * modes)
    spectra = np.zeros((modes, length))

    for _ in range(MAX_ITERATIONS):
        change = 0.0
        for mode in range(modes):
            spectrum = spectra[mode]
            centre = centres[mode]
            power = moment = 0.0
            for index in range(length):
                offset = frequencies[index] - centre
                old = spectrum[index]
                available = unexplained[index] + old
                new = available / (1 + alpha * offset * offset)
                spectrum[index] = new
                unexplained[index] = available - new

                change += (new - old) * (new - old)
                power += new * new
                moment += new * new * frequencies[index]
            if power > 0:
                centres[mode] = moment / power
        if change / (2 * length) <= tolerance:
            break
    return spectra, centres
