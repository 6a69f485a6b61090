"""Each bar's sentiment: the mean score of the headlines known since the close before."""

from dataclasses import replace

import numpy as np
import pandas as pd

from walkcast.data.bars import Bars
from walkcast.data.calendars import closing_times
from walkcast.data.errors import InputError
from walkcast.data.news.headlines import read_headlines
from walkcast.data.news.scores import score
from walkcast.data.settings import DataSettings
from walkcast.data.wording import count, day

FEATURE = "sentiment"

# From midnight UTC: when a date has ended in every zone, and before which no exchange closes.
DAY_ENDS_EVERYWHERE = pd.Timedelta(hours=36)
EARLIEST_CLOSE = pd.Timedelta(hours=3)


def add_sentiment(found: list[Bars], settings: DataSettings) -> list[Bars]:
    assert settings.news
    if FEATURE in settings.features:
        raise InputError(f"--feature {FEATURE} and --news both fill that column. Leave one out.")

    headlines = read_headlines(settings.news, settings)
    rows = headlines.groupby("symbol").indices
    if not any(name in rows for bars in found for name in _names(bars)):
        raise InputError(
            f"{settings.news} has headlines for {', '.join(list(rows)[:8])}, and none for "
            f"{', '.join(bars.symbol for bars in found[:8])}. A price file's symbol is its name: "
            "rename it, or remove the symbol column from the headlines."
        )

    placed = []
    for bars in found:
        own = sorted(row for name in _names(bars) for row in rows.get(name, ()))
        placed.append(_placed(headlines.iloc[own], bars))
    texts = {text for each in placed for text in each["headline"]}
    scores = score(texts, settings.news_model)
    return [_with_feature(bars, each, scores) for bars, each in zip(found, placed, strict=True)]


def _names(bars: Bars) -> list[str]:
    return ["", bars.symbol.upper()]


def _placed(headlines: pd.DataFrame, bars: Bars) -> pd.DataFrame:
    """The headlines that fall within the bars, each with the first bar that may know of it."""
    dates = bars.dates
    midnights = dates.tz_localize("UTC")
    days = pd.DatetimeIndex(headlines["day"]).tz_localize("UTC")
    closes = midnights + EARLIEST_CLOSE
    if bars.calendar and len(headlines):
        first = min(max(dates[0], headlines["day"].min() - pd.Timedelta(days=2)), dates[-1])
        exact = closing_times(bars, first, dates[-1]).reindex(dates)
        closes = pd.DatetimeIndex(exact.fillna(pd.Series(closes, dates)).cummax())
        latest = days + DAY_ENDS_EVERYWHERE
    else:
        latest = days + pd.Timedelta(days=1)

    known = pd.DatetimeIndex(headlines["known"]).as_unit("us")
    known = known.where(known.notna(), latest)
    bar = closes.as_unit("us").searchsorted(known, side="right")

    # The first bar has no close before it, so only the eve of it counts.
    within = (bar < len(dates)) & (known >= midnights[0] - pd.Timedelta(days=1))
    placed = headlines.assign(bar=bar, vague=headlines["known"].isna())[within]
    return placed.drop_duplicates(["bar", "headline"])


def _with_feature(bars: Bars, placed: pd.DataFrame, scores: dict[str, float]) -> Bars:
    values = np.array([scores[text] for text in placed["headline"]], float)
    positions = placed["bar"].to_numpy()
    totals = np.bincount(positions, values, len(bars))
    counts = np.bincount(positions, minlength=len(bars))
    frame = bars.frame.assign(**{FEATURE: totals / np.maximum(counts, 1)})

    note = "no headline falls within the bars, so sentiment is 0"
    if len(placed):
        first, last = bars.dates[[positions.min(), positions.max()]]
        extent = f"{count(len(placed), 'headline')} on {count((counts > 0).sum(), 'bar')}"
        note = f"sentiment from {extent}, {day(first)} to {day(last)}, and 0 elsewhere"
        if placed["vague"].any() or not bars.calendar:
            note += "; without a time, zone or calendar a headline counts from a later day"
    return replace(bars, frame=frame, notes=(*bars.notes, note))
