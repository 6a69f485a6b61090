import numpy as np
import pandas as pd
import pytest
from synthetic import make_bars

from walkcast.data.giveaways import giveaway

BARS = make_bars(length=900)
CLOSE, VOLUME = BARS.frame["close"], BARS.frame["volume"]
NOISE = pd.Series(np.random.default_rng(1).normal(size=len(BARS)), BARS.dates)

TELLING = {
    "next close": CLOSE.shift(-1),
    "next log close": np.log(CLOSE).shift(-1),
    "next return": CLOSE.pct_change().shift(-1),
    "next return with noise": CLOSE.pct_change().shift(-1) + 0.008 * NOISE,
    "next direction": (CLOSE.shift(-1) > CLOSE).astype(float),
    "close in 100 bars": CLOSE.shift(-100),
    "return over the next 7 bars": CLOSE.shift(-7) / CLOSE,
    "centred mean of 5": CLOSE.rolling(5, center=True).mean(),
    "centred mean of 21": CLOSE.rolling(21, center=True).mean(),
    "next open": BARS.frame["open"].shift(-1),
    "next high": BARS.frame["high"].shift(-1),
    "next volume": VOLUME.shift(-1),
}
HONEST = {
    "close": CLOSE,
    "return": CLOSE.pct_change(),
    "trailing mean": CLOSE.rolling(21).mean(),
    "trailing volume": VOLUME.rolling(21).mean(),
    "volatility": CLOSE.pct_change().rolling(21).std(),
    "another random walk": NOISE.cumsum(),
    "a strong honest signal": CLOSE.pct_change().shift(-1) + 0.025 * NOISE,
    "constant": 0 * CLOSE + 1,
    "empty": np.nan * CLOSE,
}


@pytest.mark.parametrize("name", TELLING)
def test_a_column_that_holds_the_future_is_found(name):
    assert giveaway(TELLING[name], BARS)


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_column_is_not_accused(name):
    assert giveaway(HONEST[name], BARS) is None


def test_momentum_in_the_prices_does_not_incriminate_past_returns():
    bars = make_bars(length=900, momentum=0.8)
    assert giveaway(bars.frame["close"].pct_change(), bars) is None
