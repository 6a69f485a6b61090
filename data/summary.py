"""What `walkcast data show` says about one symbol."""

from walkcast.data.bars import Bars
from walkcast.data.calendars import is_weekly
from walkcast.data.quality import Stretch, gaps, impossible, not_positive, stale_stretches
from walkcast.data.settings import DataSettings
from walkcast.data.splits import suspects
from walkcast.data.wording import count, day

LISTED = 5
EDGE_BARS = 3


def summarise(bars: Bars, settings: DataSettings) -> str:
    frame, dates = bars.frame, bars.dates
    step = "weekly" if is_weekly(bars) else "daily"
    adjusted = not frame["close"].equals(frame["unadjusted"])
    empty = [name for name in frame if frame[name].isna().all()]

    topics = {
        "read from": bars.reading,
        "prices": ["adjusted; the quoted close is under unadjusted" if adjusted else "as given"],
        "calendar": [bars.calendar or "unknown, so the weekdays seen are assumed"],
        "currency": [bars.currency or "unknown"],
        "missing columns": [", ".join(empty)] if empty else [],
        "notes": bars.notes,
        "gaps": _stretches(gaps(bars), "week" if step == "weekly" else "session"),
        "stale stretches": _stretches(stale_stretches(bars), "unchanged close"),
        "impossible bars": _few([day(each) for each in dates[impossible(frame)]]),
        "not above zero": _few([day(each) for each in dates[not_positive(bars)]]),
        "possible splits": _few([str(split) for split in suspects(bars, settings)]),
    }

    lines = [
        f"{bars.symbol}: {count(len(bars), f'{step} bar')}, {day(dates[0])} to {day(dates[-1])}"
    ]
    for topic, entries in topics.items():
        for at, entry in enumerate(entries or ["none"]):
            lines.append(f"  {'' if at else topic:<17}{entry}")

    lines = ["".join(filter(str.isprintable, line)) for line in lines]
    shown = frame.drop(columns=empty).reset_index()
    table = shown.to_string(index=False, max_rows=2 * EDGE_BARS, float_format=_number)
    return "\n".join([*lines, "", table])


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.7g}"


def _stretches(stretches: list[Stretch], noun: str) -> list[str]:
    longest = sorted(stretches, key=lambda each: -each.length)
    return _few(
        [f"{day(first)} to {day(last)} ({count(size, noun)})" for first, last, size in longest]
    )


def _few(entries: list[str]) -> list[str]:
    more = len(entries) - LISTED
    return [*entries[:LISTED], f"and {more:,} more"] if more > 0 else entries
