"""The plain inputs, against pandas."""

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng

from walkcast.forecasters.history import WINDOW
from walkcast.forecasters.indicators import standardized


@pytest.mark.parametrize("level", [0, 1e7])
def test_scores_are_those_of_the_values_seen_in_each_window(level):
    values = np.r_[np.full(WINDOW + 40, np.nan), level + default_rng(0).standard_normal(400)]
    series = pd.Series(values - level)
    window = series.rolling(WINDOW, min_periods=2)
    scores = standardized(values)

    for lag in (0, 5):
        expected = ((series.shift(lag) - window.mean()) / window.std(ddof=0)).fillna(0)
        assert scores[:, -1 - lag] == pytest.approx(expected[WINDOW - 1 :].to_numpy(), abs=1e-6)


def test_a_flat_window_scores_zero():
    assert not standardized(np.full(WINDOW + 5, 0.1)).any()
