"""The columns from which the sparse regression chooses, each with its prior odds of mattering."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from walkcast.forecasters.history import Array
from walkcast.forecasters.indicators import FEATURE, RANK, RETURN_LAGS, SEASONS
from walkcast.forecasters.rows import Rows

COMPONENT_LAGS = (0, 1, 2, 4, 7, 11)
PLAIN_LAGS = range(5)
LONG_LAGS = range(32)
INTERACTING = (
    "return",
    "gap",
    "range",
    "position",
    "volume",
    "volatility",
    "change 5",
    "change 21",
)
STEPPING = ("return", "gap", "volume", "change 5")
LEVELS = np.array([0.5, 1.0, 1.5, 2.0])
TYPICAL_UNIT = 0.01

ROWS_AT_ONCE = 1024
"""A pool's table is far larger than the processor's cache, and is worked on in pieces."""

Terms = Iterator[tuple[Array, Array | float]]


def terms(rows: Rows) -> tuple[Array, Array]:
    """A pool's ranks come first. The last columns are, for each period, what a cycle seen in the
    past returns would add over the horizon.
    """
    table = None
    for first in range(0, len(rows), ROWS_AT_ONCE):
        own = slice(first, first + ROWS_AT_ONCE)
        part = rows[own]
        cycles = part.inputs["return"].astype(float) @ _resonators(rows.horizon)
        blocks = [*_direct(part), (cycles, 0.003)]
        if table is None:
            odds = np.concatenate([np.broadcast_to(odd, block.shape[1]) for block, odd in blocks])
            table = np.empty((len(rows), len(odds)))
        np.concatenate([block for block, _ in blocks], axis=1, out=table[own])
    assert table is not None
    return table, odds


def weighted_terms(rows: Rows, weights: Array) -> Array:
    """`terms(rows)[0] @ weights`, without building the table."""
    total, used = np.zeros(len(rows)), 0
    for columns, _ in _direct(rows):
        total += columns @ weights[used : (used := used + columns.shape[1])]
    cycles = _resonators(rows.horizon) @ weights[used:]
    return total + rows.inputs["return"].astype(float) @ cycles


def _direct(rows: Rows) -> Terms:
    for block in (_lags, _products, _thresholds, _unscaled):
        yield from block(rows)


def _lags(rows: Rows) -> Terms:
    """Recent values are likelier to matter than old ones, and the user's features than ours."""
    for name, values in sorted(rows.inputs.items(), key=lambda item: not item[0].startswith(RANK)):
        favoured = name.startswith(("return", FEATURE))
        wanted = LONG_LAGS if favoured else COMPONENT_LAGS if ":" in name else PLAIN_LAGS
        lags = np.array([lag for lag in wanted if lag < values.shape[1]])
        yield values[:, -1 - lags], (0.3 if favoured else 0.03) / (1 + lags)


def _latest(rows: Rows, wanted: tuple[str, ...]) -> list[Array]:
    return [
        values[:, -1].astype(float)
        for name, values in rows.inputs.items()
        if name in wanted or name.startswith(FEATURE)
    ]


def _products(rows: Rows) -> Terms:
    """One input's effect, switched by the sign of another or of itself."""
    latest = np.column_stack([*_latest(rows, INTERACTING), rows.inputs["return"][:, -2]])
    signs = np.tanh(3 * latest)
    yield (latest[:, :, None] * signs[:, None]).reshape(len(rows), -1), 0.003
    first, second = np.triu_indices(latest.shape[1], 1)
    yield signs[:, first] * signs[:, second], 0.001


def _thresholds(rows: Rows) -> Terms:
    """Effects that begin past a level: above it, below it, or either way in proportion."""
    for latest in _latest(rows, STEPPING):
        above, below = (_step(side * latest[:, None] - LEVELS) for side in (1, -1))
        yield np.hstack([above, below, (above + below) * latest[:, None]]), 0.003


def _step(distance: Array) -> Array:
    return np.clip(0.5 + 2 * distance, 0, 1)


def _unscaled(rows: Rows) -> Terms:
    """Effects that are a fixed return, and do not grow with volatility."""
    for name, values in rows.inputs.items():
        if name.startswith(FEATURE) or name in (*SEASONS, "volume"):
            odds = 0.3 if name.startswith(FEATURE) else 0.03
            recent = values[:, :-4:-1] * (TYPICAL_UNIT / rows.unit[:, None])
            yield recent, odds / np.arange(1, recent.shape[1] + 1)


@cache
def _resonators(horizon: int) -> Array:
    """Tapered cosines, long ones for steady cycles and short ones for those that wander."""
    age = np.arange(RETURN_LAGS)[::-1, None]
    banks = []
    for length in (RETURN_LAGS // 4, RETURN_LAGS):
        frequencies = np.arange(1, length // 2 + 1) / (2 * length)
        taper = np.clip(1 - age / length, 0, None) / length**0.5
        banks.append(taper * np.cos(2 * np.pi * frequencies * (age + (horizon + 1) / 2)))
    return np.hstack(banks)
