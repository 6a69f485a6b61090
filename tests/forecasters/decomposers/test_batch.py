"""What every decomposer promises."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from walkcast.data.errors import InputError
from walkcast.forecasters.decomposers import DECOMPOSERS
from walkcast.forecasters.decomposers.batch import decompose

every_method = pytest.mark.parametrize("method", DECOMPOSERS)


def make_windows(count=6, length=256):
    """Log returns and log prices in turn."""
    windows = 0.01 * np.random.default_rng(0).standard_t(4, (count, length))
    windows[1::2] = 4 + windows[1::2].cumsum(axis=1)
    return windows


@every_method
@pytest.mark.parametrize("backend", ["native", "reference"])
@pytest.mark.parametrize("length", [1, 2, 3, 5, 8, 33])
def test_short_and_odd_windows_sum_to_the_input(method, backend, length):
    windows = make_windows(2, length)
    components = decompose(windows, method, modes=3, members=4, backend=backend)
    assert components.shape == (2, 4, length)
    assert components.dtype == np.float64
    assert_allclose(components.sum(axis=1), windows, rtol=0, atol=1e-13)


@every_method
def test_a_whole_series_splits_into_modest_components_fastest_first(method):
    series = make_windows(1, 6001)
    components = decompose(series, method, modes=8)[0]
    assert_allclose(components.sum(axis=0), series[0], rtol=0, atol=1e-13)
    assert components.std(axis=1).max() < series.std()

    crossings = np.count_nonzero(np.diff(components[:-1] > 0), axis=1)
    assert (np.diff(crossings) < 0).all()


@every_method
def test_a_window_ignores_its_neighbours_and_its_position(method):
    windows = make_windows(37)
    windows[5] = 1.0
    together = decompose(windows, method)
    assert_array_equal(decompose(windows[::-1], method)[::-1], together)
    for row in 0, 5, 17, 36:
        assert_array_equal(decompose(windows[row : row + 1], method)[0], together[row])


@every_method
@pytest.mark.parametrize("tail", [1, 12, 255])
def test_the_tail_is_exactly_the_end_of_the_full_result(method, tail):
    windows = make_windows(3, 255)
    full = decompose(windows, method)
    assert_array_equal(decompose(windows, method, tail=tail), full[..., -tail:])
    assert_array_equal(decompose(windows[:1], method, tail=tail), full[:1, :, -tail:])


@every_method
@pytest.mark.parametrize("factor", [1e-200, 0.37, 1e200])
def test_components_scale_with_the_window(method, factor):
    windows = make_windows()
    assert_allclose(
        decompose(windows * factor, method) / factor, decompose(windows, method), atol=1e-12
    )


@every_method
def test_a_change_of_currency_moves_only_the_residual_of_log_prices(method):
    windows = make_windows()
    moved = decompose(windows + np.log(150), method) - decompose(windows, method)
    assert_allclose(moved[:, :-1], 0, atol=1e-12)


@every_method
def test_a_flat_window_is_all_residual(method):
    components = decompose(np.full((2, 100), 0.1), method)
    assert (components[:, :-1] == 0).all()
    assert (components[:, -1] == 0.1).all()


@every_method
def test_part_flat_windows_give_bounded_components(method):
    windows = make_windows(6)
    windows[0, 40:] = 0
    windows[1, :200] = windows[1, 200]
    windows[2] = np.arange(256) == 255
    windows[3] = np.arange(256) > 100
    windows[4] = np.arange(256)
    windows[5] = np.arange(256) % 2
    modes = decompose(windows, method)[:, :-1]
    assert (np.abs(modes).max(axis=(1, 2)) <= np.ptp(windows, axis=1)).all()


@every_method
def test_any_layout_of_the_same_numbers_gives_the_same_result(method):
    view = np.lib.stride_tricks.sliding_window_view(make_windows(1, 140)[0, ::2], 64)
    frozen = view.copy()
    frozen.flags.writeable = False
    expected = decompose(view.tolist(), method)
    for windows in view, frozen, np.asfortranarray(view):
        assert_array_equal(decompose(windows, method), expected)


@every_method
def test_no_windows_give_no_components(method):
    assert decompose(np.empty((0, 64)), method, tail=4).shape == (0, 7, 4)


@pytest.mark.parametrize(
    ("windows", "message"),
    [
        ([[1, 2, 3], [1, 2, np.nan]], "Window 1 holds nan at sample 2"),
        ([[np.inf, 2, 3]], "Window 0 holds inf at sample 0"),
        ([1, 2, 3], r"shape \(3,\)"),
        ([[]], r"shape \(1, 0\)"),
        ([[1, 2], [3]], "equally long rows"),
        ([["a", "b"]], "real numbers"),
        ([[1j, 2]], "real numbers"),
    ],
)
def test_bad_windows_are_refused(windows, message):
    with pytest.raises(InputError, match=message):
        decompose(windows, "vmd")


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("cemd", {}, "Did you mean 'ceemd'"),
        ("vmd", {"alhpa": 1}, "Did you mean 'alpha'"),
        ("vmd", {"alpha": np.nan}, "alpha is nan"),
        ("vmd", {"tolerance": -1}, "tolerance is -1"),
        ("vmd", {"modes": 0}, "modes is 0"),
        ("vmd", {"modes": 2.5}, "modes is 2.5"),
        ("vmd", {"tail": 0}, "tail is 0"),
        ("vmd", {"tail": 257}, "from 1 to 256"),
        ("vmd", {"backend": "gpu"}, "native, reference"),
        ("ceemd", {"members": 5}, "even number"),
        ("ceemd", {"seed": -1}, "seed is -1"),
        ("ceemd", {"noise": 0}, "noise is 0"),
        ("iceemdan", {"sifts": 0}, "sifts is 0"),
        ("iceemdan", {"members": 10_000, "modes": 64}, "Keep it within"),
        ("dwt", {"wavelet": "morl"}, "Unknown wavelet"),
    ],
)
def test_bad_options_are_refused_even_for_flat_windows(method, options, message):
    with pytest.raises(InputError, match=message):
        decompose(np.zeros((1, 256)), method, **options)


def test_a_missing_reference_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "vmdpy", None)
    with pytest.raises(InputError, match=r"walkcast\[reference\]"):
        decompose(make_windows(1), "vmd", backend="reference")


def test_the_table_and_each_method_import_only_what_they_use():
    script = """
import sys
import walkcast.forecasters.decomposers
assert "numpy" not in sys.modules
from walkcast.forecasters.decomposers.batch import decompose
decompose([[1, 3, 2, 4]], "dwt")
assert "numba" not in sys.modules
decompose([[1, 3, 2, 4]], "vmd")
assert not {"walkcast.forecasters.decomposers.sifting", "vmdpy", "PyEMD"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
