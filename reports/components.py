"""The page of `walkcast decompose`."""

from typing import Any

import pandas as pd

from walkcast.reports.charts import BLUE, INK, Chart, Figure, axis, line
from walkcast.reports.page import Page, render_page
from walkcast.reports.verdict import count

ROW_HEIGHT = 115


def render_components(symbol: str, method: str, components: pd.DataFrame) -> str:
    """Each column of `components`, which is indexed by date, drawn below their sum."""
    dates = pd.DatetimeIndex(components.index)
    series = [("sum", components.sum(axis=1), INK)]
    series += [(str(name), values, BLUE) for name, values in components.items()]

    traces = []
    layout: dict[str, Any] = {
        "grid": {"rows": len(series), "columns": 1, "ygap": 0.15},
        "height": 60 + ROW_HEIGHT * len(series),
        "hovermode": "x unified",
        "hoversubplots": "axis",
        "showlegend": False,
    }
    for row, (name, values, colour) in enumerate(series, 1):
        number = "" if row == 1 else row
        traces.append(line(name, dates, values, colour, yaxis=f"y{number}", line={"width": 1.3}))
        layout[f"yaxis{number}"] = axis(name, nticks=4)

    return render_page(
        Page(
            title=f"Components of {symbol}",
            headline=f"{method.upper()} splits the series into "
            f"{count(components.shape[1], 'component')}.",
            lines=[
                "Within a decomposed window, each point of a component depends on the bars after "
                "it too. That makes the curves look easier to forecast than they are, so the "
                "models decompose afresh at every origin, from past bars only."
            ],
            facts=[f"{dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}", count(len(dates), "bar")],
            blocks=[Chart("Components", Figure(traces, layout), wide=True)],
        )
    )
