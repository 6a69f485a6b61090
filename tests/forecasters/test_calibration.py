import numpy as np
import pytest
from numpy.random import default_rng

from walkcast.forecasters.calibration import evidence, half_width, trust
from walkcast.forecasters.ensemble import combine

SIGNAL, OTHER, NOISE = default_rng(0).standard_normal((3, 3000)) * [[0.3], [0.3], [1]]


def test_trust_starts_at_the_priors_mean():
    assert trust(np.zeros((5, 2)), 1) == pytest.approx(0.095, abs=0.001)


@pytest.mark.parametrize(("slope", "low", "high"), [(-1, 0, 0.02), (0, 0, 0.1), (1, 0.85, 1)])
def test_trust_follows_the_slope_of_outcome_on_forecast(slope, low, high):
    assert low < trust(evidence(SIGNAL, slope * SIGNAL + NOISE), 1)[-1] < high


def test_overlapping_outcomes_earn_less_trust():
    assert trust(evidence(SIGNAL, SIGNAL + NOISE), 100)[-1] < 0.2


def test_copies_of_one_symbol_earn_no_more_trust_than_it_does():
    known = evidence(SIGNAL, 0.3 * SIGNAL + NOISE)[:400]
    assert trust(50 * known, 1)[-1] == pytest.approx(trust(known, 1)[-1], abs=0.01)


@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.99])
def test_intervals_cover_fat_tailed_errors(coverage):
    errors = 2 * default_rng(1).standard_t(4, 6000)
    covered = np.abs(errors) <= half_width(errors, 1, coverage)
    assert covered[300:].mean() == pytest.approx(coverage, abs=0.015)


def test_an_error_widens_no_interval_before_it_is_known():
    shocked = NOISE.copy()
    shocked[50:] = 100
    moved = half_width(shocked, 10, 0.9) != half_width(NOISE, 10, 0.9)
    assert not moved[:60].any()
    assert moved[70:].all()


def test_the_ensemble_moves_to_the_member_with_skill():
    combined = combine(np.column_stack([SIGNAL, OTHER]), SIGNAL + NOISE, 1)
    assert combined[0] == pytest.approx((SIGNAL[0] + OTHER[0]) / 2)
    assert np.corrcoef(combined[1000:], SIGNAL[1000:])[0, 1] > 0.98


def test_the_ensemble_does_without_a_missing_member():
    forecasts = np.column_stack([SIGNAL, OTHER])
    forecasts[100:200, 0] = forecasts[150:200, 1] = np.nan
    combined = combine(forecasts, SIGNAL + NOISE, 1)
    assert combined[100:150] == pytest.approx(OTHER[100:150])
    assert np.isnan(combined[150:200]).all()


def test_a_member_that_forecasts_nothing_does_not_dilute_the_ensemble():
    combined = combine(np.column_stack([SIGNAL, np.zeros(3000)]), SIGNAL + 0.1 * NOISE, 1)
    assert combined[1000:] == pytest.approx(SIGNAL[1000:], rel=0.05)
