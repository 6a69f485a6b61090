"""Sifting (Huang et al., 1998) of many signals in lockstep, one in each SIMD lane.

Signals turn at different times, so every step is computed at every sample and kept only in the
lanes that turn there. Maxima and minima alternate: the two envelopes need no names, and just trade
places at each turn. `due` is the one that owns the next extremum to be met.
"""

import numpy as np
from numba import njit

from walkcast.forecasters.decomposers.edges import Mirrored, begin, mirror
from walkcast.forecasters.decomposers.lanes import WIDTH, Lanes, anywhere, fill, load, store, where
from walkcast.forecasters.decomposers.splines import (
    Front,
    Knot,
    Piece,
    Span,
    advance,
    height,
    inlined,
    piece,
)

ALIGNMENT = 64


def first_modes(signals: np.ndarray, sifts: int) -> np.ndarray:
    """The fastest mode of each column of a C-ordered float32 array; zero for a trend."""
    length = len(signals)
    modes = np.empty_like(signals)
    rows = _aligned_rows(6 * length)
    _sift_columns(
        signals, sifts, modes, rows[:length], rows[length : 2 * length], rows[2 * length :]
    )
    return modes


def _aligned_rows(count: int) -> np.ndarray:
    """Scratch space in which no load straddles two cache lines."""
    raw = np.empty(4 * count * WIDTH + ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % ALIGNMENT
    return raw[start : start - ALIGNMENT].view(np.float32).reshape(count, WIDTH)


@njit(cache=True, nogil=True, _nrt=False)
def _sift_columns(
    signals: np.ndarray,
    sifts: int,
    modes: np.ndarray,
    signal: np.ndarray,
    turns: np.ndarray,
    spans: np.ndarray,
) -> None:
    length, count = signals.shape
    for first in range(0, count, WIDTH):
        used = min(WIDTH, count - first)
        for sample in range(length):
            store(signal, sample, load(signals[sample, first:], 0) if used == WIDTH else fill(0))
            if used < WIDTH:
                for lane in range(used):
                    signal[sample, lane] = signals[sample, first + lane]

        oscillating = fill(0) == 0
        for _ in range(sifts):
            oscillating = oscillating & (_mark_turns(signal, turns) > 2)
            if not anywhere(oscillating):
                break
            _subtract_mean_envelope(signal, turns, spans)

        for sample in range(length):
            mode = where(oscillating, load(signal, sample), 0)
            if used == WIDTH:
                store(modes[sample, first:], 0, mode)
            else:
                store(signal, sample, mode)
                for lane in range(used):
                    modes[sample, first + lane] = signal[sample, lane]


@inlined
def _mark_turns(signal: np.ndarray, turns: np.ndarray) -> Lanes:
    """Set `turns` to 1 at each extremum, and count them. A plateau turns at its last sample."""
    count = heading = fill(0)
    for sample in range(len(signal) - 1):
        rise = load(signal, sample + 1) - load(signal, sample)
        turn = where(rise * heading < 0, 1, 0)
        heading = where(rise == 0, heading, rise)
        store(turns, sample, turn)
        count = count + turn
    store(turns, len(signal) - 1, fill(0))
    return count


@inlined
def _subtract_mean_envelope(signal: np.ndarray, turns: np.ndarray, spans: np.ndarray) -> None:
    last = len(signal) - 1
    left_outer, left_inner = mirror(signal, turns, 0, 1)
    right_outer, right_inner = mirror(signal, turns, last, -1)

    due, other = begin(left_outer, right_inner, last), begin(left_inner, right_inner, last)
    time = fill(0)
    for sample in range(last):
        front, span = advance(due, Knot(time, load(signal, sample)))
        store(spans, 4 * sample, span.inverse_width)
        store(spans, 4 * sample + 1, span.secant)
        store(spans, 4 * sample + 2, span.coupling)
        store(spans, 4 * sample + 3, span.base)
        due, other = where(load(turns, sample) > 0, (other, front), (due, other))
        time = time + 1

    due_piece = _last_piece(other, right_outer, left_inner, last)
    other_piece = _last_piece(due, right_inner, left_inner, last)
    for sample in range(last, -1, -1):
        value = load(signal, sample)
        store(signal, sample, value - 0.5 * (height(due_piece, time) + height(other_piece, time)))

        span = Span(
            load(spans, 4 * sample),
            load(spans, 4 * sample + 1),
            load(spans, 4 * sample + 2),
            load(spans, 4 * sample + 3),
        )
        earlier = piece(span, Knot(time, value), due_piece.earlier_slope)
        due_piece, other_piece = where(
            load(turns, sample) > 0, (other_piece, earlier), (due_piece, other_piece)
        )
        time = time - 1


@inlined
def _last_piece(left: Front, knots: Mirrored, opposite: Mirrored, last: int) -> Piece:
    """An envelope after its last extremum, where the solutions from the two edges must meet."""
    right, span = advance(begin(knots, opposite, last), knots.first)
    slope = (left.pull - right.pull) / (left.stiffness + right.stiffness)
    backwards = piece(span, knots.first, 0 - slope)
    return Piece(left.time, left.value, slope, backwards.square, 0 - backwards.cube, slope)
