import numpy as np
import pytest

from walkcast.forecasters.optimizers import Choice, Real, minimize
from walkcast.forecasters.optimizers.pareto import crowding_distance


def search(objective, space, optimizer="mowoa", budget=100):
    rng = np.random.default_rng(0)
    return minimize(objective, space, optimizer, budget=budget, population=8, rng=rng)


@pytest.mark.parametrize(
    ("scores", "chosen"),
    [
        ([(1, 900)], (1, 900)),
        ([(2, 10), (1, 900)], (1, 900)),
        ([(1, 900), (1.1, 100), (2, 10), (3, 950)], (1.1, 100)),
        ([(1, 900), (1.9, 800), (2, 10)], (1, 900)),
        ([(0.3, 1), (0.2, 2), (0.1, 3)], (0.1, 3)),
        ([(3,), (1,), (2,)], (1,)),
    ],
)
def test_the_knee_is_chosen_or_else_the_lowest_error(scores, chosen):
    found = search(lambda point: point["scores"], {"scores": Choice(tuple(scores))})
    assert found.best.scores == chosen


def test_the_front_is_every_trial_that_none_dominates():
    found = search(
        lambda point: (point["x"] + point["y"], 1 - point["x"] + point["y"] ** 2),
        {"x": Real(0, 1), "y": Real(-1, 1)},
    )
    scores = [trial.scores for trial in found.trials]
    undominated = [
        ours
        for ours in scores
        if not any(other != ours and np.less_equal(other, ours).all() for other in scores)
    ]
    assert [trial.scores for trial in found.front] == sorted(undominated)


def test_a_lonely_stretch_of_the_front_has_the_most_room():
    front = np.array([[0, 10], [1, 9], [2, 8], [10, 0]])
    assert crowding_distance(front) == pytest.approx([0.4, 0.4, 1.8, 3.2])


@pytest.mark.parametrize("power", [0.5, 2], ids=["zdt1", "zdt2"])
@pytest.mark.parametrize(("optimum", "tolerance"), [(0, 0.02), (0.7, 0.1)])
def test_whales_approach_the_whole_zdt_front(power, optimum, tolerance):
    def zdt(point):
        first, *rest = point.values()
        g = 1 + 9 * np.abs(np.array(rest) - optimum).mean()
        return first, g * (1 - (first / g) ** power)

    def distance(optimizer):
        found = search(zdt, {f"x{axis}": Real(0, 1) for axis in range(6)}, optimizer, budget=1200)
        grid = np.linspace(0, 1, 50)
        truth = np.column_stack([grid, 1 - grid**power])
        gaps = truth[:, None] - [trial.scores for trial in found.trials]
        return np.linalg.norm(gaps, axis=2).min(axis=1).mean()

    assert distance("mowoa") < tolerance < distance("random") / 2
