from dataclasses import replace

import numpy as np
import pytest
from numpy.random import default_rng
from planted_rows import bars_from, hybrid, labelled_rows, r_squared
from synthetic import make_bars

from walkcast.data import InputError
from walkcast.forecasters.learners import LEARNERS
from walkcast.forecasters.learners.linear import highway
from walkcast.forecasters.learners.terms import terms, weighted_terms

NAMES = [f"dwt-{name}" if entry.reads == "series" else name for name, entry in LEARNERS.items()]
NONLINEAR = ["lstm", "bigru", "dnn", "catboost"]


def fit(model, rows, **settings):
    return model.learner.fit(rows, {**model.learner.defaults, **settings}, default_rng(0))


@pytest.mark.parametrize("name", NAMES)
def test_every_learner_finds_momentum_out_of_sample(name):
    model = hybrid(name)
    rows = labelled_rows(model, make_bars(length=1700, momentum=0.4))
    assert r_squared(fit(model, rows[:900]), rows[900:]) > 0.10


@pytest.mark.parametrize("name", NAMES)
def test_no_learner_finds_much_in_noise(name):
    model = hybrid(name)
    rows = labelled_rows(model, make_bars(length=1700))
    assert -0.03 < r_squared(fit(model, rows[:900]), rows[900:]) < 0.01


@pytest.mark.parametrize("name", NAMES)
def test_a_price_that_never_moved_is_forecast_not_to(name):
    model = hybrid(name)
    rows = labelled_rows(model, bars_from(np.zeros(600)))
    assert np.abs(fit(model, rows).predict(rows)).max() < 1e-6


@pytest.mark.parametrize("name", NONLINEAR)
def test_nets_and_trees_learn_what_the_highway_cannot(name):
    model = hybrid(name)
    rows = labelled_rows(model, make_bars(length=2800))
    bend = np.abs(rows.inputs["change 63"][:, 0] + rows.inputs["change 10"][:, 0])
    rows = replace(rows, target=0.1 * rows.target + bend - bend.mean())
    training, testing = rows[:2000], rows[2000:]
    linear = r_squared(highway(training)[0], testing)
    assert r_squared(fit(model, training), testing) > linear + 0.1


@pytest.mark.parametrize("name", NONLINEAR)
def test_training_stops_early_on_noise(name):
    model = hybrid(name)
    details = fit(model, labelled_rows(model, make_bars(length=1000))).details
    assert 1 <= details.get("epochs", 1) < 20
    assert 1 <= details.get("trees", 1) < 150


@pytest.mark.parametrize(("name", "settings"), [("linear", {}), ("arima", {"p": 2, "q": 2})])
@pytest.mark.parametrize("horizon", [1, 5])
def test_a_lasting_cycle_is_found(name, settings, horizon):
    cycle = 0.01 * np.sin(2 * np.pi * np.arange(1800) / 29)
    bars = bars_from(cycle + 0.012 * default_rng(1).standard_normal(1800))
    model = hybrid(name)
    training = labelled_rows(model, bars, 1 if model.learner.recursive else horizon)[:1000]
    testing = labelled_rows(model, bars, horizon)[1010:]
    assert r_squared(fit(model, training, **settings), testing) > {1: 0.18, 5: 0.45}[horizon]


def test_adf_sends_fast_components_to_arima_and_the_trend_to_the_bigru():
    model = hybrid("iceemdan-bigru-arima")
    rows = labelled_rows(model, make_bars(length=900))
    fitted = fit(model, rows)
    assert fitted.routes["close:iceemdan1"] == "arima"
    assert fitted.routes["close:iceemdan rest"] == "bigru"

    without_arima = replace(fitted, weight=0.0)
    assert np.abs(without_arima.predict(rows) - fitted.predict(rows)).max() > 1e-3


def test_the_causal_components_sum_to_the_log_price():
    bars = make_bars(length=400)
    rows = labelled_rows(hybrid("iceemdan-bigru-arima"), bars)
    total = sum(values for name, values in rows.inputs.items() if ":" in name) * rows.unit[:, None]
    price = np.log(bars.frame["close"].to_numpy())[:-1]
    assert total[-1] == pytest.approx(price[-total.shape[1] :] - price[-1], abs=1e-5)


def test_a_device_that_is_not_there_is_named():
    model = hybrid("lstm", device="xpu")
    with pytest.raises(InputError, match="no xpu device"):
        fit(model, labelled_rows(model, make_bars()))


def test_the_highway_predicts_with_the_terms_that_it_was_fitted_on():
    rows = labelled_rows(hybrid("vmd-linear"), make_bars(length=300), horizon=3)
    columns, _ = terms(rows)
    weights = default_rng(0).standard_normal(columns.shape[1])
    assert weighted_terms(rows, weights) == pytest.approx(columns @ weights, abs=1e-10)
