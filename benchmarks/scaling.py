"""How time and memory grow with symbols, years and workers, on synthetic prices.

python benchmarks/scaling.py [symbols] [years] [large] [workers]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from processes import WALKCAST, timed

HISTORY = 7
"""Years before the start, enough for a full window at every horizon."""


def cost(symbols, years, *options, history=HISTORY):
    dates = pd.bdate_range(f"{2024 - years - history}-01-01", "2023-12-31", name="Date")
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for number in range(symbols):
            moves = 0.01 * rng.standard_normal((5, len(dates)))
            close = 100 * np.exp(np.cumsum(moves[0]))
            opening = close * np.exp(moves[1] / 2)
            prices = {
                "Open": opening,
                "High": np.maximum(opening, close) * np.exp(np.abs(moves[2]) / 2),
                "Low": np.minimum(opening, close) / np.exp(np.abs(moves[3]) / 2),
                "Close": close,
                "Volume": np.round(1e6 * np.exp(30 * moves[4])),
            }
            pd.DataFrame(prices, dates).to_csv(Path(folder, f"S{number}.csv"), float_format="%.6g")
        return timed([*WALKCAST, "backtest", folder, "--start", f"{2024 - years}-01-01", *options])


def compare(title, first, second):
    print(
        f"{title}: {first.seconds:.1f} s and {second.seconds:.1f} s, "
        f"{second.seconds / first.seconds:.2f}x; "
        f"{first.gigabytes:.2f} and {second.gigabytes:.2f} GB",
        flush=True,
    )


def main():
    wanted = sys.argv[1:] or ["symbols", "years", "large", "workers"]
    light = ["--model", "linear", "--jobs", "2"]
    if "symbols" in wanted:
        compare("20 and 200 symbols, 2 years", cost(20, 2, *light), cost(200, 2, *light))
    if "years" in wanted:
        compare("3 and 30 years, 20 symbols", cost(20, 3, *light), cost(20, 30, *light))
    if "workers" in wanted:
        for years in (2, 8):
            two, one = (cost(1, years, "--jobs", jobs) for jobs in "21")
            compare(f"Five hybrids, one symbol, {years} years, two workers and one", two, one)
    if "large" in wanted:
        for options in ([], ["--pooled"]):
            large = cost(500, 13, *light, *options, history=2)
            print(
                f"500 symbols, 15 years, four horizons{', pooled' * bool(options)}: "
                f"{large.seconds:.0f} s, {large.gigabytes:.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main()
