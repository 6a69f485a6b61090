"""What a run knows about its symbols as a whole: who is a member when, and who their peers are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from walkcast import data
from walkcast.data import Bars, InputError
from walkcast.data.calendars import is_weekly
from walkcast.engine.groups import Source
from walkcast.forecasters.cross_section import with_peers
from walkcast.forecasters.features import MEMBER
from walkcast.forecasters.history import History
from walkcast.settings import Settings


def sources_of(bars: Sequence[Bars], settings: Settings) -> tuple[list[Source], list[str]]:
    """Each symbol's history, with what the run adds to its context, and notes on the universe."""
    _refuse_mixed_bars(bars)
    histories, notes = [History.of(own) for own in bars], []

    if settings.run.membership:
        spells = _read_membership(settings)
        histories = [_with_membership(history, spells) for history in histories]
        notes += _mismatches({own.symbol for own in bars}, set(spells["symbol"]))

    if settings.run.pooled:
        histories = with_peers(histories, [own.calendar for own in bars])
        lonely = [own.symbol for own in histories if not own.context["rank return"][-21:].any()]
        if lonely:
            notes.append(
                f"Lately without ranks, for want of peers that close with them: {_some(lonely)}. "
                "Files are peers after a year of the same trading dates, or with --calendar."
            )
    return [Source(*pair) for pair in zip(bars, histories, strict=True)], notes


def _refuse_mixed_bars(bars: Sequence[Bars]) -> None:
    """A weekly bar dated Monday holds Friday's close, which daily symbols must not see early."""
    weekly = [own.symbol for own in bars if is_weekly(own)]
    if weekly and len(weekly) < len(bars):
        raise InputError(
            f"These symbols have weekly bars and the others daily ones: {_some(weekly)}. "
            "Run them apart."
        )


def _read_membership(settings: Settings) -> pd.DataFrame:
    assert settings.run.membership
    table = data.read_table(
        settings.run.membership,
        {"symbol": ["symbol", "ticker"], "from": ["from", "start", "start date", "added"]},
        {"to": ["to", "end", "end date", "until", "removed"]},
    )
    spells = pd.DataFrame({"symbol": table.text("symbol")})
    for name, open_ended in (("from", pd.Timestamp.min), ("to", pd.Timestamp.max)):
        dates = table.dates(name, settings.data.date_format) if name in table else pd.NaT
        spells[name] = pd.Series(dates, spells.index, "datetime64[ns]").fillna(open_ended)

    for row in spells.index[spells["from"] > spells["to"]]:
        raise InputError(f"{settings.run.membership}, row {row}: it ends before it begins.")
    return spells


def _with_membership(history: History, spells: pd.DataFrame) -> History:
    own, dates = spells[spells["symbol"] == history.symbol], history.dates[:, None]
    inside = (own["from"].to_numpy() <= dates) & (dates <= own["to"].to_numpy())
    return replace(history, context={MEMBER: inside.any(axis=1).astype(np.float32)})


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
