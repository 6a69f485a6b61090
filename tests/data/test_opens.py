import numpy as np
import pandas as pd
import pytest
from synthetic import make_frame

from walkcast.data import DataSettings, load


def copying(freq="B"):
    frame = make_frame(200)
    frame.index = pd.date_range("2020-01-05", periods=200, freq=freq, name="Date")
    return frame.assign(Open=frame["Close"].shift().fillna(frame["Open"]))


def missing(frame, **settings):
    (bars,) = load(frame, DataSettings(**settings))
    return bars.frame["open"].isna().to_numpy()


def test_opens_that_only_repeat_the_last_close_are_missing_with_a_note():
    frame = copying()
    frame.iloc[100:] = make_frame(200).to_numpy()[100:]
    (bars,) = load(frame)
    assert np.flatnonzero(bars.frame["open"].isna()).tolist() == list(range(15, 100))
    assert any("85 opens that only repeated the last close" in note for note in bars.notes)


def test_a_dividend_does_not_hide_a_copied_open():
    frame = copying()
    frame["Adj Close"] = frame["Close"] * np.where(np.arange(200) < 50, 0.98, 1)
    assert missing(frame)[15:].all()


@pytest.mark.parametrize("length", [10, 16, 60])
def test_later_bars_do_not_decide_whether_an_open_is_missing(length):
    assert (missing(copying()[:length]) == missing(copying())[:length]).all()


def test_markets_that_never_shut_keep_their_opens():
    coin, currency = copying("D"), copying()
    currency.loc[currency.index.day_of_week == 0, "Open"] *= 1.001
    assert not missing(coin.drop(coin.index[50])).any()
    assert not missing(currency).any()
    assert not missing(copying("W"), calendar="24/7").any()


def test_a_stock_that_often_opens_unchanged_keeps_its_opens():
    frame = copying()
    frame.loc[np.random.default_rng(0).random(200) > 0.35, "Open"] *= 1.001
    assert not missing(frame).any()
