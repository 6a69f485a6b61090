import subprocess
import sys

import pytest
from price_files import QUOTES, price_text
from synthetic import make_bars

from walkcast.data import DataSettings, InputError, gather, load
from walkcast.data.atomic import write_atomically
from walkcast.data.yahoo.history import is_symbol


@pytest.fixture
def folder(tmp_path):
    for name in ["AAA.csv", "BRK.B.TSV", "README.txt", ".hidden.csv", "chart.png"]:
        (tmp_path / name).write_text(price_text())
    return tmp_path


def test_every_kind_of_source_can_be_mixed(folder):
    found = load([folder, "sample:nasdaq", make_bars("X"), {"Y": QUOTES}, QUOTES["Close"]])
    assert [bars.symbol for bars in found] == ["AAA", "BRK.B", "NASDAQ", "X", "Y", "data"]
    assert len(found[2]) == 5031


def test_two_sources_with_one_symbol_are_refused(folder):
    with pytest.raises(InputError, match="both give the symbol AAA"):
        gather([folder, make_bars("AAA")])


@pytest.mark.parametrize("name", ["GOOG.csv", "GOOG.CSV", "GOOG.CVS", "data/GOOG", "prices", ""])
def test_a_mistyped_path_is_never_a_yahoo_request(folder, name):
    with pytest.raises(InputError, match="no such file"):
        gather([folder, name])


def test_yahoos_spellings_are_symbols():
    names = ["GOOG", "^GDAXI", "BTC-USD", "000001.SS", "EURUSD=X", "CL=F", "M&M.NS", "DX-Y.NYB"]
    assert all(map(is_symbol, names))


def test_one_failing_symbol_does_not_lose_the_others(folder):
    (folder / "EMPTY.csv").touch()
    (folder / "long.csv").write_text("Date,Ticker,Close\n2024-01-02,GOOD,1\n2024-01-02,BAD,1x2\n")
    found, failures = gather(folder)
    assert [bars.symbol for bars in found] == ["AAA", "BRK.B", "GOOD"]
    assert list(failures) == ["EMPTY", "BAD"]
    with pytest.raises(InputError, match="is empty"):
        gather(folder / "EMPTY.csv")


def test_a_negative_price_is_read_but_not_forecast():
    frame = QUOTES.copy()
    frame.loc["2024-02-01", ["Low", "Close"]] = -37.63
    assert len(load(frame)[0]) == 40
    with pytest.raises(InputError, match=r"-37.63 on 2024-02-01"):
        gather(frame)
    assert len(gather(frame, DataSettings(end="2024-01-31"))[0][0]) == 23


def test_a_symbol_listed_after_the_end_is_noted_and_no_failure():
    settings = DataSettings(end="2024-01-10")
    found, failures = gather({"OLD": QUOTES, "NEW": QUOTES[20:]}, settings)
    assert (len(found), failures) == (1, {})
    assert "NEW" in found[0].notes[-1]
    with pytest.raises(InputError, match="no bars up to 2024-01-10"):
        gather(QUOTES[20:], settings)


def test_an_unknown_calendar_is_refused():
    with pytest.raises(InputError, match="XNYS"):
        load(QUOTES, DataSettings(calendar="wall street"))


def test_reading_a_file_imports_nothing_heavy(folder):
    heavy = {"yfinance", "exchange_calendars", "torch", "arch", "scipy", "python_calamine"}
    script = (
        "import sys, walkcast.data as data\n"
        f"data.gather([{str(folder)!r}, 'sample:nasdaq']); print(sys.modules.keys() & {heavy})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    write_atomically(path := tmp_path / "new" / "file", b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]
