import math
from collections import Counter

import numpy as np
import pytest

from walkcast.data.errors import InputError
from walkcast.forecasters.optimizers import Choice, Integer, Real

SHARES = ((np.arange(1200) + 0.5) / 1200).tolist()


@pytest.mark.parametrize("dimension", [Integer(-1, 4), Choice(("a", None, 3))])
def test_every_value_gets_equal_room(dimension):
    counts = Counter(map(dimension.value, SHARES))
    assert list(counts) == list(dimension)
    assert len(set(counts.values())) == 1


def test_the_middle_of_a_log_range_is_its_geometric_mean():
    assert Real(1e-4, 1, log=True).value(0.5) == pytest.approx(1e-2)
    assert Integer(10, 1000, log=True).value(0.5) == pytest.approx(100, abs=3)


@pytest.mark.parametrize(
    "dimension", [Real(0.1, 0.7), Real(3e-4, 0.3, log=True), Integer(1, 90, log=True), Real(2, 2)]
)
def test_shares_reach_both_bounds_and_lead_back_to_their_values(dimension):
    assert (dimension.value(0), dimension.value(1)) == (dimension.low, dimension.high)
    for value in map(dimension.value, SHARES):
        assert dimension.value(dimension.share(value)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("kind", "arguments", "remedy"),
    [
        (Real, (1, 0), "lower one first"),
        (Real, (0, math.inf), "finite bounds"),
        (Real, (math.nan, 1), "finite bounds"),
        (Real, (0, 1, True), "above 0"),
        (Integer, (0, 5, True), "above 0"),
        (Integer, (0.5, 5), "whole numbers"),
        (Choice, ((),), "each option once"),
        (Choice, ((1, 2, 1),), "each option once"),
    ],
)
def test_an_impossible_dimension_is_refused_with_a_remedy(kind, arguments, remedy):
    with pytest.raises(InputError, match=remedy):
        kind(*arguments)
