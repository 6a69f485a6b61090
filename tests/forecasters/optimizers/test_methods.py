from functools import cache

import numpy as np
import pytest

from walkcast.forecasters.optimizers import OPTIMIZERS, Real, minimize
from walkcast.forecasters.optimizers.methods import fbio, mpa

SPACE = {f"x{axis}": Real(0, 1) for axis in range(4)}
METHODS = [name for name in OPTIMIZERS if name != "random"]


def shifted_sphere(optimizer, budget, population, seed=0):
    rng = np.random.default_rng(seed)
    optimum = rng.uniform(0.1, 0.9, len(SPACE))

    def objective(point):
        return ((list(point.values()) - optimum) ** 2).sum()

    return minimize(objective, SPACE, optimizer, budget=budget, population=population, rng=rng)


@cache
def typical_cost(optimizer, budget, seeds):
    costs = [shifted_sphere(optimizer, budget, 6, seed).best.cost for seed in range(seeds)]
    return np.exp(np.log(costs).mean())


@pytest.mark.parametrize("optimizer", METHODS)
def test_every_method_beats_random_search_on_a_shifted_function(optimizer):
    margin = 1 if optimizer in ("ao", "bro") else 3
    assert margin * typical_cost(optimizer, 300, 10) < typical_cost("random", 300, 10)


@pytest.mark.parametrize("optimizer", ["fbio", "mpa", "gwo", "mowoa", "alo"])
def test_a_tuning_budget_is_enough_to_beat_random_search(optimizer):
    assert typical_cost(optimizer, 48, 30) < 0.8 * typical_cost("random", 48, 30)


@pytest.mark.parametrize("optimizer", METHODS)
def test_no_method_drifts_to_a_corner_when_scores_are_noise(optimizer):
    points = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        search = minimize(
            lambda _, rng=rng: rng.random(), SPACE, optimizer, budget=24, population=4, rng=rng
        )
        points += [list(trial.point.values()) for trial in search.trials]

    assert np.mean(points) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(("budget", "population"), [(8, 4), (12, 4), (16, 8), (24, 6)])
def test_marine_predators_reach_all_three_phases(monkeypatch, budget, population):
    phases, forage = set(), mpa._forage

    def watched(school, prey, rng):
        phases.add(int(3 * school.progress))
        return forage(school, prey, rng)

    monkeypatch.setattr(mpa, "_forage", watched)
    shifted_sphere("mpa", budget, population)
    assert phases == {0, 1, 2}


@pytest.mark.parametrize(
    "step", ["_interpret_findings", "_direct_inquiry", "_pursue", "_coordinate"]
)
def test_one_generation_of_the_investigation_takes_every_step(monkeypatch, step):
    landmark = dict.fromkeys(SPACE, 0.75)
    monkeypatch.setattr(fbio, step, lambda *_: np.full(len(SPACE), 0.5))
    assert landmark in [trial.point for trial in shifted_sphere("fbio", 8, 4).trials]
