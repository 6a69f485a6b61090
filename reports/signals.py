"""The page of today's signals and their record. It has no charts, so it stays small."""

from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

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
STATUS_TONES = {"ok": "good", "failed": "bad", "stale": "bad", "waiting": "unsure"}


class SignalTable(Table):
    """Its statuses are coloured."""

    def _cells(self, head: Column) -> list[Markup]:
        if head.name != "status":
            return super()._cells(head)
        badge = Markup('<td class="text"><span class="badge {}">{}</span></td>')
        return [
            badge.format(STATUS_TONES.get(word, "plain"), word) for word in self.frame["status"]
        ]


def headline(signals: pd.DataFrame, followed: tuple[str, int] | None) -> str:
    """It counts the rows that orders follow. The other models' trades are nobody's to make."""
    rows = signals[_is_followed(signals, followed)] if followed else signals
    valid = rows[rows["session"].notna()]
    whose = f" for {followed[0]} at horizon {followed[1]}" if followed else ""
    if valid.empty:
        return f"No signal is valid{whose}."

    sessions = " and ".join(day(each) for each in sorted(set(valid["session"])))
    if not followed:
        return f"For {sessions}: {count(len(valid), 'signal')}, and no model chosen to follow."
    trades = int(valid["action"].isin(["buy", "sell"]).sum())
    lacking = f", {len(rows) - len(valid)} without a signal" * (len(valid) < len(rows))
    return (
        f"For {sessions}, {followed[0]} at horizon {followed[1]}: "
        f"{count(len(rows), 'symbol')}, {trades or 'none'} to buy or sell{lacking}."
    )


def render_signals(
    signals: pd.DataFrame,
    record: pd.DataFrame,
    facts: Sequence[str],
    warnings: Sequence[str],
    journal: str,
    followed: tuple[str, int] | None,
) -> str:
    """`journal` is the address of the journal, relative to the page."""
    stops = [name for name in ("stop", "take_profit") if signals[name].notna().any()]
    own = _is_followed(signals, followed)
    parts = {
        "Followed by orders": signals[own],
        "Other signals" if followed else "Signals": signals[~own],
    }
    tables = [
        SignalTable(title, rows, [*SIGNALS, *stops], "The replayed portfolio, at quoted prices.")
        for title, rows in parts.items()
        if len(rows)
    ]
    valid = tables[0].frame["session"].notna().any()
    caption = (
        "Live signals were issued before their session closed, and as-of ones for a past day. "
        "Scaled U is the error as a multiple of no change's: below 1 is better."
    )
    return render_page(
        Page(
            title="Signals",
            headline=headline(signals, followed),
            lines=["A signal holds for the session named, and for no later one."],
            tone="bad" if not valid else "unsure" if warnings else "plain",
            facts=[f"Bars up to {day(signals['origin'].max())}", *facts],
            warnings=warnings,
            blocks=[*tables, Table("Record", record, RECORD, caption)],
            links={"Journal": journal},
        )
    )


def _is_followed(signals: pd.DataFrame, followed: tuple[str, int] | None) -> pd.Series:
    model, horizon = followed or (None, None)
    return (signals["model"] == model) & (signals["horizon"] == horizon)
