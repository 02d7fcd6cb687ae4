"""A population that takes a task generation after generation, one tick at a time."""

import numpy as np

import glengine as ge

from .cars import Cars
from .walkers import Walkers

Task = Cars | Walkers


class Training:
    def __init__(self, kind: type[Task], selection: str, seed: int, generations: int = 0) -> None:
        self.task, self.selection = kind(kind.population), selection
        self.run = ge.ai.Evolution(
            None,
            [(-2, 2)] * kind.brain.weight_count,
            maximize=True,
            population=kind.population,
            generations=generations or kind.generations,
            selection=selection,
            seed=seed,
        )
        self.best: list[float] = []  # of each generation
        self.average: list[float] = []
        self._begin()

    def tick(self) -> None:
        task = self.task
        if task.step(self.genes) and task.copies.tick[0] < task.ticks:
            return
        if not self.run.done:
            self.run.tell(task.scores)
            self.best.append(float(self.run.result.value))
            self.average.append(float(task.scores.mean()))
        self._begin()

    def _begin(self) -> None:
        """When the run is over, its survivors go on showing what they have learnt."""
        genes = self.run.survivors() if self.run.done else self.run.ask()
        self.genes = np.resize(genes, (self.task.population, genes.shape[1]))
        self.task.begin()
