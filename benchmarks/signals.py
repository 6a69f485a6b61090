"""Daily signals: equality with the backtest, survival of kills, and the time of a daily call.

    python benchmarks/signals.py equality [FOLDER] [--effort quick]
    python benchmarks/signals.py kills [FOLDER]
    python benchmarks/signals.py timing [FOLDER] [--symbols 50] [--effort quick]

FOLDER holds price files. Without one, the prices are the NASDAQ sample's and shuffles of it.
"""

import argparse
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import walkcast
from walkcast.forecasters.hybrids.names import HYBRIDS

KEY = ["symbol", "model", "horizon", "origin"]
PRICES = ["forecast", "raw", "lower", "upper"]


def write_sources(folder, count, into):
    """The files, and the dates of the first."""
    if folder:
        table = walkcast.load(sorted(folder.glob("*.csv"))[:count])
        frames = {symbol: own.drop(columns="symbol") for symbol, own in table.groupby("symbol")}
    else:
        sample = walkcast.load("sample:nasdaq").drop(columns="symbol").tail(2500)
        frames = {f"S{seed:02}": shuffled(sample, seed) for seed in range(count)}
    into.mkdir()
    for symbol, frame in frames.items():
        frame.to_csv(into / f"{symbol}.csv", index=False)
    return into, pd.DatetimeIndex(next(iter(frames.values()))["date"])


def shuffled(bars, seed):
    if not seed:
        return bars
    returns = np.random.default_rng(seed).permutation(np.log(bars["close"]).diff().fillna(0))
    factor = 100 * np.exp(returns.cumsum()) / bars["close"]
    return bars.assign(**{name: bars[name] * factor for name in ("open", "high", "low", "close")})


def around_new_year(dates, before, after):
    first = dates.searchsorted(pd.Timestamp(dates[-after].year, 1, 1))
    return dates[first - before : first + after].date


def differences(issued, run, basis):
    """The largest gaps from the backtest in forecast returns and in weights."""
    weights = run.weights[run.weights["basis"] == basis].rename(columns={"date": "origin"})
    later = issued[KEY].merge(run.forecasts, "left", KEY).merge(weights, "left", KEY)
    ours, theirs = (own[PRICES].div(own["close"], axis=0).to_numpy() for own in (issued, later))
    return np.abs(ours - theirs).max(), np.abs(issued["weight"] - later["weight"]).max(skipna=False)


def equality(args, work):
    """70 bars, across a quarter's refit and a new year's retune. The backtest shares no cache."""
    sources, dates = write_sources(args.folder, args.symbols or 1, work / "prices")
    days = around_new_year(dates, 66, 4)
    settings = {
        "models": [*HYBRIDS, "ensemble"],
        "horizons": [1, 10],
        "start": days[0],
        "effort": args.effort,
        "stop_loss": 0.02,
        "trailing_stop": 0.03,
        "take_profit": 0.04,
        "jobs": args.jobs,
    }
    tables = [
        walkcast.signals(sources, work / "state", as_of=day, basis="raw", **settings).table
        for day in days
    ]
    issued = pd.concat(tables, ignore_index=True)
    run = walkcast.backtest(sources, end=days[-1] + pd.Timedelta(days=30), cache_gb=0, **settings)

    print(f"{days[0]} to {days[-1]}: refits on", *run.forecasts["fold"].dt.date.unique())
    print(run.fills[run.fills["basis"] == "raw"]["reason"].value_counts().to_string())
    for model, own in issued.groupby("model"):
        forecast, weight = differences(own.reset_index(drop=True), run, "raw")
        print(f"{model:<28}{len(own):>5} signals  forecasts {forecast:.1e}  weights {weight:.1e}")


def command(*arguments):
    return [sys.executable, "-m", "walkcast", "signals", "--quiet", *map(str, arguments)]


def kills(args, work):
    """Half the kills come at a random time, and half just after the first write to the state."""
    sources, dates = write_sources(args.folder, 2, work / "prices")
    days, state = around_new_year(dates, 30, 24), work / "state"
    settings = {"models": "gwo-arima", "horizons": 1, "start": days[0], "effort": "quick"}
    walkcast.signals(sources, state, as_of=days[0], basis="raw", **settings)

    def start(day):
        call = command("--state", state, "--as-of", day)
        return subprocess.Popen(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    began, twice = time.perf_counter(), [start(days[1]), start(days[1])]
    print("Two at once exit with", *(process.wait() for process in twice))
    usual, rng, killed, tables = (time.perf_counter() - began) / 2, np.random.default_rng(0), 0, []

    for day in dates[dates > pd.Timestamp(days[1])].date:
        journal = (state / "journal.csv").read_bytes()
        stamp, process = (state / "tables").stat().st_mtime_ns, start(day)
        while killed % 2 and process.poll() is None:
            if (state / "tables").stat().st_mtime_ns != stamp:
                break
            time.sleep(0.0005)
        time.sleep(rng.uniform(0, 0.01 if killed % 2 else usual))
        process.kill()
        killed += process.wait() == -signal.SIGKILL

        tables.append(walkcast.signals(state=state, as_of=day).table)
        assert (state / "journal.csv").read_bytes().startswith(journal), f"lost rows on {day}"
        if killed == 50:
            break

    journal = pd.read_csv(state / "journal.csv", parse_dates=["origin"])
    run = walkcast.backtest(sources, end=day, cache_gb=0, **settings)
    gaps = differences(pd.concat([*tables, journal], ignore_index=True), run, "raw")
    print(f"{killed} kills in {len(tables)} days; {len(journal)} rows, {len(journal) // 2} days")
    print(f"repeated rows {journal.duplicated(KEY).sum()}; forecasts and weights off by", *gaps)


def timing(args, work):
    """The whole process on a day without a refit, with the five hybrids and four horizons."""
    sources, dates = write_sources(args.folder, args.symbols or 1, work / "prices")
    days, state = around_new_year(dates, 0, 8)[4:], work / "state"
    walkcast.signals(sources, state, as_of=days[0], effort=args.effort, start=args.start)

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    for day in days[1:]:
        began = time.perf_counter(), cpu()
        subprocess.run(command("--state", state, "--as-of", day), check=True, capture_output=True)
        print(f"{day}: {time.perf_counter() - began[0]:.1f} s, {cpu() - began[1]:.1f} s of CPU")


def main():
    checks = {check.__name__: check for check in (equality, kills, timing)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--symbols", type=int)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--start")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["WALKCAST_CACHE"] = str(Path(work) / "cache")
        checks[args.check](args, Path(work))


if __name__ == "__main__":
    main()
