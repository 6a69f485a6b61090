"""Each optimizer against random search on shifted test functions, and MOWOA on the ZDT fronts.

python benchmarks/optimizers.py [--seeds N] [--only NAME ...]
"""

import argparse
from collections.abc import Callable
from functools import cache

import moocore
import numpy as np

from walkcast.forecasters.optimizers import OPTIMIZERS, Choice, Integer, Point, Real, minimize

SIZES = ((12, 4), (24, 4), (48, 6), (100, 8), (500, 12))
CONTINUOUS = {f"x{axis}": Real(-1, 1) for axis in range(5)}
MIXED = {
    "units": Integer(8, 128, log=True),
    "depth": Integer(2, 8),
    "rate": Real(1e-4, 1e-1, log=True),
    "dropout": Real(0, 0.5),
    "batch": Choice((32, 64, 128)),
}
UNIT_CUBE = {f"x{axis}": Real(0, 1) for axis in range(10)}


def sphere(x: np.ndarray) -> float:
    return (x**2).sum()


def rosenbrock(x: np.ndarray) -> float:
    z = 2 * x + 1
    return (100 * (z[1:] - z[:-1] ** 2) ** 2 + (1 - z[:-1]) ** 2).sum()


def rastrigin(x: np.ndarray) -> float:
    z = 5.12 * x
    return (z**2 + 10 - 10 * np.cos(2 * np.pi * z)).sum()


def ackley(x: np.ndarray) -> float:
    z = 32 * x
    bowl = 20 * np.exp(-0.2 * np.sqrt((z**2).mean()))
    return 20 + np.e - bowl - np.exp(np.cos(2 * np.pi * z).mean())


PROBLEMS = {
    "sphere": (sphere, CONTINUOUS),
    "rosenbrock": (rosenbrock, CONTINUOUS),
    "rastrigin": (rastrigin, CONTINUOUS),
    "ackley": (ackley, CONTINUOUS),
    "mixed": (sphere, MIXED),
}

ZDT: dict[str, Callable] = {
    "ZDT1": lambda f, g: g * (1 - np.sqrt(f / g)),
    "ZDT2": lambda f, g: g * (1 - (f / g) ** 2),
    "ZDT3": lambda f, g: g * (1 - np.sqrt(f / g) - f / g * np.sin(10 * np.pi * f)),
}


@cache
def lowest(optimizer: str, problem: str, budget: int, population: int, seed: int) -> float:
    """The best value found when the optimum lies anywhere in the inner 80% of each range."""
    function, space = PROBLEMS[problem]
    rng = np.random.default_rng(seed)
    optimum = {name: dimension.value(rng.uniform(0.1, 0.9)) for name, dimension in space.items()}

    def objective(point: Point) -> float:
        gaps = [each.share(point[name]) - each.share(optimum[name]) for name, each in space.items()]
        return function(2 * np.array(gaps))

    search = minimize(objective, space, optimizer, budget=budget, population=population, rng=rng)
    return search.best.cost


def against_random(optimizer: str, budget: int, population: int, seeds: int) -> str:
    """The share of paired runs won, ties counting half, and the median ratio of the two results."""
    ours, control = (
        np.array(
            [
                lowest(name, problem, budget, population, seed)
                for problem in PROBLEMS
                for seed in range(seeds)
            ]
        )
        for name in (optimizer, "random")
    )
    wins = (np.sign(control - ours).mean() + 1) / 2
    return f"{wins:.0%}, {np.median(ours / control):.2g}"


def front_distance(optimizer: str, problem: str, shifted: bool, budget: int, seed: int) -> float:
    """The mean distance from the true front to the nearest trial (IGD).

    The standard problems have their optimum on a bound, which flatters any search that clips.
    """
    rng = np.random.default_rng(seed)
    optimum = rng.uniform(0.1, 0.9, len(UNIT_CUBE) - 1) if shifted else 0

    def objective(point: Point) -> tuple[float, float]:
        first, *rest = point.values()
        return first, ZDT[problem](first, 1 + 9 * np.abs(np.array(rest) - optimum).mean())

    search = minimize(objective, UNIT_CUBE, optimizer, budget=budget, population=20, rng=rng)
    grid = np.linspace(0, 1, 500)
    truth = moocore.filter_dominated(np.column_stack([grid, ZDT[problem](grid, 1)]))
    return moocore.igd([trial.scores for trial in search.trials], truth)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--only", nargs="+", choices=OPTIMIZERS, default=list(OPTIMIZERS))
    options = parser.parse_args()

    print_header("optimizer", *(f"{budget} calls, {size} members" for budget, size in SIZES))
    for name in options.only:
        if name != "random" and not OPTIMIZERS[name].pareto:
            print_row(name, *(against_random(name, *size, options.seeds) for size in SIZES))

    if "mowoa" in options.only:
        runs = [(name, shifted) for shifted in (False, True) for name in ("mowoa", "random")]
        print_header("problem", *(name + ", shifted" * shifted for name, shifted in runs))
        for problem in ZDT:
            distances = [
                [front_distance(name, problem, shifted, 2000, seed) for seed in range(5)]
                for name, shifted in runs
            ]
            print_row(problem, *(f"{median:.3f}" for median in np.median(distances, axis=1)))


if __name__ == "__main__":
    main()
