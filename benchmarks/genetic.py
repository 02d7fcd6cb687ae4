"""The genetic algorithm's speed and reliability, and the experiment on selection."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import glengine as ge
from benchmarks.processes import run_peer
from benchmarks.table import Row, compared, cpu_time, in_turns
from samples.experiment import CLASSIC, COLORS, PROBLEMS, RUNS, SETTINGS, Problem, Trial


def rosenbrock(v: np.ndarray) -> Any:
    return 100 * (v[:, 0] ** 2 - v[:, 1]) ** 2 + (1 - v[:, 0]) ** 2


def summarise(
    problem: Problem, selection: str, options: dict[str, Any]
) -> tuple[int, float, float, float]:
    trial = Trial(problem, selection, options)
    ms = sum(trial.run_once() for _ in range(RUNS)) / RUNS
    return *trial.summary(), ms


def rows() -> Iterator[Row]:
    def ours(fitness: object) -> float:
        # As DEAP's run: 40 bits, roulette, crossover 0.8 and mutation 0.05 per bit.
        options: dict[str, Any] = CLASSIC | {"selection": "roulette"}
        return cpu_time(lambda: ge.ai.minimize(fitness, PROBLEMS[0].bounds, **options), 200)

    times = in_turns(
        native=partial(ours, "rosenbrock"),
        numpy=partial(ours, rosenbrock),
        deap=lambda: run_peer("ai", "genetic_deap"),
    )
    yield compared("One 60 x 100 GA run, native fitness", times["native"], "DEAP", times["deap"])
    yield compared("The same, numpy fitness", times["numpy"], "DEAP", times["deap"])
    counts = [summarise(problem, "boltzmann", {})[0] for problem in PROBLEMS]
    yield Row(
        "`minimize` with its defaults: runs of 100 that converge on Rosenbrock, camel, Shubert",
        ", ".join(map(str, counts)),
    )


def details() -> Iterator[str]:
    yield "| Setting | Function | Converged | Mean value | Mean generations | ms a run |"
    yield "|---|---|---|---|---|---|"
    for name, options in SETTINGS.items():
        for problem in PROBLEMS:
            both = zip(*(summarise(problem, each, options) for each in COLORS), strict=True)
            cells = [
                f"{roulette:{form}} / {boltzmann:{form}}"
                for (roulette, boltzmann), form in zip(
                    both, ("d", ".5g", ".0f", ".2f"), strict=True
                )
            ]
            shown = name if problem is PROBLEMS[0] else ""
            yield f"| {shown} | {problem.title} | {' | '.join(cells)} |"
