"""One call's answer."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Signals:
    """`table` has today's signals, and `orders` those followed, if positions were given.

    `record` sets each model's issued forecasts beside its backtest. `forecasts` and `weights` are
    the backtest's tables up to today, in the state's own total-return prices. `failures` say why
    a symbol or model has no signal; `page` is None for a day that the state has passed.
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


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    dates = {name: table[name].dt.strftime("%Y-%m-%d") for name in table.select_dtypes("datetime")}
    return table.assign(**dates).astype(object).where(table.notna(), None).to_dict("records")
