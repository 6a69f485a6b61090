import numpy as np
import pytest
from arch.data import nasdaq
from numpy.testing import assert_allclose, assert_array_equal
from PyEMD import CEEMDAN, EEMD, EMD

from walkcast.forecasters.decomposers.batch import decompose

both_methods = pytest.mark.parametrize("method", ["ceemd", "iceemdan"])


@pytest.fixture(scope="module")
def windows():
    prices = np.log(nasdaq.load()["Close"].to_numpy())
    return np.array([prices[-256:], np.diff(prices)[-256:]])


def emd(signal, count):
    """Exactly `count` modes by EMD-signal, zero where it finds no more."""
    oracle = EMD(FIXE=10)
    oracle.emd(signal, max_imf=count)
    return np.pad(oracle.imfs, [(0, count - len(oracle.imfs)), (0, 0)])


@both_methods
def test_the_backends_agree(method, windows):
    native = decompose(windows, method, members=6)
    reference = decompose(windows, method, members=6, backend="reference")
    assert (np.abs(native - reference).max(axis=(1, 2)) < 1e-3 * windows.std(axis=1)).all()


def test_ceemd_is_the_mean_of_emds_with_paired_noise(windows):
    window = windows[1] / windows[1].std()
    noises = 0.3 * np.random.default_rng(7).standard_normal((256, 2)).T
    expected = np.mean([emd(window + noise, 4) for noise in [*noises, *-noises]], axis=0)

    ours = decompose([window], "ceemd", modes=4, members=4, seed=7, noise=0.3)[0, :-1]
    assert_allclose(ours, expected, rtol=0, atol=1e-4)


def test_iceemdan_is_the_recursion_of_average_local_means(windows):
    window = windows[1] / windows[1].std()
    noises = np.array([emd(w, 3) for w in np.random.default_rng(7).standard_normal((256, 3)).T])
    noises /= noises[:, :1].std(axis=2, keepdims=True)

    residuals = [window]
    for mode in range(3):
        members = residuals[-1] + 0.3 * residuals[-1].std() * noises[:, mode]
        residuals.append(np.mean([member - emd(member, 1)[0] for member in members], axis=0))

    ours = decompose([window], "iceemdan", modes=3, members=3, seed=7, noise=0.3)[0, :-1]
    assert_allclose(ours, -np.diff(residuals, axis=0), rtol=0, atol=1e-4)


@both_methods
def test_the_seed_alone_sets_the_noise(method, windows):
    first = decompose(windows, method, seed=1)
    assert not np.allclose(decompose(windows, method, seed=2), first)

    decompose(windows, method, seed=1, noise=0.5)
    assert_array_equal(decompose(windows, method, seed=1), first)


def peer_modes(method, signal, seed):
    if method == "ceemd":
        width = 0.2 * signal.std() / np.ptp(signal)
        peer = EEMD(trials=20, noise_width=width, parallel=False, separate_trends=True, FIXE=10)
    else:
        peer = CEEMDAN(trials=20, epsilon=0.2, parallel=False, FIXE=10)
    peer.noise_seed(seed)
    return peer(signal, max_imf=6)


def miss(modes, tones):
    """The tones' mean distance from the mode, or sum of two neighbours, nearest to each."""
    candidates = np.vstack([modes, modes[1:] + modes[:-1]])
    return (candidates - tones[:, None]).std(axis=2).min(axis=1).mean()


@both_methods
def test_tones_separate_as_well_as_in_emd_signal(method):
    ours = theirs = 0
    for seed, periods in enumerate(3 * [[6, 24, 90], [5, 16, 50], [4, 12, 40], [8, 30, 100]]):
        phases = np.random.default_rng(seed).random((3, 1))
        tones = np.sin(2 * np.pi * (np.arange(256) / np.c_[periods] + phases))
        signal = tones.sum(axis=0)
        ours += miss(decompose([signal], method, members=20, seed=seed)[0], tones)
        theirs += miss(peer_modes(method, signal, seed), tones)
    assert ours < 1.1 * theirs
