"""Cubic splines solved knot by knot, one in each lane.

This is the Thomas algorithm on the slopes at the knots: `advance` eliminates forwards, and `piece`
substitutes backwards.
"""

from functools import partial
from typing import Any, NamedTuple

from numba import njit

from walkcast.forecasters.decomposers.lanes import Lanes

# These functions allocate nothing, so they need no reference counts (`_nrt`).
compiled: Any = partial(njit, _nrt=False)
inlined = compiled(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Knot(NamedTuple):
    time: Lanes
    value: Lanes


class Front(NamedTuple):
    """The latest knot. Those before it make half the curvature there `stiffness * slope - pull`."""

    time: Lanes
    value: Lanes
    stiffness: Lanes
    pull: Lanes


class Span(NamedTuple):
    """From one knot to the next. The slope at its start is `base - coupling * slope at its end`."""

    inverse_width: Lanes
    secant: Lanes
    coupling: Lanes
    base: Lanes


class Piece(NamedTuple):
    """A cubic in the time since a knot, and the slope at the knot before."""

    time: Lanes
    value: Lanes
    slope: Lanes
    square: Lanes
    cube: Lanes
    earlier_slope: Lanes


@inlined
def not_a_knot(first: Knot, second: Knot, third: Knot) -> Front:
    """The start of a spline that is one cubic through its first three knots."""
    near, far = second.time - first.time, third.time - second.time
    secant = (second.value - first.value) / near
    bend = (third.value - second.value) / far - secant
    share = near / (near + far)
    pull = (share * share * bend - (1 + share) * secant) / near
    return Front(first.time, first.value, (-1 - share) / near, pull)


@inlined
def advance(front: Front, knot: Knot) -> tuple[Front, Span]:
    width = knot.time - front.time
    inverse_width = 1 / width
    secant = (knot.value - front.value) * inverse_width
    coupling = 1 / (front.stiffness * width + 2)
    base = (front.pull * width + 3 * secant) * coupling

    stiffness = (2 - coupling) * inverse_width
    pull = (3 * secant - base) * inverse_width
    return Front(knot.time, knot.value, stiffness, pull), Span(
        inverse_width, secant, coupling, base
    )


@inlined
def piece(span: Span, end: Knot, slope: Lanes) -> Piece:
    """The cubic on a span, given the slope at its end."""
    earlier_slope = span.base - span.coupling * slope
    excess = slope - span.secant
    both = excess + (earlier_slope - span.secant)
    square = (both + excess) * span.inverse_width
    cube = both * (span.inverse_width * span.inverse_width)
    return Piece(end.time, end.value, slope, square, cube, earlier_slope)


@inlined
def height(cubic: Piece, time: Lanes) -> Lanes:
    since = time - cubic.time
    return cubic.value + since * (cubic.slope + since * (cubic.square + since * cubic.cube))
