"""Tables to standard output; notes and failures to standard error."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

    from walkcast.reports import Verdict

MOST_NOTES = 12
PERCENTAGES = ("direction", "always_up", "coverage", "return", "drawdown", "weight")
HEADINGS = {"raw_theil_u": "raw_u", "total_return": "return", "raw_total_return": "raw_return"}


def say(label: str, lines: Sequence[str], most: int = MOST_NOTES) -> None:
    for line in lines[:most]:
        click.echo(f"{label}: {_printable(line)}", err=True)
    if len(lines) > most:
        click.echo(f"{label}: {len(lines) - most} more are in run.json.", err=True)


def show_table(table: "pd.DataFrame") -> None:
    columns = []
    for name, values in table.items():
        cells = [str(name), *(_cell(str(name), value) for value in values.astype(object))]
        align = str.rjust if values.dtype.kind in "fiu" else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    for row in zip(*columns, strict=True):
        click.echo("  ".join(row).rstrip())


def show_summary(summary: "pd.DataFrame") -> None:
    """Errors, and below them trading, so that each table fits a terminal."""
    keys = [name for name in ("run", "model", "horizon") if name in summary]
    money = [name for name in summary if name.endswith(("return", "sharpe", "trading"))]
    errors = summary.dropna(subset="verdict").drop(columns=money)
    show_table(errors.rename(columns=HEADINGS))
    if money:
        click.echo()
        show_table(summary[keys + money].rename(columns=HEADINGS))


def show_verdict(verdict: "Verdict") -> None:
    click.echo()
    click.secho(textwrap.fill(_printable(verdict.headline), 100), bold=True)
    show_lines(verdict.lines)


def show_lines(lines: Sequence[str]) -> None:
    for line in lines:
        click.echo(textwrap.fill(_printable(line), 100, break_on_hyphens=False))


def _cell(column: str, value: Any) -> str:
    import pandas as pd

    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    if not isinstance(value, float):
        return _printable(str(value))
    if column.endswith(PERCENTAGES):
        return f"{value:.1%}"
    if column.endswith("sharpe") or abs(value) >= 100:
        return f"{value:.2f}"
    return f"{value:.4f}" if abs(value) >= 0.01 or column.endswith("_p") else f"{value:.3g}"


def _printable(text: str) -> str:
    """A symbol or file name cannot send control codes to the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
