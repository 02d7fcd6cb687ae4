"""The state and work of an Evolution."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glengine._ext.ai.fitness import ArrayFitness, CFitness, Fitness
from glengine.ai.fitness import Array, as_fitness, checked_values
from glengine.ai.genetic_checkpoint import CheckpointFile, Dump
from glengine.ai.genetic_settings import Settings
from glengine.ai.parallel_fitness import ParallelFitness
from glengine.ai.progress import can_show_bar, progress_bar
from glengine.errors import Error


@dataclass(frozen=True)
class Resources:
    """No copy of a run gets these: it would overwrite the file, which a forger could choose."""

    executor: Executor | None = None
    batch: int | None = None
    checkpoint: CheckpointFile | None = None


class Run:
    def __init__(
        self, f: Any, settings: Settings, resources: Resources, shows_progress: bool
    ) -> None:
        self.f, self.settings, self.resources = f, settings, resources
        self.shows_progress = shows_progress
        self.sign = -1.0 if settings.maximize else 1.0
        self.asked = False
        self._length = len(settings.limits)
        self._dump: Dump | None = None  # kept, since a scene's run is saved far more than it moves
        self._parallel: ParallelFitness | None = None
        fitness = Fitness() if f is None else as_fitness(f, self._length)
        if resources.executor is not None:
            if f is None or isinstance(fitness, CFitness):
                why = "there is none" if f is None else "a native one cannot be sent"
                raise ValueError(f"an executor needs a Python fitness: {why}")
            self._parallel = ParallelFitness(f, resources.executor, resources.batch)
            fitness = ArrayFitness(self._parallel)
        self.population = settings.new_population(fitness)

    def generations_left(self) -> int:
        return self.population.generations - self.population.generation

    def as_rows(self, numbers: Any) -> Array:
        return np.frombuffer(numbers, np.float64).reshape(-1, self._length)

    def step(self, count: int) -> None:
        if self.f is None:
            raise TypeError("this run has no fitness function, so use ask() and tell()")
        self.population.check_idle()
        count, first = min(count, self.generations_left()), self.population.generation
        if count:
            self.asked, self._dump = False, None
        if count > 1 and self.shows_progress and can_show_bar():
            with progress_bar(first, first + count) as advance:
                self._step_singly(count, advance)
        elif self.resources.checkpoint is not None:
            self._step_singly(count, lambda best: None)
        else:
            self.population.step(count)
        if self._parallel is not None and not self.generations_left():
            self._parallel.close()

    def ask(self) -> Array:
        if not self.generations_left():
            raise Error(
                f"this run has finished its {self.settings.generations:,} generations: check "
                "`done` before you ask. To go on, make a new Evolution with start=run.survivors()"
            )
        self._dump = None
        rows = self.as_rows(self.population.ask())
        self.asked = True
        return rows

    def tell(self, values: ArrayLike) -> None:
        if not self.asked:
            raise Error("tell() takes the values of the individuals from ask(): call that first")
        checked = checked_values(values, self.settings.population)
        generation, self._dump = self.population.generation, None
        try:
            self.population.tell(checked)
        finally:  # so that it is right after Ctrl-C too
            self.asked = self.population.generation == generation
        self._save()

    def dump(self) -> Dump:
        if self.population.busy:
            return self.population.dump()
        if self._dump is None:
            self._dump = self.population.dump()
        return self._dump

    def load(self, dump: Dump, asked: bool) -> None:
        if dump is not self._dump:
            self._dump = None
            self.population.load(*dump)
        self._dump, self.asked = dump, asked

    def _step_singly(self, count: int, advance: Callable[[float], None]) -> None:
        for _ in range(count):
            self._dump = None
            self.population.step(1)
            self._save()
            advance(self.sign * self.population.best)

    def _save(self) -> None:
        if self.resources.checkpoint is not None:
            self.resources.checkpoint.save(self.dump())
