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
    first, second = (
        walkcast.evaluate(bars, cache_gb=0, **OPTIONS).forecasts.sort_values(
            ["symbol", "model", "origin"], ignore_index=True
        )
        for bars in (UNIVERSE[:6], UNIVERSE[5::-1])
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_a_pool_forecasts_a_new_listing_after_a_month():
    new = make_bars("NEW", length=80, first="2020-06-01")
    run = walkcast.evaluate([*UNIVERSE[:4], new], **OPTIONS)
    origins = run.forecasts.query("symbol == 'NEW'").groupby("model")["origin"].min()
    assert origins.to_dict() == dict.fromkeys(["linear", "naive", "drift"], new.dates[20])


@pytest.mark.parametrize("named", [True, False], ids=["by calendar", "by holidays"])
@pytest.mark.parametrize("day", ["2020-07-01", "2020-08-12"], ids=["refit", "ordinary day"])
def test_frankfurts_close_cannot_see_new_yorks_of_the_same_date(named, day):
    def listed(bars, calendar, holiday):
        kept = bars.frame if named else bars.frame[bars.dates.day_of_year % 40 != holiday]
        return replace(bars, frame=kept, calendar=calendar if named else None)

    def shocked(bars, size):
        frame = bars.frame.copy()
        frame.loc[day:, ["open", "high", "low", "close", "unadjusted"]] *= size
        return replace(bars, frame=frame)

    frankfurt = [listed(bars, "XETR", 7) for bars in UNIVERSE[:4]]
    new_york = [listed(bars, "XNYS", 9) for bars in UNIVERSE[4:8]]
    moved = [shocked(new_york[0], 1.08), *new_york[1:]]
    before, after = (
        walkcast.evaluate([*frankfurt, *own], **OPTIONS)
        .forecasts.query(f"model == 'linear' and origin == '{day}'")
        .set_index("symbol")[["forecast", "lower", "trust"]]
        for own in (new_york, moved)
    )
    pd.testing.assert_frame_equal(after[:4], before[:4], check_exact=True)
    assert (after["forecast"][5:] != before["forecast"][5:]).all()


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
