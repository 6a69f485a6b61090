"""Dates, numbers, names and encodings as vendors write them."""

import pandas as pd
import pytest
from price_files import QUOTES, assert_quotes, load_text, price_text

from walkcast.data import InputError

GERMAN = str.maketrans(",.", ".,")


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y/%m/%d", "%Y%m%d", "%d%m%Y", "%d.%m.%Y", "%m/%d/%Y", "%-m/%-d/%y", "%d/%m/%y"),
        *("%y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%A, %B %-d, %Y"),
        *("%-dth of %B %Y", "%Y年%-m月%-d日", "%Y. %m. %d.", "%Y/%m/%d (%a)", "%d.%m.%Y %a"),
        *("%m/%d/%Y 4:00:00 PM", "%Y-%m-%dT00:00:00.000Z", "%Y%m%d 160000", "%Y-%m-%d 16:00"),
        *("%Y-%m-%d 00:00:00+09:00", "%Y-%m-%d 23:30:00-0500", "%a %b %d 16:00:00 EST %Y"),
        "%a %b %d %Y 00:00:00 GMT+0100 (Central European Time)",
    ],
)
def test_any_ordinary_date_spelling_is_read(tmp_path, spelling):
    assert_quotes(load_text(tmp_path, price_text(date=lambda day: day.strftime(spelling))))


@pytest.mark.parametrize(
    "date",
    [
        lambda day: f"{day.timestamp() + 52_200:.0f}",
        lambda day: f"{day.timestamp() * 1000:.0f}",
        lambda day: str((day - pd.Timestamp("1899-12-30")).days),
        lambda day: f"{day.day} {['janv.', 'févr.'][day.month - 1]} 2024",
        lambda day: f"{day.day} de {['enero', 'febrero'][day.month - 1]} de 2024",
        lambda day: day.tz_localize("Asia/Tokyo").tz_convert("UTC").isoformat(),
        lambda day: day.tz_localize("America/New_York").tz_convert("UTC").isoformat(),
    ],
)
def test_counted_foreign_and_utc_dates_keep_the_exchanges_day(tmp_path, date):
    assert_quotes(load_text(tmp_path, price_text(date=date)))


def test_a_calendar_places_utc_times_that_weekdays_cannot(tmp_path):
    text = "Date,Close\n2024-01-11T15:00Z,10\n2024-01-18T15:00Z,11\n"
    (bars,) = load_text(tmp_path, text, calendar="xtks")
    assert list(bars.dates.day) == [12, 19]
    assert bars.calendar == "XTKS"


def test_a_midnight_that_summer_time_put_an_hour_out_keeps_its_day(tmp_path):
    text = "Date,Close\n2024-03-04 00:00-05:00,10\n2024-03-10 23:00-05:00,11\n"
    assert list(load_text(tmp_path, text)[0].dates.day) == [4, 11]


def test_ambiguous_dates_are_refused_until_their_format_is_given(tmp_path):
    text = "Date,Close\n01/01/2024,10\n02/01/2024,11\n03/01/2024,12\n"
    with pytest.raises(InputError, match=r"row 3.*--date-format '%d/%m/%Y' or '%m/%d/%Y'"):
        load_text(tmp_path, text)
    assert list(load_text(tmp_path, text, date_format="%d/%m/%Y")[0].dates.day) == [1, 2, 3]


def test_a_date_format_may_hold_a_time(tmp_path):
    text = price_text(date=lambda day: f"17h30 {day:%j %Y}")
    assert_quotes(load_text(tmp_path, text, date_format="%Hh%M %j %Y"))


def test_the_order_of_day_and_month_never_changes_within_a_column(tmp_path):
    text = "Date,Close\n13/01/2024,10\n14/01/2024,11\n01/15/2024,12\n16/01/2024,13\n"
    with pytest.raises(InputError, match="row 4: '01/15/2024'"):
        load_text(tmp_path, text)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    "price",
    [
        lambda value: f"${value:,.2f}",
        lambda value: f"{value:,.2f} €".translate(GERMAN),
        lambda value: f"{value:,.2f}".replace(",", "\u202f").replace(".", ","),
        lambda value: f"CHF {value:,.2f}".replace(",", "’"),
        lambda value: f"{value:.8E}",
    ],
)
def test_marks_and_currency_signs_are_read_between_any_separator(tmp_path, separator, price):
    assert_quotes(load_text(tmp_path, price_text(separator=separator, price=price)))


def test_volumes_may_be_abbreviated_or_grouped_the_indian_way(tmp_path):
    cells = ["1.5K", "2.25M", "3B", '"1,23,45,678"', "1.2万", "-"]
    rows = "".join(f"2024-01-0{day},10,{cell}\n" for day, cell in enumerate(cells, 1))
    volume = load_text(tmp_path, "Date,Close,Vol.\n" + rows)[0].frame["volume"]
    assert volume.fillna(-1).tolist() == [1500, 2.25e6, 3e9, 12_345_678, 12_000, -1]


@pytest.mark.parametrize("row", ["2024-01-02;1.234", '2024-01-02,"1,234"', "2024-01-02\t1.234"])
def test_ambiguous_numbers_are_refused_until_the_decimal_mark_is_given(tmp_path, row):
    text = f"Date{row[10]}Close\n{row}\n"
    with pytest.raises(InputError, match=r"row 2.*ambiguous.*--decimal"):
        load_text(tmp_path, text)
    closes = {load_text(tmp_path, text, decimal=mark)[0].frame["close"].item() for mark in ".,"}
    assert closes == {1.234, 1234}


def test_an_unused_column_can_prove_the_decimal_mark(tmp_path):
    text = "Data;Último;Var%\n2024-01-02;119.380;-0,11%\n"
    assert load_text(tmp_path, text)[0].frame["close"].item() == 119_380


def test_bare_points_between_commas_are_decimal_points(tmp_path):
    assert (
        load_text(tmp_path, "Date,Close\n2024-01-02,150.123\n")[0].frame["close"].item() == 150.123
    )


def test_the_decimal_mark_never_changes_within_a_column(tmp_path):
    text = "Date;Close\n2024-01-02;10,5\n2024-01-03;10.6\n2024-01-04;10,7\n"
    with pytest.raises(InputError, match=r"row 3: '10.6' under Close"):
        load_text(tmp_path, text)


@pytest.mark.parametrize(
    ("header", "codec"),
    [
        ("DATE,OPEN PRICE,High Price,low_price,Close (USD),Total Volume", "utf-8-sig"),
        ("date,1. open,2. high,3. low,4. close,5. volume", "utf-16"),
        ("Dates,PX_OPEN,PX_HIGH,PX_LOW,PX_LAST,PX_VOLUME", "utf-16-le"),
        ("Date,Open,High,Low,Close Close price adjusted for splits.,Volume BTC", "ascii"),
        ("t,o,h,l,c,v", "ascii"),
        ("Index,ACME.Open,ACME.High,ACME.Low,ACME.Close,ACME.Volume", "ascii"),
        ("Datum,Eröffnung,Hoch,Tief,Schluss,Stück", "cp1252"),
        ("Date,Ouverture,Plus haut,Plus bas,Cours de clôture,Volume", "cp1252"),
        ("Fecha,Apertura,Máximo,Mínimo,Último,Vol.", "cp1252"),
        ("Data,Otwarcie,Najwyższy,Najniższy,Zamknięcie,Wolumen", "cp1250"),
        ("Дата,Открытие,Максимум,Минимум,Закрытие,Объем", "cp1251"),
        ("日期,开盘价(元),最高价(元),最低价(元),收盘价(元),成交量", "gbk"),
        ("日期,開盤價,最高價,最低價,收盤價,成交股數", "cp950"),
        ("日付,始値,高値,安値,終値,出来高", "cp932"),
        ("날짜,시가,고가,저가,종가,거래량", "utf-8"),
        ("Tarih,Açılış,Yüksek,Düşük,Kapanış,Hacim", "utf-8"),
    ],
)
def test_columns_are_known_in_the_markets_languages_and_encodings(tmp_path, header, codec):
    assert_quotes(load_text(tmp_path, price_text(header), codec))


def test_pound_signs_survive_a_windows_code_page(tmp_path):
    assert_quotes(load_text(tmp_path, price_text(price=lambda value: f"£{value:.2f}"), "cp1252"))


def test_an_encoding_can_be_named(tmp_path):
    text = price_text("날짜,시가,고가,저가,종가,거래량")
    assert_quotes(load_text(tmp_path, text, "cp949", encoding="cp949"))
    with pytest.raises(InputError, match="--encoding"):
        load_text(tmp_path, text, encoding="klingon")


def test_columns_may_come_in_any_order(tmp_path):
    shuffled = QUOTES.reset_index()[["Volume", "Close", "Low", "Date", "Open", "High"]]
    assert_quotes(load_text(tmp_path, shuffled.to_csv()))
