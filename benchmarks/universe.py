"""Pooled models: next-day rank IC beside a plain baseline, and time beside separate runs.

    python benchmarks/universe.py FOLDER [--model catboost] [--start 2016-01-01] [--split 2020]

The baseline is CatBoost with 200 trees on 13 ranked price and volume features, trained each year on
the four years before it to predict the rank of the next day's return.
"""

import argparse
import os
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

import walkcast


def wide(bars, column):
    return np.log(pd.DataFrame({own.symbol: own.frame[column] for own in bars}).clip(lower=1e-9))


def baseline(bars, start):
    opening, high, low, close, volume = (
        wide(bars, name) for name in ("open", "high", "low", "close", "volume")
    )
    returns = close.diff()
    features = [
        *(close.diff(span) for span in (1, 2, 5, 10, 21, 63, 252)),
        opening - close.shift(),
        high - low,
        (close - low) / (high - low),
        returns.rolling(21).std(),
        volume - volume.rolling(21).mean(),
        close - close.rolling(252).max(),
    ]
    table = pd.concat([own.rank(axis=1, pct=True).stack() for own in features], axis=1).dropna()
    target = returns.rank(axis=1, pct=True).shift(-1).stack().reindex(table.index)
    dates = table.index.get_level_values(0)

    forecasts = []
    for year in range(pd.Timestamp(start).year, dates.max().year + 1):
        past = (dates.year >= year - 4) & (dates < dates[dates.year < year].max()) & target.notna()
        model = CatBoostRegressor(
            200, 0.03, 4, verbose=False, allow_writing_files=False, random_seed=0
        )
        now = table[dates.year == year]
        forecasts.append(pd.Series(model.fit(table[past], target[past]).predict(now), now.index))
    return pd.concat(forecasts).unstack()


def describe(expected, realised, split):
    ic = expected.rank(axis=1).corrwith(realised.rank(axis=1), axis=1).dropna()
    periods = {
        "all": ic,
        f"before {split}": ic[: str(split - 1)],
        f"from {split}": ic[str(split) :],
    }
    return "   ".join(
        f"{name}: {own.mean():.4f} (t {own.mean() / own.sem():.1f})"
        for name, own in periods.items()
    )


def seconds(bars, **options):
    """What tuning and fitting took, summed over the workers."""
    spent = walkcast.evaluate(bars, horizons=[1], quiet=True, **options).info["seconds"]
    return spent.get("tune", 0) + spent["fit"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--model", nargs="*", default=["linear", "catboost", "lstm", "dnn"])
    parser.add_argument("--timed", nargs="*", default=["mpa-catboost", "vmd-fbio-lstm"])
    parser.add_argument("--start", default="2016-01-01")
    parser.add_argument("--expanding", action="store_true")
    parser.add_argument("--split", type=int, default=2020)
    arguments = parser.parse_args()

    bars = walkcast.data.load(arguments.folder)
    close, opening = wide(bars, "close"), wide(bars, "open")
    outcomes = {
        "close to close": close.diff().shift(-1),
        "from the open": (close - opening).shift(-1),
    }

    if arguments.model:
        run = walkcast.evaluate(
            bars,
            models=arguments.model,
            horizons=[1],
            start=arguments.start,
            pooled=True,
            expanding=arguments.expanding,
        )
        assert not run.failures, run.failures
        rows = run.forecasts.assign(expected=np.log(run.forecasts.eval("forecast / close")))
        expected = {"plain baseline": baseline(bars, arguments.start)} | {
            model: own.pivot(index="origin", columns="symbol", values="expected")
            for model, own in rows.groupby("model")
            if model not in ("naive", "drift")
        }
        for name, realised in outcomes.items():
            print(f"Rank IC, {name}")
            for model, own in expected.items():
                print(f"  {model:<20}{describe(own, realised, arguments.split)}", flush=True)

    for model in arguments.timed:
        options = {"models": [model], "start": arguments.start}
        with TemporaryDirectory() as os.environ["WALKCAST_CACHE"]:
            pooled, apart = (seconds(bars, pooled=own, **options) for own in (True, False))
        print(
            f"{model}: tuning and fitting take {pooled:.1f} s pooled and {apart:.1f} s "
            f"apart, {apart / pooled:.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
