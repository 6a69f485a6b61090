import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PyEMD import EMD

from walkcast.forecasters.decomposers.sifting import first_modes


def oracle(signals, sifts):
    emd = EMD(FIXE=sifts)
    modes = []
    for signal in signals.T:
        emd.emd(signal.astype(float), max_imf=1)
        modes.append(emd.imfs.sum(axis=0))
    return np.transpose(modes)


def make_signals(length, count, integrations=0):
    """Columns of white noise, which each integration leaves with fewer extrema."""
    signals = np.random.default_rng(length).standard_normal((length, count))
    for _ in range(integrations):
        signals = (signals - signals.mean(axis=0)).cumsum(axis=0)
    return (signals / signals.std(axis=0)).astype(np.float32)


@pytest.mark.parametrize(("length", "integrations"), [(5, 0), (7, 0), (12, 0), (24, 1), (90, 2)])
def test_one_sift_agrees_with_emd_signal_however_the_few_extrema_meet_the_edges(
    length, integrations
):
    signals = make_signals(length, 300, integrations)
    expected = oracle(signals, 1)
    assert expected.any(axis=0).sum() > 30
    assert_allclose(first_modes(signals, 1), expected, rtol=0, atol=2e-5)


@pytest.mark.parametrize(("length", "count"), [(16, 70), (256, 40), (6000, 3)])
@pytest.mark.parametrize("integrations", [0, 1])
def test_ten_sifts_agree_with_emd_signal(length, count, integrations):
    signals = make_signals(length, count, integrations)
    assert_allclose(first_modes(signals, 10), oracle(signals, 10), rtol=0, atol=2e-5)


def test_a_trend_has_no_mode_even_when_it_climbs_in_steps():
    time = np.arange(64, dtype=np.float32)
    trends = np.column_stack([time, time // 4, (time - 30) ** 2, 0 * time])
    assert not first_modes(trends, 10).any()


def test_a_plateau_is_one_extremum():
    square = np.tile(np.float32([1, 1, 1, -1, -1, -1]), 10)[:, None]
    assert_array_equal(first_modes(square + 5, 10), square)


def test_a_processor_without_wide_vectors_gets_the_same_modes(tmp_path):
    signals = make_signals(256, 40)
    np.save(tmp_path / "signals.npy", signals)
    script = """
import numpy as np
from walkcast.forecasters.decomposers.sifting import first_modes
np.save("modes.npy", first_modes(np.load("signals.npy"), 10))
"""
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path, env=environment)
    assert_allclose(np.load(tmp_path / "modes.npy"), first_modes(signals, 10), rtol=0, atol=2e-5)
