"""The genetic algorithm."""

import warnings
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import asdict, astuple
from numpy.typing import ArrayLike

from glengine._core.files import PathLike
from glengine._core.kinds import Kind, Missing, Source, Untracked, expect, kind_for
from glengine._core.profiling import phase
from glengine._core.slips import warn_once
from glengine._core.validation import whole_number
from glengine.ai.fitness import Array, Function
from glengine.ai.genetic_checkpoint import CheckpointFile
from glengine.ai.genetic_run import Resources, Run
from glengine.ai.genetic_settings import (
    MAX_GENERATIONS,
    TEMPERATURE,
    Settings,
    check_settings,
    check_start,
    settings_from,
)
from glengine.errors import Error

OPTIONS = {*Settings.__struct_fields__, "ranked", "temperature", "executor", "batch", "checkpoint"}


@dataclass(frozen=True, eq=False)
class Result:
    """The best individual so far, its value, and the best value after each generation."""

    x: Array
    value: float
    history: Array


class Evolution:
    """One run of the genetic algorithm, which `step`, or `ask` and `tell`, advance.

    `f` takes an (n, d) array and gives n values. It may also be the name of a built-in function,
    a C function, or None if you use `ask` and `tell`. The genome is a real number for each
    (low, high) in `bounds`; with `bits` as well, that many bits for each; and with `bits` alone, a
    string of that many 0s and 1s. docs/genetic.md explains the other options. The run makes
    population x generations evaluations. It can be pickled, and snapshots hold it.
    """

    def __init__(
        self,
        f: Function | str | object | None,
        bounds: ArrayLike | None = None,
        *,
        bits: int | None = None,
        gray: bool = True,
        maximize: bool = False,
        selection: str = "boltzmann",
        ranked: bool = True,
        temperature: tuple[float, float] = TEMPERATURE,
        population: int = 60,
        generations: int = 100,
        crossover: float = 0.9,
        mutation: float | None = None,
        elite: int | None = None,
        executor: Executor | None = None,
        seed: int = 0,
        start: ArrayLike | None = None,
        batch: int | None = None,
        checkpoint: PathLike | None = None,
        progress: bool = True,
    ) -> None:
        if bounds is None and isinstance(f, list | tuple | np.ndarray):
            raise TypeError(
                "the fitness comes before the bounds. For ask() and tell(), write "
                "Evolution(None, bounds)"
            )
        settings = check_settings(
            bounds, bits, gray, maximize, (selection, ranked, temperature), population,
            generations, crossover, mutation, elite, seed,
        )  # fmt: skip
        if batch is not None:
            batch = whole_number(batch, "batch", 1)
        first = None if start is None else check_start(start, settings)
        file = None if checkpoint is None else CheckpointFile(checkpoint, settings)
        self._run = Run(f, settings, Resources(executor, batch, file), bool(progress))
        resumed = file is not None and file.resume(self._run.population)
        if first is not None and not resumed:
            self._run.population.start_from(first)

    @property
    def generation(self) -> int:
        """How many generations have been evaluated. The first is the random one."""
        return self._run.population.generation

    @property
    def done(self) -> bool:
        return self._run.generations_left() == 0

    @property
    def result(self) -> Result:
        """The best so far. There is none before the first step."""
        run, population = self._run, self._run.population
        if not population.generation:
            raise Error("there is no result before the first step() or tell()")
        x = np.frombuffer(population.best_values(), np.float64).copy()
        return Result(x, run.sign * population.best, run.sign * np.array(population.history))

    @phase("AI")
    def step(self, generations: int = 1) -> None:
        """Run that many more generations, or as many as are left.

        How a run is divided into steps makes no difference. If the fitness raises, or Ctrl-C is
        pressed, the run can be stepped again from where it was.
        """
        self._run.step(whole_number(generations, "generations"))

    @phase("AI")
    def ask(self) -> Array:
        """The individuals to evaluate next, as a new (population, d) array.

        Until `tell` has taken their values, it gives the same ones. It raises Error once the run
        is `done`.
        """
        return self._run.ask()

    @phase("AI")
    def tell(self, values: ArrayLike) -> None:
        """Finish a generation, with a value for each row that `ask` gave.

        A NaN or a wrong shape raises ValueError, and you can then tell it again.
        """
        self._run.tell(values)

    def survivors(self) -> Array:
        """The parents of the next generation, best first. They can be another run's `start`."""
        return self._run.as_rows(self._run.population.parent_values())

    def __repr__(self) -> str:
        run = self._run
        best = f", best {run.sign * run.population.best:g}" if self.generation else ""
        return (
            f"<Evolution at generation {self.generation:,} of {run.settings.generations:,}{best}>"
        )

    if not TYPE_CHECKING:  # so that a type checker still reports an unknown attribute

        def __setattr__(self, name: str, value: object) -> None:
            if name in OPTIONS and type(self) is Evolution:
                warn_once(
                    (Evolution, name),
                    f"assigning `{name}` does not change an Evolution. To go on with other "
                    "settings, make a new one with start=run.survivors()",
                )
            super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        run = self._run
        stored = run.f, asdict(run.settings), run.dump(), run.asked, run.shows_progress
        return vars(self) | {"_run": stored}

    def __setstate__(self, state: dict[str, Any]) -> None:
        f, settings, dump, asked, shows_progress = state["_run"]
        vars(self).update(state)
        self._run = Run(f, Settings(**settings), Resources(), shows_progress)
        self._run.load(dump, asked)


def minimize(f: Function | str | object, bounds: ArrayLike | None = None, **options: Any) -> Result:
    """Search `bounds` for the lowest value of `f`. The arguments are those of Evolution."""
    run = Evolution(f, bounds, **options)
    run.step(MAX_GENERATIONS)
    return run.result


@kind_for(Evolution)
class EvolutionKind(Kind):
    name = "evolution"

    def read(self, thing: Evolution) -> Any:
        return thing._run, thing._run.dump(), thing._run.asked

    def write(self, thing: Evolution, state: Any) -> None:
        run, dump, asked = state
        if not run.population.busy:  # or else it is its own fitness that restores the world
            run.load(dump, asked)

    def plain(self, state: Any) -> tuple[Any, ...]:
        run, dump, asked = state
        return Untracked(run.f), astuple(run.settings), dump, asked

    def unhashed(self, state: Any) -> tuple[Any, ...]:
        return (state[0].shows_progress,)

    def build(self, values: list[Any], source: Source) -> Any:
        settings, dump, asked, shows_progress = map(source.value, values[1:])
        try:
            f = source.whole_value(values[0])
        except Missing as error:
            warnings.warn(
                f"an Evolution was not restored, because of its fitness: {error}. Make the "
                "fitness a method of the scene, or use ask() and tell()",
                RuntimeWarning,
                stacklevel=1,
            )
            raise
        thing = Evolution.__new__(Evolution)
        thing._run = Run(f, settings_from(settings), Resources(), expect(bool, shows_progress))
        thing._run.load(dump, expect(bool, asked))
        return thing
