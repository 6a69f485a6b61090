from dataclasses import replace

import numpy as np
import pytest
from report_tables import make_tables

from walkcast.reports import assess

SYMBOLS = list("ABCDEFGHIJ")


@pytest.fixture(scope="module")
def tables():
    made = make_tables(SYMBOLS, horizons=(1, 5), r2=0.1, length=150)
    return replace(made, forecasts=made.forecasts.sample(frac=0.9, random_state=0))


def test_rank_ic_is_the_mean_of_daily_spearman_correlations(tables):
    prices = tables.prices.assign(next_open=tables.prices.groupby("symbol")["open"].shift(-1))
    rows = tables.forecasts.query("model == 'oracle' and horizon == 5").dropna()
    rows = rows.merge(prices.drop(columns="close").rename(columns={"date": "origin"}))
    metrics = assess(tables).metrics.query("model == 'oracle' and horizon == 5")
    for name, start in (("rank_ic", "close"), ("rank_ic_open", "next_open")):
        daily = [
            (day["forecast"] / day["close"]).corr(day["actual"] / day[start], "spearman")
            for _, day in rows.groupby("origin")
            if len(day) >= 5
        ]
        assert metrics[name].to_numpy() == pytest.approx(np.mean(daily))


def test_a_signal_spent_overnight_cannot_be_had_from_the_open(tables):
    noise = np.random.default_rng(0).normal(1, 0.001, len(tables.prices))
    gapped = tables.prices.assign(open=tables.prices["close"] * noise)
    row = assess(replace(tables, prices=gapped)).extras["rank_ic"].iloc[0]
    assert row["rank_ic_t"] > 5 > 2.5 > abs(row["rank_ic_open_t"])


def test_returns_rise_with_the_forecast_quantile(tables):
    quantiles = assess(tables).extras["quantiles"].query("model == 'oracle' and horizon == 1")
    assert set(quantiles["across"]) == {"time", "symbols"}
    for _, rows in quantiles.groupby("across"):
        low, _, middle, _, high = rows["return_from_close"]
        assert low < middle < high
        assert rows["return_from_open"].iloc[-1] < high
        assert rows["n"].min() > 0.7 * rows["n"].max()


def test_a_move_that_one_exchange_has_seen_and_another_has_not_is_no_ranking_skill():
    tables = make_tables(SYMBOLS, length=400)
    table, prices = tables.forecasts, tables.prices
    afternoon = np.random.default_rng(0).normal(0, 0.01, 400)[table["origin"].factorize()[0]]
    catching_up = np.exp(afternoon * table["symbol"].isin(SYMBOLS[:5]))
    table = table.assign(**{name: table[name] * catching_up for name in ("forecast", "actual")})

    def without_holidays(rows, date):
        holiday = np.where(rows["symbol"].isin(SYMBOLS[:5]), 1, 15)
        return rows[rows[date].dt.day != holiday]

    table, prices = without_holidays(table, "origin"), without_holidays(prices, "date")
    extras = assess(replace(tables, forecasts=table, prices=prices)).extras
    row = extras["rank_ic"].iloc[0]
    assert row["dates"] == 399 and abs(row["rank_ic"]) < 0.05
    fifths = extras["quantiles"].query("model == 'oracle' and across == 'symbols'")
    assert fifths["return_from_close"].abs().max() < 0.0015


def test_equal_forecasts_and_few_symbols_are_not_ranked(tables):
    assert set(assess(tables).extras["rank_ic"]["model"]) == {"oracle"}
    assert "rank_ic" not in assess(make_tables(SYMBOLS[:4], length=50)).extras


def test_a_universe_without_membership_dates_is_warned_of_survivorship(tables):
    dated = replace(tables, info={"settings": {"membership": "members.csv"}})
    assert any("Survivorship" in warning for warning in assess(tables).warnings)
    assert not any("Survivorship" in warning for warning in assess(dated).warnings)
