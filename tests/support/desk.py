"""Price files that grow by the day, and a state that follows them."""

from pathlib import Path

import numpy as np
import pandas as pd
from synthetic import make_frame

import walkcast

FRAMES = {
    symbol: make_frame(length=800, seed=seed, momentum=0.3)
    for seed, symbol in enumerate(["AAA", "BBB", "CCC", "DDD"])
}
DAYS = FRAMES["AAA"].loc["2020-12-28":].index
SETTINGS = {"models": "linear", "horizons": 1, "start": "2020-11-02"}
ROW = ["symbol", "model", "horizon", "origin"]
PRICES = ["forecast", "raw", "lower", "upper"]


class Desk:
    """Days are numbers in `DAYS`. Number 4 is the first of a year, so it refits and retunes."""

    def __init__(self, folder, monkeypatch):
        self.prices, self.state, self.folder = folder / "prices", folder / "state", folder
        self.prices.mkdir()
        self.day, self.settings = 0, {}
        monkeypatch.setattr("walkcast.daily.call.current_time", lambda: self.now)

    @property
    def now(self):
        return DAYS[self.day].tz_localize("UTC") + pd.Timedelta(hours=23)

    def write(self, symbol, frame=None):
        frame = FRAMES[symbol] if frame is None else frame
        frame.loc[: DAYS[self.day]].to_csv(self.prices / f"{symbol}.csv")

    def begin(self, symbols=("AAA", "BBB"), **settings):
        for symbol in symbols:
            self.write(symbol)
        self.settings = SETTINGS | settings
        return walkcast.signals(self.prices, self.state, basis="raw", **self.settings)

    def close(self, day, *symbols):
        """The day ends, and these files, or all, get its bar."""
        self.day = day
        for symbol in symbols or [path.stem for path in self.prices.iterdir()]:
            self.write(symbol)

    def call(self, sources=None, **options):
        return walkcast.signals(sources, self.state, **options)

    def order(self, rows, equity=100_000, **options):
        (self.folder / "held.csv").write_text(f"symbol,shares\n{rows}")
        return self.call(positions=self.folder / "held.csv", equity=equity, **options)

    def files(self):
        paths = [path for path in self.state.rglob("*") if path.is_file() and path.name != ".lock"]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    def backtest(self, symbols=("AAA", "BBB")):
        frames = {symbol: FRAMES[symbol] for symbol in symbols}
        return walkcast.backtest(frames, cache_gb=0, explain=False, **self.settings)


def assert_as_backtest(issued, run, columns=(*PRICES, "weight")):
    weights = run.weights[run.weights["basis"] == "raw"].rename(columns={"date": "origin"})
    later = issued[ROW].merge(run.forecasts, "left", ROW).merge(weights, "left", ROW)
    assert len(issued)
    for name in columns:
        ours, theirs = (t[name] / (t["close"] if name in PRICES else 1) for t in (issued, later))
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9, equal_nan=False, err_msg=name)


def statuses(found):
    return found.table.set_index("symbol")["status"].to_dict()


def plugin(path: Path, text):
    path.write_text(text)
    return f"{path}:Mine"
