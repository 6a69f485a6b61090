"""Sources in, bars out."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from walkcast.data.bars import COLUMNS, PRICES, Bars
from walkcast.data.errors import InputError
from walkcast.data.settings import DataSettings


def _bars(symbol, frame, settings):
    frame = frame.rename(columns=str.lower)
    if "date" in frame:
        frame = frame.set_index("date")
    frame = frame.set_axis(pd.DatetimeIndex(frame.index, name="date")).dropna(subset="close")
    clean = frame.reindex(columns=[*COLUMNS, *settings.features]).astype(float).sort_index()
    clean["unadjusted"] = clean["close"]
    if "adj close" in frame:
        clean[PRICES] = clean[PRICES].mul(frame["adj close"] / frame["close"], axis=0)
    return Bars(symbol, clean)


def _read(source, settings):
    if isinstance(source, Bars):
        return [source]
    if isinstance(source, pd.DataFrame):
        return [_bars("data", source, settings)]
    if isinstance(source, Mapping):
        return [_bars(symbol, frame, settings) for symbol, frame in source.items()]
    if isinstance(source, list | tuple):
        return [bars for each in source for bars in _read(each, settings)]
    if source == "sample:nasdaq":
        from arch.data import nasdaq

        return [_bars("NASDAQ", nasdaq.load(), settings)]
    path = Path(source)
    if path.is_dir():
        return _read(sorted(path.glob("*.csv")), settings)
    if not path.is_file():
        raise InputError(f"{source}: no such file.")
    return [_bars(path.stem, pd.read_csv(path), settings)]


def load(sources, settings=None):
    settings = settings or DataSettings()
    found = _read(sources, settings)
    return [bars.until(settings.end) for bars in found] if settings.end else found


def gather(sources, settings=None):
    return load(sources, settings), {}
