"""The journal, to which rows are only ever added.

A row's `kind` is `live` if it was issued before its next session had closed, `as-of` if it was
issued for a past day, and `back-filled` if it is of a day on which nothing was issued.
"""

import numpy as np
import pandas as pd

from walkcast.daily.replay import ACTIONABLE, COLUMNS, KEY, NO_ACTION, PRICES, Replay, flat_if_empty
from walkcast.data.calendars import last_finished_session

LIVE, AS_OF, BACK_FILLED = "live", "as-of", "back-filled"
ROW = [*KEY, "origin"]
JOURNAL = [*(name for name in COLUMNS if name != "status"), "basis", "kind", "written"]


def extended(journal: pd.DataFrame, replay: Replay, now: pd.Timestamp) -> pd.DataFrame:
    """The journal with the days that were missed, and today's signals unless it has them."""
    today = replay.signals[replay.signals["status"].isin(ACTIONABLE)]
    kinds = {
        symbol: LIVE if own.last >= last_finished_session(own.bars, now) else AS_OF
        for symbol, own in replay.intake.seen.items()
    }
    parts = [
        _missed(journal, today, replay).assign(kind=BACK_FILLED),
        _news(journal, today.assign(kind=today["symbol"].map(kinds))),
    ]
    new = pd.concat(parts).sort_values("origin", kind="stable")
    new = new.assign(basis=replay.plan.own.basis, written=f"{now:%Y-%m-%dT%H:%M:%SZ}")[JOURNAL]
    new = new.astype({"origin": "M8[us]", "action": "str", "kind": "str", "weight": float})
    if journal.empty:
        return new.reset_index(drop=True)
    return pd.concat([journal, new], ignore_index=True) if len(new) else journal


def _news(journal: pd.DataFrame, today: pd.DataFrame) -> pd.DataFrame:
    """A signal is issued again if it has changed, as when a symbol was added the same day."""
    if journal.empty:
        return today
    recent = journal[journal["origin"] >= today["origin"].min()].drop_duplicates(ROW, keep="last")
    before = today[ROW].merge(recent, "left", ROW)

    def figures(rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([rows["weight"], rows["forecast"] / rows["close"]])

    same = np.isclose(figures(today), figures(before), rtol=0, atol=1e-9, equal_nan=True)
    return today[~same.all(axis=1) | (today["action"].to_numpy() != before["action"].to_numpy())]


def _missed(journal: pd.DataFrame, today: pd.DataFrame, replay: Replay) -> pd.DataFrame:
    """Earlier origins without a row. Those of a signal that is held up today wait with it."""
    seen, table = replay.intake.seen, replay.forecasts
    table = table[table["origin"] >= min(own.since for own in seen.values())]
    rows = table.merge(today[[*KEY, "origin"]], on=KEY, suffixes=("", " today"))
    since = rows["symbol"].map({symbol: own.since for symbol, own in seen.items()})
    rows = rows[
        (rows["origin"] >= since.astype("M8[us]")) & (rows["origin"] < rows["origin today"])
    ]
    if not journal.empty:
        known = rows[ROW].merge(journal[ROW].drop_duplicates(), "left", ROW, indicator=True)
        rows = rows[(known["_merge"] == "left_only").to_numpy()]
    if rows.empty:
        return today.iloc[:0]

    quoted = pd.concat({symbol: own.quoted for symbol, own in seen.items()})
    real = quoted.reindex(pd.MultiIndex.from_frame(rows[["symbol", "origin"]])).to_numpy()
    following = {
        symbol: pd.Series(own.bars.dates[1:], own.bars.dates[:-1]) for symbol, own in seen.items()
    }
    session = pd.concat(following).reindex(pd.MultiIndex.from_frame(rows[["symbol", "origin"]]))
    scaled = {name: rows[name] * real / rows["close"] for name in PRICES} | {"close": real}
    return _with_decisions(rows.assign(**scaled, session=session.to_numpy()), replay)


def _with_decisions(rows: pd.DataFrame, replay: Replay) -> pd.DataFrame:
    if not replay.trading.portfolios:
        return rows.assign(action=NO_ACTION)

    tables = replay.trading.tables()
    weights = tables["weights"].rename(columns={"date": "origin"})
    fills = tables["fills"].rename(columns={"decided": "origin"})
    ordered = fills[fills["reason"].isin(["rebalance", "order"])].groupby(ROW)["size"].sum()
    rows = rows.merge(weights[[*ROW, "weight"]], "left", ROW).join(ordered, on=ROW)
    cases = [rows["weight"].isna(), rows["size"] > 0, rows["size"] < 0]
    action = pd.Series(np.select(cases, [NO_ACTION, "buy", "sell"], "hold"), rows.index)
    return rows.assign(action=flat_if_empty(action, rows["weight"]))
