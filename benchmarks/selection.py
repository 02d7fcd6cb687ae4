"""Roulette against Boltzmann selection on the cars and walkers of `evolve`: docs/experiment.md.

Run `python -m benchmarks.selection`. It takes about ten minutes, and is the same on any machine.
"""

import numpy as np

from samples.evolve.cars import Cars
from samples.evolve.training import Task, Training
from samples.evolve.walkers import Walkers

SEEDS, GENERATIONS = 40, 15


def outcome(task: type[Task], selection: str, seed: int) -> tuple[float, float]:
    """The champion's score, and the mean of the last generation."""
    training = Training(task, selection, seed, GENERATIONS)
    while not training.run.done:
        training.tick()
    return training.best[-1], training.average[-1]


if __name__ == "__main__":
    print("| Task | Score of | Roulette | Boltzmann | Difference | Seeds won |")
    print("|---|---|---|---|---|---|")
    for task in (Cars, Walkers):
        runs = [[outcome(task, s, n) for n in range(SEEDS)] for s in ("roulette", "boltzmann")]
        measures = zip(("The champion", "The last generation"), np.array(runs).T, strict=True)
        for name, scores in measures:
            roulette, boltzmann = scores.T
            gain = boltzmann - roulette  # a seed gives both the same first generation
            margin = 2 * gain.std(ddof=1) / SEEDS**0.5
            print(
                f"| {task.name}, in {task.unit} | {name} | {roulette.mean():.2f} | "
                f"{boltzmann.mean():.2f} | {gain.mean():+.2f} ± {margin:.2f} | "
                f"{(gain < 0).sum()} / {(gain > 0).sum()} |",
                flush=True,
            )
