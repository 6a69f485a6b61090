"""From target weights and the shares held to whole shares to trade, at real prices."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from walkcast.daily.levels import own_levels
from walkcast.daily.replay import ACTIONABLE, COLUMNS, NO_ACTION, Replay, flat_if_empty
from walkcast.daily.splits import NewShares
from walkcast.data import InputError, read_table

FOREIGN, SPLIT = "not in the run", "split"
ORDERS = [*COLUMNS, "held", "target", "trade"]
SPELLINGS = {
    "symbol": ["symbol", "ticker"],
    "shares": ["shares", "quantity", "qty", "held", "position", "size"],
}
DOUBTFUL, IMPLAUSIBLE = 1.02, 1.25
"""The positions' worth, as a multiple of what the equity allows."""


@dataclass(frozen=True)
class Orders:
    table: pd.DataFrame | None = None
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def read_positions(file: str, decimal: str | None) -> pd.Series:
    """Signed shares by symbol. Several rows of one symbol are lots, and add up."""
    table = read_table(file, SPELLINGS)
    if not len(table):
        return pd.Series([], pd.Index([], dtype="str"), float)

    symbols, shares = table.text("symbol"), table.numbers("shares", decimal)
    for row in shares.index[~np.isfinite(shares) | (symbols.fillna("") == "")]:
        raise InputError(f"{file}, row {row}: give a symbol and its number of shares.")
    return shares.groupby(symbols).sum()


def orders(replay: Replay, positions: pd.Series, equity: float, borrowed: bool) -> Orders:
    """The followed model's signals with `held`, `target` and `trade`."""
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

    # Across a split the holding is one of two numbers, and each sum takes the careful one.
    splits = {s: own.split for s, own in replay.intake.seen.items() if own.split and held[s]}
    ratio = pd.Series({s: own.ratio for s, own in splits.items()}, rows.index, float).fillna(1)
    rows["status"] = rows["status"].mask((ratio != 1) & rows["status"].isin(ACTIONABLE), SPLIT)
    rows["session"] = rows["session"].mask(rows["status"] == SPLIT)
    worth = (held.abs() * ratio.clip(upper=1) * price).sum()
    warnings = [] if borrowed else _check_equity(worth, equity, settings.max_gross)
    active = rows["status"].isin(ACTIONABLE) & rows["weight"].notna()

    # As in the backtest, a position that is near enough is left alone while its target stands.
    share, tolerance = held * price / equity, settings.rebalance_tolerance
    near = (share - rows["weight"]).abs() <= tolerance * rows["weight"].abs()
    near |= (share - rows["held"]).abs() <= tolerance * rows["held"].abs()
    stays = ~active | (near & (rows["action"] == "hold"))
    wanted = (rows["weight"] * equity / price).mask(stays, held)

    limit, dearest = settings.max_gross * equity, price * ratio.clip(lower=1)
    dearest = dearest.where(held.abs() * dearest <= limit, price * ratio.clip(upper=1))
    target, cuts = _funded(wanted, held, dearest, limit)
    warnings += cuts
    trade = (_whole(_whole(target) - held)).mask(target == 0, -held).mask(stays, 0.0)
    if settings.max_volume_share:
        most = _whole(settings.max_volume_share * _volumes(replay).reindex(rows.index) / price)
        if len(cut := rows.index[trade.abs() > most]):
            warnings.append(f"Orders are cut to max_volume_share of the last bar: {_all(cut)}.")
        trade = trade.clip(-most, most)

    trade = trade.where(active) + 0.0
    action = np.select([trade > 0, trade < 0, active], ["buy", "sell", "hold"], NO_ACTION)
    levels = own_levels(rows, held, held + trade, settings)
    rows = rows.assign(held=held, target=held + trade, trade=trade, action=action, **levels)
    rows["action"] = flat_if_empty(rows["action"], held)

    foreign = positions[~positions.index.isin(rows.index) & (positions != 0)]
    if len(foreign):
        warnings.append(f"Held but not in the run, so left alone: {_all(foreign.index)}.")
        others = foreign.to_frame("held").assign(status=FOREIGN, action=NO_ACTION)
        rows = pd.concat([rows, others.assign(model=model, horizon=horizon)])
    failures = [_withheld(symbol, split, held[symbol]) for symbol, split in splits.items()]
    return Orders(rows.rename_axis("symbol").reset_index()[ORDERS], warnings, failures)


def _withheld(symbol: str, split: NewShares, held: float) -> str:
    return (
        f"{symbol} has no order: its prices show a {split}, and if the {held:g} held are old "
        f"shares, they are now {held * split.ratio:g}. Make --positions agree with your broker, "
        f"then call once with --new-shares {split.token(symbol)}."
    )


def _check_equity(worth: float, equity: float, max_gross: float) -> list[str]:
    """Too small an equity, such as the cash alone, would sell what should be kept."""
    allowed = equity * max(max_gross, 1)
    cause = (
        f"The positions are worth {worth:,.0f}, and --equity is only {equity:,.0f}. It should be "
        "the cash plus the positions."
    )
    if worth > IMPLAUSIBLE * allowed:
        raise InputError(f"{cause} Correct it, or give --borrowed if they are held on margin.")
    return [cause] if worth > DOUBTFUL * allowed else []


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
