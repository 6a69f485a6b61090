"""Small price files, written the way a test asks."""

import numpy as np
import pandas as pd
from synthetic import make_frame

from walkcast.data import DataSettings, load

QUOTES = (make_frame(40, first="2024-01-01") * [12, 12, 12, 12, 1]).round(2)


def price_text(
    header="Date,Open,High,Low,Close,Volume",
    separator=",",
    date=lambda day: f"{day:%Y-%m-%d}",
    price=lambda value: f"{value:.2f}",
    volume=lambda value: f"{value:.0f}",
):
    rows = [
        [date(day), *map(price, bar.iloc[:4]), volume(bar["Volume"])]
        for day, bar in QUOTES.iterrows()
    ]
    quoted = [[f'"{cell}"' if separator in cell else cell for cell in row] for row in rows]
    return "".join(separator.join(row) + "\n" for row in [header.split(","), *quoted])


def load_text(folder, text, codec="utf-8", **settings):
    path = folder / "ACME.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode(codec))
    return load(path, DataSettings(**settings))


def assert_quotes(found, expected=QUOTES):
    (bars,) = found
    assert list(bars.dates) == list(pd.DatetimeIndex(expected.index))
    np.testing.assert_allclose(bars.frame[expected.columns.str.lower()], expected, rtol=1e-12)
