"""The genetic algorithm."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glengine._core.profiling import phase
from glengine._core.validation import check_range, whole_number
from glengine._ext.ai.genomes import Bits, Reals
from glengine._ext.ai.selection import SELECTIONS
from glengine._ext.vec2 import finite_vector
from glengine.ai.fitness import Array, Function, as_fitness
from glengine.errors import Error, suggestion

MAX_POPULATION = 1_000_000
MAX_GENERATIONS = 2**31 - 1
MAX_GENES = 1 << 24
TEMPERATURE = (0.3, 0.01)

Scheme = tuple[str, bool, float, float]


@dataclass(frozen=True, eq=False)
class Result:
    """The best individual so far, its value, and the best value after each generation."""

    x: Array
    value: float
    history: Array


class Evolution:
    """One run of the genetic algorithm, which `step` advances a few generations at a time.

    `f` takes an (n, d) array and gives n values. It may also be the name of a built-in function,
    or a C function. The genome is a real number for each (low, high) in `bounds`; with `bits` as
    well, that many bits for each; and with `bits` alone, a string of that many 0s and 1s.
    docs/genetic.md explains the other options. The run makes population x generations evaluations.
    """

    def __init__(
        self,
        f: Function | str | object,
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
    ) -> None:
        if bounds is not None:
            limits = _check_bounds(bounds)
            bits = 0 if bits is None else whole_number(bits, "bits for each number", 1, 52)
        elif bits is not None:
            limits = np.tile((0.0, 1.0), (whole_number(bits, "bits", 1, MAX_GENES), 1))
            bits = 1
        else:
            raise TypeError("give `bounds` for numbers, or `bits` for a string of bits")
        if mutation is None:
            mutation = 1 / max(len(limits) * bits, 2) if bits else 0.1 / len(limits)
        size, generations = check_budget(population, generations)
        self._sign = -1.0 if maximize else 1.0
        self._run = (Bits if bits else Reals)(
            as_fitness(f, len(limits), executor),
            limits,
            bits=bits,
            gray=gray,
            maximize=maximize,
            crossover=check_range(crossover, "crossover", 0, 1),
            mutation=check_range(mutation, "mutation", 0, 1),
            size=size,
            elite=size if elite is None else whole_number(elite, "elite", 0, size),
            generations=generations,
            scheme=check_scheme(selection, ranked, temperature),
            seed=seed,
        )

    @property
    def generation(self) -> int:
        """How many generations have been evaluated. The first is the random one."""
        return self._run.generation

    @property
    def done(self) -> bool:
        return self._run.generation == self._run.generations

    @property
    def result(self) -> Result:
        """The best so far. There is none before the first step."""
        if not self._run.generation:
            raise Error("there is no result before the first step()")
        x = np.frombuffer(self._run.best_values(), np.float64).copy()
        return Result(x, self._sign * self._run.best, self._sign * np.array(self._run.history))

    @phase("AI")
    def step(self, generations: int = 1) -> None:
        """Run that many more generations, or as many as are left.

        How a run is divided into steps makes no difference. If the fitness raises, or Ctrl-C is
        pressed, the run can be stepped again from where it was.
        """
        self._run.step(min(whole_number(generations, "generations"), MAX_GENERATIONS))


def minimize(f: Function | str | object, bounds: ArrayLike | None = None, **options: Any) -> Result:
    """Search `bounds` for the lowest value of `f`. The arguments are those of Evolution."""
    run = Evolution(f, bounds, **options)
    run.step(MAX_GENERATIONS)
    return run.result


def check_budget(population: int, generations: int) -> tuple[int, int]:
    return (
        whole_number(population, "population", 2, MAX_POPULATION),
        whole_number(generations, "generations", 1, MAX_GENERATIONS),
    )


def check_scheme(selection: str, ranked: bool, temperature: tuple[float, float]) -> Scheme:
    if selection not in SELECTIONS:
        hint = suggestion(selection, SELECTIONS)
        raise ValueError(f"selection must be one of {SELECTIONS}, not {selection!r}{hint}")
    first, last = finite_vector(temperature, "temperature")
    if not first >= last >= 1e-12:
        raise ValueError(f"temperature must fall, and stay above 0, not be {temperature!r}")
    return selection, bool(ranked), first, last


def _check_bounds(bounds: ArrayLike) -> Array:
    rule = "bounds must be a (low, high) pair for each number"
    try:
        limits = np.array(bounds, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise type(error)(f"{rule}, not {bounds!r:.80}") from None
    if limits.ndim != 2 or limits.shape[1] != 2 or not 0 < len(limits) <= MAX_GENES:
        raise ValueError(f"{rule}, not an array of shape {limits.shape}")
    for problem, bad in (
        ("must be finite", ~(abs(limits) <= 1e300).all(axis=1)),
        ("is reversed: low must come first", limits[:, 0] > limits[:, 1]),
    ):
        if bad.any():
            raise ValueError(f"bounds[{bad.argmax()}], {limits[bad.argmax()].tolist()}, {problem}")
    return limits
