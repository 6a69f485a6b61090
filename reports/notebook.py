"""How results look in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd

SHARES = ("direction", "always_up", "coverage", "return")


def in_notebook(headline: str, lines: Iterable[str], table: pd.DataFrame | None = None) -> str:
    words = f"<h4>{escape(headline)}</h4>" + "".join(f"<p>{escape(line)}</p>" for line in lines)
    if table is None:
        return words

    def cell(value: object, column: str) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, float):
            return format(value, ".1%" if column.endswith(SHARES) else ".4f")
        return str(value)

    cells = {name: [cell(value, name) for value in table[name].astype(object)] for name in table}
    return words + pd.DataFrame(cells).to_html(index=False)
