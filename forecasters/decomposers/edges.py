"""Envelopes beyond the outermost extrema: two mirrored knots each, by EMD-signal's rules.

Time here is the distance from the edge, so that one rule serves both ends of a window. The
envelope through the extremum nearest the edge is the `outer` one, and the other is the `inner`.
"""

from typing import NamedTuple

import numpy as np

from walkcast.forecasters.decomposers.lanes import Lanes, anywhere, fill, load, where
from walkcast.forecasters.decomposers.splines import Front, Knot, advance, inlined, not_a_knot

# The time of a knot that does not exist.
NEVER = 1e30


class Mirrored(NamedTuple):
    """An envelope's knots from the outside in. `far` may not exist, nor may `second`."""

    far: Knot
    near: Knot
    first: Knot
    second: Knot


@inlined
def mirror(
    signal: np.ndarray, turns: np.ndarray, edge: int, step: int
) -> tuple[Mirrored, Mirrored]:
    """The outer and inner envelopes' knots at sample `edge`, from which `step` leads inwards."""
    one, two, three, four, five = _nearest_extrema(signal, turns, edge, step)
    end = Knot(fill(0), load(signal, edge))

    # An end that lies beyond the inner envelope's first knot becomes a knot of it.
    inside = where(one.value > two.value, end.value - two.value, two.value - end.value) > 0

    # Otherwise the mirror stands at the first extremum, if both envelopes then reach the edge.
    outer_reach = where(five.time < NEVER, five.time, three.time)
    inner_reach = where(four.time < NEVER, four.time, two.time)
    at_extremum = inside & (2 * one.time <= outer_reach) & (2 * one.time <= inner_reach)
    axis = where(at_extremum, one.time, 0)

    outer_far, outer_near = where(at_extremum, (five, three), (three, one))
    inner_far, inner_near = where(inside, (four, two), (two, end))
    return (
        Mirrored(_reflect(outer_far, axis), _reflect(outer_near, axis), one, three),
        Mirrored(_reflect(inner_far, axis), _reflect(inner_near, axis), two, four),
    )


@inlined
def begin(knots: Mirrored, opposite: Mirrored, last: int) -> Front:
    """An envelope, solved from its far end up to its `near` knot.

    `opposite` is the inner envelope at the other edge, `last` samples away. It matters only with
    three extrema in all, when the inner envelope has one real knot.
    """
    full, _ = advance(not_a_knot(knots.far, knots.near, knots.first), knots.near)

    across = Knot(last - opposite.near.time, opposite.near.value)
    has_second = knots.second.time < NEVER
    short = not_a_knot(knots.near, knots.first, where(has_second, knots.second, across))

    # With three knots in all, EMD-signal takes the natural spline.
    natural = Front(knots.near.time, knots.near.value, fill(0), fill(0))
    short = where(has_second | (opposite.far.time > -NEVER), short, natural)
    return where(knots.far.time > -NEVER, full, short)


@inlined
def _reflect(knot: Knot, axis: Lanes) -> Knot:
    return Knot(2 * axis - knot.time, knot.value)


@inlined
def _nearest_extrema(
    signal: np.ndarray, turns: np.ndarray, edge: int, step: int
) -> tuple[Knot, Knot, Knot, Knot, Knot]:
    reach, found = 0, fill(0)
    while reach < len(signal) - 2 and anywhere(found < 5):
        reach += 1
        found = found + load(turns, edge + step * reach)

    missing = Knot(fill(NEVER), fill(0))
    nearest = (missing, missing, missing, missing, missing)
    time = fill(reach)
    for distance in range(reach, 0, -1):
        sample = edge + step * distance
        knot = Knot(time, load(signal, sample))
        pushed = (knot, nearest[0], nearest[1], nearest[2], nearest[3])
        nearest = where(load(turns, sample) > 0, pushed, nearest)
        time = time - 1
    return nearest
