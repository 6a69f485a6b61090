"""Keeping the store up to date, and reading bars from it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from walkcast.data.bars import Bars
from walkcast.data.calendars import last_finished_session
from walkcast.data.cleaning import Quotes, StartsLater, clean
from walkcast.data.errors import InputError, WalkcastError
from walkcast.data.settings import DataSettings
from walkcast.data.wording import count, day
from walkcast.data.yahoo.failures import FetchFailure, Outage, UnknownSymbol, Unreachable
from walkcast.data.yahoo.store import Damaged, History, read_history, store_path, write_history

SYMBOL = re.compile(
    r"\^?[A-Z0-9][A-Z0-9&-]{0,19}(\.([A-Z]{1,2}|NYB|CBT|CME|NYM|CMX|TWO))?(=[XF])?", re.ASCII
)
OVERLAP = 10
SAME_PRICE = 1e-5
LOST_START = pd.Timedelta(days=30)


def is_symbol(name: str) -> bool:
    return bool(SYMBOL.fullmatch(name))


def current_time() -> pd.Timestamp:
    return pd.Timestamp.now("UTC")


@dataclass(frozen=True, eq=False)
class Update:
    history: History
    added: int
    replaced: str | None = None

    def __str__(self) -> str:
        dates = self.history.frame.index
        change = f"replaced, because {self.replaced}" if self.replaced else f"{self.added:,} new"
        return f"{count(len(dates), 'bar')}, {day(dates[0])} to {day(dates[-1])} ({change})"


class Yahoo:
    """One call's dealings with Yahoo. Once it proves unreachable, no more symbols wait for it."""

    def __init__(self, settings: DataSettings) -> None:
        self.settings = settings
        self.unreachable: Unreachable | None = None

    def fetch(self, symbol: str) -> Update:
        """Fill or update the store. Failure leaves it as it was."""
        if not is_symbol(symbol):
            raise InputError(f"{symbol} is no Yahoo symbol. They look like GOOG, ^GDAXI or SAP.DE.")
        try:
            return self._update(symbol)
        except FetchFailure as failure:
            raise _error(symbol, failure) from failure

    def bars(self, symbol: str) -> Bars:
        """The stored bars, updated first unless they already reach as far as they can."""
        if self.settings.features:
            raise InputError(f"--feature {self.settings.features[0]}: Yahoo has no such column.")
        stored = read_history(symbol) if self.settings.offline else _stored(symbol)
        if stored and self._is_current(symbol, stored):
            return self._as_bars(symbol, stored)

        try:
            if self.settings.offline:
                raise Outage("--offline is set")
            update = self._update(symbol)
        except FetchFailure as failure:
            if stored is None:
                raise _error(symbol, failure, self.settings.offline) from failure
            age = count((current_time() - stored.fetched).days, "day")
            last = day(stored.frame.index[-1])
            note = f"{failure}: using the store, fetched {age} ago, which ends on {last}"
            return self._as_bars(symbol, stored, note)

        notes = [f"stored history replaced, because {update.replaced}"] if update.replaced else []
        return self._as_bars(symbol, update.history, *notes)

    def _is_current(self, symbol: str, stored: History) -> bool:
        last = stored.frame.index[-1]
        if self.settings.end and pd.Timestamp(self.settings.end) <= last:
            return True
        if self.settings.offline or not stored.calendar:
            return False
        bars = Bars(symbol, stored.frame, stored.calendar)
        return last >= last_finished_session(bars, current_time())

    def _update(self, symbol: str) -> Update:
        from filelock import FileLock

        if self.unreachable:
            raise self.unreachable
        path = store_path(symbol)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                update = _brought_up_to_date(symbol, _stored(symbol))
                write_history(symbol, update.history)
        except Unreachable as failure:
            self.unreachable = failure
            raise
        except OSError as error:
            raise WalkcastError(
                f"{path} cannot be written: {error.strerror}. Make room, or set WALKCAST_CACHE."
            ) from error
        return update

    def _as_bars(self, symbol: str, history: History, *notes: str) -> Bars:
        frame = history.frame
        if self.settings.end:
            frame = frame.loc[: pd.Timestamp(self.settings.end)]
        if frame.empty:
            raise StartsLater(symbol, self.settings)

        quotes = Quotes(frame.index.to_numpy(), {name: frame[name].to_numpy() for name in frame})
        bars = clean(symbol, quotes, self.settings)
        return replace(
            bars,
            calendar=history.calendar,
            currency=history.currency,
            notes=(*notes, *bars.notes),
            reading=(
                f"Yahoo, fetched {history.fetched:%Y-%m-%d %H:%M} UTC",
                str(store_path(symbol)),
            ),
        )


def _stored(symbol: str) -> History | None:
    try:
        return read_history(symbol)
    except Damaged:
        return None


def _error(symbol: str, failure: FetchFailure, offline: bool = False) -> WalkcastError:
    if isinstance(failure, UnknownSymbol):
        return InputError(f"{failure}. Check its spelling and its suffix, as in SAP.DE.")
    if offline:
        return InputError(f"{symbol} is not in the store. Run: walkcast data fetch {symbol}")
    return WalkcastError(f"{symbol} could not be fetched: {failure}. Try again later.")


def _brought_up_to_date(symbol: str, stored: History | None) -> Update:
    from walkcast.data.yahoo.client import download

    now = current_time()
    reason = (
        "the stored file was damaged" if stored is None and store_path(symbol).exists() else None
    )
    if stored:
        old = stored.frame
        recent, events = download(symbol, old.index[-OVERLAP:][0], now)
        if not _rewritten(old, recent.frame) and not (events > old.index[-1]).any():
            frame = pd.concat([old, recent.frame[recent.frame.index > old.index[-1]]])
            frame = frame.combine_first(recent.frame)[old.columns]
            return Update(replace(recent, frame=frame), len(frame) - len(old))
        reason = "a split, dividend or correction changed it"

    whole, _ = download(symbol, None, now)
    dates = whole.frame.index
    if whole.frame.empty:
        raise Outage("Yahoo has no finished bar")
    if stored and (dates[0] > old.index[0] + LOST_START or dates[-1] < old.index[-1]):
        raise Outage(
            f"Yahoo now has only {day(dates[0])} to {day(dates[-1])}, less than the store "
            f"(delete {store_path(symbol)} to take that)"
        )
    return Update(whole, len(dates), reason)


def _rewritten(old: pd.DataFrame, recent: pd.DataFrame) -> bool:
    shared = old.index.intersection(recent.index)
    before, after = (each.loc[shared, ["close", "adjusted"]] for each in (old, recent))
    return shared.empty or not np.allclose(before, after, rtol=SAME_PRICE, atol=0, equal_nan=True)
