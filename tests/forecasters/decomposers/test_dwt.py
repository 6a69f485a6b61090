import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose

from walkcast.forecasters.decomposers.batch import decompose


@pytest.mark.parametrize("length", [255, 256])
@pytest.mark.parametrize("wavelet", ["db4", "haar", "sym5"])
def test_components_are_the_details_then_the_approximation(length, wavelet):
    prices = 4 + 0.01 * np.random.default_rng(0).standard_normal(length).cumsum()
    expected = pywt.mra(prices, wavelet, level=4, transform="dwt", mode="symmetric")[::-1]
    assert_allclose(decompose([prices], "dwt", modes=4, wavelet=wavelet)[0], expected, atol=1e-9)


def test_the_oldest_price_does_not_wrap_onto_the_newest():
    trend = np.linspace(0, 1, 256)
    assert decompose([trend], "dwt", modes=3)[0, -1, -1] == pytest.approx(1, abs=0.02)
