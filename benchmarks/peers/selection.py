"""Roulette against Boltzmann selection in plain numpy: a second opinion on docs/experiment.md.

It prints how many runs of 100 converge on Rosenbrock, the six-hump camel and Shubert.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
BITS, POPULATION, GENERATIONS = 20, 60, 100


@dataclass(frozen=True)
class Problem:
    function: Callable[[Array, Array], Array]
    reach: tuple[float, float]  # of x and y, on either side of 0
    minimum: float
    tolerance: float


@dataclass(frozen=True)
class Setting:
    mutation: float  # for each bit
    keeps_best: bool = False
    gray: bool = False


def rosenbrock(x: Array, y: Array) -> Any:
    return 100 * (x * x - y) ** 2 + (1 - x) ** 2


def camel(x: Array, y: Array) -> Any:
    return (4 - 2.1 * x * x + x**4 / 3) * x * x + x * y + (4 * y * y - 4) * y * y


def shubert(x: Array, y: Array) -> Any:
    i = np.arange(1, 6)
    return np.prod([(i * np.cos((i + 1) * v[:, None] + i)).sum(1) for v in (x, y)], axis=0)


PROBLEMS = (
    Problem(rosenbrock, (2.048, 2.048), 0, 1e-3),
    Problem(camel, (3, 2), -1.031628, 1e-3),
    Problem(shubert, (10, 10), -186.7309, 0.1),
)
SETTINGS = {
    "Mutation 0.05 per genome": Setting(0.05 / (2 * BITS)),
    "Mutation 0.05 per bit": Setting(0.05),
    "Per bit, best one kept": Setting(0.05, keeps_best=True),
    "Per bit, best one kept, Gray code": Setting(0.05, keeps_best=True, gray=True),
}


def converges(problem: Problem, setting: Setting, selection: str, seed: int) -> bool:
    random, half = np.random.default_rng(seed), POPULATION // 2
    genes, best = random.random((POPULATION, 2 * BITS)) < 0.5, np.inf
    for generation in range(GENERATIONS):
        bits = genes.reshape(POPULATION, 2, BITS)
        if setting.gray:
            bits = np.logical_xor.accumulate(bits, axis=2)
        unit = bits @ (2.0 ** np.arange(BITS)[::-1]) / (2**BITS - 1)
        cost = problem.function(*((2 * unit - 1) * problem.reach).T)
        best, champion = min(best, cost.min()), genes[cost.argmin()].copy()
        score = (cost.max() - cost) / (np.ptp(cost) + 1e-300)
        if selection == "boltzmann":
            cooled = 1 / (1 + np.exp(-10 * (generation / (GENERATIONS - 1) - 0.5)))
            score = np.exp((score - 1) / (0.1 * (1e-4 / 0.1) ** cooled))
        score += 1e-12
        genes = genes[random.choice(POPULATION, POPULATION, p=score / score.sum())]
        tail = np.arange(2 * BITS) >= random.integers(1, 2 * BITS, (half, 1))
        swap, a, b = tail & (random.random((half, 1)) < 0.8), genes[:half], genes[half:]
        genes = np.concatenate([np.where(swap, b, a), np.where(swap, a, b)])
        genes ^= random.random(genes.shape) < setting.mutation
        if setting.keeps_best:
            genes[0] = champion
    return bool(best - problem.minimum < problem.tolerance)


if __name__ == "__main__":
    for name, setting in SETTINGS.items():
        for selection in ("roulette", "boltzmann"):
            counts = [
                sum(converges(problem, setting, selection, seed) for seed in range(100))
                for problem in PROBLEMS
            ]
            print(f"{name}, {selection}: {counts}", flush=True)
