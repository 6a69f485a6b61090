from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report_tables import make_tables

from walkcast.reports import assess, score

KEYS = ["symbol", "model", "horizon"]


@pytest.fixture(scope="module")
def tables():
    return make_tables(("AAA", "BBB"), horizons=(1, 10, 100), r2=0.05)


def row_of(metrics, symbol="AAA", model="oracle", horizon=1):
    return metrics.set_index(KEYS).loc[symbol, model, horizon]


def test_the_contract_columns_come_first(tables):
    assert " ".join(score(tables.forecasts).columns[:13]) == (
        "symbol model horizon n rmse mse mae mape r2 theil_u direction coverage dm_p"
    )


def test_a_hand_computed_case():
    origins = pd.bdate_range("2024-01-01", periods=5)
    forecasts = pd.DataFrame(
        {
            "symbol": "AAA",
            "model": "mine",
            "horizon": 1,
            "origin": origins,
            "close": [100.0, 104, 100, 100, 110],
            "forecast": [102.0, 105, 101, 106, 111],
            "raw": [104.0, 106, 102, 112, 112],
            "lower": [99.0, 102, 98, 103, 108],
            "upper": [105.0, 108, 104, 109, 114],
            "actual": [104, 100, 100, 110, np.nan],
            "volatility": 0.02,
            "scale": 0.01,
        }
    )
    row = score(forecasts, interval=0.8).iloc[0]
    mape = 25 * (2 / 104 + 5 / 100 + 1 / 100 + 4 / 110)
    moves = np.log([1.04, 100 / 104, 1, 1.1])
    expected = {
        "n": 4,
        "mse": 46 / 4,
        "rmse": (46 / 4) ** 0.5,
        "mae": 3,
        "mape": mape,
        "accuracy": 100 - mape,
        "r2": 1 - 46 / 67,
        "naive_mse": 132 / 4,
        "naive_r2": 1 - 132 / 67,
        "theil_u": (46 / 132) ** 0.5,
        "raw_theil_u": (44 / 132) ** 0.5,
        "direction": 2 / 3,
        "always_up": 2 / 3,
        "correlation": np.corrcoef(np.log([1.02, 105 / 104, 1.01, 1.06]), moves)[0, 1],
        "coverage": 0.5,
        "interval_score": (6 + 26 / 1.04 + 6 + 16) / 4,
        "qlike": np.log(4e-4) + np.mean(moves**2) / 4e-4,
        "naive_qlike": np.log(1e-4) + np.mean(moves**2) / 1e-4,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert np.isnan(row["dm_p"])


def test_no_change_scores_exactly_one_and_calls_no_direction(tables):
    row = row_of(score(tables.forecasts), model="naive")
    assert (row["theil_u"], row["scaled_u"], row["direction"]) == (1, 1, 0.5)
    assert np.isnan(row["dm_p"])


def test_overlap_that_leaves_few_samples_gives_no_p_value(tables):
    metrics = score(tables.forecasts)
    assert row_of(metrics, horizon=100)["independent"] == 4
    assert row_of(metrics, horizon=100)[["dm_p", "drift_p", "corrected_p"]].isna().all()
    assert row_of(metrics, horizon=10)[["dm_p", "drift_p", "corrected_p"]].notna().all()


def test_a_symbol_scores_the_same_alone_or_shuffled_among_others(tables):
    forecasts = tables.forecasts
    late = forecasts[(forecasts["symbol"] == "BBB") | (forecasts["origin"].dt.day % 3 > 0)]
    alone = score(late[late["symbol"] == "AAA"]).set_index(KEYS).drop(columns="corrected_p")
    among = score(late.sample(frac=1, random_state=0)).set_index(KEYS)
    pd.testing.assert_frame_equal(alone, among.loc[alone.index, alone.columns])


def test_a_model_that_joins_late_meets_no_change_on_its_own_origins(tables):
    forecasts = tables.forecasts
    recent = forecasts["origin"] >= "2015-01-01"
    joined = score(forecasts[recent | (forecasts["model"] != "oracle")])
    pd.testing.assert_series_equal(row_of(joined), row_of(score(forecasts[recent])))


def test_the_audit_may_leave_out_intervals_and_drift(tables):
    forecasts = tables.forecasts.query("model != 'drift'").assign(lower=np.nan, upper=np.nan)
    row = row_of(score(forecasts))
    assert row[["coverage", "interval_score", "drift_p"]].isna().all()
    assert row["dm_p"] == row_of(score(tables.forecasts))["dm_p"] <= row["corrected_p"]


def test_the_assessment_agrees_with_score(tables):
    pd.testing.assert_frame_equal(assess(tables).metrics, score(tables.forecasts))


@pytest.mark.parametrize(("stem", "period"), [("folds", "fold"), ("years", "year")])
def test_each_period_is_scored_on_its_own_rows(tables, stem, period):
    forecasts = tables.forecasts.query("model == 'oracle' and horizon == 10").dropna()
    forecasts = forecasts.assign(year=forecasts["origin"].dt.year)
    periods = assess(tables).extras[stem].query("model == 'oracle' and horizon == 10")
    for (label, rows), row in zip(forecasts.groupby(period), periods.itertuples(), strict=True):
        assert (getattr(row, period), row.n) == (label, len(rows))
        assert row.raw_theil_u == pytest.approx(score(rows)["raw_theil_u"].mean())


def test_refits_a_holiday_apart_are_one_fold():
    early, late = (
        make_tables([symbol], length=length).forecasts
        for symbol, length in (("A", 130), ("B", 200))
    )
    late[["origin", "target", "fold"]] += pd.Timedelta(days=2)
    both = replace(make_tables(), forecasts=pd.concat([early, late]))
    folds = assess(both).extras["folds"].query("model == 'oracle'")
    assert (len(folds), folds["n"].sum()) == (4, 129 + 199)
