from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report_tables import make_curve, make_tables

from walkcast.reports import assess, compare, performance
from walkcast.reports.verdict import has_edge


def verdicts(seeds, **options):
    return [assess(make_tables(seed=seed, **options)).verdict for seed in range(seeds)]


def test_noise_gets_skill_or_an_edge_at_most_twice_in_twenty():
    found = verdicts(20, horizons=(1, 10), guess=0.01, trade=True)
    assert sum(verdict.skill for verdict in found) <= 2
    assert sum(verdict.edge for verdict in found) <= 2
    assert "No skill" in found[0].headline and "No edge" in found[0].headline


def test_a_true_r2_of_seven_percent_is_found_in_a_thousand_origins():
    found = verdicts(10, r2=0.07, length=1000, horizons=(1, 10))
    assert all(verdict.skill for verdict in found)
    assert found[0].headline.startswith("Skill found: oracle at 1 bar")
    assert found[0].edge is None


def test_a_real_signal_has_an_edge_after_costs():
    assert all(verdict.edge for verdict in verdicts(3, r2=0.1, length=1000, trade=True))


def test_drift_is_not_skill_and_a_rising_market_is_no_edge():
    assessment = assess(make_tables(trend=0.004, guess=0.05, trade=True))
    assert assessment.extras["skill"]["dm_p"][0] < 0.001
    assert assessment.performance["sharpe"][0] > 3
    assert not assessment.verdict.skill and not assessment.verdict.edge
    assert "drift is not skill" in assessment.verdict.lines[0]


@pytest.mark.parametrize("own_share", [0.0, 0.3])
def test_a_steadier_estimate_of_the_drift_is_not_skill(own_share):
    """Each symbol's `drift` is off by its own error, of which the model keeps only a share."""
    alone = together = 0
    for seed in range(6):
        tables = make_tables(list("ABCDEFGHIJ"), seed=seed, trend=0.002, guess=0.01)
        table = tables.forecasts
        error = np.random.default_rng(seed).normal(0, 0.003, 10)[table["symbol"].cat.codes]
        kept = table["model"].map({"drift": 1.0, "oracle": own_share, "naive": 0.0})
        table = table.assign(forecast=table["forecast"] * np.exp(kept * error))
        assessment = assess(replace(tables, forecasts=table))
        together += assessment.verdict.skill
        alone += (assessment.metrics["corrected_p"] < 0.05).sum()
    assert together <= 1 and alone <= 1


def test_a_portfolio_that_lacks_a_refused_symbol_gets_no_edge():
    whole = make_tables(r2=0.1, length=1000, trade=True)
    lacking = replace(whole, info={"left_out": ["BUST"]})
    assessment = assess(lacking)
    assert assess(whole).verdict.edge and not has_edge(performance(lacking)).any()

    compared = compare({"whole": whole, "lacking": lacking})[1:]
    for summary, verdict in ((assessment.summary, assessment.verdict), compared):
        assert verdict.skill and not verdict.edge and verdict.tone != "good"
        assert "lacks BUST, which may flatter it" in verdict.headline
        labels = summary.loc[summary["model"] == "oracle", ["trading", "raw_trading"]]
        assert (labels == "withheld").all(axis=None)


def test_copies_of_a_symbol_add_no_evidence():
    ten = make_tables(list("ABCDEFGHIJ"), market=1.0)
    one = replace(ten, forecasts=ten.forecasts.query("symbol == 'A'"))
    evidence = [assess(run).extras["skill"].loc[0, ["independent", "dm_t"]] for run in (one, ten)]
    assert evidence[0].tolist() == pytest.approx(evidence[1].tolist())


def test_overlap_is_counted_in_dates_when_calendars_differ():
    daily, weekly = (
        make_tables([freq], horizons=(10,), length=length, freq=freq)
        for freq, length in (("D", 700), ("W", 100))
    )
    both = replace(daily, forecasts=pd.concat([daily.forecasts, weekly.forecasts]))
    assert assess(both).extras["skill"]["independent"][0] == pytest.approx(690 / 70)


def test_a_long_horizon_is_too_little_evidence():
    assessment = assess(make_tables(horizons=(100,), trend=0.003))
    assert assessment.verdict.headline.startswith("Too little evidence")
    assert "4.0 independent samples" in assessment.warnings[0]
    assert assessment.summary["verdict"][0] == "too little evidence"


def test_the_best_of_twenty_coin_flips_gets_no_good_verdict():
    flips = [f"flip{number}" for number in range(20)]
    runs = [
        performance(make_tables(models=flips, seed=seed, trend=4e-4, trade=True))
        for seed in range(6)
    ]
    assert np.median([run["sharpe"].max() for run in runs]) > 0.9
    assert not any(has_edge(run).any() for run in runs)


def test_buying_dips_in_a_random_walk_is_an_edge_no_more_often_than_chance():
    passed = 0
    for seed in range(150):
        returns = np.random.default_rng(seed).normal(0, 0.01, 400)
        hold = pd.Series(100 * np.cumprod(np.r_[1, 1 + returns]))
        held = 1.0 * (hold < hold.expanding().mean()).to_numpy()
        equity = 100 * np.cumprod(np.r_[1, 1 + held[:-1] * returns])
        passed += has_edge(performance(make_curve(equity, hold.to_numpy(), held))).any()
    assert passed <= 12


def test_a_few_lucky_days_are_no_edge():
    held = np.isin(np.arange(301), [50, 150, 250])
    equity = 100 * np.cumprod(np.r_[1, 1 + 0.02 * held[:-1]])
    row = performance(make_curve(equity, np.full(301, 100.0), 1.0 * held)).iloc[0]
    assert row["excess_t"] < 1.75


def test_compared_runs_all_count_as_trials():
    lucky = make_tables(r2=0.02, seed=38, trade=True)
    alone = assess(lucky).verdict
    assert alone.skill and alone.edge

    others = {f"try {seed}": make_tables(seed=100 + seed, trade=True) for seed in range(12)}
    html, summary, verdict = compare({"lucky": lucky, **others, "untraded": make_tables()})
    assert not verdict.skill and not verdict.edge
    assert "14 tests" in verdict.lines[0] and verdict.headline in html
    assert summary["run"].nunique() == 14


def test_suspiciously_small_errors_and_narrow_intervals_are_flagged():
    tables = make_tables(r2=0.6)
    narrow = tables.forecasts.assign(upper=tables.forecasts["forecast"])
    warnings = " ".join(assess(replace(tables, forecasts=narrow)).warnings)
    assert "holds the future" in warnings and "too narrow" in warnings
    assert not assess(make_tables(r2=0.05)).warnings
