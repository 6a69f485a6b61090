"""Reading the sources: which symbols the run has today, and which of them are up to date."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from walkcast.daily.chain import Seen, chained
from walkcast.daily.paths import anchored
from walkcast.daily.settings import Request
from walkcast.daily.state import State, Terms
from walkcast.data import Bars, DataSettings, InputError, WalkcastError, gather
from walkcast.data.calendars import last_finished_session, next_session
from walkcast.data.errors import unknown
from walkcast.data.splits import parse_split
from walkcast.data.wording import day
from walkcast.strategies.market import DELISTING_DAYS


@dataclass
class Intake:
    """The run's `symbols` share the equity. `seen` has those with any bars, as of `moment`.

    `unread` says why a source failed.
    """

    moment: pd.Timestamp
    terms: Terms
    symbols: list[str] = field(default_factory=list)
    seen: dict[str, Seen] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def bars(self) -> dict[str, Bars]:
        return {symbol: own.bars for symbol, own in self.seen.items()}

    @cached_property
    def last_day(self) -> pd.Timestamp:
        return max(own.last for own in self.seen.values())

    @cached_property
    def sessions(self) -> dict[str, pd.Timestamp]:
        """The date of each symbol's next bar."""
        return {symbol: next_session(own.bars, own.last) for symbol, own in self.seen.items()}

    @cached_property
    def stale(self) -> dict[str, str]:
        """The symbols whose last bar is older than their last finished session, and by what."""
        found = {}
        for symbol, own in self.seen.items():
            if own.last < (finished := last_finished_session(own.bars, self.moment)):
                hint = "" if own.bars.calendar else " If that was a holiday, give --calendar."
                found[symbol] = (
                    f"its last bar is of {day(own.last)}, and the session of {day(finished)} has "
                    f"closed. Update its source, or give --as-of {day(own.last)}.{hint}"
                )
        return found

    @cached_property
    def awaited(self) -> dict[str, pd.Timestamp]:
        """Each symbol that lacks a bar which others have, and its date, until it is delisted."""
        return {
            symbol: session
            for symbol, session in self.sessions.items()
            if session <= self.last_day
            and (self.last_day - self.seen[symbol].last).days < DELISTING_DAYS
        }

    def confirm(self, tokens: tuple[str, ...]) -> None:
        """Forget the splits that --new-shares names, and note the others."""
        for token in tokens:
            if token.rpartition(":")[0] not in self.seen:
                raise InputError(
                    f"--new-shares {token}: write a symbol of the run and a date, as SYMBOL:DATE. "
                    "The message about the split has both."
                )
        for symbol, own in self.seen.items():
            if own.split and own.split.token(symbol) in tokens:
                self.seen[symbol] = replace(own, split=None)
            elif own.split:
                self.notes.append(
                    f"{symbol}: its prices show a {own.split}. Once your positions are in the new "
                    f"shares, give --new-shares {own.split.token(symbol)}."
                )


def recall(state: State, sources: Any, request: Request, moment: pd.Timestamp) -> Intake:
    """A day that the state has passed, from its own bars."""
    as_of = pd.Timestamp(request.as_of)
    names = _names(sources, state.terms)
    if request.remove or (names and set(names) != set(state.terms.sources or names)):
        raise InputError(
            f"The state has reached {day(state.last_day)}, so its symbols on {day(as_of)} cannot "
            "be changed. Leave out the sources, or start a new --state."
        )
    if day(as_of) < (start := state.terms.settings["start"]):
        raise InputError(f"This state starts on {start}. Give a later --as-of.")

    intake = Intake(moment, state.terms)
    intake.notes.append(f"The state has reached {day(state.last_day)}, and is only read.")
    for symbol in state.symbols(as_of):
        if not (own := state.seen.get(symbol)):
            intake.unread[symbol] = "it has never been read."
        elif len((own := own.until(last_finished_session(own.bars, moment))).bars):
            intake.seen[symbol] = own
        else:
            continue
        intake.symbols.append(symbol)
    if not intake.seen:
        raise InputError(f"The state has no bars up to {day(as_of)}. Give a later --as-of.")
    return intake


def take_in(
    state: State, sources: Any, settings: DataSettings, request: Request, moment: pd.Timestamp
) -> Intake:
    """The state's bars, with whatever the sources have added."""
    terms, before = state.terms, state.symbols()
    if sources is None and terms.sources is None:
        raise InputError("The state has no sources to read. Pass the DataFrames again.")

    names = terms.sources if sources is None else _names(sources, terms)
    anew = names is None or set(names) != set(terms.sources or ())
    settings = settings.model_copy(update={"end": request.as_of})
    found, unread = _read(sources if names is None else names, settings, state, anew)

    removed = [] if anew and names else terms.removed
    for symbol in request.remove:
        if symbol not in (known := [*before, *found, *unread, *removed]):
            raise unknown("symbol to remove", symbol, known)
    removed = sorted({*removed, *request.remove})

    # A file that cannot be opened may hold any symbol, so beside one nothing counts as left out.
    leaving = anew and unread.keys() <= set(before)
    missing = [s for s in before if s in state.seen and s not in found and not leaving]
    unread = dict.fromkeys(missing, "no source gives it. Restore it, or --remove it.") | unread

    intake = Intake(moment, replace(terms, sources=names, removed=removed))
    for symbol in sorted({*found, *unread} - set(removed)):
        _take_symbol(intake, symbol, state.seen.get(symbol), found.get(symbol), unread.get(symbol))
        # A newcomer takes no share from the others until it can be read.
        if symbol in before or symbol not in intake.unread or not before:
            intake.symbols.append(symbol)
        else:
            intake.seen.pop(symbol, None)

    if not intake.seen:
        reasons = [f"{symbol}: {reason}" for symbol, reason in intake.unread.items()]
        raise InputError("\n".join(reasons) or "That would remove every symbol.")
    for verb, changed in (
        ("Added", set(intake.symbols) - set(before)),
        ("Removed", set(before) - set(intake.symbols)),
    ):
        if before and changed:
            intake.notes.append(f"{verb} {', '.join(sorted(changed))}, which moves the weights.")
    return intake


def _take_symbol(
    intake: Intake, symbol: str, seen: Seen | None, fresh: Bars | None, failure: str | None
) -> None:
    if fresh is not None:
        try:
            fresh = _finished(fresh, intake.moment)
            seen = chained(seen, fresh) if seen else Seen.of(fresh)
            intake.notes += [f"{symbol}: {note}" for note in seen.bars.notes]
        except InputError as error:
            failure = str(error)
    if failure:
        intake.unread[symbol] = failure
    if seen:
        intake.seen[symbol] = seen


def _finished(bars: Bars, moment: pd.Timestamp) -> Bars:
    """A bar whose session is still open would be recorded with a close that is not final."""
    finished = bars.until(last_finished_session(bars, moment))
    if not len(finished):
        raise InputError("none of its sessions has closed yet.")
    if len(finished) == len(bars):
        return bars

    hint = "" if bars.calendar else "; --calendar gives the exchange's closing time"
    note = f"bars from {day(bars.dates[len(finished)])} on wait until their session closes{hint}"
    return replace(finished, notes=(*bars.notes, note))


def _names(sources: Any, terms: Terms) -> list[str] | None:
    """The sources as they can be stored, or None if any is a Python object."""
    each = sources if isinstance(sources, list | tuple) else [sources]
    if not all(isinstance(source, str | os.PathLike) for source in each):
        return None
    return [anchored(source, terms.directory, terms.sources or ()) for source in each]


def _read(
    sources: Any, settings: DataSettings, state: State, anew: bool
) -> tuple[dict[str, Bars], dict[str, str]]:
    """The bars and failures by symbol. Trouble with the usual sources is no mistyped argument."""
    if not anew:
        sources = [name for name in sources if not Path(name).is_absolute() or Path(name).exists()]
        if not sources:
            return {}, {}
    try:
        if state.terms.settings.get("splits"):
            found, failures = gather(sources, _with_own_splits(sources, settings, state))
        else:
            found, failures = gather(sources, settings)
    except WalkcastError as error:
        given = settings.model_dump(mode="json", exclude={"end"})
        if anew or any(state.terms.settings.get(name) != given[name] for name in given):
            raise
        return {}, dict.fromkeys(state.symbols(), str(error))
    return {bars.symbol: bars for bars in found}, {s: str(e) for s, e in failures.items()}


def _with_own_splits(sources: Any, settings: DataSettings, state: State) -> DataSettings:
    """A stored split that names no symbol is the first one's, and those of leavers are left out."""
    plain = settings.model_copy(update={"splits": (), "on_split": "keep", "news": None})
    found, failures = gather(sources, plain)
    symbols = {*failures, *(bars.symbol for bars in found)}

    own = []
    for entry in settings.splits:
        named = parse_split(entry).symbol
        symbol = named or state.symbols(pd.Timestamp.min)[0]
        if entry not in state.terms.settings["splits"]:
            own.append(entry)
        elif symbol in symbols:
            own.append(entry if named else f"{symbol}:{entry}")
    return settings.model_copy(update={"splits": tuple(own)})
