"""Seeded bars for tests."""

import numpy as np
import pandas as pd

from walkcast.data import Bars


def make_frame(length=700, seed=0, momentum=0.0, first="2018-01-01"):
    """A Yahoo-layout table of weekday bars whose returns carry over by `momentum`."""
    rng = np.random.default_rng(seed)
    returns = 0.012 * rng.standard_normal(length)
    for bar in range(1, length):
        returns[bar] += momentum * returns[bar - 1]
    close = 100 * np.exp(np.cumsum(returns))
    opening = np.r_[100.0, close[:-1]] * np.exp(0.003 * rng.standard_normal(length))
    reach = np.exp(0.005 * np.abs(rng.standard_normal((2, length))))
    return pd.DataFrame(
        {
            "Open": opening,
            "High": np.maximum(opening, close) * reach[0],
            "Low": np.minimum(opening, close) / reach[1],
            "Close": close,
            "Volume": np.round(1e6 * np.exp(0.3 * rng.standard_normal(length))),
        },
        index=pd.bdate_range(first, periods=length, name="Date"),
    )


def make_bars(symbol="AAA", **options):
    frame = make_frame(**options).rename(columns=str.lower).rename_axis("date")
    return Bars(symbol, frame.assign(unadjusted=frame["close"]))
