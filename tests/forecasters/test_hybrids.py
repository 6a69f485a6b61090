from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_rows import hybrid, labelled_rows, sample_of
from synthetic import make_bars

from walkcast.data import InputError
from walkcast.forecasters import HYBRIDS
from walkcast.forecasters.hybrids.lineup import line_up
from walkcast.forecasters.settings import ForecastSettings
from walkcast.forecasters.tuning import EFFORTS

BARS = make_bars(length=700, momentum=0.2)
ROWS = labelled_rows(hybrid("linear"), make_bars(length=900))


def names(*asked, ablate=False):
    return line_up(asked, ForecastSettings(), ablate).names


def forecasts(model, sample, chosen=None):
    fits = model.fit([sample], [1], chosen, "same")
    return model.predict(fits, [sample], explain=False)[1]


def test_the_default_is_the_five_hybrids_and_both_baselines():
    assert names() == [*HYBRIDS, "naive", "drift"]
    assert names("Ensemble") == [*HYBRIDS, "ensemble", "naive", "drift"]
    assert names("naive") == ["naive", "drift"]


def test_names_are_read_in_any_case_and_run_once():
    assert names("VMD-PSO-LSTM", "vmd-pso-lstm")[:-2] == ["vmd-pso-lstm"]


@pytest.mark.parametrize(
    "ladder",
    [
        ["lstm", "vmd-lstm", "vmd-fbio-lstm"],
        ["dnn", "dwt-dnn"],
        ["arima", "arima-garch", "gwo-arima-garch"],
        ["bigru", "iceemdan-bigru", "iceemdan-bigru-arima", "iceemdan-mowoa-bigru-arima"],
    ],
)
def test_ablation_adds_one_part_at_a_time(ladder):
    assert names(ladder[-1], ablate=True)[:-2] == ladder


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("vmd-fbio-lsmt", "Did you mean 'vmd-fbio-lstm'"),
        ("vmd-arima", "Drop the decomposer"),
        ("bigru-arima", "Use iceemdan-bigru-arima"),
        ("gwo-linear", "Drop the optimizer"),
        ("missing.py:Mine", "no such file"),
    ],
)
def test_a_senseless_name_is_refused_with_the_remedy(name, remedy):
    with pytest.raises(InputError, match=remedy):
        names(name)


@pytest.mark.parametrize("name", [name for name in HYBRIDS if hybrid(name).decomposition])
def test_the_components_shape_the_forecast(name):
    model = hybrid(name)
    sample = sample_of(model, BARS)
    fits = model.fit([sample], [1], None, "same")
    shuffled = replace(sample, tails=sample.tails[::-1])
    before, after = (model.predict(fits, [own], False)[1].mean for own in (sample, shuffled))
    assert np.abs(after - before).max() > 0.01 * before.std()


@pytest.mark.parametrize("name", [name for name in HYBRIDS if hybrid(name).tuned])
def test_tuning_spends_its_budget_and_its_choice_shapes_the_forecast(name):
    model = hybrid(name)
    sample = sample_of(model, BARS)
    tuning = model.tune([sample], "same")
    points = [trial["point"] for trial in tuning["trials"]]
    assert len({str(point) for point in points}) == EFFORTS["quick"].trials
    assert tuning["chosen"] in [points[number] for number in tuning["front"]]

    first, second = (forecasts(model, sample, point).mean for point in points[:2])
    assert not np.allclose(first, second)


def test_garch_gives_a_volatility_of_its_own():
    model = hybrid("arima-garch")
    volatility = forecasts(model, sample_of(model, BARS)).volatility
    assert volatility == pytest.approx(0.012, rel=0.25)


@given(horizon=st.integers(1, 365), share=st.floats(0.1, 0.4))
def test_no_training_label_reaches_into_the_validation_rows(horizon, share):
    training, validation = replace(ROWS, horizon=horizon).split(share)
    last, first = np.searchsorted(ROWS.origin, [training.origin.max(), validation.origin.min()])
    assert last + horizon == first
    assert validation.origin.max() == ROWS.origin.max()


@pytest.mark.parametrize("horizon", [1, 10])
def test_a_fit_uses_every_label_that_is_known_and_no_other(horizon):
    model = hybrid("linear")
    (fit,) = model.fit([sample_of(model, BARS)], [horizon], None, "same").values()
    assert fit.details["rows"] == len(BARS) - 255 - horizon
