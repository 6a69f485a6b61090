from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted_rows import bars_from
from synthetic import make_bars

import walkcast

OPTIONS = {"models": "linear", "horizons": 1, "start": "2020-05-15", "pooled": True}


def reversing_universe(symbols=20, length=800):
    """A shared market, and own moves that partly reverse the next day."""
    rng = np.random.default_rng(0)
    own = 0.01 * rng.standard_normal((symbols, length))
    own[:, 1:] -= 0.08 * own[:, :-1]
    market = 0.01 * rng.standard_normal(length)
    return [bars_from(market + moves, f"S{number:02}") for number, moves in enumerate(own)]


UNIVERSE = reversing_universe()


def rank_ic(run):
    rows = run.forecasts.query("model == 'linear'").dropna(subset="actual")
    ranks = rows[["forecast", "actual"]].div(rows["close"], axis=0).groupby(rows["origin"]).rank()
    return ranks["forecast"].corr(ranks["actual"])


def test_a_pool_finds_what_no_single_history_shows():
    pooled = walkcast.evaluate(UNIVERSE, **OPTIONS)
    apart = walkcast.evaluate(UNIVERSE, **OPTIONS | {"pooled": False})
    assert rank_ic(pooled) > max(0.04, rank_ic(apart) + 0.02)
    assert {fit["symbol"] for fit in pooled.info["fits"]} == {"(pooled)"}
    trusts = pooled.forecasts.query("model == 'linear'").groupby("origin")["trust"].nunique()
    assert (trusts == 1).all()


def test_the_order_of_the_symbols_does_not_matter():
    halted = [
        replace(bars, frame=bars.frame.drop(bars.dates[500 + number :: 90]))
        for number, bars in enumerate(UNIVERSE[:3])
    ]
    universe = [*halted, *UNIVERSE[3:6]]
    first, second = (
        walkcast.evaluate(bars, cache_gb=0, **OPTIONS).forecasts.sort_values(
            ["symbol", "model", "origin"], ignore_index=True
        )
        for bars in (universe, universe[::-1])
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_a_pool_forecasts_a_new_listing_after_a_month():
    new = make_bars("NEW", length=80, first="2020-06-01")
    run = walkcast.evaluate([*UNIVERSE[:4], new], **OPTIONS)
    origins = run.forecasts.query("symbol == 'NEW'").groupby("model")["origin"].min()
    assert origins.to_dict() == dict.fromkeys(["linear", "naive", "drift"], new.dates[20])


@pytest.mark.parametrize("named", [True, False], ids=["calendars", "no calendars"])
@pytest.mark.parametrize("day", ["2020-07-01", "2020-08-12"], ids=["refit", "ordinary day"])
def test_frankfurts_close_cannot_see_new_yorks_of_the_same_date(named, day):
    def listed(bars, calendar):
        return replace(bars, calendar=calendar if named else None)

    def shocked(bars, size):
        frame = bars.frame.copy()
        frame.loc[day:, ["open", "high", "low", "close", "unadjusted"]] *= size
        return replace(bars, frame=frame)

    frankfurt = [listed(bars, "XETR") for bars in UNIVERSE[:4]]
    new_york = [listed(bars, "XNYS") for bars in UNIVERSE[4:8]]
    moved = [shocked(new_york[0], 1.08), *new_york[1:]]
    before, after = (
        walkcast.evaluate([*frankfurt, *own], **OPTIONS)
        .forecasts.query(f"model == 'linear' and '{day}' <= origin <= '{day}'")
        .set_index("symbol")[["forecast", "lower", "trust"]]
        for own in (new_york, moved)
    )
    assert len(after) == 8
    pd.testing.assert_frame_equal(after[:4], before[:4], check_exact=True)
    assert (after["forecast"][5:] != before["forecast"][5:]).all() == named


def test_a_symbol_has_rows_only_while_it_is_a_member(tmp_path):
    file = tmp_path / "members.csv"
    file.write_text(
        "Ticker,From,To\nS00,2018-01-01,\nS01,2020-07-01,2020-08-14\nGONE,,2019-01-02\n"
    )
    run = walkcast.evaluate(UNIVERSE[:3], membership=file, **OPTIONS)
    spans = run.forecasts.groupby("symbol")["origin"].agg(["min", "max"]).astype(str)
    assert spans.index.tolist() == ["S00", "S01"]
    assert spans.loc["S01"].tolist() == ["2020-07-01", "2020-08-14"]
    assert any("no prices in the run: GONE" in note for note in run.notes)
    assert any("does not list them: S02" in note for note in run.notes)


def test_a_universe_without_membership_dates_is_warned_of_survivorship():
    warnings = walkcast.evaluate(UNIVERSE, **OPTIONS).assessment.warnings
    assert any(warning.startswith("Survivorship") for warning in warnings)


def test_weekly_bars_are_not_mixed_with_daily_ones():
    weekly = replace(UNIVERSE[1], frame=UNIVERSE[1].frame[::5])
    with pytest.raises(walkcast.InputError, match="weekly bars and the others daily ones: S01"):
        walkcast.evaluate([UNIVERSE[0], weekly], **OPTIONS)


@pytest.mark.parametrize("pooled", [False, True])
def test_members_that_join_at_the_start_or_later_are_forecast_from_their_first_day(
    pooled, tmp_path
):
    file = tmp_path / "members.csv"
    file.write_text("symbol,from\nS00,2020-05-15\nS01,2020-05-15\nS02,2020-11-02\n")
    options = OPTIONS | {"pooled": pooled, "horizons": [1, 20]}
    run = walkcast.evaluate(UNIVERSE[:3], membership=file, **options)
    assert not run.failures
    firsts = run.forecasts.query("model == 'linear'").groupby(["symbol", "horizon"])["origin"].min()
    assert firsts.astype(str).tolist() == ["2020-05-15"] * 4 + ["2020-11-02"] * 2
    assert min(fit["rows"] for fit in run.info["fits"]) >= 250


def test_a_pool_does_not_learn_from_a_symbol_that_joins_later(tmp_path):
    file = tmp_path / "members.csv"
    file.write_text("symbol,from\nS00,\nS01,\nS02,\nS03,2020-11-02\n")
    first, second = (
        walkcast.evaluate(bars, membership=file, **OPTIONS).forecasts.query("origin < '2020-11-02'")
        for bars in (UNIVERSE[:3], UNIVERSE[:4])
    )
    assert len(first) > 1000
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_a_symbol_that_a_pool_leaves_out_and_mixed_currencies_are_noted():
    gone = replace(make_bars("GONE", length=100), currency="JPY")
    notes = " ".join(
        walkcast.evaluate([replace(UNIVERSE[0], currency="USD"), gone], **OPTIONS).notes
    )
    assert "GONE has no forecasts" in notes and "Mixed currencies (JPY, USD)" in notes
