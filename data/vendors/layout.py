"""Which column holds what."""

import re
from dataclasses import dataclass

import numpy as np

from walkcast.data.bars import COLUMNS
from walkcast.data.errors import InputError, unknown
from walkcast.data.settings import DataSettings
from walkcast.data.tables.dates import looks_like_date
from walkcast.data.tables.sheet import Sheet
from walkcast.data.tables.table import fold
from walkcast.data.vendors.header import Header, find_header, is_dated
from walkcast.data.vendors.vocabulary import NO_PRICE, NUMBER_ROLES, roles_of

ROLES = ["date", *NUMBER_ROLES, "symbol"]
SKIP = {"", "skip", "ignore"}
TICKER = re.compile(r"[\^A-Z0-9][A-Z0-9.=&/_-]*")
IN_ORDER = "--columns date,open,high,low,close,volume"


class NoPrices(InputError):
    """The sheet is no price table, which a workbook's other sheets may still be."""


@dataclass(frozen=True)
class Layout:
    """Column positions. `series` has the fields of each symbol that the header names, or of ""."""

    header: Header
    date: int
    symbol: int | None
    clock: int | None
    series: dict[str, dict[str, int]]
    notes: tuple[str, ...] = ()

    def used(self, roles: list[str] | None = None) -> list[int]:
        pairs = (pair for fields in self.series.values() for pair in fields.items())
        return sorted({index for role, index in pairs if roles is None or role in roles})


def find_layout(sheet: Sheet, settings: DataSettings) -> Layout:
    entries = [entry.strip() for each in settings.columns for entry in each.split(",")]
    header = find_header(sheet)
    if entries and not any("=" in entry for entry in entries):
        header, chosen = _in_order(sheet, header, entries), {}
    elif header:
        chosen = dict(_by_name(sheet, header, entry) for entry in entries)
    elif any(map(is_dated, sheet.head())):
        raise NoPrices(
            f"{sheet.place}, row 1: there is no header, so the order of the columns is unknown. "
            f"Give it, as in {IN_ORDER}."
        )
    else:
        raise NoPrices(f"{sheet.place} holds no table of dates and prices. Export it again.")

    free = [index for index in range(len(header.names)) if index not in chosen.values()]
    date = chosen["date"] if "date" in chosen else _date_column(sheet, header, free)
    free = [index for index in free if index != date]
    symbol = chosen.get("symbol", _symbol_column(sheet, header, free, date))
    clock = next(iter(_ranked(header, free, "clock")), None)

    groups: dict[str, list[int]] = {name: [] for name in header.symbols if name} or {"": []}
    shared: list[int] = []
    for index in free:
        groups.get(header.symbols[index], shared).append(index)
    numbers = {role: index for role, index in chosen.items() if role in NUMBER_ROLES}
    series = {name: _fields(sheet, header, own) | numbers for name, own in groups.items()}

    notes: tuple[str, ...] = ()
    if not all("close" in fields for fields in series.values()):
        taken = {symbol, clock, *(_find(header, free, name) for name in settings.features)}
        series = _closes_only(sheet, header, [index for index in free if index not in taken])
        if "" in series:
            notes = (f"the column {header.names[series['']['close']]!r} is taken as the close",)

    for name, fields in series.items():
        within = [*groups.get(name, free), *shared]
        fields |= {each: _feature(sheet, header, within, each) for each in settings.features}
    return Layout(header, date, symbol, clock, series, notes)


def _role(word: str) -> str:
    role = word.lower() if word.lower() in ROLES else next(iter(roles_of(word)), None)
    if role not in ROLES:
        raise unknown("role in --columns", word, ROLES)
    return role


def _in_order(sheet: Sheet, header: Header | None, entries: list[str]) -> Header:
    """The user's names in place of the file's own."""
    width = len(sheet.cells)
    if len(entries) > width:
        raise InputError(f"--columns names {len(entries)} columns, and {sheet.place} has {width}.")
    names = ["" if fold(entry) in SKIP else entry for entry in entries]
    if not any("date" in roles_of(name) for name in names):
        raise InputError(f"--columns must place the date and the close, as in {IN_ORDER}.")

    names += [""] * (width - len(names))
    position, body = (header.position, header.body) if header else (-1, 0)
    return Header(position, body, names, [""] * width)


def _by_name(sheet: Sheet, header: Header, entry: str) -> tuple[str, int]:
    role, _, name = (part.strip() for part in entry.partition("="))
    if not name:
        raise InputError(f"--columns {entry}: give every column by name (close=Settle), or none.")
    index = _find(header, list(range(len(header.names))), name)
    if index is None and name.isdecimal() and 1 <= int(name) <= len(header.names):
        index = int(name) - 1
    if index is None:
        raise unknown(f"column in {sheet.place}:", name, filter(None, header.names))
    return _role(role), index


def _find(header: Header, among: list[int], name: str) -> int | None:
    exact = [index for index in among if header.names[index] == name]
    loose = (index for index in among if fold(header.names[index]) == fold(name))
    return exact[0] if exact else next(loose, None)


def _feature(sheet: Sheet, header: Header, among: list[int], name: str) -> int:
    if name.lower() in [*COLUMNS, *ROLES]:
        raise InputError(f"--feature {name}: that name is taken by the bars. Rename the column.")
    index = _find(header, among, name)
    if index is None:
        raise unknown(f"column in {sheet.place}:", name, filter(None, header.names))
    return index


def _ranked(header: Header, among: list[int], role: str) -> list[int]:
    ranks = {index: roles_of(header.names[index]).get(role) for index in among}
    return [index for _, index in sorted((r, i) for i, r in ranks.items() if r is not None)]


def _sample(sheet: Sheet, header: Header, index: int, size: int = 12) -> list[str]:
    return sheet.cells[index][header.body : header.body + size].to_pylist()


def _date_column(sheet: Sheet, header: Header, free: list[int]) -> int:
    """The best-named column that holds dates; failing that, a first column that does."""
    named = _ranked(header, free, "date")
    for index in [*named, *free[:2]]:
        cells = _sample(sheet, header, index)
        if index not in named:
            cells = [cell for cell in cells if not cell.isdecimal() or index == 0]
        if is_dated(cells) and (index in named or index == 0 or not roles_of(header.names[index])):
            return index
    if named:
        return named[0]
    raise NoPrices(
        f"{sheet.place}, row {header.position + 1}: no column holds dates. "
        "Name it with --columns date=NAME."
    )


def _symbol_column(sheet: Sheet, header: Header, free: list[int], date: int) -> int | None:
    """A column of mere names counts only where dates repeat."""
    if symbols := _ranked(header, free, "symbol"):
        return symbols[0]
    names = _ranked(header, free, "name")
    if not names and not header.names[0] and date > 0 and not _numeric(sheet, header, 0):
        names = [0]
    if names and len(sheet.cells[date][header.body :].unique()) < 0.9 * (len(sheet) - header.body):
        return names[0]
    return None


def _fields(sheet: Sheet, header: Header, among: list[int]) -> dict[str, int]:
    fields = {}
    for role in NUMBER_ROLES:
        ranked = _ranked(header, among, role)
        if len(ranked) > 1:
            _refuse_twins(sheet, header, role, *ranked[:2])
        if role == "volume":
            ranked.sort(key=lambda index: not "".join(_sample(sheet, header, index)).strip("0.,"))
        if ranked:
            fields[role] = ranked[0]
    if "close" not in fields and "adjusted" in fields:
        fields["close"] = fields.pop("adjusted")

    # Among tickers, C, LOW and NAV are tickers too.
    names = [header.names[index] for index in among]
    tickers = [name for name in names if TICKER.fullmatch(name) and not roles_of(name)]
    short = "close" in fields and re.fullmatch("[A-Z]{1,3}", header.names[fields["close"]])
    return {} if short and len(tickers) >= len(fields) else fields


def _refuse_twins(sheet: Sheet, header: Header, role: str, first: int, second: int) -> None:
    ranks = [roles_of(header.names[index])[role] for index in (first, second)]
    cells = [sheet.cells[index][header.body :] for index in (first, second)]
    if ranks[0] == ranks[1] and role != "volume" and not cells[0].equals(cells[1]):
        raise InputError(
            f"{sheet.place}, row {header.position + 1}: columns {first + 1} and {second + 1} both "
            f"claim to be the {role}. Choose one, as in --columns {role}={first + 1}."
        )


def _numeric(sheet: Sheet, header: Header, index: int) -> bool:
    cells = sheet.column(index, "", np.arange(header.body, len(sheet)))
    numbers = np.flatnonzero(cells.matches(r"^\PL{0,4}\d[^%]*$"))
    return len(numbers) > 0 and not looks_like_date(cells[numbers[0]])


def _closes_only(sheet: Sheet, header: Header, among: list[int]) -> dict[str, dict[str, int]]:
    """One unknown column of numbers is a close. Several are closes if named like tickers."""
    names = {index: header.names[index] for index in among if header.names[index]}
    tickers = len(names) > 1 and all(map(TICKER.fullmatch, names.values()))
    roles = {
        role for name in names.values() if len(name) > 3 or not tickers for role in roles_of(name)
    }
    columns = {
        index: name
        for index, name in names.items()
        if not NO_PRICE.search(fold(name)) and _numeric(sheet, header, index)
    }

    if not roles & {*NUMBER_ROLES} and columns:
        if len(columns) == 1 and not tickers:
            return {"": {"close": next(iter(columns))}}
        if tickers and len(set(columns.values())) == len(columns):
            return {name: {"close": index} for index, name in columns.items()}

    listed = ", ".join(list(filter(None, header.names))[:12])
    garbled = "" if listed.isascii() else " If those names look garbled, set --encoding."
    raise NoPrices(
        f"{sheet.place}, row {max(header.position, 0) + 1}: none of the columns ({listed}) is a "
        f"closing price. If one is, name it with --columns close=NAME.{garbled}"
    )
