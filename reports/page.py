"""The frame of every page: a verdict, then tables and charts, in one file that opens offline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from walkcast.reports.charts import Chart, pack, view_key
from walkcast.reports.columns import TONES, Column, column

TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Table:
    """The named columns of `frame`, or all of them.

    With `by`, only the rows that match those controls show. With `picks`, a click on a row sets
    those controls.
    """

    kind: ClassVar[str] = "table"

    title: str
    frame: pd.DataFrame
    columns: Sequence[str | Column] = ()
    caption: str = ""
    by: tuple[str, ...] = ()
    picks: tuple[str, ...] = ()
    wide: bool = True

    @cached_property
    def heads(self) -> list[Column]:
        shown = self.columns or [str(name) for name in self.frame if name not in self.by]
        return [column(head) if isinstance(head, str) else head for head in shown]

    @property
    def groups(self) -> list[tuple[str, int]]:
        runs = groupby(head.group for head in self.heads)
        groups = [(group, len(list(members))) for group, members in runs]
        return groups if any(group for group, _ in groups) else []

    @property
    def keys(self) -> list[tuple[Any, ...]]:
        names = self.by or self.picks
        if not names:
            return [()] * len(self.frame)
        return list(zip(*(self.frame[name].tolist() for name in names), strict=True))

    def holds_text(self, head: Column) -> bool:
        return not pd.api.types.is_numeric_dtype(self.frame[head.name])

    def rows(self) -> Iterator[tuple[str, Markup]]:
        cells = zip(*map(self._cells, self.heads), strict=True)
        for key, row in zip(self.keys, cells, strict=True):
            yield view_key(key), Markup("").join(row)

    def _cells(self, head: Column) -> list[Markup]:
        texts = [head.text(value) for value in self.frame[head.name].tolist()]
        if head.digits == "badge":
            badge = Markup('<td class="text"><span class="badge {}">{}</span></td>')
            return [badge.format(TONES.get(text, "faint"), text) for text in texts]
        opening = Markup('<td class="text">' if self.holds_text(head) else "<td>")
        return [opening + text + Markup("</td>") for text in texts]


Block = Chart | Table


@dataclass(frozen=True)
class Tab:
    title: str
    blocks: Sequence[Block]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    """`tone` is good, plain, unsure or bad. `blocks` always show, and `tabs` one at a time.

    A control appears for each name in a block's `by`, and `selected` gives its first value.
    `links` maps a label to a relative address.
    """

    title: str
    headline: str
    lines: Sequence[str] = ()
    tone: str = "plain"
    facts: Sequence[str] = ()
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    tabs: Sequence[Tab] = ()
    selected: Mapping[str, Any] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)


def render_page(page: Page, template: str = "page.html", **context: Any) -> str:
    """The HTML. A template of your own extends page.html and gets `context`."""
    blocks = [*page.blocks, *(block for tab in page.tabs for block in tab.blocks)]
    charts = [block for block in blocks if isinstance(block, Chart)]
    return (
        _environment()
        .get_template(template)
        .render(
            page=page,
            controls=_controls(blocks, page.selected),
            figures=Markup(pack(charts)),
            plotly=_plotly() if charts else "",
            style=_verbatim(TEMPLATES / "page.css"),
            script=_verbatim(TEMPLATES / "page.js"),
            **context,
        )
    )


def _controls(blocks: Sequence[Block], selected: Mapping[str, Any]) -> dict[str, dict[str, bool]]:
    """Each control's values, and whether each is the one selected."""
    controls: dict[str, dict[str, bool]] = {name: {} for name in selected}
    for block in blocks:
        for key in block.keys if block.by else ():
            for name, value in zip(block.by, key, strict=True):
                controls.setdefault(name, {})[str(value)] = str(value) == str(selected.get(name))
    return {name: values for name, values in controls.items() if values}


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _plotly() -> Markup:
    """plotly.js as it ships with plotly, whose Python side is slow to import and not needed."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return _verbatim(Path(spec.origin).parent / "package_data" / "plotly.min.js")


def _verbatim(path: Path) -> Markup:
    return Markup(path.read_text(encoding="utf-8"))
