"""What the models leaned on, and how much of a result is the seed."""

import pandas as pd

from walkcast.reports.tables import BASELINES, FORECASTER, HOLD, PORTFOLIO, Tables


def explanations(tables: Tables) -> dict[str, pd.DataFrame]:
    found = {}
    if len(tables.importance):
        found["inputs"] = _inputs(tables.importance)
    if tables.repeats is not None:
        figures = ["theil_u", "raw_theil_u", "direction"]
        found["seed_errors"] = _spread(tables.repeats, FORECASTER, figures)
    if tables.repeat_performance is not None:
        figures = ["total_return", "sharpe", "excess_return"]
        found["seed_returns"] = _spread(tables.repeat_performance, PORTFOLIO, figures)
    return found


def _inputs(importance: pd.DataFrame) -> pd.DataFrame:
    """Each input's mean importance over symbols and folds, and the share of fits that it helped."""
    measured = importance.dropna(subset="importance")
    return (
        measured.assign(helped=measured["importance"] > 0)
        .groupby([*FORECASTER, "input"], observed=True, as_index=False)
        .agg(importance=("importance", "mean"), helped=("helped", "mean"), fits=("helped", "size"))
        .sort_values([*FORECASTER, "importance"], ascending=[True, True, False], ignore_index=True)
    )


def _spread(table: pd.DataFrame, keys: list[str], figures: list[str]) -> pd.DataFrame:
    """Each figure's spread across seeds, after averaging over symbols."""
    table = table[~table["model"].isin([*BASELINES, HOLD])]
    by_seed = table.groupby([*keys, "seed"], observed=True, sort=False)[figures].mean()
    groups = by_seed.groupby(keys, observed=True, sort=False)
    spread = groups.agg(["mean", "std", "min", "max"])
    spread.columns = ["_".join(column) for column in spread.columns]
    spread.insert(0, "seeds", groups.size())
    return spread.reset_index()
