"""Error and interval quality on real prices, at the default settings.

    python benchmarks/real_prices.py FILE... [--start 2021-10-15]

The intervals are compared with constant-width ones: each symbol's 90% quantile of the absolute log
return over the 1008 origins before the start, about the same forecasts.
"""

import argparse

import numpy as np
import pandas as pd

import walkcast

COVERAGE = 0.9


def interval_score(lower, upper, actual):
    miss = np.maximum(lower - actual, 0) + np.maximum(actual - upper, 0)
    return upper - lower + 2 / (1 - COVERAGE) * miss


def constant_width(bars, start, horizon):
    past = np.log(bars.frame.loc[:start, "close"]).diff(horizon).tail(1008)
    return past.abs().quantile(COVERAGE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=["sample:nasdaq"])
    parser.add_argument("--start")
    arguments = parser.parse_args()

    run = walkcast.evaluate(
        arguments.sources, models=["ensemble"], horizons=[1, 10], start=arguments.start
    )
    assert not run.failures, run.failures
    start = pd.Timestamp(run.settings.run.start)
    widths = {
        (bars.symbol, horizon): constant_width(bars, start, horizon)
        for bars in run.bars
        for horizon in (1, 10)
    }

    known = run.forecasts.dropna(subset="actual")
    width = np.array([widths[key] for key in zip(known["symbol"], known["horizon"], strict=True)])
    lower, upper, forecast, actual = (
        np.log(known[name]) for name in ("lower", "upper", "forecast", "actual")
    )
    scores = known[["symbol", "model", "horizon"]].assign(
        ours=interval_score(lower, upper, actual),
        constant=interval_score(forecast - width, forecast + width, actual),
    )
    scores = scores.groupby(["horizon", "model", "symbol"]).mean()
    ratio = (scores["ours"] / scores["constant"]).groupby(["horizon", "model"]).mean()

    means = run.metrics.groupby(["horizon", "model"])[["theil_u", "raw_theil_u", "coverage"]].mean()
    print(means.assign(score_over_constant=ratio).round(4).to_string())
    print(run.verdict.headline)


if __name__ == "__main__":
    main()
