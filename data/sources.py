"""Sources in, bars out."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from walkcast.data.bars import Bars
from walkcast.data.calendars import calendar_name
from walkcast.data.cleaning import StartsLater
from walkcast.data.errors import InputError, WalkcastError, unknown
from walkcast.data.opens import without_copied_opens
from walkcast.data.quality import refuse_not_positive
from walkcast.data.settings import DataSettings
from walkcast.data.splits import parse_split, refuse_splits, settle
from walkcast.data.tables.files import SUFFIXES, open_sheets
from walkcast.data.tables.frames import from_frame
from walkcast.data.vendors.reader import Pending, read_sheets
from walkcast.data.yahoo.history import Yahoo, is_symbol

Source: TypeAlias = (
    str | os.PathLike[str] | pd.DataFrame | pd.Series | Bars | Mapping[str, pd.DataFrame]
)
Sources: TypeAlias = Source | Iterable[Source]
Failures = dict[str, WalkcastError]
Opener = tuple[str, Callable[[], Pending]]

SAMPLE = "sample:nasdaq"
NOT_DATA = re.compile(r"[.~]|(readme|licen[cs]e)\b", re.IGNORECASE)


def load(sources: Sources, settings: DataSettings | None = None) -> list[Bars]:
    """Every symbol's bars, fit to forecast or not. Any failure is raised.

    A source is a file, a folder, `sample:nasdaq`, a Yahoo symbol, a DataFrame, `Bars`, or a
    mapping from symbols to DataFrames.
    """
    settings = settings or DataSettings()
    found, failures = _collect(sources, settings, vet=False)
    if failures:
        raise next(iter(failures.values()))
    return _with_news(found, settings)


def gather(sources: Sources, settings: DataSettings | None = None) -> tuple[list[Bars], Failures]:
    """The bars that are fit to forecast, and why each other symbol is not.

    A mistyped path raises at once. So does a failure that leaves no symbol at all.
    """
    settings = settings or DataSettings()
    found, failures = _collect(sources, settings, vet=True)
    if not found:
        errors = list(failures.values())
        kind = InputError if all(isinstance(each, InputError) for each in errors) else WalkcastError
        raise errors[0] if len(errors) == 1 else kind("\n".join(dict.fromkeys(map(str, errors))))
    return _with_news(found, settings), failures


def _collect(sources: Sources, settings: DataSettings, vet: bool) -> tuple[list[Bars], Failures]:
    if settings.calendar:
        settings = settings.model_copy(update={"calendar": calendar_name(settings.calendar)})
    openers = list(_openers(sources, settings, Yahoo(settings)))
    if not openers:
        raise InputError(f"No source was given. Name a file, a Yahoo symbol or {SAMPLE}.")

    found: list[Bars] = []
    failures: Failures = {}
    origins: dict[str, str] = {}
    for origin, opener in openers:
        try:
            pending = opener()
        except WalkcastError as error:
            failures[_stem(Path(origin))] = error
            continue
        for symbol, read in pending:
            if symbol in origins:
                raise InputError(
                    f"{origins[symbol]} and {origin} both give the symbol {symbol}. Leave one out "
                    "or rename it; in Python, pass a mapping from symbols to DataFrames."
                )
            origins[symbol] = origin
            try:
                found.append(_finished(read(), settings, vet))
            except WalkcastError as error:
                failures[symbol] = error

    _check_split_symbols(settings, [*origins, *failures])
    later = [symbol for symbol, error in failures.items() if isinstance(error, StartsLater)]
    if found and later:
        note = f"left out beside it, with no bars up to {settings.end}: {', '.join(later)}"
        found[0] = replace(found[0], notes=(*found[0].notes, note))
        failures = {symbol: error for symbol, error in failures.items() if symbol not in later}
    return found, failures


def _finished(bars: Bars, settings: DataSettings, vet: bool) -> Bars:
    bars = settle(replace(bars, calendar=bars.calendar or settings.calendar), settings)
    if vet:
        refuse_not_positive(bars)
        refuse_splits(bars, settings)
    return without_copied_opens(bars)


def _check_split_symbols(settings: DataSettings, symbols: list[str]) -> None:
    for entry in settings.splits:
        symbol = parse_split(entry).symbol
        if symbol is None and len(set(symbols)) > 1:
            raise InputError(f"--split {entry}: name the symbol, as in {symbols[0]}:{entry}.")
        if symbol is not None and symbol not in symbols:
            raise unknown("symbol in --split", symbol, symbols)


def _with_news(found: list[Bars], settings: DataSettings) -> list[Bars]:
    if settings.news is None:
        return found
    from walkcast.data.news.sentiment import add_sentiment

    return add_sentiment(found, settings)


def _openers(source: Sources, settings: DataSettings, yahoo: Yahoo) -> Iterator[Opener]:
    """What each source is, and how to open it. Nothing is read or fetched yet."""
    if isinstance(source, Bars):
        yield source.symbol, lambda: [(source.symbol, partial(_cut, source, settings))]
    elif isinstance(source, pd.DataFrame | pd.Series):
        yield "a DataFrame", partial(_open_frame, source, None, settings)
    elif isinstance(source, Mapping):
        for symbol, frame in source.items():
            yield str(symbol), partial(_open_frame, frame, str(symbol), settings)
    elif isinstance(source, str | os.PathLike):
        yield from _named(source, settings, yahoo)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        for each in source:
            yield from _openers(each, settings, yahoo)
    else:
        raise InputError(
            f"A {type(source).__name__} is no source. Pass a path, symbol or DataFrame."
        )


def _named(
    source: str | os.PathLike[str], settings: DataSettings, yahoo: Yahoo
) -> Iterator[Opener]:
    name = os.fspath(source)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises on a name like ~x
    if name.lower().startswith("sample:"):
        if name.lower() != SAMPLE:
            raise unknown("sample", name, [SAMPLE])
        yield name, partial(_open_sample, settings)
    elif name and path.is_dir():
        files = [each for each in sorted(path.iterdir()) if _is_table(each)]
        if not files:
            raise InputError(f"{name} holds no CSV, TSV, workbook or Parquet file.")
        yield from ((str(each), partial(_open_file, each, settings)) for each in files)
    elif name and path.exists():
        yield name, partial(_open_file, path, settings)
    elif isinstance(source, str) and is_symbol(source):
        yield name, lambda: [(name, partial(yahoo.bars, name))]
    else:
        hint = " A Yahoo symbol is written in capitals." if is_symbol(name.upper()) else ""
        raise InputError(f"{name}: no such file.{hint}")


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not NOT_DATA.match(path.name) and path.is_file()


def _stem(path: Path) -> str:
    while path.suffix.lower() in SUFFIXES:
        path = path.with_suffix("")
    return path.name


def _open_file(path: Path, settings: DataSettings) -> Pending:
    stem = _stem(path) if path.suffix.lower() in SUFFIXES else path.stem
    return read_sheets(open_sheets(path, settings.encoding), stem, settings)


def _open_frame(
    frame: pd.DataFrame | pd.Series, symbol: str | None, settings: DataSettings
) -> Pending:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("close")
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{symbol} is mapped to a {type(frame).__name__}. Pass a DataFrame.")
    return read_sheets([from_frame(frame, symbol or "The DataFrame")], symbol, settings)


def _open_sample(settings: DataSettings) -> Pending:
    """The file is read where it lies, because importing arch takes over a second."""
    package = find_spec("arch")
    assert package and package.origin
    path = Path(package.origin).parent / "data" / "nasdaq" / "nasdaq.csv.gz"
    sheets = [replace(sheet, place=SAMPLE) for sheet in open_sheets(path)]
    own = {"columns": (), "date_format": "%m/%d/%Y", "decimal": None}
    return read_sheets(sheets, "NASDAQ", settings.model_copy(update=own))


def _cut(bars: Bars, settings: DataSettings) -> Bars:
    for name in settings.features:
        if name not in bars.features:
            raise InputError(
                f"The bars of {bars.symbol} have no feature {name!r}. Load them with it."
            )
    cut = bars.until(settings.end) if settings.end else bars
    if not len(cut):
        raise StartsLater(bars.symbol, settings)
    return cut
