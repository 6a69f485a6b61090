import numpy as np
import pytest
from numpy.random import default_rng

from walkcast.forecasters.learners.selection import sparse_regression

COLUMNS = default_rng(0).standard_normal((1000, 200))
COLUMNS -= COLUMNS.mean(axis=0)
NOISE = default_rng(1).standard_normal(1000)
ODDS = np.full(200, 0.005)


def test_real_effects_are_kept_and_the_rest_left_out():
    columns = COLUMNS.copy()
    columns[:, 1] = 0.9 * columns[:, 0] + 0.44 * columns[:, 1]
    target = columns[:, 0] - columns[:, 1] + 0.3 * columns[:, 7] + NOISE
    weights, selected = sparse_regression(columns, target - target.mean(), ODDS, 1)
    assert selected == 3
    assert weights[[0, 1, 7]] == pytest.approx([1, -1, 0.3], abs=0.15)
    assert np.abs(np.delete(weights, [0, 1, 7])).sum() < 0.1


def test_overlapping_rows_count_for_less():
    target = 0.25 * COLUMNS[:, 0] + NOISE - NOISE.mean()
    assert sparse_regression(COLUMNS, target, ODDS, 1)[0][0] > 0.15
    assert sparse_regression(COLUMNS, target, ODDS, 100)[0][0] < 0.01


def test_duplicate_and_constant_columns_do_no_harm():
    columns = np.column_stack([COLUMNS[:, 0], COLUMNS[:, 0], np.zeros(1000)])
    weights, _ = sparse_regression(columns, COLUMNS[:, 0], ODDS[:3], 1)
    assert columns @ weights == pytest.approx(COLUMNS[:, 0], rel=0.02)
