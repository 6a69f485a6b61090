import numpy as np
import pandas as pd
import pytest
from markets import FREE, forecast, quoted, run
from synthetic import make_bars

from walkcast.data import InputError
from walkcast.strategies import TradingSettings, hold, trade, traded_horizons

UP, DOWN, NAN = 0.02, -0.02, np.nan


def weights(portfolio, symbol="AAA"):
    return portfolio.weights.query("symbol == @symbol")["weight"].round(9).tolist()


def flat(length, symbols="A"):
    return [quoted([100] * length, 3 * letter) for letter in symbols]


@pytest.mark.parametrize(
    ("strategy", "wanted"), [("long-flat", [0, 1, 1, 0, 0]), ("long-short", [0, 1, 1, -1, -1])]
)
def test_a_forecast_within_the_costs_changes_nothing(strategy, wanted):
    expected = [0.0009, 0.0011, -0.0009, -0.0011, 0.0009]
    assert weights(run(flat(5), [expected], strategy=strategy)) == wanted


def test_a_minimum_commission_widens_the_band():
    assert weights(run(flat(2), [[0.004, 0.006]], cash=1000, commission_min=5)) == [0, 1]


def test_each_basis_trades_its_own_column():
    [bars] = flat(3)
    table = forecast(bars, 0.0).assign(raw=103.0)
    assert weights(trade([bars], table, 1, "shrunk", TradingSettings())) == [0, 0, 0]
    assert weights(trade([bars], table, 1, "raw", TradingSettings())) == [1, 1, 1]


def test_a_missing_forecast_closes_the_position_and_frees_its_share():
    portfolio = run(flat(5, "AB"), [[UP, UP, NAN, NAN, 0], UP])
    assert weights(portfolio) == [0.5, 0.5, 0, 0]
    assert weights(portfolio, "BBB") == [0.5, 0.5, 1, 1, 0.5]


def test_a_ladder_holds_each_rung_for_the_horizon():
    expected = [UP, UP, DOWN, 0, 0, 0, 0]
    long_only = run(flat(7), [expected], 4, strategy="ladder")
    both_ways = run(flat(7), [expected], 4, strategy="ladder", shorts=True)
    assert weights(long_only) == [0.25, 0.5, 0.5, 0.5, 0.25, 0, 0]
    assert weights(both_ways) == [0.25, 0.5, 0.25, 0.25, 0, -0.25, 0]


@pytest.mark.parametrize(("frequency", "pace"), [("D", 365.25), ("W", 365.25 / 7)])
def test_vol_target_sizes_by_forecast_volatility_at_the_datas_own_pace(frequency, pace):
    bars = quoted([100] * 5, dates=pd.date_range("2024-01-07", periods=5, freq=frequency))
    yearly = np.array([0.3, 0.3, 0.31, 0.6, 0.05])
    table = forecast(bars, [NAN, UP, UP, UP, UP], 10, yearly / np.sqrt(pace))
    portfolio = trade([bars], table, 10, "shrunk", TradingSettings(strategy="vol-target"))
    assert weights(portfolio) == [0.5, 0.5, 0.25, 1]


def test_agreement_holds_only_while_every_horizon_agrees():
    [bars] = flat(4)
    views = {10: [UP, UP, DOWN, DOWN], 100: [UP, UP, UP, DOWN], 365: [NAN, UP, UP, DOWN]}
    table = pd.concat(forecast(bars, expected, horizon) for horizon, expected in views.items())
    settings = TradingSettings(strategy="agreement", shorts=True)

    assert traded_horizons([1, 10, 100, 365], settings) == [10]
    assert weights(trade([bars], table, 10, "shrunk", settings)) == [0, 1, 0, -1]
    with pytest.raises(InputError, match="lacks 100, 365"):
        traded_horizons([1, 10], settings)


def test_top_k_swaps_a_holding_only_for_a_gain_that_pays_for_it():
    expected = [[0.02, 0.02, 0.02], [0.01, 0.021, 0.03], [DOWN] * 3]
    long_only = run(flat(3, "ABC"), expected, strategy="top-k", top_k=1)
    neutral = run(flat(3, "ABC"), expected, strategy="top-k", top_k=1, shorts=True)

    assert [weights(long_only, s) for s in ("AAA", "BBB")] == [[1, 1, 0], [0, 0, 1]]
    assert weights(neutral, "CCC") == [-0.5] * 3
    assert neutral.equity["exposure"].abs().max() < 1e-3


def test_top_k_picks_nothing_from_equal_forecasts():
    assert run(flat(3, "ABC"), [0, 0, 0], strategy="top-k", top_k=1).fills.empty


def test_caps_limit_each_symbol_and_their_sum():
    assert weights(run(flat(2, "AB"), [UP, UP], max_weight=0.2)) == [0.2, 0.2]
    assert weights(run(flat(2, "AB"), [UP, DOWN], strategy="long-short", max_gross=0.5))[0] == 0.25


@pytest.mark.parametrize(("period", "days"), [("weekly", [1, 8, 15]), (3, [1, 4, 9, 12, 17])])
def test_decisions_wait_for_the_first_bar_of_a_period(period, days):
    fills = run(flat(15), [[UP, DOWN] * 7 + [UP]], rebalance=period).fills
    assert fills["decided"].dt.day.tolist() == days


def test_drift_is_traded_only_beyond_the_tolerance():
    bars = [quoted([100, 100, 110, 150, 150]), *flat(5, "B")]
    fills = run(bars, [UP, UP], **FREE).fills
    assert fills["filled"].dt.day.tolist() == [2, 2, 5, 5]
    assert fills["size"].iloc[2:].tolist() == pytest.approx([-250 / 3, 125])


@pytest.mark.parametrize("kind", ["momentum", "cycles"])
def test_planted_structure_pays_after_costs(kind):
    bars = make_bars(length=2500, seed=3, momentum=0.3 * (kind == "momentum"))
    expected = 0.3 * np.log(bars.frame["close"]).diff()
    if kind == "cycles":
        wave = 0.03 * np.sin(2 * np.pi * np.arange(2501) / 17)
        bars.frame[:] = bars.frame.mul(np.exp(wave[:-1]), axis=0)
        bars.frame["open"] *= np.exp(-0.8 * np.diff(wave, prepend=0)[:-1])
        expected = np.diff(wave)

    curve = run(bars, expected).equity
    held = hold([bars], forecast(bars, expected), 1, TradingSettings()).equity
    excess = curve["equity"].pct_change() - curve["exposure"].mean() * held["equity"].pct_change()
    assert excess.mean() / excess.sem() > 3
