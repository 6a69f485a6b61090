"""Do higher forecasts come before higher returns: over time, and across the symbols of one date?

Symbols are ranked within their exchange. Frankfurt's next return holds New York's afternoon, which
has already happened, so across exchanges even random walks can be ranked.
"""

from typing import Any

import numpy as np
import pandas as pd

from walkcast.reports.panel import Array, Moves, Panel, mean, ratio
from walkcast.reports.significance import above_zero

QUANTILES = 5
ENOUGH_SYMBOLS = 5


def outcomes(panel: Panel, moves: Moves) -> dict[str, Array]:
    """Simple returns up to the target's close, from the origin's close and from the next open."""
    grown = np.exp(panel.outcome)
    return {"close": grown - 1, "open": grown / (1 + moves.overnight) - 1}


def rank_ic(panel: Panel, moves: Moves) -> dict[str, Any] | None:
    """The mean over dates of Spearman's correlation of forecast and outcome, with its t-value.

    A date's value is the mean over exchanges, weighted by their symbols.
    """
    row, groups = panel.key, _exchanges(moves)
    if not groups:
        return None
    for start, outcome in outcomes(panel, moves).items():
        each = np.array([_spearman(panel.expected[:, own], outcome[:, own]) for own in groups])
        symbols = np.array([np.sum(~np.isnan(outcome[:, own]), axis=1) for own in groups])
        daily = ratio(np.nansum(each * symbols, axis=0), np.sum(symbols * ~np.isnan(each), axis=0))
        name = "rank_ic" if start == "close" else "rank_ic_open"
        row.setdefault("dates", int(np.sum(~np.isnan(daily))))
        row[name] = float(mean(daily))
        row[f"{name}_t"] = above_zero(daily[:, None], panel.overlap).t[0]
    return row if row["dates"] else None


def quantile_returns(panel: Panel, moves: Moves) -> list[dict[str, Any]]:
    """The mean return after each fifth of the forecasts, lowest first.

    `time` ranks each symbol's forecasts over the run. `symbols` ranks those of each date and
    exchange, and gives the return above their mean. Equal forecasts share a quantile.
    """
    realised = outcomes(panel, moves)
    parts = [_quantiles("time", _positions(panel.expected.T, True).T, realised)]
    if groups := _exchanges(moves):
        expected = [panel.expected[:, own] for own in groups]
        positions = np.hstack([_positions(own, _ranked_dates(~np.isnan(own))) for own in expected])
        relative = {
            start: np.hstack([_centred(gain[:, own]) for own in groups])
            for start, gain in realised.items()
        }
        parts.append(_quantiles("symbols", positions, relative))
    return [panel.key | part for part in parts if np.count_nonzero(part["n"]) > 1]


def _exchanges(moves: Moves) -> list[Array]:
    """The columns of each exchange that has enough symbols to rank."""
    large = np.flatnonzero(np.bincount(moves.exchange) >= ENOUGH_SYMBOLS)
    return [np.flatnonzero(moves.exchange == number) for number in large]


def _spearman(expected: Array, outcome: Array) -> Array:
    both = _ranked_dates(~np.isnan(outcome))
    x, y = (_centred_ranks(values, both) for values in (expected, outcome))
    squares = np.nansum(x**2, axis=1) * np.nansum(y**2, axis=1)
    return ratio(np.nansum(x * y, axis=1), np.sqrt(squares))


def _positions(values: Array, keep: Array | bool) -> Array:
    """Each value's place in its row, between 0 and 1."""
    ranks = _centred_ranks(values, keep)
    return 0.5 + ratio(ranks, np.sum(~np.isnan(ranks), axis=1, keepdims=True))


def _quantiles(across: str, positions: Array, realised: dict[str, Array]) -> dict[str, Any]:
    quantile = np.floor(positions * QUANTILES)
    members = [quantile == number for number in range(QUANTILES)]
    return {
        "across": across,
        "quantile": np.arange(1, QUANTILES + 1),
        "n": np.array([member.sum() for member in members]),
    } | {
        f"return_from_{start}": np.array([mean(gain[member]) for member in members])
        for start, gain in realised.items()
    }


def _ranked_dates(there: Array) -> Array:
    return there & (there.sum(axis=1, keepdims=True) >= ENOUGH_SYMBOLS)


def _centred_ranks(values: Array, keep: Array | bool) -> Array:
    # Rounding keeps equal forecast returns tied after their trip through prices.
    ranks = pd.DataFrame(np.where(keep, values.round(12), np.nan)).rank(axis=1).to_numpy()
    return _centred(ranks)


def _centred(values: Array) -> Array:
    return values - mean(values, axis=1)[:, None]
