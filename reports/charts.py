"""Plotly figures as plain dicts, and their compact form in a page."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, ClassVar

import numpy as np
import pandas as pd

Trace = dict[str, Any]

BLUE = "#2563c9"
ORANGE = "#d9822b"
GREEN = "#1a8754"
RED = "#c8372d"
GREY = "#98a2b0"
INK = "#2b3442"
ARRAYS = (np.ndarray, pd.Series, pd.Index)


@dataclass(frozen=True)
class Figure:
    """Plotly's `data` and `layout`. Arrays may be numpy's or pandas', and text may be anyone's."""

    traces: Sequence[Trace]
    layout: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Chart:
    """One figure, or one for each choice of the controls named in `by`, keyed by a tuple."""

    kind: ClassVar[str] = "chart"

    title: str
    figures: Figure | Mapping[Any, Figure]
    caption: str = ""
    by: tuple[str, ...] = ()
    wide: bool = False

    @property
    def views(self) -> Mapping[Any, Figure]:
        return {(): self.figures} if isinstance(self.figures, Figure) else self.figures

    @property
    def keys(self) -> list[tuple[Any, ...]]:
        return list(self.views)


def line(name: str, x: Any, y: Any, colour: str | None = None, **style: Any) -> Trace:
    pen = {"width": 1.7} | ({"color": colour} if colour else {}) | style.pop("line", {})
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": pen} | style


def points(name: str, x: Any, y: Any, colour: str | None = None, **style: Any) -> Trace:
    dot = {"size": 8} | ({"color": colour} if colour else {}) | style.pop("marker", {})
    trace = {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": dot}
    return trace | style


def bars(name: str, x: Any, y: Any, colour: str = BLUE, **style: Any) -> Trace:
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour}} | style


def heatmap(x: Sequence[str], y: Sequence[str], z: np.ndarray, digits: str, **style: Any) -> Trace:
    """A coloured table, with each value written in its cell."""
    cells = {"type": "heatmap", "x": x, "y": y, "z": z.round(4), "xgap": 2, "ygap": 2}
    labels = {"texttemplate": f"%{{z:{digits}}}", "hoverinfo": "skip", "showscale": False}
    return cells | labels | style


def axis(title: str = "", digits: str = "", **options: Any) -> dict[str, Any]:
    """`digits` is a d3 format such as `.1%`."""
    formats = {"tickformat": digits, "hoverformat": digits} if digits else {}
    return {"title": {"text": title}} | formats | options


def level(y: float) -> list[dict[str, Any]]:
    """The `shapes` of a layout with a dotted line across it."""
    pen = {"color": INK, "width": 1, "dash": "dot"}
    return [{"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y, "line": pen}]


def view_key(key: Sequence[Any]) -> str:
    return json.dumps([str(part) for part in key], separators=(",", ":"), ensure_ascii=False)


def pack(charts: Sequence[Chart]) -> str:
    """JSON for a script element. Each distinct array, style and layout is stored once, in `pool`.

    A view is its layout followed by its traces, and a trace is its style and its arrays by name.
    """
    pool: dict[str, int] = {}

    def stored(value: Any) -> int:
        return pool.setdefault(json.dumps(value, separators=(",", ":")), len(pool))

    def packed(trace: Trace) -> list[Any]:
        arrays = {name: value for name, value in trace.items() if isinstance(value, ARRAYS)}
        style = {name: value for name, value in trace.items() if name not in arrays}
        return [stored(_plain(style)), {name: stored(_array(a)) for name, a in arrays.items()}]

    views = [
        {
            view_key(key): [stored(_plain(figure.layout)), *map(packed, figure.traces)]
            for key, figure in chart.views.items()
        }
        for chart in charts
    ]
    text = f'{{"charts":{json.dumps(views, separators=(",", ":"))},"pool":[{",".join(pool)}]}}'
    return text.replace("<", "\\u003c")


def _array(values: Any) -> Any:
    """Numbers become `n` and dates `d`, followed by the base64 of float32 values or days."""
    values = np.asarray(values)
    if values.ndim != 1 or values.dtype.kind not in "fiuM":
        return _plain(values.tolist())
    kind = "n"
    if values.dtype.kind == "M":
        kind, values = "d", (values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return kind + base64.b64encode(values.astype("<f4").tobytes()).decode()


def _plain(value: Any) -> Any:
    """JSON's own types, with text escaped: plotly reads a subset of HTML in its labels."""
    if isinstance(value, str):
        return escape(value, quote=False)
    if isinstance(value, dict):
        return {k: v if k == "hovertemplate" else _plain(v) for k, v in value.items()}
    if isinstance(value, (list, tuple, *ARRAYS)):
        return [_plain(item) for item in value]
    if isinstance(value, (float, np.floating)):
        return float(f"{value:.7g}") if np.isfinite(value) else None
    if isinstance(value, (pd.Timestamp, np.datetime64)):
        return None if pd.isna(value) else str(pd.Timestamp(value).date())
    return value.item() if isinstance(value, np.generic) else value
