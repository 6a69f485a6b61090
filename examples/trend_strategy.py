"""An ordinary backtrader strategy that reads the forecasts as lines of its feeds.

walkcast backtest --strategy examples/trend_strategy.py:WithTheTrend
"""

import backtrader as bt


class WithTheTrend(bt.Strategy):
    """Buy a forecast rise only above the moving average, and sell a forecast fall."""

    params = (("period", 50), ("threshold", 0.001))

    def __init__(self) -> None:
        self.averages = [bt.ind.SMA(data.close, period=self.p.period) for data in self.datas]

    def next(self) -> None:
        for data, average in zip(self.datas, self.averages, strict=False):
            if data.datetime[0] < self.datetime[0]:
                continue  # A holiday: the feed still shows its last bar.

            if self.getposition(data):
                if data.expected[0] < -self.p.threshold:
                    self.close(data)
            elif data.expected[0] > self.p.threshold and data.close[0] > average[0]:
                self.order_target_percent(data, 1 / len(self.datas))
