"""CPU time to trade stored forecasts, beside an empty backtrader strategy on the same bars.

    python benchmarks/trading.py [FOLDER] [--symbols 50] [--bars 2520]

FOLDER holds price files in Yahoo's layout; without it the prices are synthetic. The forecasts are
0.3 times the last return, which turns a position over every third day.
"""

import argparse
import time
from array import array
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import backtrader as bt
import numpy as np
import pandas as pd

from walkcast.data import Bars
from walkcast.strategies import STRATEGIES, TradingSettings, trade
from walkcast.strategies.broker import date_numbers

HORIZONS = (10, 100, 365)


class ArrayFeed(bt.feed.DataBase):
    """A stock feed whose loading costs nothing, so that only backtrader's own loop is timed."""

    def preload(self) -> None:
        frame = self.p.dataname.assign(
            datetime=date_numbers(self.p.dataname.index), openinterest=0.0
        )
        for name in self.getlinealiases():
            getattr(self.lines, name).array = array("d", frame[name].to_numpy(float).tobytes())
        self.home()


class Idle(bt.Strategy):
    pass


def frames(folder: Path | None, symbols: int, length: int) -> dict[str, pd.DataFrame]:
    if folder:
        files = sorted(folder.glob("*.csv"))[:symbols]
        tables = {file.stem: pd.read_csv(file, index_col=0, parse_dates=True) for file in files}
        return {
            name: table.rename(columns=str.lower).tail(length) for name, table in tables.items()
        }

    rng = np.random.default_rng(0)
    dates = pd.bdate_range("2010-01-04", periods=length)
    closes = 100 * np.exp(np.cumsum(rng.normal(0, 0.012, (symbols, length)), axis=1))
    return {
        f"S{number}": pd.DataFrame(
            {"open": close, "high": close * 1.01, "low": close / 1.01, "close": close}, dates
        ).assign(volume=1e6)
        for number, close in enumerate(closes)
    }


def forecasts(bars: Bars, horizon: int) -> pd.DataFrame:
    close = bars.frame["close"]
    returns = np.log(close).diff().fillna(0)
    table = pd.DataFrame({"close": close, "forecast": close * np.exp(0.3 * returns)})
    volatility = returns.ewm(span=30).std().fillna(0.01) * np.sqrt(horizon)
    table = table.assign(symbol=bars.symbol, model="test", horizon=horizon, volatility=volatility)
    return table.rename_axis("origin").reset_index()


def run_empty(bars: list[Bars], feed: type) -> None:
    cerebro = bt.Cerebro(stdstats=False)
    for each in bars:
        cerebro.adddata(feed(dataname=each.frame))
    cerebro.addstrategy(Idle)
    cerebro.run()


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--symbols", type=int, default=50)
    parser.add_argument("--bars", type=int, default=2520)
    options = parser.parse_args()

    bars = [
        Bars(symbol, frame.assign(unadjusted=frame["close"]))
        for symbol, frame in frames(options.folder, options.symbols, options.bars).items()
    ]
    table = pd.concat(forecasts(each, horizon) for each in bars for horizon in HORIZONS)

    usual, _ = timed(partial(run_empty, bars, bt.feeds.PandasData))
    lean, _ = timed(partial(run_empty, bars, ArrayFeed))
    print(f"{len(bars)} symbols, {sum(map(len, bars)):,} bars")
    print(f"empty strategy: {usual:.2f} s on PandasData, {lean:.2f} s on preloaded arrays\n")

    cases = {name: TradingSettings(strategy=name) for name in STRATEGIES}
    cases["long-flat with stops"] = TradingSettings(stop_loss=0.03, trailing_stop=0.05)
    cases["empty user strategy"] = TradingSettings.model_validate({"strategy": Idle})
    print(f"{'':22}{'seconds':>8}{'fills':>9}{'x PandasData':>14}{'x arrays':>10}")
    for name, settings in cases.items():
        seconds, portfolio = timed(partial(trade, bars, table, HORIZONS[0], "shrunk", settings))
        fills = len(portfolio.fills)
        print(f"{name:22}{seconds:8.2f}{fills:9,}{seconds / usual:14.2f}{seconds / lean:10.2f}")


if __name__ == "__main__":
    main()
