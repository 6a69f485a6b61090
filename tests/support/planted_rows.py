"""Rows with a known predictable part, for the learners' tests."""

import numpy as np
import pandas as pd
from synthetic import make_bars

from walkcast.data import Bars
from walkcast.forecasters.features import Sample
from walkcast.forecasters.history import History
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.forecasters.hybrids.names import parse
from walkcast.forecasters.settings import ForecastSettings


def hybrid(name, **settings):
    return Hybrid.of(parse(name), ForecastSettings(members=8, effort="quick", **settings))


def sample_of(model, bars):
    history = History.of(bars)[range(255, len(bars))]
    return Sample(history, tails=model.decomposition and model.decomposition.tails(history))


def labelled_rows(model, bars, horizon=1):
    return model.features.rows([sample_of(model, bars)], [horizon])[horizon][:-horizon]


def bars_from(returns, symbol="AAA"):
    frame = make_bars(length=len(returns)).frame
    close = pd.Series(100 * np.exp(np.cumsum(returns)), frame.index)
    prices = ["open", "high", "low", "close", "unadjusted"]
    frame[prices] = frame[prices].mul(close / frame["close"], axis=0)
    return Bars(symbol, frame)


def r_squared(fitted, rows):
    return 1 - np.sum((rows.target - fitted.predict(rows)) ** 2) / np.sum(rows.target**2)
