from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report_tables import make_curve, make_tables

from walkcast.data import InputError
from walkcast.reports import assess, performance
from walkcast.reports.luck import best_by_luck, mean_interval


def figures(*curve, **options):
    return performance(make_curve(*curve, **options)).iloc[0]


def wander(length, seed=0):
    return 100 * np.cumprod(np.r_[1, 1 + np.random.default_rng(seed).normal(5e-4, 0.01, length)])


def test_a_hand_computed_case():
    """Returns of +10%, -20%, +25% and +10% in four years."""
    row = figures([100, 110, 88, 110, 121], freq="YS")
    deviation = np.sqrt((2 * 0.0375**2 + 0.2625**2 + 0.1875**2) / 3)
    expected = {
        "bars_per_year": 1,
        "total_return": 0.21,
        "cagr": 1.21**0.25 - 1,
        "volatility": deviation,
        "sharpe": 0.0625 / deviation,
        "sortino": 0.0625 / 0.1,
        "max_drawdown": -0.2,
        "turnover": 50 / 100 / 4,
        "cost_drag": 0.5 / 100 / 4,
        "win_rate": 0.5,
        "profit_factor": 2,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_a_loss_on_the_first_day_is_a_drawdown():
    assert figures([100, 90, 95, 120])["max_drawdown"] == pytest.approx(-0.1)


def test_sharpe_cagr_and_drawdown_match_quantstats():
    from quantstats import stats

    equity = np.r_[np.full(50, 100.0), wander(700)]
    row = figures(equity, riskless=1e-4)
    returns = pd.Series(equity, pd.bdate_range("2020-01-01", periods=751)).pct_change().dropna()
    assert row["bars_per_year"] == 261
    assert row["sharpe"] == pytest.approx(stats.sharpe(returns, rf=1.0001**261 - 1, periods=261))
    assert row["cagr"] == pytest.approx(stats.cagr(returns, periods=261))
    assert row["max_drawdown"] == pytest.approx(stats.max_drawdown(returns))


@pytest.mark.parametrize(("freq", "bars"), [("D", 365), ("W", 52)])
def test_a_year_has_the_datas_own_number_of_bars(freq, bars):
    row = figures(np.geomspace(100, 400, 2 * bars + 1), freq=freq)
    assert (row["bars_per_year"], row["cagr"]) == (bars, pytest.approx(1))


def test_holding_half_is_no_better_than_its_matched_benchmark():
    hold = wander(300)
    half = 100 * np.cumprod(np.r_[1, 1 + (np.diff(hold) / hold[:-1] + 1e-4) / 2])
    row = figures(half, hold, exposure=0.5, riskless=1e-4)
    assert row["matched_total_return"] == pytest.approx(row["total_return"])
    assert row["excess_return"] == pytest.approx(0, abs=1e-12)
    assert np.isnan(row["deflated_excess"])


def test_cash_has_no_sharpe_ratio():
    row = figures(100 * 1.0001 ** np.arange(100), exposure=0.0, riskless=1e-4)
    assert row[["sharpe", "sortino", "deflated_sharpe"]].isna().all()


def test_ruin_is_a_total_loss():
    row = figures([100, 50, -10, -10], hold=[100, 101, 102, 103])
    assert (row["ruined"], row["cagr"], row["max_drawdown"]) == (True, -1, -1)
    assert row["total_return"] == pytest.approx(-1.1)


def test_ruin_after_great_gains_has_no_sharpe_ratio_or_excess():
    row = figures([100, 300, 900, 0], hold=[100, 101, 102, 103])
    assert row[["sharpe", "sortino", "excess_return", "break_even_bp"]].isna().all()


def test_a_late_portfolio_meets_buy_and_hold_on_its_own_dates():
    tables = make_curve([100, 100, 100, 110], hold=[100, 150, 200, 210])
    row = performance(replace(tables, equity=tables.equity.iloc[2:])).iloc[0]
    assert row["hold_total_return"] == pytest.approx(0.05)


def test_an_evaluation_has_no_performance():
    with pytest.raises(InputError, match="walkcast backtest"):
        performance(make_tables(length=20))


def test_the_interval_is_that_of_archs_block_bootstrap():
    from arch.bootstrap import CircularBlockBootstrap

    returns = np.convolve(np.random.default_rng(0).standard_normal(1002), np.ones(3), "valid")
    theirs = CircularBlockBootstrap(10, returns, seed=0).conf_int(np.mean, 2000, "percentile")
    np.testing.assert_allclose(mean_interval(returns), theirs.ravel(), atol=0.1 * np.ptp(theirs))


def test_the_best_of_luck_is_the_expected_maximum():
    draws = np.random.default_rng(0).standard_normal((20_000, 20))
    assert best_by_luck(20) == pytest.approx(draws.max(axis=1).mean(), abs=0.05)


def test_the_edge_shrinks_by_the_overnight_gap_and_then_by_costs():
    """Here 30% of each move is overnight, and a trade costs 2 bp."""
    assessment = assess(make_tables(("A", "B"), r2=0.1, length=1500, trade=True))
    stages, row = assessment.extras["edge"].iloc[0], assessment.performance.iloc[0]
    assert stages["next_open"] / stages["close_to_close"] == pytest.approx(0.7, abs=0.03)
    assert stages["before_costs"] == pytest.approx(stages["next_open"], rel=0.01)
    assert stages["after_costs"] == row["excess_return"]
    assert stages["before_costs"] - stages["after_costs"] == pytest.approx(2e-4 * row["turnover"])
    assert (row["break_even_bp"] - 2) * 1e-4 * row["turnover"] == pytest.approx(
        row["excess_return"]
    )

    folds = assessment.extras["fold_profits"].query("model == 'oracle' and basis == 'shrunk'")
    assert np.prod(1 + folds["net_return"]) - 1 == pytest.approx(row["total_return"])


def test_folds_whose_outcomes_are_still_open_have_their_own_profit():
    folds = assess(make_tables(horizons=(100,), length=250, trade=True)).extras["fold_profits"]
    own = folds.query("model == 'oracle' and basis == 'raw'")
    assert own["scaled_u"].notna().tolist() == [True, True, True, False]
    assert own["net_return"].notna().all()
