"""Finding a price table's header among titles and summaries."""

from dataclasses import dataclass

from walkcast.data.tables.dates import looks_like_date
from walkcast.data.tables.sheet import Sheet
from walkcast.data.tables.table import fold
from walkcast.data.vendors.vocabulary import NUMBER_ROLES, roles_of, split_name

TICKER_LABELS = {"ticker", "tickers", "symbol", "symbols"}


@dataclass(frozen=True)
class Header:
    """Each column's name and, where the header gives one, its symbol. Bars start at `body`."""

    position: int
    body: int
    names: list[str]
    symbols: list[str]


def is_dated(row: list[str]) -> bool:
    return any(map(looks_like_date, row))


def named_roles(row: list[str]) -> set[str]:
    return {role for cell in row for role in roles_of(cell)}


def find_header(sheet: Sheet) -> Header | None:
    position = _header_position(sheet)
    if position is None:
        return None

    names = sheet.row(position)
    fields = [index for index, name in enumerate(names) if roles_of(name).keys() & NUMBER_ROLES]
    for beside in (position + 1, position - 1):
        if 0 <= beside < len(sheet) and (symbols := _symbols(sheet.row(beside), names, fields)):
            if len(set(symbols) - {""}) > 1:
                names = [names[0], *_unmerged(names[1:])]
            return Header(position, max(position, beside) + 1, names, symbols)
    return Header(position, position + 1, *_joined_names(names))


def _header_position(sheet: Sheet) -> int | None:
    """The first row to name a date and a close, or else the likeliest row just above dates."""
    rows = []
    for position, row in enumerate(sheet.head()):
        roles = named_roles(row)
        if "date" in roles and roles & {"close", "adjusted"} and not is_dated(row):
            return position
        rows.append((position, row))

    rows = [(position, row) for position, row in rows if any(row)]
    dated = [is_dated(row) for _, row in rows]
    merits = {}
    for at, (position, row) in enumerate(rows):
        below = next((rows[near][1] for near in range(at, len(rows))[:5] if dated[near]), None)
        if dated[at] or not any(row[1:]):
            continue
        roles = named_roles(row) - {"symbol", "name"}
        spans = below is not None and sum(map(bool, row[1:])) >= sum(map(bool, below[1:]))
        if spans or (below and roles) or "date" in roles:
            merits[position] = (below is not None, len(roles), spans)
    return max(merits, key=merits.__getitem__, default=None)


def _symbols(row: list[str], names: list[str], fields: list[int]) -> list[str] | None:
    """`row` as a symbol for each column, if it is the ticker row of a two-level header."""
    fields = [index for index in fields if index > 0]
    labelled = fold(row[0]) in TICKER_LABELS
    if row == names or is_dated(row) or not fields or not row[fields[0]]:
        return None
    if row[0] and not labelled and "date" not in roles_of(row[0]):
        return None

    cells = {row[index] for index in fields}
    repeated = len({names[index] for index in fields}) < len(fields)
    alike = len(cells) == 1 and (labelled or any(map(str.isalpha, row[fields[0]])))
    return ["", *_unmerged(row[1:])] if repeated or alike else None


def _unmerged(row: list[str]) -> list[str]:
    """A workbook merges the cells that share a label, which leaves it in the first alone."""
    labels = row[:1]
    for cell in row[1:]:
        labels.append(cell or labels[-1])
    return labels


def _joined_names(names: list[str]) -> tuple[list[str], list[str]]:
    """Part names such as `AAPL.Close`, when no column is a plain close."""
    blank = [""] * len(names)
    if named_roles(names) & {"close", "adjusted"}:
        return names, blank

    pairs = [None if roles_of(name) else split_name(name) for name in names]
    closing = {symbol for field, symbol in filter(None, pairs) if "close" in roles_of(field)}
    closing = {symbol for symbol in closing if symbol == symbol.upper() or _has_open(symbol, pairs)}
    closing -= {"PREV", "PREVIOUS", "PRE", "TIME", "DATE", "%"}
    split = [
        pair if pair and pair[1] in closing else (name, "")
        for name, pair in zip(names, pairs, strict=True)
    ]
    return [field for field, _ in split], [symbol for _, symbol in split]


def _has_open(symbol: str, pairs: list[tuple[str, str] | None]) -> bool:
    return any(own == symbol and "open" in roles_of(field) for field, own in filter(None, pairs))
