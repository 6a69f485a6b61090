"""How much of a planted signal the models find, and whether they invent one in noise.

    python benchmarks/recovery.py GENERATOR.py [--seeds 11 12 13] [--noise-seeds 20]

`GENERATOR.py KIND SEED OUT.csv` writes a price file, and beside it `OUT.oracle.csv` with the true
`mean` of each next log return. The score is the R² of returns against no change, over the last 1000
origins of all the seeds, as a share of the oracle's. On noise it is the R² itself.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import walkcast

KINDS = ("momentum", "cycles", "volume", "news", "noise")
ORIGINS = 1000


def planted(generator, kind, seed):
    with TemporaryDirectory() as folder:
        path = Path(folder, "prices.csv")
        subprocess.run([sys.executable, generator, kind, str(seed), path], check=True)
        prices, oracle = (
            pd.read_csv(file, index_col=0, parse_dates=True)
            for file in (path, path.with_suffix(".oracle.csv"))
        )
    return prices, oracle["mean"]


def backtest(prices, **options):
    features = ["sentiment"] if "sentiment" in prices else []
    start = prices.index[-ORIGINS - 1].date()
    run = walkcast.backtest(
        prices, models=["ensemble"], horizons=[1], start=start, features=features, **options
    )
    assert not run.failures, run.failures
    return run


def squared_errors(run, oracle):
    known = run.forecasts.dropna(subset="actual")
    errors = (np.log(known["actual"] / known["forecast"]) ** 2).groupby(known["model"]).sum()
    naive = known[known["model"] == "naive"].set_index("origin")
    errors["oracle"] = ((np.log(naive["actual"] / naive["close"]) - oracle) ** 2).sum()
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator")
    parser.add_argument("--kinds", nargs="*", default=KINDS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    parser.add_argument("--noise-seeds", type=int, default=20)
    arguments = parser.parse_args()

    scores = {}
    for kind in arguments.kinds:
        errors = 0
        for seed in arguments.seeds:
            prices, oracle = planted(arguments.generator, kind, seed)
            run = backtest(prices, quiet=True)
            errors += squared_errors(run, oracle)
            own = run.performance.query("model == 'ensemble' and basis == 'shrunk'").iloc[0]
            print(
                f"{kind} {seed}: skill {run.verdict.skill}, edge {run.verdict.edge}; the ensemble "
                f"beats its matched benchmark by {own['excess_return']:+.1%} a year",
                flush=True,
            )
        r2 = 1 - errors / errors["naive"]
        scores[kind] = r2 if kind == "noise" else r2 / r2["oracle"]
    print(pd.DataFrame(scores).round(4).to_string(), flush=True)

    verdicts = [
        backtest(planted(arguments.generator, "noise", seed)[0], effort="quick", quiet=True).verdict
        for seed in range(21, 21 + arguments.noise_seeds)
    ]
    skilled, edges = sum(own.skill for own in verdicts), sum(own.edge for own in verdicts)
    print(f"Noise at quick effort, {len(verdicts)} seeds: skill {skilled} times, an edge {edges}.")


if __name__ == "__main__":
    main()
