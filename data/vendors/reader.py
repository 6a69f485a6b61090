"""A sheet into each symbol's quotes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from walkcast.data.bars import Bars
from walkcast.data.cleaning import Quotes, StartsLater, clean
from walkcast.data.errors import InputError
from walkcast.data.settings import DataSettings
from walkcast.data.tables.numbers import Parsed, parse_columns
from walkcast.data.tables.sheet import Column, Sheet
from walkcast.data.vendors.layout import Layout, NoPrices, find_layout
from walkcast.data.vendors.rows import Rows, find_rows
from walkcast.data.vendors.vocabulary import PRICE_ROLES
from walkcast.data.wording import day, tally

Pending = list[tuple[str, Callable[[], Bars]]]
SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def read_sheets(sheets: list[Sheet], stem: str | None, settings: DataSettings) -> Pending:
    """Each symbol with a way to get its bars, so that one symbol's fault spares the others.

    A table of one symbol is named `stem`, or after its sheet if several sheets hold prices.
    """
    layouts, refusals = [], []
    for sheet in sheets:
        try:
            layouts.append((sheet, find_layout(sheet, settings)))
        except NoPrices as refusal:
            refusals.append(refusal)
    if not layouts:
        raise refusals[0]

    guessed = [each for each in layouts if each[1].notes]
    if len(guessed) < len(layouts):
        layouts = [each for each in layouts if not each[1].notes]

    pending = []
    for sheet, layout in layouts:
        name = stem if len(layouts) == 1 else sheet.name
        pending += _Reading.of(sheet, layout, settings).symbols(name)
    return pending


@dataclass(frozen=True, eq=False)
class _Reading:
    """A sheet whose conventions are settled. `numbers` covers the wanted rows."""

    sheet: Sheet
    layout: Layout
    rows: Rows
    numbers: dict[int, Parsed]
    settings: DataSettings

    @classmethod
    def of(cls, sheet: Sheet, layout: Layout, settings: DataSettings) -> "_Reading":
        rows = find_rows(sheet, layout, settings)

        def column(index: int) -> Column:
            return sheet.column(index, layout.header.names[index], rows.positions[rows.wanted])

        used = layout.used()
        unused = sorted({*range(len(sheet.cells))} - {*used, layout.date, layout.symbol})
        parsed = parse_columns(sheet, [*map(column, used)], map(column, unused), settings.decimal)
        return cls(sheet, layout, rows, dict(zip(used, parsed, strict=True)), settings)

    def symbols(self, stem: str | None) -> Pending:
        found = [
            (across or down, partial(self.bars, fields=fields, at=at))
            for across, fields in self.layout.series.items()
            for down, at in self._row_groups().items()
        ]
        if len(found) == 1:
            found = [(stem or found[0][0] or "data", found[0][1])]
        return [(symbol, partial(read, symbol)) for symbol, read in found]

    def _row_groups(self) -> dict[str, np.ndarray]:
        """Each symbol's places among the wanted rows."""
        wanted = self.rows.wanted
        if self.layout.symbol is None or len(self.layout.series) > 1:
            return {"": np.arange(wanted.sum())}

        index = self.layout.symbol
        column = self.sheet.column(index, self.layout.header.names[index], self.rows.positions)
        text = column.text
        if self.sheet.name:
            # A workbook merges the cells that share a symbol, which leaves it in the first alone.
            text = pc.fill_null_forward(pc.if_else(pc.equal(text, ""), None, text)).fill_null("")
        coded = text.dictionary_encode()
        codes, names = coded.indices.to_numpy()[wanted], coded.dictionary.to_pylist()
        if len(set(names) - {""}) <= 1:
            return {max(names): np.arange(len(codes))}

        places = pd.Series(codes).groupby(codes).indices
        if "" in names and names.index("") in places:
            blank = np.flatnonzero(wanted)[places[names.index("")][0]]
            raise InputError(f"{column.cite(blank)} names no symbol. Fill the cell.")
        return {name: places.get(code, codes[:0]) for code, name in enumerate(names) if name}

    def bars(self, symbol: str, fields: dict[str, int], at: np.ndarray) -> Bars:
        if not len(at):
            raise StartsLater(symbol, self.settings)
        days = self._days[at]
        priced = self._priced(fields, at)
        if not priced.any() and not self.rows.wanted.all():
            raise StartsLater(symbol, self.settings)

        # Beside other symbols, the blanks before a listing are no dropped rows.
        listed = (
            days >= days[priced].min() if priced.any() and len(self.layout.series) > 1 else True
        )
        notes = tally(days[~priced & listed], "row", "without a close dropped")

        at = at[priced][np.argsort(days[priced], kind="stable")]
        values = {role: self.numbers[index].at(at) for role, index in fields.items()}
        self._refuse_percentages(fields, at)
        repeats = self._repeats(at, values)
        notes += tally(self._days[at[repeats]], "repeated row", "dropped")

        quotes = Quotes(
            self._days[at[~repeats]], {role: each[~repeats] for role, each in values.items()}
        )
        bars = clean(symbol, quotes, self.settings)
        notes = (*self.layout.notes, *self.rows.notes, *notes, *bars.notes)
        return replace(bars, notes=notes, reading=self._described(fields))

    @cached_property
    def _days(self) -> np.ndarray:
        return self.rows.days[self.rows.wanted]

    @cached_property
    def _positions(self) -> np.ndarray:
        return self.rows.positions[self.rows.wanted]

    def _priced(self, fields: dict[str, int], at: np.ndarray) -> np.ndarray:
        """A holiday row has no close, or only words where the prices would be."""
        close = self.numbers[fields["close"]]
        priced = ~np.isnan(close.values[at])
        others = [self.numbers[fields[role]] for role in PRICE_ROLES[:3] if role in fields]
        if not close.bad[at].any() or not others:
            return priced | close.bad[at]
        digits = [each.column.take(at).matches(r"\d") for each in [close, *others]]
        return priced | (close.bad[at] & np.any(digits, axis=0))

    def _refuse_percentages(self, fields: dict[str, int], at: np.ndarray) -> None:
        column = self.numbers[fields["close"]].column.take(at)
        percent = column.matches("%")
        if percent.any():
            raise InputError(
                f"{column.cite(int(percent.argmax()))} is a percentage, not a price. "
                "Name the price with --columns close=NAME."
            )

    def _repeats(self, at: np.ndarray, values: dict[str, np.ndarray]) -> np.ndarray:
        """Which rows repeat the one before. Two different bars for one date are refused."""
        days = self._days[at]
        repeats = np.r_[False, days[1:] == days[:-1]][: len(at)]
        later = np.flatnonzero(repeats)
        if not len(later):
            return repeats

        table = np.column_stack(list(values.values()))
        same = np.isclose(table[later], table[later - 1], rtol=1e-12, atol=0, equal_nan=True)
        clashes = later[~same.all(axis=1)]
        if not len(clashes):
            return repeats

        pair = at[[clashes[0] - 1, clashes[0]]]
        first, second = self._positions[pair]
        start = f"{self.sheet.place}, rows {first + 1} and {second + 1}"
        times = set(self.rows.times[self.rows.wanted][pair])
        clock = self.layout.clock
        if len(times) > 1 or (
            clock and self.sheet.row(first)[clock] != self.sheet.row(second)[clock]
        ):
            raise InputError(
                f"{start} are intraday bars of {day(days[clashes[0]])}. Export daily or weekly "
                "bars, or if the dates were misread, set --date-format."
            )
        raise InputError(
            f"{start} are two different bars for {day(days[clashes[0]])}. Delete one, or if they "
            "belong to two symbols, name that column with --columns symbol=NAME."
        )

    def _described(self, fields: dict[str, int]) -> tuple[str, ...]:
        header = self.layout.header
        roles = {"date": self.layout.date, **fields}
        columns = (f"{role} = {header.names[index] or index + 1}" for role, index in roles.items())
        source = self.sheet.place
        if header.position >= 0:
            source += f", header on row {header.position + 1}"
        if self.sheet.separator:
            source += f", cells between {SEPARATOR_NAMES[self.sheet.separator]}"
        decimal = "point" if self.numbers[fields["close"]].decimal == "." else "comma"
        return source, ", ".join(columns), f"dates {self.rows.spelling}, decimal {decimal}"
