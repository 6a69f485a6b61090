"""Multiresolution analysis by the discrete wavelet transform."""

import numpy as np
import pywt

from walkcast.data.errors import unknown
from walkcast.forecasters.decomposers.request import Request

# The periodic extensions would wrap the oldest sample onto the newest.
EXTENSION = "symmetric"
WAVELETS = pywt.wavelist(kind="discrete")


def dwt(windows: np.ndarray, request: Request, *, wavelet: str = "db4") -> np.ndarray:
    """Detail k is what the approximation loses from level k - 1 to level k."""
    if wavelet not in WAVELETS:
        raise unknown("wavelet", str(wavelet), WAVELETS)

    approximations = [windows[:, -request.tail :]]
    coefficients = windows
    lengths: list[int] = []
    for _ in range(request.modes):
        lengths.append(coefficients.shape[1])
        coefficients, _ = pywt.dwt(coefficients, wavelet, EXTENSION)

        smooth = coefficients
        for length in reversed(lengths):
            smooth = pywt.idwt(smooth, None, wavelet, EXTENSION)[:, :length]
        approximations.append(smooth[:, -request.tail :])

    return -np.diff(np.stack(approximations, axis=1), axis=1)
