import numpy as np
import pandas as pd

from walkcast.data.exchanges import exchanges

DAYS = pd.date_range("2020-01-01", "2023-12-31")
MONTH_DAY = DAYS.strftime("%m-%d")


def shut_on(*holidays):
    return (DAYS.day_of_week < 5) & ~MONTH_DAY.isin(holidays)


NEW_YORK = shut_on("01-01", "01-17", "02-21", "05-30", "07-04", "09-05", "11-24", "12-25")
FRANKFURT = shut_on("01-01", "04-15", "04-18", "05-01", "12-24", "12-25", "12-26", "12-31")


def groups(*symbols):
    return pd.factorize(exchanges(np.column_stack(symbols)))[0].tolist()


def between(first, last):
    return DAYS.isin(pd.date_range(first, last))


def test_symbols_with_the_same_holidays_share_an_exchange():
    assert groups(NEW_YORK, FRANKFURT, NEW_YORK, FRANKFURT) == [0, 1, 0, 1]
    assert groups(NEW_YORK) == [0]


def test_holidays_on_top_of_another_exchanges_make_an_exchange():
    fewer = NEW_YORK & (MONTH_DAY > "01-06")
    assert groups(NEW_YORK, fewer, fewer, NEW_YORK) == [0, 1, 1, 0]


def test_halts_and_stray_gaps_leave_a_symbol_on_its_exchange():
    rng = np.random.default_rng(0)
    halted = NEW_YORK & ~between("2021-03-01", "2021-04-15")
    patchy = [NEW_YORK & (rng.random(len(DAYS)) > 0.02) for _ in range(200)]
    assert groups(NEW_YORK, halted, *patchy, FRANKFURT) == [0] * 202 + [1]


def test_late_listings_and_delistings_are_judged_on_the_dates_they_were_listed():
    late, early = between("2023-01-01", "2023-12-31"), between("2020-01-01", "2020-12-31")
    symbols = NEW_YORK, FRANKFURT, NEW_YORK & late, FRANKFURT & late, NEW_YORK & early
    assert groups(*symbols) == [0, 1, 0, 1, 0]


def test_seven_day_weeks_are_an_exchange_of_their_own():
    always = np.ones(len(DAYS), bool)
    assert groups(always, NEW_YORK, always & between("2022-01-01", "2023-12-31")) == [0, 1, 0]
