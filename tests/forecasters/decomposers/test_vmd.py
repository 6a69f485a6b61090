import numpy as np
import pytest
from arch.data import nasdaq
from numpy.testing import assert_allclose
from vmdpy import VMD

from walkcast.forecasters.decomposers.batch import decompose


@pytest.fixture(scope="module")
def series():
    logs = np.log(nasdaq.load()[["Close", "Volume"]].iloc[:3000])
    return {"prices": logs["Close"], "returns": logs["Close"].diff(), "volumes": logs["Volume"]}


@pytest.mark.parametrize("kind", ["prices", "returns", "volumes"])
@pytest.mark.parametrize(
    ("length", "modes", "alpha"), [(256, 6, 2000), (254, 3, 200), (100, 8, 5000)]
)
def test_modes_agree_with_vmdpy(series, kind, length, modes, alpha):
    window = series[kind].to_numpy()[-length:]
    standard = (window - window.mean()) / window.std()
    expected, _, centres = VMD(standard, alpha, 0, modes, 0, 1, 1e-7)

    ours = decompose([window], "vmd", modes=modes, alpha=alpha)[0, :-1] / window.std()
    assert_allclose(ours, expected[np.argsort(-centres[-1])], rtol=0, atol=2e-4)


def test_an_odd_window_keeps_its_newest_sample_on_both_backends():
    time = np.arange(255)
    tone = np.cos(2 * np.pi * (time - 254.5) / 8)
    native, reference = (
        decompose([tone], "vmd", modes=1, alpha=20, backend=backend)[0, 0]
        for backend in ("native", "reference")
    )
    assert_allclose(native[-20:], tone[-20:], atol=0.02)
    assert_allclose(native, reference, atol=2e-4)


def test_known_tones_come_out_fastest_first():
    tones = np.cos(2 * np.pi * np.outer([0.31, 0.14, 0.02], np.arange(256)))
    modes = decompose([tones.sum(axis=0)], "vmd", modes=3)[0, :-1]
    assert_allclose(modes[:, 40:-40], tones[:, 40:-40], atol=0.02)
