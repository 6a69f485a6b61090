import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.tsa.stattools import diebold_mariano_test

from walkcast.reports.significance import above_zero, confidence_set, friedman, holm


@pytest.mark.parametrize("horizon", [1, 3, 20])
def test_the_statistic_is_statsmodels_diebold_mariano(horizon):
    actual, good, poor = np.random.default_rng(horizon).standard_normal((3, 400)) * [
        [1],
        [0.5],
        [0.6],
    ]
    lags = max(2 * (horizon - 1), math.ceil(400 ** (1 / 3)))
    theirs = diebold_mariano_test(actual, poor, good, horizon=horizon, lags=lags, harvey_adj=True)
    ours = above_zero(((actual - poor) ** 2 - (actual - good) ** 2)[:, None], horizon)
    apart = np.abs(np.arange(1 - horizon, horizon))
    captured = np.average(1 - apart / (lags + 1), weights=horizon - apart)
    assert ours.t[0] == pytest.approx(theirs.statistic * math.sqrt(captured))
    assert ours.p[0] == pytest.approx(stats.t.sf(ours.t[0], 400 / horizon - 1))


def test_overlapping_noise_is_rarely_significant():
    level = np.random.default_rng(0).standard_normal((620, 4000)).cumsum(axis=0)
    assert 0.03 < np.mean(above_zero(level[20:] - level[:-20], 20).p < 0.05) < 0.065


def test_holm_is_statsmodels_on_the_tests_that_were_made():
    p = np.array([0.04, np.nan, 0.001, 0.03, 0.6, np.nan, 0.011])
    made = ~np.isnan(p)
    np.testing.assert_allclose(holm(p)[made], multipletests(p[made], method="holm")[1])
    assert np.isnan(holm(p)[~made]).all()


def test_friedman_is_scipys_on_blocks_with_ties():
    blocks = np.random.default_rng(0).integers(4, size=(20, 4)) + np.array([0.0, 0, 1, 0])
    ranks, p = friedman(blocks.repeat(21, axis=0), overlap=1)
    np.testing.assert_allclose(ranks, stats.rankdata(blocks, axis=1).mean(axis=0))
    assert p == pytest.approx(stats.friedmanchisquare(*blocks.T).pvalue)
    assert np.isnan(friedman(blocks.repeat(21, axis=0), overlap=100)[1])


def test_the_confidence_set_drops_the_poor_model_and_bears_duplicates():
    good, poor = np.random.default_rng(0).standard_normal((2, 300)) ** 2 * [[1], [2]]
    p = confidence_set(np.column_stack([poor, good, good]), overlap=1)
    assert p[0] < 0.01
    assert p[1] == p[2] == 1
