"""How long reading takes, and how it grows: python benchmarks/reading.py [FOLDER...]

Folders of adjusted price files are timed too, and serve to try the search for splits.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from walkcast.data import DataSettings, gather, load
from walkcast.data.splits import suspects

SIZES = [10_000, 100_000]
REPEATS = 5
RATIOS = [5 / 4, 4 / 3, 3 / 2, 2, 3, 4, 10, 1 / 2, 1 / 10]
PLANTED = 200


def table(rows):
    """Daily bars from 1750, so that 100,000 of them still end before today."""
    rng = np.random.default_rng(0)
    close = 1000 * np.exp(np.cumsum(0.002 * rng.standard_normal(rows)))
    prices = {"Open": close * 1.001, "High": close * 1.01, "Low": close * 0.99, "Close": close}
    frame = pd.DataFrame(prices, pd.date_range("1750-01-01", periods=rows, name="Date")).round(2)
    return frame.assign(Volume=rng.integers(10**6, 10**7, rows))


def write_european(frame, path):
    swapped = str.maketrans(",.", ".,")
    text = frame[::-1].map(lambda value: f"{value:,.2f} €".translate(swapped))
    text.to_csv(path, sep=";", date_format="%d.%m.%Y", encoding="cp1252")


WRITERS = {
    "plain.csv": lambda frame, path: frame.to_csv(path),
    "european.csv": write_european,
    "zoned.csv": lambda frame, path: frame.to_csv(path, date_format="%Y-%m-%d 00:00:00-05:00"),
    "columns.parquet": lambda frame, path: frame.to_parquet(path),
    "workbook.xlsx": lambda frame, path: frame.set_axis(frame.index.astype(str)).to_excel(path),
}


def best_times(source):
    """The least wall-clock and CPU seconds of several readings."""
    times = []
    for _ in range(REPEATS):
        start = np.array([time.perf_counter(), time.process_time()])
        gather(source)
        times.append([time.perf_counter(), time.process_time()] - start)
    return np.min(times, axis=0)


def flagged(bars):
    """The dates of suspected splits, with all columns and on closes alone."""
    closes = bars.frame.assign(open=np.nan, high=np.nan, low=np.nan, volume=np.nan)
    views = bars, replace(bars, frame=closes)
    return [[split.date for split in suspects(view, DataSettings())] for view in views]


def try_splits(found):
    alarms = np.sum([list(map(bool, flagged(bars))) for bars in found], axis=0)
    print(f"\n{'':<24}all columns, closes alone\nfalse alarms in {len(found):<8}{alarms}")

    rng = np.random.default_rng(0)
    for ratio in RATIOS:
        caught = []
        for _ in range(PLANTED):
            bars = found[rng.integers(len(found))]
            at = rng.integers(40, len(bars))
            frame = bars.frame.iloc[at - 40 : at + 1].copy()
            frame.iloc[:-1, :5] *= [ratio, ratio, ratio, ratio, 1 / ratio]
            caught.append(
                [frame.index[-1] in dates for dates in flagged(replace(bars, frame=frame))]
            )
        print(f"caught at {ratio:<14.3g}{np.mean(caught, axis=0)}")


def main():
    print(f"{'seconds (CPU)':<18}{SIZES[0]:>11,} rows{SIZES[1]:>11,} rows  growth")
    with tempfile.TemporaryDirectory() as folder:
        for name, write in WRITERS.items():
            times = []
            for rows in SIZES:
                write(table(rows), Path(folder) / name)
                times.append(best_times(Path(folder) / name))
            cells = "".join(f"{wall:>8.3f} ({cpu:.3f})" for wall, cpu in times)
            wall_growth, cpu_growth = times[1] / times[0]
            print(f"{name:<18}{cells}  {wall_growth:.1f} ({cpu_growth:.1f})")

    for folder in sys.argv[1:]:
        wall, cpu = best_times(folder)
        print(f"{folder}: {wall:.3f} ({cpu:.3f})")
    try_splits(load(sys.argv[1:] or "sample:nasdaq"))


if __name__ == "__main__":
    main()
