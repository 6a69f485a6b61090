"""What a run knows about its symbols as a whole: who is a member when, and who their peers are."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from walkcast import data
from walkcast.data import Bars, InputError
from walkcast.data.calendars import is_weekly
from walkcast.data.giveaways import giveaway
from walkcast.engine.groups import Source
from walkcast.forecasters.cross_section import with_peers
from walkcast.forecasters.history import History
from walkcast.settings import Settings


def sources_of(bars: Sequence[Bars], settings: Settings) -> tuple[list[Source], list[str]]:
    """Each symbol's history, with what the run adds to its context, and notes on the universe."""
    _refuse_mixed_bars(bars)
    histories = [History.of(own) for own in bars]
    notes = _feature_gaps(bars)
    if len(currencies := sorted({own.currency for own in bars if own.currency})) > 1:
        notes.append(
            f"Mixed currencies ({', '.join(currencies)}): each symbol's returns are in its own, "
            "and a portfolio leaves out what exchange rates would have done."
        )

    if settings.run.membership:
        spells = _read_membership(settings)
        histories = [_with_membership(history, spells) for history in histories]
        notes += _mismatches({own.symbol for own in bars}, set(spells["symbol"]))

    if settings.run.pooled:
        histories = with_peers(histories, [own.calendar for own in bars])
        lonely = [own.symbol for own in histories if not own.context["rank return"].any()]
        if lonely:
            notes.append(
                f"Without ranks, for want of two peers on the same calendar: {_some(lonely)}."
            )
    return [Source(*pair) for pair in zip(bars, histories, strict=True)], notes


def telling_features(bars: Sequence[Bars]) -> list[str]:
    """The features that give away the future, each with the first symbol that shows it."""
    doubts: dict[str, str] = {}
    for own in bars:
        for name in own.features:
            if name not in doubts and (told := giveaway(own.frame[name], own)):
                doubts[name] = (
                    f"The feature {name} seems to hold the future: in {own.symbol} it has {told}."
                )
    return list(doubts.values())


def _refuse_mixed_bars(bars: Sequence[Bars]) -> None:
    """A weekly bar dated Monday holds Friday's close, which daily symbols must not see early."""
    weekly = [own.symbol for own in bars if is_weekly(own)]
    if weekly and len(weekly) < len(bars):
        raise InputError(
            f"These symbols have weekly bars and the others daily ones: {_some(weekly)}. "
            "Run them apart."
        )


def _feature_gaps(bars: Sequence[Bars]) -> list[str]:
    notes = []
    for name in dict.fromkeys(name for own in bars for name in own.features):
        blanks = {own: own.frame[name].isna().sum() for own in bars if name in own.features}
        if all(count == len(own) for own, count in blanks.items()):
            raise InputError(f"The feature {name} has no values. Fill it in, or drop --feature.")
        notes += [
            f"{own.symbol}: {name} is blank on {count} bars. Its last value stands in, and before "
            "the first it counts as average."
            for own, count in blanks.items()
            if count
        ]
    return notes


def _read_membership(settings: Settings) -> pd.DataFrame:
    assert settings.run.membership
    table = data.read_table(
        settings.run.membership,
        {"symbol": ["symbol", "ticker"], "from": ["from", "start", "start date", "added"]},
        {"to": ["to", "end", "end date", "until", "removed"]},
    )
    spells = pd.DataFrame({"symbol": table.text("symbol")})
    for name, open_ended in (("from", pd.Timestamp.min), ("to", pd.Timestamp.max)):
        dates = (
            table.dates(name, settings.data.date_format, name == "to") if name in table else pd.NaT
        )
        spells[name] = pd.Series(dates, spells.index, "datetime64[ns]").fillna(open_ended)

    for row in spells.index[spells["from"] > spells["to"]]:
        raise InputError(f"{settings.run.membership}, row {row}: it ends before it begins.")
    return spells


def _with_membership(history: History, spells: pd.DataFrame) -> History:
    own, dates = spells[spells["symbol"] == history.symbol], history.dates[:, None]
    inside = (own["from"].to_numpy() <= dates) & (dates <= own["to"].to_numpy())
    return replace(history, member=inside.any(axis=1))


def _mismatches(priced: set[str], listed: set[str]) -> list[str]:
    notes = []
    if unlisted := sorted(priced - listed):
        notes.append(f"Left out, as the membership file does not list them: {_some(unlisted)}.")
    if unpriced := sorted(listed - priced):
        notes.append(f"Survivorship: these members have no prices in the run: {_some(unpriced)}.")
    return notes


def _some(symbols: Sequence[str], most: int = 8) -> str:
    more = f" and {len(symbols) - most} more" if len(symbols) > most else ""
    return ", ".join(symbols[:most]) + more
