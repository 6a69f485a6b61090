"""A file of headlines, and when each was certainly known."""

import re
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from walkcast.data.errors import InputError
from walkcast.data.settings import DataSettings
from walkcast.data.tables.dates import SECOND, Moments, not_a_date, parse_moments, with_clock
from walkcast.data.tables.sheet import Column
from walkcast.data.tables.table import Table, read_table
from walkcast.data.vendors.vocabulary import NAMES

REQUIRED = {
    "date": [
        *("published at", "published utc", "time published", "published", "publish date"),
        *("publication date", "pub date", "created at", *NAMES["date"].split(",")),
    ],
    "headline": [
        *("headline", "headlines", "title", "complete title", "article title", "news title"),
        *("headline text", "news", "text", "titel", "schlagzeile", "titular", "título", "titre"),
        *("标题", "新闻标题", "見出し"),
    ],
}
OPTIONAL = {
    "symbol": [*NAMES["symbol"].split(","), "symbols", "tickers", "stock symbol"],
    "clock": ["exact time", "time of day", *NAMES["clock"].split(",")],
}


def read_headlines(path: Path, settings: DataSettings) -> pd.DataFrame:
    """A row for each headline and symbol, with the columns symbol, headline, day and known.

    The symbol is blank for a headline about them all. `known` is in UTC, or NaT where the file
    gives no zone: then only the `day`, as written, is certain.
    """
    table = read_table(path, REQUIRED, OPTIONAL)
    moments = _moments(table, settings.date_format)
    frame = pd.DataFrame(
        {
            "symbol": table.text("symbol").to_numpy() if "symbol" in table else "",
            "headline": table.text("headline").str.replace(r"\s+", " ", regex=True).to_numpy(),
            "day": moments.wall.astype("M8[D]").astype("M8[us]"),
            "known": _known(moments, settings.news_zone),
        }
    )

    spoken = (frame["headline"] != "").to_numpy()
    undated = spoken & ~moments.dated
    if undated.any():
        raise not_a_date(table.column("date"), int(undated.argmax()))
    if not spoken.any():
        raise InputError(f"{path} holds no headlines. Export it again.")

    frame = frame[spoken]
    symbols = {
        cell: re.findall(r"[^\s,;|\[\]'\"$]+", cell.upper()) or [""]
        for cell in frame["symbol"].unique()
    }
    return frame.assign(symbol=frame["symbol"].map(symbols)).explode("symbol", ignore_index=True)


def _moments(table: Table, date_format: str | None) -> Moments:
    moments = _dates(table.column("date"), date_format)
    if "clock" in table and table.found["clock"] != table.found["date"]:
        return with_clock(moments, table.column("clock"))
    return moments


def _dates(column: Column, date_format: str | None) -> Moments:
    """`date_format` is usually meant for the prices, so it serves only where it is needed."""
    try:
        moments = parse_moments(column)
    except InputError:
        if date_format is None:
            raise
        return parse_moments(column, date_format)
    return moments if moments.dated.any() else parse_moments(column, date_format)


def _known(moments: Moments, zone: str | None) -> pd.DatetimeIndex:
    """A time of exactly midnight is how programs write a bare date, so it means the day's end."""
    days = moments.wall.astype("M8[D]")
    bare = moments.wall == days
    to_the_minute = moments.wall == moments.wall.astype("M8[m]")
    wall = np.where(bare, days + np.timedelta64(1, "D"), moments.wall + 59 * SECOND * to_the_minute)
    offset = np.where(bare & (moments.offset == 0), np.nan, moments.offset)
    known = pd.DatetimeIndex(wall, tz="UTC") - pd.to_timedelta(offset, unit="s")
    if zone is None:
        return known

    try:
        place = ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(f"--news-zone {zone}: name a zone such as America/New_York.") from error
    local = pd.DatetimeIndex(wall).tz_localize(place, ambiguous=False, nonexistent="shift_forward")
    return known.where(known.notna(), local.tz_convert("UTC"))
