"""ARMA and GARCH against the libraries' own estimates and forecasts."""

import subprocess
import sys

import numpy as np
import pytest
from arch import arch_model
from numpy.random import default_rng
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA

from walkcast.forecasters.learners.arma import Arma
from walkcast.forecasters.learners.garch import Garch

SERIES = lfilter([1, 0.4], [1, -0.5, 0.3], default_rng(0).standard_normal(1500))


def test_least_squares_reaches_the_exact_likelihoods_coefficients():
    ours = Arma.fit(SERIES, 2, 1, np.ones(1400))
    exact = ARIMA(SERIES[100:], order=(2, 0, 1), trend="n").fit()
    assert ours.ar == pytest.approx(exact.polynomial_ar, abs=0.01)
    assert ours.ma == pytest.approx(exact.polynomial_ma, abs=0.01)


@pytest.mark.parametrize("horizon", [1, 7, 365])
def test_arma_forecasts_are_statsmodels(horizon):
    model, past = Arma(np.array([1, -0.5, 0.3]), np.array([1, 0.4])), SERIES[None, -256:]
    path = ARIMA(SERIES, order=(2, 0, 1), trend="n").filter([0.5, -0.3, 0.4, 1]).forecast(horizon)
    assert model.value(past, horizon)[0] == pytest.approx(path[-1], abs=1e-8)
    assert model.total(past, horizon)[0] == pytest.approx(path.sum(), abs=1e-8)


def test_a_fit_to_an_exploding_series_does_not_explode():
    series = lfilter([1], [1, -1.01], default_rng(0).standard_normal(600))
    model = Arma.fit(series, 1, 0, np.ones(500))
    assert abs(model.value(series[None], 365)[0]) <= abs(series[-1])


@pytest.mark.parametrize("order", [(1, 1), (2, 1), (1, 2), (2, 2)])
def test_garch_forecasts_are_archs(order):
    model = arch_model(None, mean="Zero", p=order[0], q=order[1])
    values = [0.1, *[0.1 / order[0]] * order[0], *[0.8 / order[1]] * order[1]]
    model.distribution = type(model.distribution)(seed=default_rng(0))
    errors = model.simulate(values, 1500)["data"].to_numpy()

    ours = Garch.fit(errors, *order)
    fixed = arch_model(errors, mean="Zero", p=order[0], q=order[1]).fix(
        [ours.omega, *ours.alpha, *ours.beta]
    )
    expected = fixed.forecast(horizon=12).variance.to_numpy()[-1]
    assert ours.path(errors[None, -256:], 12)[:, 0] == pytest.approx(expected, rel=1e-6)
    assert ours.alpha.sum() + ours.beta.sum() == pytest.approx(0.9, abs=0.08)


def test_garch_does_not_import_matplotlib_and_leaves_it_usable():
    script = """
import sys
import walkcast.forecasters.learners.garch
assert "matplotlib" not in sys.modules
import matplotlib.figure
"""
    subprocess.run([sys.executable, "-c", script], check=True)
