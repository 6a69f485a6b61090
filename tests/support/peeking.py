"""Forecasters and strategies that look ahead, and some that only seem to."""

import backtrader as bt
import numpy as np


def returns(bars):
    return np.log(bars["close"]).diff().fillna(0)


class Honest:
    def predict(self, bars, horizon):
        return 0.1 * returns(bars).rolling(5, 1).mean()


class Centred:
    def predict(self, bars, horizon):
        return returns(bars).rolling(5, 1, center=True).mean()


class CentredWithGaps:
    def predict(self, bars, horizon):
        return returns(bars).rolling(5, center=True).mean()


class ScaledOnTestRows:
    def predict(self, bars, horizon):
        close = bars["close"]
        return -0.001 * (close - close.mean()) / close.std()


class MinMaxOnTestRows:
    def predict(self, bars, horizon):
        close = bars["close"]
        return -0.001 * (close - close.min()) / np.ptp(close)


class WholeSeries:
    def predict(self, bars, horizon):
        from walkcast.forecasters import decompose

        price = np.log(bars["close"].to_numpy())
        return decompose(price[None], "dwt", modes=2)[0, -1] - price


class NextVolume:
    def predict(self, bars, horizon):
        return 0.001 * np.log(bars["volume"].shift(-1) / bars["volume"]).fillna(0)


class NextFeature:
    def predict(self, bars, horizon):
        return 0.001 * bars["mood"].shift(-1).fillna(0)


class Noisy:
    def predict(self, bars, horizon):
        return np.random.default_rng().normal(0, 0.002, len(bars))


class NoisyAndLeaky(Noisy):
    def predict(self, bars, horizon):
        return super().predict(bars, horizon) + 0.3 * returns(bars).shift(-1).fillna(0)


class LuckyFit(Honest):
    def fit(self, bars, horizon):
        self.mean = np.random.default_rng().normal(0, 0.01)

    def predict(self, bars, horizon):
        return self.mean + super().predict(bars, horizon)


class LuckyFitWithASmallLeak(LuckyFit):
    def predict(self, bars, horizon):
        return self.mean + 0.001 * Centred().predict(bars, horizon)


class Broken:
    def predict(self, bars, horizon):
        raise RuntimeError("out of luck")


class Blank:
    def predict(self, bars, horizon):
        return np.full(len(bars), np.nan)


class ReadsTomorrow(bt.Strategy):
    def next(self):
        if self.data.close[1] > self.data.close[0]:
            self.buy()


class FollowsTheForecast(bt.Strategy):
    def next(self):
        self.order_target_percent(target=0.5 * (self.data.expected[0] > 0))
