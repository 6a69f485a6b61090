"""The built-in rules. Each turns an outlook into target weights, as days by symbols.

A row of the result may depend only on that row of the outlook and the rows above it.
"""

import numpy as np

from walkcast.data.errors import InputError
from walkcast.strategies.market import held_from
from walkcast.strategies.outlook import Outlook


def long_flat(outlook: Outlook) -> np.ndarray:
    return np.maximum(_side(outlook, outlook.expected), 0) * outlook.share


def long_short(outlook: Outlook) -> np.ndarray:
    return _side(outlook, outlook.expected) * outlook.share


def vol_target(outlook: Outlook) -> np.ndarray:
    """Scale each equal share by target over forecast volatility, up to `max_gross` times.

    A size stands until it is further from the ideal than the rebalancing tolerance.
    """
    settings = outlook.settings
    yearly = outlook.column("volatility") * np.sqrt(outlook.market.bars_per_year / outlook.horizon)
    if np.isnan(yearly[outlook.covered]).any():
        raise InputError("vol-target needs a volatility for every forecast. Choose long-flat.")

    least = settings.target_volatility / settings.max_gross
    ideal = settings.target_volatility / np.maximum(yearly, least)
    ideal = np.nan_to_num(ideal) * _allowed(outlook, _side(outlook, outlook.expected))

    sizes = np.zeros_like(ideal)
    size = sizes[0]
    for day in np.flatnonzero(outlook.due):
        near = np.abs(size - ideal[day]) <= settings.rebalance_tolerance * np.abs(ideal[day])
        size = sizes[day] = np.where(near, size, ideal[day])
    return sizes * outlook.share


def ladder(outlook: Outlook) -> np.ndarray:
    """Hold one rung for each of the symbol's last h forecasts that cleared the band."""
    market, horizon = outlook.market, outlook.horizon
    rungs = _allowed(outlook, _beyond_band(outlook, outlook.expected))

    standing = np.zeros(market.shape)
    for column, live in enumerate(market.live.T):
        opened = np.cumsum(rungs[live, column])
        expired = np.concatenate([np.zeros(horizon), opened])[: len(opened)]
        standing[live, column] = opened - expired
    return held_from(standing, market.live) / horizon * outlook.share


def agreement(outlook: Outlook) -> np.ndarray:
    horizons = [int(horizon) for horizon in outlook.settings.agreement_horizons]
    votes = sum(_side(outlook, outlook.expected_at(horizon)) for horizon in horizons)
    return _allowed(outlook, np.trunc(votes / len(horizons))) * outlook.share


def top_k(outlook: Outlook) -> np.ndarray:
    """Rank by forecast return. A holding is replaced only for a gain that pays for both trades."""
    neutral = outlook.settings.shorts
    legs = 2 if neutral else 1
    weights = np.zeros(outlook.market.shape)
    held = weights[0]

    for day in np.flatnonzero(outlook.due):
        ranked = np.flatnonzero(outlook.covered[day])
        scores = (outlook.expected[day] + 2 * outlook.band[day] * np.sign(held))[ranked]
        k = min(outlook.settings.top_k, len(ranked) // legs)
        longs = _leaders(scores, k)
        shorts = _leaders(-scores, k) if neutral else longs[:0]
        if neutral:
            longs, shorts = longs[: len(shorts)], shorts[: len(longs)]

        held = weights[day]
        if k:
            held[ranked[longs]] = 1 / (legs * k)
            held[ranked[shorts]] = -1 / (legs * k)
    return weights


def _leaders(scores: np.ndarray, k: int) -> np.ndarray:
    """The best k, less any that tie with the first one left out: a name breaks no tie."""
    order = np.argsort(-scores, kind="stable")
    cut = scores[order[k]] if k < len(scores) else -np.inf
    return order[:k][scores[order[:k]] > cut + 1e-12]


def _beyond_band(outlook: Outlook, expected: np.ndarray) -> np.ndarray:
    return np.where(np.abs(expected) > outlook.band, np.sign(expected), 0.0)


def _side(outlook: Outlook, expected: np.ndarray) -> np.ndarray:
    """The sign of the last forecast that cleared the band, or zero since forecasts were missing."""
    signs = _beyond_band(outlook, expected)
    return held_from(signs, ((signs != 0) & outlook.due[:, None]) | np.isnan(expected))


def _allowed(outlook: Outlook, sides: np.ndarray) -> np.ndarray:
    return sides if outlook.settings.shorts else np.maximum(sides, 0)
