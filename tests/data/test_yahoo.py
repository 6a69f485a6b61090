import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
from click.testing import CliRunner
from curl_cffi.requests.exceptions import ConnectionError as NoNetwork
from yahoo_stub import ZONE, YahooStub, refusal

from walkcast.cli.data import data
from walkcast.data import DataSettings, InputError, WalkcastError, gather, load
from walkcast.data.yahoo.history import Yahoo
from walkcast.data.yahoo.store import store_path

WEEK = pd.Timedelta(weeks=1)
LIMITED = (429, "Too Many Requests")
PRICES = ["Open", "High", "Low", "Close", "Adjusted"]


@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    monkeypatch.setenv("WALKCAST_CACHE", str(tmp_path))
    return YahooStub(monkeypatch)


@pytest.fixture
def stored(yahoo):
    """The store's bytes, a week before the stub's present."""
    load("GOOG")
    yahoo.now += WEEK
    return store_path("GOOG").read_bytes()


def assert_served(bars, yahoo, last):
    np.testing.assert_allclose(bars.frame["close"], yahoo.frame.loc[:last, "Adjusted"])
    assert bars.dates[-1] == pd.Timestamp(last)


@pytest.mark.parametrize("symbol", ["GOOG", "^GDAXI", "BTC-USD"])
def test_a_symbol_is_fetched_once_and_then_read_from_the_store(yahoo, symbol):
    (bars,) = load(symbol)
    assert_served(bars, yahoo, "2024-08-30")
    assert (bars.symbol, bars.calendar, bars.currency) == (symbol, "XNYS", "USD")
    requests = yahoo.requests
    assert load(symbol)[0].frame.equals(bars.frame)
    assert yahoo.requests == requests


def test_an_eastern_exchange_keeps_its_own_dates(yahoo):
    yahoo.zone = "Australia/Sydney"
    assert_served(load("BHP.AX")[0], yahoo, "2024-08-30")


def test_an_update_asks_only_for_the_latest_bars(yahoo, stored):
    assert_served(load("GOOG")[0], yahoo, "2024-09-06")
    assert yahoo.spans == [40, 15]


def test_a_dividend_replaces_the_history(yahoo, stored):
    yahoo.frame.loc[:"2024-09-03", "Adjusted"] *= 0.9999
    (bars,) = load("GOOG")
    assert_served(bars, yahoo, "2024-09-06")
    assert "replaced" in bars.notes[0]


def test_a_split_replaces_the_history_and_keeps_the_quoted_close(yahoo, stored):
    quoted = yahoo.frame.loc["2024-09-03", "Close"]
    yahoo.frame[PRICES] /= 4
    split = {"date": yahoo.seconds("2024-09-04"), "numerator": 4, "denominator": 1}
    yahoo.events = {"splits": {"0": split | {"splitRatio": "4:1"}}}
    (bars,) = load("GOOG")
    assert_served(bars, yahoo, "2024-09-06")
    assert bars.frame["unadjusted"].iloc[-1] == bars.frame["close"].iloc[-1]
    assert load("GOOG", DataSettings(end="2024-09-03"))[0].frame["unadjusted"].iloc[-1] == quoted


@pytest.mark.parametrize("clock", ["11:00", "16:05"])
def test_an_unfinished_bar_is_never_stored(yahoo, clock):
    yahoo.now = pd.Timestamp(f"2024-08-30 {clock}", tz=ZONE)
    assert_served(load("GOOG")[0], yahoo, "2024-08-29")
    assert pd.read_parquet(store_path("GOOG")).index[-1] == pd.Timestamp("2024-08-29")


def test_empty_rows_from_yahoo_are_no_bars(yahoo):
    yahoo.frame.loc["2024-08-01"] = np.nan
    assert len(load("GOOG")[0]) == 39


def test_a_rate_limit_is_retried_with_growing_waits(yahoo):
    yahoo.troubles = [LIMITED] * 6
    assert_served(load("GOOG")[0], yahoo, "2024-08-30")
    assert yahoo.waits == [2, 4, 8]


def test_an_unknown_symbol_is_bad_input_and_spares_the_others(yahoo):
    found, failures = gather(["NOPE", "GOOG"])
    assert [bars.symbol for bars in found] == ["GOOG"]
    assert isinstance(failures["NOPE"], InputError)
    assert "does not know the symbol NOPE" in str(failures["NOPE"])


OUTAGES = [
    NoNetwork("no route"),
    LIMITED,
    refusal(500, "Internal Server Error"),
    (503, "<html>Will be right back</html>"),
    (404, "<html>A proxy's page</html>"),
    (200, '{"chart": {"res'),
]


@pytest.mark.parametrize("trouble", OUTAGES)
def test_an_outage_is_not_called_an_unknown_symbol(yahoo, trouble):
    yahoo.troubles = [trouble] * 99
    with pytest.raises(WalkcastError, match="Try again later") as failure:
        load("FRESH")
    assert not isinstance(failure.value, InputError)
    assert not store_path("FRESH").exists()


@pytest.mark.parametrize("trouble", OUTAGES)
def test_in_an_outage_the_store_serves_and_gives_its_age(yahoo, stored, trouble):
    yahoo.troubles = [trouble] * 99
    (bars,) = load("GOOG")
    assert "fetched 7 days ago, which ends on 2024-08-30" in bars.notes[0]
    assert store_path("GOOG").read_bytes() == stored


def test_without_a_network_only_the_first_symbol_waits(yahoo):
    yahoo.troubles = [NoNetwork("no route")] * 99
    with pytest.raises(WalkcastError, match="CCC could not be fetched"):
        gather(["AAA", "BBB", "CCC"])
    assert yahoo.requests == 1


def test_offline_or_with_an_early_end_yahoo_is_not_asked(yahoo, stored):
    requests = yahoo.requests
    assert "7 days ago" in load("GOOG", DataSettings(offline=True))[0].notes[0]
    assert len(load("GOOG", DataSettings(end="2024-07-12"))[0]) == 5
    with pytest.raises(InputError, match="walkcast data fetch MSFT"):
        load("MSFT", DataSettings(offline=True))
    assert yahoo.requests == requests


def test_a_shrunken_history_never_replaces_a_full_one(yahoo, stored):
    yahoo.frame = yahoo.frame["2024-09-03":]
    assert "less than the store" in load("GOOG")[0].notes[0]
    assert store_path("GOOG").read_bytes() == stored


def test_a_writer_killed_in_the_middle_leaves_the_store_whole(yahoo, stored):
    script = (
        "import os; from walkcast.data.yahoo.store import read_history, write_history\n"
        "from dataclasses import replace\n"
        "os.fsync = lambda _: os._exit(9)\n"
        "write_history('GOOG', replace(read_history('GOOG'), currency='EUR'))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert store_path("GOOG").read_bytes() == stored
    assert_served(load("GOOG")[0], yahoo, "2024-09-06")


def test_fetches_at_once_take_turns(yahoo, stored):
    with ThreadPoolExecutor(3) as pool:
        updates = list(pool.map(Yahoo(DataSettings()).fetch, ["GOOG"] * 3))
    assert sorted(update.added for update in updates) == [0, 0, 5]
    assert_served(load("GOOG")[0], yahoo, "2024-09-06")


def test_a_damaged_file_is_fetched_again_with_a_note(yahoo, stored):
    store_path("GOOG").write_bytes(stored[:-50])
    with pytest.raises(WalkcastError, match="is damaged"):
        load("GOOG", DataSettings(offline=True))
    assert "damaged" in load("GOOG")[0].notes[0]


def test_a_newer_store_format_is_refused_and_left_alone(yahoo, stored):
    table = pyarrow.parquet.read_table(path := store_path("GOOG"))
    pyarrow.parquet.write_table(
        table.replace_schema_metadata({"walkcast": json.dumps({"format": 2})}), path
    )
    newer = path.read_bytes()
    with pytest.raises(WalkcastError, match="store format 2"):
        load("GOOG")
    assert path.read_bytes() == newer


def test_fetch_reports_each_symbol_and_a_partial_failure(yahoo, stored):
    result = CliRunner().invoke(data, ["fetch", "nope", "goog"])
    assert result.stdout == "GOOG: 45 bars, 2024-07-08 to 2024-09-06 (5 new)\n"
    assert type(result.exception) is WalkcastError
    assert type(CliRunner().invoke(data, ["fetch", "NOPE"]).exception) is InputError
