import json
import math
import subprocess
import sys

import numpy as np
import pytest

from walkcast.data.errors import InputError
from walkcast.forecasters.optimizers import OPTIMIZERS, Choice, Integer, Real, minimize

SPACE = {
    "units": Integer(4, 64, log=True),
    "rate": Real(1e-4, 0.1, log=True),
    "cell": Choice(("gru", "lstm", None)),
}
START = {"units": 20, "rate": 0.003, "cell": None}

every_optimizer = pytest.mark.parametrize("optimizer", OPTIMIZERS)


def error_and_size(point):
    return abs(math.log(point["rate"] / 0.01)) + 10 / point["units"], point["units"]


def run(optimizer, objective=error_and_size, space=SPACE, *, seed=0, **options):
    options = {"budget": 30, "population": 4} | options
    return minimize(objective, space, optimizer, rng=np.random.default_rng(seed), **options)


def distinct(search):
    return len({tuple(trial.point.values()) for trial in search.trials})


@every_optimizer
@pytest.mark.parametrize(("budget", "population"), [(1, 4), (4, 4), (5, 4), (9, 2), (101, 3)])
def test_the_budget_is_spent_exactly_on_distinct_points_of_the_space(optimizer, budget, population):
    calls = []

    def objective(point):
        calls.append(point)
        return error_and_size(point)

    search = run(optimizer, objective, budget=budget, population=population)

    assert len(calls) == distinct(search) == budget
    assert [trial.point for trial in search.trials] == calls == json.loads(json.dumps(calls))
    assert [trial.generation for trial in search.trials] == [n // population for n in range(budget)]
    assert all(point[name] in SPACE[name] for point in calls for name in SPACE)
    assert {type(point["rate"]) for point in calls} == {float}


@every_optimizer
@pytest.mark.parametrize(
    ("space", "size"),
    [
        ({}, 1),
        ({"p": Integer(0, 2), "fixed": Real(1, 1)}, 3),
        ({"p": Integer(1, 20, log=True), "q": Choice((0, 1))}, 40),
        ({"narrow": Real(1, 1 + 4 * sys.float_info.epsilon)}, 5),
    ],
)
def test_a_small_space_is_tried_once_and_in_full(optimizer, space, size):
    search = run(optimizer, lambda point: sum(point.values()), space, budget=10**9)
    assert len(search.trials) == distinct(search) == size


@every_optimizer
def test_a_population_that_collapses_into_a_corner_still_spends_its_budget(optimizer):
    space = {name: Integer(0, 5) for name in "pdq"}
    search = run(optimizer, lambda point: sum(point.values()), space, budget=80)
    assert distinct(search) == 80


@every_optimizer
def test_the_generator_alone_decides_the_search(optimizer):
    assert run(optimizer) == run(optimizer) != run(optimizer, seed=1)


@every_optimizer
def test_the_units_of_the_scores_do_not_matter(optimizer):
    scaled = run(optimizer, lambda point: np.multiply(error_and_size(point), (1024, 0.25)))
    assert [t.point for t in scaled.trials] == [t.point for t in run(optimizer).trials]


@every_optimizer
def test_the_start_comes_first_and_wins_ties(optimizer):
    search = run(optimizer, lambda point: (1.0, 1.0), start=START)
    assert search.trials[0].point == START
    assert search.front == (search.best,) == search.trials[:1]
    assert sum(trial.generation == 0 for trial in search.trials) == 4


def test_the_start_leads_the_population():
    def distance(point):
        return abs(point["x"] - 0.9)

    search = run("bro", distance, {"x": Real(0, 1)}, budget=3, population=2, start={"x": 0.9})
    _, loser, moved = (trial.point["x"] for trial in search.trials)
    assert loser < moved < 0.9


@every_optimizer
@pytest.mark.parametrize("failure", [math.nan, -math.inf, (math.inf, 0)])
@pytest.mark.filterwarnings("error")
def test_failed_trials_rank_last(optimizer, failure):
    def objective(point):
        return failure if point["cell"] is None else error_and_size(point)

    search = run(optimizer, objective, start=START)
    assert all(trial.point["cell"] for trial in (search.best, *search.front))

    hopeless = run(optimizer, lambda point: failure)
    assert len(hopeless.trials) == 30
    assert hopeless.best is hopeless.trials[0]


def test_a_single_objective_optimizer_reads_only_the_first_score():
    both, first = run("gwo"), run("gwo", lambda point: error_and_size(point)[0])
    assert both.best.point == first.best.point
    assert both.best.scores == min(trial.scores for trial in both.trials)


def test_an_objective_that_alters_its_point_leaves_the_record_alone():
    search = run("gwo", lambda point: point.pop("rate"))
    assert all(trial.scores == (trial.point["rate"],) for trial in search.trials)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizer": "gow"}, "Did you mean 'gwo'"),
        ({"budget": 0}, "1 or more"),
        ({"population": 1}, "2 or more"),
        ({"start": {"units": 8}}, "same names"),
        ({"start": START | {"units": 65}}, "units = 65"),
        ({"objective": lambda point: ()}, "no score"),
        ({"objective": lambda point: (1,) * point["units"]}, "as many for every point"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(options, message):
    with pytest.raises(InputError, match=message):
        run(**{"optimizer": "mowoa"} | options)


def test_heavy_libraries_load_only_when_needed():
    script = """
import sys
from walkcast.forecasters.optimizers import OPTIMIZERS, Real
assert "numpy" not in sys.modules
from numpy.random import default_rng
from walkcast.forecasters.optimizers import minimize
minimize(len, {"x": Real(0, 1)}, "woa", budget=9, population=4, rng=default_rng(0))
assert "moocore" not in sys.modules
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
