"""One call's answer."""

import json
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from walkcast.reports.signals import headline


@dataclass(frozen=True, eq=False, repr=False)
class Signals:
    """`table` has today's signals, and `orders` those followed, if positions were given.

    `record` sets each model's issued forecasts beside its backtest. `forecasts` and `weights` are
    the backtest's tables up to today, in the state's own total-return prices. `failures` say why
    a symbol or model has no signal; `page` is None for a day that the state has passed.
    `followed` is the model and horizon of the orders, unless those have yet to be chosen.
    """

    table: pd.DataFrame
    orders: pd.DataFrame | None
    record: pd.DataFrame
    journal: pd.DataFrame
    forecasts: pd.DataFrame
    weights: pd.DataFrame
    notes: list[str]
    warnings: list[str]
    failures: list[str]
    page: Path | None
    followed: tuple[str, int] | None

    def to_json(self) -> str:
        content = {
            "signals": _rows(self.table),
            "orders": None if self.orders is None else _rows(self.orders),
            "record": _rows(self.record),
            "notes": self.notes,
            "warnings": self.warnings,
            "failures": self.failures,
        }
        return json.dumps(content, indent=1, allow_nan=False)

    def __repr__(self) -> str:
        table = self.table if self.orders is None else self.orders
        return "\n".join([table.to_string(index=False, na_rep=""), *self.warnings, *self.failures])

    def _repr_html_(self) -> str:
        def section(title: str, table: pd.DataFrame) -> str:
            used = table.dropna(axis="columns", how="all")
            cells = used.to_html(index=False, na_rep="", float_format="{:.6g}".format)
            return f"<h5>{title}</h5>{cells}"

        tables = {"Orders": self.orders, "Signals": self.table, "Record": self.record}
        return (
            f"<h4>{escape(headline(self.table, self.followed))}</h4>"
            + "".join(f"<p><b>{escape(line)}</b></p>" for line in [*self.failures, *self.warnings])
            + "".join(section(title, table) for title, table in tables.items() if table is not None)
            + "".join(f"<p>{escape(line)}</p>" for line in self.notes)
        )


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    dates = {name: table[name].dt.strftime("%Y-%m-%d") for name in table.select_dtypes("datetime")}
    return table.assign(**dates).astype(object).where(table.notna(), None).to_dict("records")
