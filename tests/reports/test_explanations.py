from dataclasses import replace

import pandas as pd
import pytest
from report_tables import make_explanations, make_tables

from walkcast.reports import assess, performance, render, score

LADDER = ("lstm", "oracle", "tuned")


@pytest.fixture(scope="module")
def tables():
    return make_tables(models=LADDER, r2=0.15, **make_explanations(["AAA"], LADDER, [1]))


def test_ablation_credits_the_step_that_brought_the_skill(tables):
    steps = assess(tables).extras["ablation"].set_index("model")
    assert steps["over"].tolist() == ["naive", "lstm", "oracle"]
    assert (steps["corrected_p"] < 0.05).tolist() == [False, True, False]
    assert steps.loc["oracle", "gain"] == pytest.approx(0.15, abs=0.05)
    assert steps["extra_seconds"].tolist() == [2, 2, 2]


def test_only_the_skilled_model_is_in_the_confidence_set(tables):
    ranks = assess(tables).extras["ranks"].set_index("model")
    assert ranks.index[ranks["in_mcs"]].tolist() == [ranks["rank"].idxmin()] == ["oracle"]


def test_models_are_compared_on_the_origins_they_share(tables):
    forecasts = tables.forecasts
    recent = forecasts["origin"] >= "2014-07-01"
    ragged, cut = (
        assess(replace(tables, forecasts=forecasts[keep])).extras
        for keep in (recent | (forecasts["model"] != "lstm"), recent)
    )
    pd.testing.assert_frame_equal(ragged["ranks"], cut["ranks"])
    duels = [extras["dm_matrix"].query("rival == 'lstm'") for extras in (ragged, cut)]
    pd.testing.assert_frame_equal(*duels)


def test_the_input_that_matters_comes_first(tables):
    first = assess(tables).extras["inputs"].iloc[0]
    assert (first["input"], first["helped"], first["fits"]) == ("return", 1, 2)


def test_the_spread_across_seeds_is_reported():
    runs = [make_tables(seed=seed, length=100, trade=True) for seed in range(3)]
    errors = pd.concat([score(run.forecasts).assign(seed=n) for n, run in enumerate(runs)])
    returns = pd.concat([performance(run).assign(seed=n) for n, run in enumerate(runs)])
    tables = replace(runs[0], repeats=errors, repeat_performance=returns)
    assessment = assess(tables)

    (row,) = assessment.extras["seed_errors"].itertuples()
    assert (row.seeds, row.theil_u_max) == (3, errors.query("model == 'oracle'")["theil_u"].max())
    worst = returns.query("model == 'oracle'")["total_return"].min()
    assert assessment.extras["seed_returns"]["total_return_min"].min() == worst
    assert f"{worst:+.1%}" in render(tables, assessment).partition("Returns across seeds")[2]
