"""The page of today's signals and their record. It has no charts, so it stays small."""

from collections.abc import Sequence

import pandas as pd

from walkcast.data.wording import count, day
from walkcast.reports.columns import Column, column
from walkcast.reports.page import Page, Table, render_page

SIGNALS: list[str | Column] = [
    *("symbol", "model", "horizon", "status", "action"),
    Column("weight", "Weight", ".1%", "The target, as a share of equity"),
    Column("session", "Valid for", help="The session at whose open the action is taken"),
    Column("origin", "Last bar"),
    *("close", "forecast", "raw", "trust", "lower", "upper"),
]
RECORD: list[str | Column] = [
    *("model", "horizon", "kind", "n", "scaled_u", "direction", "coverage"),
    column("total_return", help="Of the whole replay, after costs"),
    Column("hold_return", "Buy-and-hold", "+.1%"),
    "decay",
]


def render_signals(
    signals: pd.DataFrame,
    record: pd.DataFrame,
    facts: Sequence[str],
    warnings: Sequence[str],
    journal: str,
) -> str:
    """`journal` is the address of the journal, relative to the page."""
    valid = signals[signals["session"].notna()]
    headline = "No signal is valid."
    if len(valid):
        sessions = " and ".join(day(each) for each in sorted(set(valid["session"])))
        trades = int(valid["action"].isin(["buy", "sell"]).sum())
        headline = f"For {sessions}: {count(len(valid), 'signal')}, {trades} to buy or sell."

    stops = [name for name in ("stop", "take_profit") if signals[name].notna().any()]
    caption = (
        "Live signals were issued before their session closed, and as-of ones for a past day. "
        "Scaled U is the error as a multiple of no change's: below 1 is better."
    )
    return render_page(
        Page(
            title="Signals",
            headline=headline,
            lines=["A signal holds for the session named, and for no later one."],
            tone="bad" if valid.empty else "unsure" if warnings else "plain",
            facts=[f"Bars up to {day(signals['origin'].max())}", *facts],
            warnings=warnings,
            blocks=[
                Table("Signals", signals, [*SIGNALS, *stops], "Prices are as quoted."),
                Table("Record", record, RECORD, caption),
            ],
            links={"Journal": journal},
        )
    )
