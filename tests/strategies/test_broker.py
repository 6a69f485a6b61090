import pickle

import numpy as np
import pandas as pd
import pytest
from markets import FREE, assert_ledger_agrees, forecast, quoted, run

from walkcast.data import InputError
from walkcast.strategies import TradingSettings, hold, prepare, trade

UP, DOWN = 0.02, -0.02
DAYS = pd.bdate_range("2024-01-01", periods=40)


def test_a_round_trip_matches_the_arithmetic_by_hand():
    bars = quoted([90, (100, 104, 99, 103), (110, 112, 108, 111), 50])
    portfolio = run(bars, [UP, DOWN, DOWN, DOWN])
    shares = 100_000 / (100.05 * 1.0005)
    proceeds = shares * 109.945 * 0.9995

    assert portfolio.fills["size"].tolist() == pytest.approx([shares, -shares])
    assert portfolio.fills["slippage"].tolist() == pytest.approx([shares * 0.05, shares * 0.055])
    assert portfolio.equity["equity"].tolist() == pytest.approx(
        [1e5, shares * 103, *[proceeds] * 2]
    )
    [trip] = portfolio.trades.to_dict("records")
    assert (trip["side"], trip["bars"], trip["closed"]) == ("long", 1, DAYS[2])
    assert [trip[name] for name in ("entry", "exit", "profit")] == pytest.approx(
        [100.05, 109.945, proceeds - 1e5]
    )


def test_an_open_trade_is_listed_at_the_last_close():
    [trip] = run(quoted([100, 100, 95]), DOWN, strategy="long-short", **FREE).trades.to_dict(
        "records"
    )
    assert (trip["side"], trip["reason"], trip["exit"]) == ("short", "open", 95)
    assert trip["return"] == pytest.approx(0.05)
    assert pd.isna(trip["closed"])


@pytest.mark.parametrize(
    ("expected", "later", "option", "price"),
    [
        (UP, [(99, 99, 90, 98)], "stop_loss", 95),
        (UP, [(80, 99, 79, 98)], "stop_loss", 80),
        (DOWN, [(101, 109, 99, 100)], "stop_loss", 105),
        (DOWN, [(120, 121, 99, 100)], "stop_loss", 120),
        (UP, [(101, 109, 99, 100)], "take_profit", 105),
        (DOWN, [(90, 99, 89, 98)], "take_profit", 90),
        (UP, [(100, 150, 100, 120), (119, 119, 110, 118)], "trailing_stop", 114),
        (DOWN, [80, (81, 90, 80, 82)], "trailing_stop", 84),
    ],
)
def test_a_stop_fills_at_its_level_or_at_an_open_beyond_it(expected, later, option, price):
    bars = quoted([100, 100, *later])
    fills = run(bars, expected, strategy="long-short", **FREE, **{option: 0.05}).fills
    assert fills["price"].iloc[-1] == pytest.approx(price)
    assert fills["reason"].iloc[-1] == option.replace("_", "-")
    assert fills["size"].sum() == pytest.approx(0)


def test_a_bar_that_spans_both_levels_stops_out_even_on_the_day_of_entry():
    fills = run(quoted([100, (100, 120, 90, 115)]), UP, stop_loss=0.05, take_profit=0.05).fills
    assert fills["reason"].tolist() == ["rebalance", "stop-loss"]


def test_a_stopped_symbol_stays_out_for_the_horizon_unless_the_side_turns():
    bars = quoted([100, 100, 90, 90, 90, 90, 90])
    options = {"horizon": 3, "stop_loss": 0.05, "strategy": "long-short"}
    assert run(bars, UP, **options).weights["weight"].tolist() == [1, 1, 0, 0, 0, 1, 1]
    assert run(bars, [UP] * 3 + [DOWN] * 4, **options).weights["weight"].iloc[3] == -1


def test_the_last_close_gives_orders_and_their_stop_levels():
    bars = [quoted([100, 100, 120, 118]), quoted([50] * 4, "BBB"), quoted([10] * 4, "CCC")]
    expected = [UP, [0, 0, 0, UP], [UP, UP, UP, DOWN]]
    options = {"stop_loss": 0.1, "trailing_stop": 0.15, "take_profit": 0.5}
    portfolio = run(bars, expected, rebalance_tolerance=0.2, **options, **FREE)

    assert portfolio.orders["action"].tolist() == ["hold", "buy", "sell"]
    assert portfolio.orders["held"].tolist() == pytest.approx([118 / 318, 0, 100 / 318])
    assert portfolio.stops["symbol"].tolist() == ["AAA", "BBB"]
    np.testing.assert_allclose(portfolio.stops[["stop", "take_profit"]], [[102, 150], [45, 75]])


def test_a_holiday_delays_the_fill_and_moves_no_other_symbol():
    abroad = quoted([50, 55, 55, 55], "BBB", DAYS[[0, 2, 4, 5]])
    fills = run([quoted([100] * 6), abroad], [UP, UP], **FREE).fills
    assert fills[["symbol", "filled", "price"]].to_numpy().tolist() == [
        ["AAA", DAYS[1], 100],
        ["BBB", DAYS[2], 55],
    ]


@pytest.mark.parametrize("volume", [0, np.nan, 5])
@pytest.mark.parametrize("stale", [100, (98, 101, 97, 100)])
def test_a_repeated_price_with_no_volume_of_its_own_fills_nothing(stale, volume):
    bars = quoted([(98, 101, 97, 100), stale, stale, 120], volume=[5, volume, volume, 5])
    portfolio = run(bars, UP, **FREE)
    assert portfolio.fills["price"].tolist() == [120]
    assert "no volume" in portfolio.notes[0]


@pytest.mark.parametrize(("bar", "volume"), [(100, 6), ((np.nan, 101, 99, 100), np.nan)])
def test_an_unchanged_close_with_volume_or_a_range_fills(bar, volume):
    bars = quoted([100, bar, 120], volume=[5, volume, 5])
    assert run(bars, UP, **FREE).fills["price"].tolist() == [100]


def test_bars_without_an_open_fill_at_the_close_and_reach_no_earlier_high():
    portfolio = run(quoted([100, (np.nan, 130, 90, 104)]), UP, take_profit=0.1, **FREE)
    assert portfolio.fills["price"].tolist() == [104]
    assert "next close" in portfolio.notes[0]


@pytest.mark.parametrize(("expected", "price"), [(UP, 35), (DOWN, 50)])
def test_data_that_stops_is_closed_after_thirty_days(expected, price):
    bars = [quoted([100] * 40), quoted([50] * 3, "BBB")]
    portfolio = run(bars, [0, expected], strategy="long-short", delisting_loss=0.3)
    last = portfolio.fills.iloc[-1]
    assert (last["reason"], last["price"], last["fee"]) == ("delisted", price, 0)
    assert last["filled"] == DAYS[2] + pd.Timedelta(days=30)
    assert "BBB" in portfolio.notes[0]


def test_a_large_order_is_worked_over_several_bars():
    portfolio = run(quoted([100] * 6, volume=[3000, 4000] * 3), UP, max_volume_share=0.1, **FREE)
    assert portfolio.fills["size"].tolist() == pytest.approx([400, 300, 300])
    assert "max_volume_share" in portfolio.notes[0]
    with pytest.raises(InputError, match="AAA has no volume"):
        run(quoted([100] * 6, volume=np.nan), UP, max_volume_share=0.1)


def test_ruin_ends_the_curve_with_a_message():
    portfolio = run(quoted([100, 100, 250, 50, 50]), DOWN, strategy="long-short", **FREE)
    assert portfolio.equity["equity"].tolist() == [1e5, 1e5, -5e4]
    assert portfolio.weights["weight"].tolist() == [-1, -1, 0, 0, 0]
    assert portfolio.orders["action"].tolist() == ["hold"]
    assert "Ruin" in portfolio.notes[-1]


def test_shorts_pay_to_borrow_by_default_weekends_included():
    equity = run(
        quoted([100] * 6), DOWN, strategy="long-short", commission_bp=0, slippage_bp=0
    ).equity
    assert equity["borrow"].tolist() == pytest.approx(np.array([0, 0, 1, 1, 1, 3]) * 500 / 365)


def test_each_short_is_charged_its_own_borrow_fee():
    bars = quoted([100, 100, 100, 100, 99.9, 99.9, 99.9])
    expected = [DOWN] * 3 + [UP] * 4
    trades = run(bars, expected, strategy="long-short", **FREE | {"borrow_bp": 3650}).trades
    assert trades["profit"].tolist() == pytest.approx([100 - 3 * 100, 0])


@pytest.mark.parametrize("expected", [0.0, [0] * 20 + [UP] * 20])
def test_a_rate_file_travels_with_the_settings_and_pays_from_its_dates(tmp_path, expected):
    file = tmp_path / "rates.csv"
    file.write_text("DATE,DTB3\n2024-01-03,7.3\n2023-12-29,3.65\n2024-01-02,.\n")
    settings = pickle.loads(pickle.dumps(prepare(TradingSettings(cash_rate_file=file))))
    file.unlink()

    bars = quoted([100] * 40)
    portfolio = trade([bars], forecast(bars, expected), 1, "shrunk", settings)
    assert portfolio.equity["riskless"][:6].tolist() == pytest.approx(
        [0, 1e-4, 1e-4, 2e-4, 2e-4, 6e-4]
    )
    rates = pd.Series([3.65, 7.3], pd.to_datetime(["2023-12-29", "2024-01-03"]))
    assert_ledger_agrees(portfolio, [bars], settings, rates)


@pytest.mark.parametrize("opening", [80, 130])
def test_buy_and_hold_invests_everything_once_and_ignores_stops_and_caps(opening):
    bars = [quoted([100, opening, 60, 200]), quoted([10] * 4, "BBB")]
    settings = TradingSettings(stop_loss=0.01, max_weight=0.1, max_gross=0.3, rebalance=2)
    portfolio = hold(bars, pd.concat(forecast(each, 0.0) for each in bars), 1, settings)
    assert len(portfolio.fills) == 2
    assert portfolio.equity["exposure"].tolist() == pytest.approx([0, 1, 1, 1])
    assert set(portfolio.equity["model"] + portfolio.equity["basis"]) == {"buy-and-holdnone"}


def test_buy_and_hold_keeps_no_cash_idle_for_a_late_listing_or_after_a_delisting():
    bars = [quoted([100] * 40), quoted([10] * 35, "LATE", DAYS[5:]), quoted([7] * 9, "GONE")]
    table = pd.concat(forecast(each, 0.0) for each in bars)
    portfolio = hold(bars, table, 1, TradingSettings())
    assert (portfolio.equity["exposure"][1:] < 0.99).sum() == 1
    assert portfolio.orders["held"].tolist() == pytest.approx([0.5, 0, 0.5], abs=1e-3)
