"""Sifting (Huang et al., 1998) of many signals in lockstep, one in each SIMD lane.

Signals turn at different times, so every step is computed at every sample and kept only in the
lanes that turn there. Maxima and minima alternate: the two envelopes need no names, and just trade
places at each turn. `due` is the one that owns the next extremum to be met.
"""

from collections.abc import Callable
from functools import cache
from inspect import getsource
from zlib import crc32

import numpy as np

from walkcast.forecasters.decomposers import edges, lanes, splines
from walkcast.forecasters.decomposers.edges import Mirrored, begin, mirror
from walkcast.forecasters.decomposers.lanes import (
    WIDTH,
    Lanes,
    Mask,
    anywhere,
    fill,
    load,
    store,
    where,
)
from walkcast.forecasters.decomposers.splines import (
    Front,
    Knot,
    Piece,
    Span,
    advance,
    compiled,
    height,
    inlined,
    piece,
)

ALIGNMENT = 64
Scratch = tuple[np.ndarray, np.ndarray, np.ndarray]


def first_modes(signals: np.ndarray, sifts: int) -> np.ndarray:
    """The fastest mode of each column of a C-ordered float32 array; zero for a trend."""
    length = len(signals)
    modes = np.empty_like(signals)
    scratch = _aligned_rows(length), _aligned_rows(length), _aligned_rows(4 * length)
    _kernel()(signals, sifts, modes, scratch)
    return modes


def _aligned_rows(count: int) -> np.ndarray:
    """Scratch space in which no load straddles two cache lines."""
    raw = np.empty(4 * count * WIDTH + ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % ALIGNMENT
    return raw[start : start - ALIGNMENT].view(np.float32).reshape(count, WIDTH)


@cache
def _kernel() -> Callable[..., None]:
    # numba keys its cache on this file and the closure. The digest adds the files inlined here.
    digest = crc32("".join(map(getsource, (edges, lanes, splines))).encode())

    @compiled(cache=True, nogil=True)
    def sift_columns(signals: np.ndarray, sifts: int, modes: np.ndarray, scratch: Scratch) -> None:
        _ = digest
        signal, turns, spans = scratch
        for first in range(0, signals.shape[1], WIDTH):
            for sample in range(len(signal)):
                store(signal, sample, fill(0))
                _copy_lanes(signals[sample, first:], signal[sample])

            oscillating = _sift(signal, turns, spans, sifts)
            for sample in range(len(signal)):
                store(signal, sample, where(oscillating, load(signal, sample), 0))
                _copy_lanes(signal[sample], modes[sample, first:])

    return sift_columns


@inlined
def _copy_lanes(source: np.ndarray, target: np.ndarray) -> None:
    count = min(len(source), len(target))
    if count == WIDTH:
        store(target, 0, load(source, 0))
    else:
        for lane in range(count):
            target[lane] = source[lane]


# Not `inlined`: merged into its caller, it compiles to slower code.
@compiled
def _sift(signal: np.ndarray, turns: np.ndarray, spans: np.ndarray, sifts: int) -> Mask:
    """Sift in place. The mask holds where three extrema lasted; other lanes are left with junk."""
    oscillating = fill(0) == 0
    for _ in range(sifts):
        oscillating = oscillating & (_mark_turns(signal, turns) > 2)
        if not anywhere(oscillating):
            break
        _subtract_mean_envelope(signal, turns, spans)
    return oscillating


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
