"""Round trips, from fills."""

import numpy as np

from walkcast.strategies.market import Market


def round_trips(
    fills: dict[str, np.ndarray], market: Market, end: int, borrow_bp: float
) -> dict[str, np.ndarray]:
    """One row for each stretch from flat to flat, or to the close of day `end`.

    No fill crosses zero. Entry and exit are the average prices of the fills that added to the
    position and that reduced it; the return is the profit on the largest position, at entry.
    The profit is net of fees and of a short's borrow fee.
    """
    order = np.argsort(fills["column"], kind="stable")
    column, day, size, price, fee, held, reason = (
        fills[name][order]
        for name in ("column", "filled", "size", "price", "fee", "held", "reason")
    )
    starts = (np.diff(column, prepend=-1) != 0) | (np.roll(held, 1) == 0)
    first, last = np.flatnonzero(starts), np.flatnonzero(np.roll(starts, -1))
    borrow = _value_borrowed(column, day, held, market, end) * borrow_bp / 10_000
    column, left = column[first], held[last]

    def summed(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, first)

    added = np.abs(size) * (size * held > 0)
    reduced = np.abs(size) - added
    entry = summed(added * price) / summed(added)
    mark = market.close[end, column]
    leaving = np.divide(summed(reduced * price), summed(reduced), out=mark.copy(), where=left == 0)
    profit = left * mark - summed(size * price + fee + borrow)
    largest = np.maximum.reduceat(np.abs(held), first)

    bars = np.cumsum(market.live, axis=0, dtype=np.int32)
    until = np.where(left == 0, day[last], end)
    return {
        "column": column,
        "long": size[first] > 0,
        "opened": day[first],
        "closed": np.where(left == 0, day[last], -1),
        "bars": (bars[until, column] - bars[day[first], column]).astype(int),
        "size": largest,
        "entry": entry,
        "exit": leaving,
        "profit": profit,
        "return": profit / (largest * entry),
        "reason": np.where(left == 0, reason[last], -1),
    }


def _value_borrowed(
    column: np.ndarray, day: np.ndarray, held: np.ndarray, market: Market, end: int
) -> np.ndarray:
    """The short that each fill leaves, in value times years up to the symbol's next fill."""
    if not (held < 0).any():
        return np.zeros(len(held))
    per_share = np.zeros(market.shape)
    per_share[1:] = np.cumsum(market.close[:-1] * market.years[1:, None], axis=0)
    until = np.where(np.diff(column, append=-1) == 0, np.roll(day, -1), end)
    return np.maximum(-held, 0) * (per_share[until, column] - per_share[day, column])
