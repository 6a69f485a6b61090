"""Tables as people bring them, and the ones that must be refused."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from price_files import QUOTES, assert_quotes, load_text, price_text

from walkcast.data import DataSettings, InputError, load, read_table
from walkcast.data.tables import limits

HEADER, *ROWS = price_text().splitlines(keepends=True)
PAIR = {"AAA": QUOTES, "^N225": QUOTES * 2}
BY_TICKER = pd.concat(PAIR, axis=1, names=["Ticker", "Price"])
BY_PRICE = BY_TICKER.swaplevel(axis=1).sort_index(axis=1)
LONG = pd.concat(PAIR, names=["Symbol"])


def saved(frame, method):
    buffer = io.BytesIO()
    getattr(frame, method)(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "lines",
    [
        ["Prices, daily\n", "Exported:,2024-03-01\n", "\n", HEADER, *ROWS],
        ["Open,High,Low,Close\n", "1,2,1,2\n", "\n", HEADER, *ROWS],
        ["sep=,\n", HEADER, ",USD,USD,USD,USD,shares\n", *ROWS],
        [HEADER, *ROWS[:9], "\n", ",,,,,\n", HEADER, *ROWS[9:]],
        [HEADER, *ROWS, "Total,,,,48000,9\n", "Source: a vendor, 2024"],
        [HEADER, *ROWS[::-1]],
        [HEADER, *ROWS[:20], *ROWS[15:]],
        [
            HEADER,
            *ROWS,
            "2024-01-06,null,null,null,null,null\n",
            "2024-01-07,Feiertag,,,Feiertag,\n",
        ],
        [HEADER, *ROWS, "2024-01-06,0,0,0,0,0\n"],
        [line.replace("\n", ",\r\n") for line in [HEADER, *ROWS]],
        [line.replace(",", "   ") for line in [HEADER, *ROWS]],
    ],
)
def test_clutter_around_the_bars_changes_none_of_them(tmp_path, lines):
    assert_quotes(load_text(tmp_path, "".join(lines)))


def test_every_dropped_row_is_noted(tmp_path):
    text = "".join([HEADER, *ROWS, ROWS[3], "2024-01-06,,,,,\n", "The end\n"])
    assert load_text(tmp_path, text)[0].notes == (
        "1 row without a date skipped (row 44)",
        "1 row without a close dropped (2024-01-06)",
        "1 repeated row dropped (2024-01-04)",
    )


@pytest.mark.parametrize("method", ["to_parquet", "to_excel"])
def test_the_kind_of_a_file_is_told_by_its_content(tmp_path, method):
    assert_quotes(load_text(tmp_path, saved(QUOTES, method)))
    assert_quotes(load_text(tmp_path, gzip.compress(price_text().encode())))


def test_a_workbooks_numbers_are_never_taken_for_grouped_thousands(tmp_path):
    closes = pd.DataFrame({"Close": [1.234, "n/a", 1.236]}, QUOTES.index[:3])
    assert load_text(tmp_path, saved(closes, "to_excel"))[0].frame["close"].tolist() == [
        1.234,
        1.236,
    ]


def test_each_price_sheet_of_a_workbook_is_a_symbol(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Daily prices"]}).to_excel(book, sheet_name="Notes")
        pd.DataFrame().to_excel(book, sheet_name="Blank")
        for symbol, frame in PAIR.items():
            frame.to_excel(book, sheet_name=symbol, startrow=3, startcol=2)
    first, second = load(tmp_path / "book.xlsx")
    assert (first.symbol, second.symbol) == ("AAA", "^N225")
    assert_quotes([second], QUOTES * 2)


@pytest.mark.parametrize("method", [None, "to_csv", "to_excel", "to_parquet"])
@pytest.mark.parametrize("frame", [BY_TICKER, BY_PRICE, LONG, LONG.reset_index()])
def test_several_symbols_are_read_across_or_down(tmp_path, frame, method):
    found = load_text(tmp_path, saved(frame, method)) if method else load(frame)
    assert [bars.symbol for bars in found] == list(PAIR)
    for bars in found:
        assert_quotes([bars], PAIR[bars.symbol])


def test_one_ticker_in_a_two_level_header_names_a_frame_but_not_a_file(tmp_path):
    frame = BY_PRICE.loc[:, (slice(None), ["^N225"])]
    assert load(frame)[0].symbol == "^N225"
    for text in (frame.to_csv(), frame.reset_index().to_csv(index=False)):
        assert_quotes(found := load_text(tmp_path, text), QUOTES * 2)
        assert found[0].symbol == "ACME"


def test_tickers_that_spell_a_column_name_stay_tickers(tmp_path):
    closes = pd.DataFrame(dict.fromkeys(["C", "JPM", "V", "LOW", "AAPL", "KO"], QUOTES["Close"]))
    closes.iloc[:5, 1] = np.nan
    found = load_text(tmp_path, closes.to_csv())
    assert [bars.symbol for bars in found] == list(closes)
    assert (len(found[1]), found[1].notes) == (35, ())


def test_a_lone_column_of_numbers_is_the_close(tmp_path):
    (bars,) = load_text(tmp_path, "observation_date,SP500\n2024-01-01,.\n2024-01-02,4742.83\n")
    assert bars.frame["close"].item() == 4742.83
    assert bars.frame[["open", "high", "low", "volume"]].isna().all(axis=None)
    assert "'SP500' is taken as the close" in bars.notes[0]


def test_a_zoned_frame_keeps_the_exchanges_dates_and_is_not_changed():
    frame = QUOTES.tz_localize("Asia/Tokyo")
    assert_quotes(load(frame))
    assert frame.equals(QUOTES.tz_localize("Asia/Tokyo"))


def test_the_adjusted_close_scales_all_prices_unless_turned_off():
    frame = QUOTES.assign(**{"Adj Close": QUOTES["Close"] * np.repeat([0.9, 1], 20)})
    (bars,) = load(frame)
    assert bars.frame["open"].iloc[0] == pytest.approx(0.9 * QUOTES["Open"].iloc[0])
    assert bars.frame["unadjusted"].tolist() == QUOTES["Close"].tolist()
    assert_quotes(load(frame, DataSettings(total_return=False)))


def test_an_extra_column_is_a_feature_only_when_asked_for():
    frame = QUOTES.assign(VIX=np.arange(40.0))
    assert load(frame)[0].features == []
    assert load(frame, DataSettings(features=["vix"]))[0].frame["vix"].iloc[-1] == 39
    with pytest.raises(InputError, match="'vox'"):
        load(frame, DataSettings(features=["vox"]))


def test_columns_can_be_given_in_order_or_by_name(tmp_path):
    in_order = ["date,open,high,low,close,volume"]
    assert_quotes(load_text(tmp_path, "".join(ROWS), columns=in_order))
    assert_quotes(
        load_text(tmp_path, price_text("Pvm,Avaus,Ylin,Alin,Päätös,Kpl"), columns=in_order)
    )
    assert_quotes(
        load_text(tmp_path, "".join(ROWS), columns=["date,-,-,-,close"]), QUOTES[["Close"]]
    )
    text = price_text("Date,Open,High,Low,Fixing,Volume")
    assert_quotes(load_text(tmp_path, text, columns=["close=Fixing"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no bars"),
        (bytes(range(256)) * 9, "is not readable text"),
        ("<!DOCTYPE html><p>Sign in, please</p>", "HTML"),
        ("".join(ROWS), "no header.*--columns"),
        ("Date,Change %\n2024-01-02,1%\n", "closing price.*--columns"),
        ("Date,Yield\n2024-01-02,1%\n", "closing price"),
        ("Date,Open,Volume\n2024-01-02,1,2\n", "closing price"),
        ("Date,Close,Close\n2024-01-02,1,2\n", "columns 2 and 3.*--columns close=2"),
        ("Date,Close\n2024-01-02,1\n2024-01-02,2\n", "rows 2 and 3 are two different bars"),
        ("Date,Close\n2024-01-02 10:00,1\n2024-01-02 11:00,2\n", "rows 2 and 3 are intraday"),
        ("Date,Time,Close\n20240102,1000,1\n20240102,1100,2\n", "intraday"),
        ("Date,Close\n" + "".join(f"2024-0{m}-01,1\n" for m in range(1, 7)), "daily or weekly"),
        ("Date,Close\n2024-01-02,1\n2024-02-30,2\n", "row 3: '2024-02-30'"),
        ("Date,Close\n2024-01-02,1\n,2\n2024-01-04,2\n", "row 3"),
        ("Date,Close\n2024-01-02,inf\n", "row 2: 'inf'"),
        ("Date,Close\n2024-01-02,999.5\n2024-01-03,1,001.5\n", "row 3 has more cells"),
        (HEADER + ROWS[0] + "2024-01-02,5,4,5,900\n" + ROWS[2] + ROWS[3], "row 3 has fewer cells"),
        (
            HEADER + ROWS[0] + "Date,Close,High,Low,Open,Volume\n" + ROWS[1],
            "row 3 is a second header",
        ),
        (price_text()[:-14], "row 41 stops short"),
        (price_text()[:-5], "row 41 stops short"),
        (price_text() + "2024-0", "row 42 stops short"),
        (QUOTES["Close"].to_csv() + "2024-02-26,12", "row 42 stops short"),
        ('Date,Close\n2024-01-02,"1,234.5"\n2024-01-03,"1,2', "row 3: a quote is never closed"),
        (saved(QUOTES, "to_parquet")[:-99], "truncated"),
        (b"PK\x03\x04" + bytes(99), "truncated"),
        (gzip.compress(price_text().encode())[:-99], "truncated"),
    ],
    ids=lambda value: value if len(value) < 45 and isinstance(value, str) else "file",
)
def test_a_refusal_names_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        load_text(tmp_path, content)
    assert "ACME" in str(refusal.value)


def test_a_whole_file_needs_no_final_line_break(tmp_path):
    assert_quotes(load_text(tmp_path, price_text().rstrip()))


@given(
    cut=st.integers(0, 400), drop=st.integers(0, 30), junk=st.text(',;"\n\t-/.:0129aé ', max_size=6)
)
def test_damage_gives_bars_or_a_message_and_never_a_crash(tmp_path_factory, cut, drop, junk):
    text = "".join([HEADER, *ROWS[:7]])
    try:
        found = load_text(tmp_path_factory.getbasetemp(), text[:cut] + junk + text[cut + drop :])
    except InputError as refusal:
        assert str(refusal).endswith((".", ","))
    else:
        assert all(bars.dates.is_monotonic_increasing for bars in found)


def test_a_file_past_the_limits_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="500,000,000 bytes"):
        load(tmp_path / "huge.csv")
    with pytest.raises(InputError, match="20,000 columns"):
        load_text(tmp_path, "Date,Close" + "," * limits.MAX_COLUMNS)


@pytest.mark.parametrize(
    "later",
    [
        "2024-02-26,1,1,1,oops,1\n",
        "2024-02-26,1,1",
        "2024-0",
        ROWS[-1].replace(",", ",9"),
        "x,1,1,1,1,1\n",
    ],
)
def test_faults_after_the_end_refuse_nothing(tmp_path, later):
    assert_quotes(load_text(tmp_path, price_text() + later, end="2024-02-22"), QUOTES[:-1])


def test_small_tables_get_the_same_tolerance(tmp_path):
    (tmp_path / "book.csv").write_text(
        "My book\n\nSymbol;Shares;To\nNA;1.234,5;\nX;(3);15 Jan 2021\n"
    )
    table = read_table(tmp_path / "book.csv", ["symbol", "shares"], ["to", "from"])
    assert table.text("symbol").to_dict() == {4: "NA", 5: "X"}
    assert table.numbers("shares").tolist() == [1234.5, -3]
    assert table.dates("to").tolist() == [pd.NaT, pd.Timestamp("2021-01-15")]
    assert "from" not in table
    with pytest.raises(InputError, match="columns date, rate"):
        read_table(tmp_path / "book.csv", ["date", "rate"])


@pytest.mark.parametrize(
    ("date", "no_end"),
    [
        ("2020-01-31", "9999-12-31"),
        ("2020-01-31", "9999-12-31 23:59:59"),
        ("2020-01-31", "2262-04-11"),
        ("31/01/2020", "31/12/9999"),
        ("01/31/2020", "12/31/2999"),
        ("20200131", "99991231"),
        ("31JAN2020", "31DEC9999"),
    ],
)
def test_a_far_future_sentinel_is_blank_among_ends_alone(tmp_path, date, no_end):
    (tmp_path / "members.csv").write_text(f"symbol,to\nA,{date}\nB,{no_end}\n")
    table = read_table(tmp_path / "members.csv", ["symbol", "to"])
    assert table.dates("to", ends=True).tolist() == [pd.Timestamp("2020-01-31"), pd.NaT]
    with pytest.raises(InputError, match="row 3"):
        table.dates("to")


def test_a_mistyped_year_is_no_sentinel(tmp_path):
    (tmp_path / "members.csv").write_text("symbol,to\nA,2020-01-31\nB,2202-01-31\n")
    with pytest.raises(InputError, match="row 3"):
        read_table(tmp_path / "members.csv", ["symbol", "to"]).dates("to", ends=True)
