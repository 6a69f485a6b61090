"""A forecaster that reads bars: the price is expected to return toward its moving average.

walkcast backtest prices/ --model examples/reversion_forecaster.py:Reversion
"""

import numpy as np


class Reversion:
    def stretch(self, bars):
        price = np.log(bars["close"])
        return (price - price.rolling(20).mean()).fillna(0)

    def fit(self, bars, horizon):
        """`bars` ends at the refit, so the last `horizon` outcomes are still unknown."""
        outcome = np.log(bars["close"]).diff(horizon).shift(-horizon).dropna()
        stretch = self.stretch(bars).loc[outcome.index]
        self.slope = stretch @ outcome / (stretch @ stretch)

    def predict(self, bars, horizon):
        """The expected log return after each bar, from that bar and earlier ones."""
        return self.slope * self.stretch(bars)
