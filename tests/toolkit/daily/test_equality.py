import numpy as np
import pandas as pd
import pytest
from desk import DAYS, FRAMES, assert_as_backtest, statuses

from walkcast.forecasters.hybrids.hybrid import Hybrid

OHLC = ["Open", "High", "Low", "Close"]


def test_daily_signals_with_stops_equal_a_later_backtest_across_a_retune(desk):
    settings = {"models": ["linear", "gwo-arima", "ensemble"], "horizons": [1, 10]}
    tables = [desk.begin(**settings, effort="quick", stop_loss=0.01, take_profit=0.01).table]
    for day in (1, 4, 5, 9):
        desk.close(day)
        tables.append((found := desk.call()).table)

    run = desk.backtest()
    assert {"stop-loss", "take-profit"} <= set(run.fills["reason"])
    assert_as_backtest(pd.concat(tables, ignore_index=True), run)
    assert_as_backtest(found.journal, run)
    kinds = found.journal.groupby("origin")["kind"].unique().str[0]
    assert list(kinds.index) == list(DAYS[:10])
    assert list(kinds.index[kinds == "live"]) == list(DAYS[[0, 1, 4, 5, 9]])


def test_models_are_refitted_only_on_schedule(desk, monkeypatch):
    desk.begin(["AAA"])
    fits, fit = [], Hybrid.fit
    monkeypatch.setattr(Hybrid, "fit", lambda *given: fits.append(desk.day) or fit(*given))
    for day in (3, 4, 5):
        desk.close(day)
        desk.call()
    assert fits == [4]


def test_the_start_stays_put_when_the_year_turns(desk):
    before = desk.begin(["AAA"], start=None).forecasts
    desk.close(5)
    pd.testing.assert_series_equal(desk.call().forecasts["raw"][: len(before)], before["raw"])
    assert '"start": "2018-01-01"' in (desk.state / "state.json").read_text()


def test_a_split_and_a_dividend_change_only_the_printed_prices(desk):
    desk.begin(["AAA"], stop_loss=0.5)
    journal = (desk.state / "journal.csv").read_bytes()
    split = FRAMES["AAA"].assign(**FRAMES["AAA"][OHLC] / 4, Volume=FRAMES["AAA"]["Volume"] * 4)
    quoted = np.where(split.index < DAYS[2], 1, 0.98)
    rewritten = split.assign(**split[OHLC].mul(quoted, axis=0), Adj_Close=split["Close"] * 0.98)

    for day in (2, 5):
        desk.day = day
        desk.write("AAA", rewritten.rename(columns={"Adj_Close": "Adj Close"}))
        found = desk.call()
        assert found.table["close"].item() == pytest.approx(rewritten["Close"][DAYS[day]])
    assert (desk.state / "journal.csv").read_bytes().startswith(journal)
    assert_as_backtest(found.journal, desk.backtest(["AAA"]))


def test_a_corrected_close_leaves_the_record_and_the_new_return_right(desk):
    first = desk.begin(["AAA"])
    corrected = FRAMES["AAA"].copy()
    corrected.loc[DAYS[0], OHLC] *= 1.03
    desk.day = 1
    desk.write("AAA", corrected)
    found = desk.call()

    pd.testing.assert_frame_equal(found.journal[:1], first.journal)
    assert found.forecasts["forecast"][:-1].equals(first.forecasts["forecast"])
    move = corrected["Close"].pct_change()[DAYS[1]]
    assert found.forecasts["close"].pct_change().iloc[-1] == pytest.approx(move)
    assert any("kept as recorded" in note for note in found.notes)


def test_a_source_that_keeps_only_recent_bars_continues_the_record(desk):
    desk.begin(["AAA"])
    desk.day = 5
    desk.write("AAA", FRAMES["AAA"].loc["2020-12-10":])
    assert_as_backtest(desk.call().table, desk.backtest(["AAA"]))


def test_a_past_day_is_answered_as_it_was_and_nothing_is_written(desk):
    first = desk.begin()
    desk.close(5, "AAA", "BBB", "CCC")
    desk.call()
    files = desk.files()
    pd.testing.assert_frame_equal(desk.call(as_of=DAYS[0].date()).table, first.table)
    assert desk.files() == files


def test_signals_for_a_past_day_are_not_live(desk):
    desk.day = 5
    desk.write("AAA")
    settings = {"models": "linear", "horizons": 1, "start": "2020-11-02"}
    desk.call(desk.prices, as_of=DAYS[3].date(), **settings)
    assert list(desk.call().journal["kind"]) == ["as-of", "back-filled", "live"]


def test_an_unfinished_bar_is_not_recorded(desk):
    desk.begin(["AAA"])
    desk.close(1)
    desk.day = 0
    found = desk.call()
    assert found.table["origin"].item() == DAYS[0]
    assert any("wait until their session closes" in note for note in found.notes)


def test_symbols_come_and_go_and_keep_their_record(desk):
    desk.begin()
    desk.close(1, "AAA", "BBB", "CCC")
    assert_as_backtest(desk.call().table, desk.backtest(["AAA", "BBB", "CCC"]))
    desk.close(2)
    assert set(statuses(desk.call(remove="BBB"))) == {"AAA", "CCC"}
    desk.close(5)
    found = desk.call([desk.prices / "AAA.csv", desk.prices / "BBB.csv"])
    assert_as_backtest(found.table, desk.backtest())
    assert list(found.journal.query("symbol == 'BBB'")["origin"]) == list(DAYS[:6])


def test_a_pool_waits_for_a_late_symbol_and_then_equals_the_backtest(desk):
    symbols = ["AAA", "BBB", "CCC", "DDD"]
    desk.begin(symbols, pooled=True)
    desk.close(5, *symbols[:3])
    assert set(statuses(desk.call()).values()) == {"waiting", "stale"}
    desk.close(6)
    assert_as_backtest(desk.call().journal, desk.backtest(symbols))


def test_a_pool_takes_a_newly_listed_symbol(desk):
    first = desk.begin(["AAA", "BBB", "CCC"], pooled=True)
    desk.close(1)
    desk.write("DDD", FRAMES["DDD"].loc["2020-10-01":])
    found = desk.call()

    assert set(statuses(found).items()) == {(symbol, "ok") for symbol in FRAMES}
    assert found.table["trust"].nunique() == 1
    kept = first.forecasts.merge(found.forecasts, on=["symbol", "origin"])
    assert kept["raw_x"].equals(kept["raw_y"])


@pytest.mark.parametrize(
    "settings",
    [
        {"strategy": "agreement", "horizons": [1, 5], "agreement_horizons": [1, 5]},
        {"strategy": "vol-target", "shorts": True, "rebalance": "weekly"},
        {"models": "drift"},
    ],
    ids=lambda settings: next(iter(settings.values())),
)
def test_other_strategies_and_baselines_equal_the_backtest_too(desk, settings):
    desk.begin(**settings)
    desk.close(5)
    journal = desk.call().journal
    assert_as_backtest(journal[journal["horizon"] == 1], desk.backtest())
    assert set(journal["action"][journal["horizon"] > 1]) <= {"none"}
