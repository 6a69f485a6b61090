import subprocess
import sys

import pandas as pd
import pytest
from markets import forecast, quoted, run

from walkcast.data import InputError
from walkcast.strategies import TradingSettings, hold, prepare, trade

BARS = quoted([100] * 4)
TABLE = forecast(BARS, 0.02)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(protocol="paper"), "audit"),
        (TABLE.assign(symbol="ZZZ"), "ZZZ at 2024-01-01 has no bar"),
        (TABLE.assign(horizon=5), "no forecast at horizon 1"),
        (TABLE.drop(columns="forecast"), "no forecast column"),
        (pd.concat([TABLE, TABLE]), "twice"),
        (pd.concat([TABLE, TABLE.assign(model="other")]), "2 models"),
    ],
)
def test_a_table_that_cannot_be_traded_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        trade([BARS], table, 1, "shrunk", TradingSettings())
    with pytest.raises(InputError, match=message):
        hold([BARS], table, 1, TradingSettings())


def test_a_forecast_that_is_no_price_is_not_traded_and_is_noted():
    table = TABLE.assign(forecast=[102, float("inf"), -1, 102])
    portfolio = trade([BARS], table, 1, "shrunk", TradingSettings())
    assert portfolio.weights["weight"].tolist() == [1, 0, 1]
    assert portfolio.notes[0].startswith("2 forecasts")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "longflat"}, "Did you mean 'long-flat'"),
        ({"strategy": "mine.py"}, "mine.py:ClassName"),
        ({"strategy": "missing.py:Rule"}, "no such file"),
        ({"strategy": dict}, "not a strategy"),
        ({"shorts": True}, "long-short"),
        ({"cash_rate_file": "missing.csv"}, "no such file"),
        ({"cash_rate_file": "rates.csv", "cash_rate_pct": 2}, "Keep one"),
        ({"stop_loss": 5}, "less than 1"),
        ({"rebalance": "often"}, "weekly"),
        ({"agreement_horizons": ["10"]}, "two or more"),
    ],
)
def test_wrong_settings_are_refused_before_any_work(options, message):
    with pytest.raises(ValueError, match=message):
        prepare(TradingSettings(**options))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,rate\n03/01/2024,4\n", "row '03/01/2024,4'"),
        ("date,rate\n2023-01-01,four\n", "row '2023-01-01,four'"),
        ("2023-01-01,4\n2023-02-01,4\n", "Give a header"),
        ("date,rate\n", "no rates"),
        ("", "not a UTF-8 CSV"),
        ("date,rate\n2024-01-03,4\n", "after the first origin"),
    ],
)
def test_a_wrong_rate_file_is_refused(tmp_path, text, message):
    (tmp_path / "rates.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        run(BARS, 0.0, cash_rate_file=tmp_path / "rates.csv")


def test_settings_and_names_load_no_heavy_library():
    script = (
        "import sys; from walkcast.strategies import STRATEGIES, TradingSettings, prepare;"
        "prepare(TradingSettings()); assert not {'numpy', 'backtrader'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
