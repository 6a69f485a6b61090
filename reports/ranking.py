"""Do higher forecasts come before higher returns: over time, and across the symbols of one date?"""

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
    """The mean over dates of Spearman's correlation of forecast and outcome, with its t-value."""
    row = panel.key
    for start, outcome in outcomes(panel, moves).items():
        both = _ranked_dates(~np.isnan(outcome))
        x, y = (_centred_ranks(values, both) for values in (panel.expected, outcome))
        squares = np.nansum(x**2, axis=1) * np.nansum(y**2, axis=1)
        daily = ratio(np.nansum(x * y, axis=1), np.sqrt(squares))
        name = "rank_ic" if start == "close" else "rank_ic_open"
        row.setdefault("dates", int(np.sum(~np.isnan(daily))))
        row[name] = float(mean(daily))
        row[f"{name}_t"] = above_zero(daily[:, None], panel.overlap).t[0]
    return row if row["dates"] else None


def quantile_returns(panel: Panel, moves: Moves) -> list[dict[str, Any]]:
    """The mean return after each fifth of the forecasts, lowest first.

    `time` ranks each symbol's forecasts over the run. `symbols` ranks those of each date, and
    gives the return above that date's mean. Equal forecasts share a quantile.
    """
    realised = outcomes(panel, moves)
    parts = [_quantiles("time", _centred_ranks(panel.expected.T, True).T, 0, realised)]
    if len(panel.symbols) >= ENOUGH_SYMBOLS:
        ranks = _centred_ranks(panel.expected, _ranked_dates(~np.isnan(panel.expected)))
        relative = {start: gain - mean(gain, axis=1)[:, None] for start, gain in realised.items()}
        parts.append(_quantiles("symbols", ranks, 1, relative))
    return [panel.key | part for part in parts if np.count_nonzero(part["n"]) > 1]


def _quantiles(across: str, ranks: Array, axis: int, realised: dict[str, Array]) -> dict[str, Any]:
    position = 0.5 + ratio(ranks, np.sum(~np.isnan(ranks), axis=axis, keepdims=True))
    quantile = np.floor(position * QUANTILES)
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
    return ranks - mean(ranks, axis=1)[:, None]
