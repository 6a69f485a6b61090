"""`load`: the bars that a run would read."""

from typing import Any

import pandas as pd

from walkcast import data
from walkcast.data.errors import unknown
from walkcast.settings import given_settings, section_of


def load(source: Any, **options: Any) -> pd.DataFrame:
    """The clean bars, as `walkcast data show` prints them. The table is itself a source.

    Its columns are symbol, date, open, high, low, close, volume, and any `features` asked for.
    """
    given = given_settings(None, options)
    for name in given.keys() - data.DataSettings.model_fields.keys():
        raise unknown("setting", name, data.DataSettings.model_fields)
    bars = data.load(source, section_of(data.DataSettings, given))
    frames = {own.symbol: own.frame.drop(columns="unadjusted") for own in bars}
    return pd.concat(frames, names=["symbol"]).reset_index()
