"""The state folder.

state.json names the tables in `tables/`, each a Parquet file called after its own checksum. New
tables are written beside the old ones, and replacing state.json is the one step that commits them.
journal.csv and signals.html are copies for people, which are never read back.
"""

import hashlib
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from walkcast.daily.chain import Seen
from walkcast.daily.splits import NewShares
from walkcast.data import Bars, InputError, WalkcastError
from walkcast.data.atomic import write_atomically
from walkcast.data.wording import day
from walkcast.engine.record import Record, Track, TrackKey, TuningKey
from walkcast.folder import writing

FORMAT = 1
MANIFEST, LOCK, TABLES = "state.json", ".lock", "tables"
TABLE_FILES = f"*-{'[0-9a-f]' * 16}.parquet"
DRAFTS = ".*.partial"
PATIENCE = 3600
QUOTED = "(quoted)"
REPLAYED = {f"strategy-{name}": name for name in ("forecasts", "weights", "rates")}


@dataclass
class Terms:
    """What the state was set up with.

    `spaces` has what is tuned in the user's models, and `directory` is where the first call ran.
    `sources` is None if they were Python objects; `objects` names such settings.
    """

    directory: str
    settings: dict[str, Any] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)
    spaces: dict[str, str] = field(default_factory=dict)
    objects: list[str] = field(default_factory=list)
    sources: list[str] | None = None
    removed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Precedent:
    """The last replay of a user's strategy: its `weights`, and all the inputs that gave them.

    `bars` has, for each symbol, the symbol whose recorded bars it was given and their last date.
    """

    bars: dict[str, list[str]] = field(default_factory=dict)
    forecasts: pd.DataFrame = field(default_factory=pd.DataFrame)
    weights: pd.DataFrame = field(default_factory=pd.DataFrame)
    rates: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass
class State:
    """`universes` has the run's symbols from each day on which they changed.

    `seen` and `forecasts` also keep the symbols that have left. From the day `unsettled` on, a
    pool's forecasts wait for a symbol's bars, and are not kept. Those up to the day `regrouped`
    came from a pool of other symbols. `edits` has the day after which a user's model changed.
    """

    terms: Terms
    universes: dict[str, list[str]] = field(default_factory=dict)
    seen: dict[str, Seen] = field(default_factory=dict)
    forecasts: pd.DataFrame = field(default_factory=pd.DataFrame)
    tunings: dict[TuningKey, dict[str, Any]] = field(default_factory=dict)
    journal: pd.DataFrame = field(default_factory=pd.DataFrame)
    unsettled: str = ""
    regrouped: str = ""
    edits: dict[str, str] = field(default_factory=dict)
    precedent: Precedent = field(default_factory=Precedent)

    @property
    def last_day(self) -> pd.Timestamp:
        return max((own.last for own in self.seen.values()), default=pd.Timestamp.min)

    def symbols(self, on: pd.Timestamp = pd.Timestamp.max) -> list[str]:
        days = sorted(self.universes)
        begun = [each for each in days if each <= day(on)] or days[:1]
        return self.universes[begun[-1]] if begun else []

    def record(self, bars: Mapping[str, Bars]) -> Record:
        """The stored forecasts at these bars' dates, for the engine to continue."""
        record = Record(tunings=dict(self.tunings))
        if self.forecasts.empty:
            return record

        origins, means, volatilities, folds = (
            self.forecasts[name].to_numpy() for name in ("origin", "mean", "volatility", "fold")
        )
        groups = self.forecasts.groupby(list(TrackKey._fields), observed=True).indices
        for (symbol, model, horizon), rows in groups.items():
            if symbol in bars:
                dates = bars[symbol].dates.to_numpy()
                rows = rows[origins[rows] <= dates[-1]]
                at, track = np.searchsorted(dates, origins[rows]), Track.empty(len(dates))
                track.write(at, means[rows], volatilities[rows])
                track.fold[at] = folds[rows]
                record.tracks[TrackKey(symbol, model, int(horizon))] = track
        return record


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """A second call waits for the first. The lock dies with its process."""
    _refuse_foreign(folder)
    lock = FileLock(folder / LOCK, timeout=PATIENCE)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise WalkcastError(f"Another call has been using {folder} for an hour.") from None
    try:
        yield
    finally:
        lock.release()


def require_state(folder: Path, *marks: str) -> None:
    """Refuse a folder with no state and none of these files."""
    if not any((folder / name).exists() for name in (MANIFEST, *marks)):
        raise InputError(
            f"There is no state in {folder}. Check --state, or name a file, folder or Yahoo symbol "
            "to begin one."
        )


def read_state(folder: Path) -> State:
    """The stored state, or an empty one."""
    if not (folder / MANIFEST).exists():
        return State(Terms(str(Path.cwd())))
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if (found := manifest["format"]) > FORMAT:
            raise InputError(f"{folder} has format {found}, from a newer walkcast. Upgrade.")

        tables = {name: _read_table(folder, name, own) for name, own in manifest["tables"].items()}
        return State(
            Terms(**manifest["terms"]),
            manifest["universes"],
            dict(_seen(tables["bars"], manifest["symbols"])),
            tables["forecasts"],
            {TuningKey(*entry["for"]): entry["found"] for entry in manifest["tunings"]},
            tables["journal"],
            manifest["unsettled"],
            manifest["regrouped"],
            manifest["edits"],
            Precedent(
                manifest["strategy-bars"],
                **{name: tables[table] for table, name in REPLAYED.items() if table in tables},
            ),
        )
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{folder} is damaged: {error}. Restore it from a backup, or start a new --state."
        ) from error


def write_state(folder: Path, state: State, copies: Mapping[str, str]) -> None:
    """Commit the state, and then refresh the `copies`. A file that is right is left untouched."""
    frames = {
        symbol: own.bars.frame.assign(**{QUOTED: own.quoted})
        for symbol, own in sorted(state.seen.items())
    }
    tables = {
        "bars": pd.concat(frames, names=["symbol"]).reset_index(),
        "forecasts": state.forecasts,
        "journal": state.journal,
    }
    if state.precedent.bars:
        tables |= {table: getattr(state.precedent, name) for table, name in REPLAYED.items()}
    contents = {name: table.to_parquet(index=False) for name, table in tables.items()}
    checksums = {name: _checksum(content) for name, content in contents.items()}
    paths = {name: _table_path(folder, name, own) for name, own in checksums.items()}

    with writing(folder):
        _remove([*folder.glob(DRAFTS), *(folder / TABLES).glob(DRAFTS)])
        for name, path in paths.items():
            _write_if_changed(path, contents[name])
        _write_if_changed(folder / MANIFEST, _manifest(state, checksums))
        _remove(set((folder / TABLES).glob(TABLE_FILES)) - set(paths.values()))
        for name, text in copies.items():
            _write_if_changed(folder / name, text.encode())


def _manifest(state: State, checksums: dict[str, str]) -> bytes:
    symbols = {
        symbol: {
            "calendar": own.bars.calendar,
            "currency": own.bars.currency,
            "since": day(own.since),
            "quote": own.quote,
            "split": own.split and asdict(own.split),
        }
        for symbol, own in sorted(state.seen.items())
    }
    manifest = {
        "format": FORMAT,
        "terms": asdict(state.terms),
        "universes": state.universes,
        "symbols": symbols,
        "unsettled": state.unsettled,
        "regrouped": state.regrouped,
        "edits": state.edits,
        "strategy-bars": state.precedent.bars,
        "tables": checksums,
        "tunings": [{"for": key, "found": state.tunings[key]} for key in sorted(state.tunings)],
    }
    return json.dumps(manifest, indent=1).encode()


def _seen(table: pd.DataFrame, symbols: dict[str, Any]) -> Iterator[tuple[str, Seen]]:
    for symbol, frame in table.set_index("date").groupby("symbol"):
        about = symbols[symbol]
        prices = frame.drop(columns=["symbol", QUOTED])
        bars = Bars(symbol, prices, about["calendar"], about["currency"])
        since, split = pd.Timestamp(about["since"]), about["split"] and NewShares(**about["split"])
        yield symbol, Seen(bars, frame[QUOTED], since, about["quote"], split)


def _read_table(folder: Path, name: str, checksum: str) -> pd.DataFrame:
    path = _table_path(folder, name, checksum)
    if _checksum(content := path.read_bytes()) != checksum:
        raise ValueError(f"{path.name} has changed")
    return pd.read_parquet(io.BytesIO(content))


def _table_path(folder: Path, name: str, checksum: str) -> Path:
    return folder / TABLES / f"{name}-{checksum}.parquet"


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _write_if_changed(path: Path, content: bytes) -> None:
    """The folder is synced too, so that a power cut cannot reorder the steps of a commit."""
    if path.exists() and path.read_bytes() == content:
        return
    write_atomically(path, content)
    if os.name == "posix":
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink()


def _refuse_foreign(folder: Path) -> None:
    """Without state.json, a folder may hold only what an interrupted first call leaves."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --state a folder.")
    entries = [*folder.glob("*"), *(folder / TABLES).glob("*")]
    foreign = any(
        not any(map(path.match, (LOCK, TABLES, DRAFTS, f"{TABLES}/{TABLE_FILES}")))
        for path in entries
    )
    if foreign and not (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds files but no {MANIFEST}. Choose a new or empty folder.")
