"""The five papers' tables: published, ours under their protocol, ours causal, and no change.

    python benchmarks/papers.py FOLDER    price files such as GOOG.csv and IXIC.csv, at any depth
    python benchmarks/papers.py --yahoo

It prints Markdown. Prices are closes as quoted, adjusted for splits and not for dividends.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import walkcast
from walkcast.data import gather
from walkcast.forecasters import Choice
from walkcast.forecasters.forecaster import generator
from walkcast.forecasters.history import History
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.forecasters.hybrids.names import parse
from walkcast.forecasters.learners.arima import ArimaGarch
from walkcast.forecasters.optimizers import Point
from walkcast.forecasters.tuning import tune
from walkcast.leaks.split import Split, fit_and_test, identity
from walkcast.settings import Settings

YAHOO = {name: f"^{name}" for name in ("IXIC", "DJI", "GDAXI", "FTSE", "HSI")}
YAHOO["SSEC"] = "000001.SS"
QUOTED: dict[str, Any] = {"total_return": False, "on_split": "keep"}
YEARS = {"since": "2015-01-02", "end": "2023-06-29"}
DIGITS = {"rmse": ".2f", "mape": ".2f", "r2": ".4f"}
SEEDS = range(10)

LSTMS = ["lstm", "vmd-lstm", *(f"vmd-{name}-lstm" for name in ("pso", "gwo", "ao", "fbio"))]
TREES = ["catboost", "ceemd-catboost"]
TREES += [f"ceemd-{name}-catboost" for name in ("bro", "alo", "bbo", "mpa")]
GRUS = ["bigru", "iceemdan-bigru", "mowoa-bigru", "iceemdan-mowoa-bigru-arima"]


@dataclass(frozen=True)
class Experiment:
    """`published` belongs to the last of `models`: a paper may give figures for only some."""

    symbol: str
    models: list[str]
    published: list[float]
    options: dict[str, Any] = field(default_factory=lambda: YEARS)
    horizon: int = 1


def until_2022(since: str, start: str) -> dict[str, Any]:
    return {"since": since, "start": start, "end": "2022-10-27"}


TESLA = {"since": "2011-01-03", "end": "2022-12-30", "test_share": 0.3}
TABLES = {
    ("VMD-FBIO-LSTM: RMSE", "rmse"): [
        Experiment("GOOG", LSTMS, [3.00, 2.45, 2.06, 1.71, 1.48, 1.15]),
        Experiment("IXIC", LSTMS, [232.62, 164.33, 118.89, 102.82, 113.88, 100.27]),
        Experiment("DJI", LSTMS, [635.00, 588.74, 298.87, 251.83, 233.04, 226.97]),
    ],
    ("CEEMD-MPA-CatBoost: MAPE in percent", "mape"): [
        Experiment("GOOG", TREES, [1.77, 1.36, 1.33, 1.26, 0.96, 0.91]),
    ],
    ("CEEMD-MPA-CatBoost: R²", "r2"): [
        Experiment("GDAXI", TREES, [0.9965]),
        Experiment("FTSE", TREES, [0.9940]),
        Experiment("HSI", TREES, [0.9949]),
        Experiment("SSEC", TREES, [0.9934]),
    ],
    ("ICEEMDAN-MOWOA-BiGRU-ARIMA: R²", "r2"): [
        Experiment("NIO", GRUS, [0.981], until_2022("2018-09-13", "2021-06-30")),
        Experiment("F", GRUS, [0.983], until_2022("2000-06-01", "2018-12-31")),
        Experiment("TSLA", GRUS, [0.950], until_2022("2010-06-29", "2020-12-31")),
        Experiment("MULN", GRUS, [0.975], until_2022("2013-01-02", "2019-12-31")),
    ],
    ("DWT-DNN: MAPE in percent", "mape"): [
        Experiment("TSLA", ["dwt-dnn"], published, TESLA, horizon)
        for horizon, published in {1: [], 10: [4.46], 100: [5.14], 365: [2.64]}.items()
    ],
}


def source(symbol: str, folder: Path | None) -> str | Path:
    if folder is None:
        return YAHOO.get(symbol, symbol)
    for path in sorted(folder.rglob(f"{symbol}.csv"), key=lambda path: len(path.parts)):
        return path
    raise SystemExit(f"{folder} holds no {symbol}.csv.")


def rows(experiment: Experiment, metric: str, folder: Path | None, **work: Any) -> Iterator[list]:
    found = walkcast.audit(
        source(experiment.symbol, folder),
        models=experiment.models,
        horizons=[experiment.horizon],
        breakdown=False,
        **experiment.options | QUOTED | work,
    )
    if found.failures:
        raise SystemExit(found.failures[0])

    scores = found.metrics.set_index(["model", "protocol"])[metric]
    figures = dict(zip(experiment.models[::-1], experiment.published[::-1], strict=False))
    data = experiment.symbol + (f", {experiment.horizon} bars" if experiment.horizon > 1 else "")
    for model in experiment.models:
        ours = [scores[model, "paper"], scores[model, "causal"], scores["naive", "causal"]]
        published, reached = "", ""
        if model in figures:
            published = f"{figures[model]:{DIGITS[metric]}}"
            better = ours[0] >= figures[model] if metric == "r2" else ours[0] <= figures[model]
            reached = "yes" if better else "**no**"
        yield [data, f"`{model}`", published, *(f"{x:{DIGITS[metric]}}" for x in ours), reached]


class OneOrder(ArimaGarch):
    """Tuning this scores one point of the grid, exactly as it scores a wolf."""

    def __init__(self, point: Point) -> None:
        self.space = {name: Choice((value,)) for name, value in point.items()}
        self.defaults = dict(point)


def wolves_and_grid(folder: Path | None, effort: str) -> Iterator[list]:
    settings = Settings.of(end=YEARS["end"], expanding=True, effort=effort, **QUOTED)
    (bars,), _ = gather(source("GOOG", folder), settings.data)
    bars = replace(bars, frame=bars.frame.loc[YEARS["since"] :])
    split = Split.of(History.of(bars), 1, 0.2, None)
    hybrid = Hybrid.of(parse("gwo-arima-garch"), settings.forecast)
    training = hybrid.features.rows([split.training()], [1])[1][:-1]
    close = bars.frame["close"].to_numpy()

    def rmse(returns: Any) -> float:
        forecasts = close[split.origins] * np.exp(returns)
        return float(np.sqrt(np.mean((close[split.origins.start + 1 :] - forecasts) ** 2)))

    def searched(learner: ArimaGarch, seed: int) -> dict[str, Any]:
        rng = generator(seed, hybrid.name, identity(split))
        found = tune(learner, training, "gwo", effort, rng)
        scores = [trial["scores"][0] for trial in found["trials"]]
        loss = min((score for score in scores if score is not None), default=np.inf)
        return {"fits": len(scores), "loss": loss, "chosen": found["chosen"]}

    space = ArimaGarch.space
    points = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    grid = pd.DataFrame(searched(OneOrder(point), 0) for point in points).sort_values("loss")
    wolves = pd.DataFrame(searched(ArimaGarch(), seed) for seed in SEEDS)
    searches = {
        "full grid": grid.head(1).assign(fits=len(grid)),
        f"grey wolves, mean of {len(SEEDS)} seeds": wolves,
    }
    for name, found in searches.items():
        errors = [rmse(fit_and_test(hybrid, split, point).mean) for point in found["chosen"]]
        ranks = 1 + np.searchsorted(grid["loss"], found["loss"])
        figures = f"{found['loss'].mean():.5f}", f"{ranks.mean():g}", f"{np.mean(errors):.4f}"
        yield [name, f"{found['fits'].mean():g}", *figures]
    yield ["no change", "0", "", "", f"{rmse(0.0):.4f}"]


def show(title: str, heads: list[str], lines: Iterator[list]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for line in lines:
        print(f"| {' | '.join(line)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("folder", type=Path, nargs="?")
    where.add_argument("--yahoo", action="store_true", help="fetch the prices")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    for experiment in (each for table in TABLES.values() for each in table):
        source(experiment.symbol, given.folder)

    work = {"effort": given.effort, "jobs": given.jobs, "quiet": True}
    heads = ["data", "model", "published", "their protocol (looks ahead)", "causal", "no change"]
    for (title, metric), experiments in TABLES.items():
        lines = (row for each in experiments for row in rows(each, metric, given.folder, **work))
        show(title, [*heads, "reached"], lines)

    heads = ["search", "fits", "validation loss", "rank in the grid", "test RMSE"]
    show("GWO-ARIMA-GARCH on GOOG", heads, wolves_and_grid(given.folder, given.effort))


if __name__ == "__main__":
    main()
