"""From target weights and the shares held to whole shares to trade, at real prices."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from walkcast.daily.replay import ACTIONABLE, COLUMNS, NO_ACTION, Replay
from walkcast.data import InputError, read_table

FOREIGN = "not in the run"
ORDERS = [*COLUMNS, "held", "target", "trade"]
SPELLINGS = {
    "symbol": ["symbol", "ticker"],
    "shares": ["shares", "quantity", "qty", "held", "position", "size"],
}


def read_positions(file: str, decimal: str | None) -> pd.Series:
    """Signed shares by symbol. Several rows of one symbol are lots, and add up."""
    table = read_table(file, SPELLINGS)
    if not len(table):
        return pd.Series([], pd.Index([], dtype="str"), float)

    symbols, shares = table.text("symbol"), table.numbers("shares", decimal)
    for row in shares.index[~np.isfinite(shares) | (symbols.fillna("") == "")]:
        raise InputError(f"{file}, row {row}: give a symbol and its number of shares.")
    return shares.groupby(symbols).sum()


def orders(replay: Replay, positions: pd.Series, equity: float) -> tuple[pd.DataFrame, list[str]]:
    """The followed model's signals with `held`, `target` and `trade`, and warnings."""
    currencies = {bars.currency for bars in replay.intake.bars.values()} - {None}
    if len(currencies) > 1:
        named = " and ".join(sorted(map(str, currencies)))
        raise InputError(f"One --equity cannot size orders in {named}. Keep a state per currency.")

    model, horizon = replay.plan.followed()
    signals, settings = replay.signals, replay.plan.settings.trading
    rows = signals[(signals["model"] == model) & (signals["horizon"] == horizon)]
    rows = rows.set_index("symbol")
    positions = _respelt(positions, {symbol.upper(): symbol for symbol in rows.index})
    held, price = positions.reindex(rows.index, fill_value=0.0), rows["close"]
    active = rows["status"].isin(ACTIONABLE) & rows["weight"].notna()

    # As in the backtest, a position that is near enough is left alone while its target stands.
    share, tolerance = held * price / equity, settings.rebalance_tolerance
    near = (share - rows["weight"]).abs() <= tolerance * rows["weight"].abs()
    near |= (share - rows["held"]).abs() <= tolerance * rows["held"].abs()
    stays = ~active | (near & (rows["action"] == "hold"))
    wanted = (rows["weight"] * equity / price).mask(stays, held)

    target, warnings = _funded(wanted, held, price, settings.max_gross * equity)
    trade = (_whole(_whole(target) - held)).mask(target == 0, -held).mask(stays, 0.0)
    if settings.max_volume_share:
        most = _whole(settings.max_volume_share * _volumes(replay).reindex(rows.index) / price)
        if len(cut := rows.index[trade.abs() > most]):
            warnings.append(f"Orders are cut to max_volume_share of the last bar: {_all(cut)}.")
        trade = trade.clip(-most, most)

    trade = trade.where(active) + 0.0
    action = np.select([trade > 0, trade < 0, active], ["buy", "sell", "hold"], NO_ACTION)
    rows = rows.assign(held=held, target=held + trade, trade=trade, action=action)

    foreign = positions[~positions.index.isin(rows.index) & (positions != 0)]
    if len(foreign):
        warnings.append(f"Held but not in the run, so left alone: {_all(foreign.index)}.")
        others = foreign.to_frame("held").assign(status=FOREIGN, action=NO_ACTION)
        rows = pd.concat([rows, others.assign(model=model, horizon=horizon)])
    return rows.rename_axis("symbol").reset_index()[ORDERS], warnings


def _respelt(positions: pd.Series, spellings: Mapping[str, str]) -> pd.Series:
    """In the run's own letter case."""
    exact = set(spellings.values())
    symbols = [s if s in exact else spellings.get(s.upper(), s) for s in positions.index]
    return positions.groupby(pd.Index(symbols, dtype="str")).sum()


def _funded(
    wanted: pd.Series, held: pd.Series, price: pd.Series, limit: float
) -> tuple[pd.Series, list[str]]:
    """Purchases get only the room that the positions which stay have left."""
    kept = np.minimum(wanted.abs(), held.abs()).where(wanted * held > 0, 0.0)
    added = wanted.abs() - kept
    room, cost = max(limit - (kept * price).sum(), 0), (added * price).sum()
    if cost <= room + 1e-9 * limit:
        return wanted, []
    warning = (
        f"Purchases are cut to {room / cost:.0%}, as other positions hold the rest of the equity."
    )
    return np.sign(wanted) * (kept + added * room / cost), [warning]


def _volumes(replay: Replay) -> pd.Series:
    """The money traded on each symbol's last bar."""
    lasts = {symbol: bars.frame.iloc[-1] for symbol, bars in replay.intake.bars.items()}
    return pd.Series({s: bar["volume"] * bar["unadjusted"] for s, bar in lasts.items()}).fillna(0)


def _whole(shares: pd.Series) -> pd.Series:
    return np.trunc(shares.round(6))


def _all(symbols: pd.Index) -> str:
    return ", ".join(symbols)
