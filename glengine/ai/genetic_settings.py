"""What fixes the course of a genetic algorithm, and the checks on it."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from glengine._core.validation import check_range, whole_number
from glengine._ext.ai.fitness import Fitness
from glengine._ext.ai.genomes import Bits, Numbers, Reals
from glengine._ext.ai.selection import SELECTIONS
from glengine._ext.vec2 import finite_vector
from glengine.ai.fitness import Array
from glengine.errors import suggestion

MAX_POPULATION = 1_000_000
MAX_GENERATIONS = 2**31 - 1
MAX_GENES = 1 << 24
TEMPERATURE = (0.3, 0.01)

Scheme = tuple[str, bool, float, float]


class Settings(msgspec.Struct, frozen=True):
    """Checkpoints and pickles hold these by name, and snapshots in this order."""

    bounds: bytes  # little-endian float64 pairs
    bits: int  # for each number, or 0 for a real genome
    gray: bool
    maximize: bool
    selection: Scheme
    population: int
    generations: int
    crossover: float
    mutation: float
    elite: int
    seed: int

    @property
    def limits(self) -> Array:
        return np.frombuffer(self.bounds, np.float64).reshape(-1, 2)

    def new_population(self, fitness: Fitness) -> Numbers:
        return (Bits if self.bits else Reals)(
            fitness,
            self.limits,
            bits=self.bits,
            gray=self.gray,
            maximize=self.maximize,
            crossover=self.crossover,
            mutation=self.mutation,
            size=self.population,
            elite=self.elite,
            generations=self.generations,
            scheme=self.selection,
            seed=self.seed,
        )


def check_settings(
    bounds: ArrayLike | None,
    bits: int | None,
    gray: bool,
    maximize: bool,
    scheme: tuple[str, bool, tuple[float, float]],
    population: int,
    generations: int,
    crossover: float,
    mutation: float | None,
    elite: int | None,
    seed: int,
) -> Settings:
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
    if not hasattr(seed, "__index__"):
        raise TypeError(f"seed must be an integer, not {seed!r}")
    return Settings(
        limits.tobytes(),
        bits,
        bool(gray),
        bool(maximize),
        check_scheme(*scheme),
        size,
        generations,
        check_range(crossover, "crossover", 0, 1),
        check_range(mutation, "mutation", 0, 1),
        size if elite is None else whole_number(elite, "elite", 0, size),
        seed.__index__() % 2**64,  # the generator takes no more
    )


def settings_from(values: tuple[Any, ...]) -> Settings:
    """Undo `astuple`, for values that cannot be trusted."""
    bounds, bits, gray, maximize, (selection, ranked, *temperature), *rest = values
    limits = np.frombuffer(bounds, np.float64).reshape(-1, 2)
    scheme: Any = selection, ranked, temperature
    return check_settings(limits, bits or None, gray, maximize, scheme, *rest)


def check_budget(population: int, generations: int) -> tuple[int, int]:
    return (
        whole_number(population, "population", 2, MAX_POPULATION),
        whole_number(generations, "generations", 1, MAX_GENERATIONS),
    )


def check_start(start: ArrayLike, settings: Settings) -> Array:
    """One individual or several, as rows."""
    low, high = settings.limits.T
    try:
        rows = np.array(start, np.float64, order="C", ndmin=2)
    except (TypeError, ValueError) as error:
        raise type(error)(f"start must be an array of individuals: {error}") from None
    if rows.shape[1:] != low.shape or len(rows) > settings.population:
        raise ValueError(
            f"start must have at most {settings.population} rows of {len(low)} numbers, "
            f"not the shape {rows.shape}"
        )
    for row, gene in np.argwhere(~((low <= rows) & (rows <= high)))[:1]:
        raise ValueError(
            f"start[{row}, {gene}] is {rows[row, gene]}, outside its bounds of {low[gene]} to "
            f"{high[gene]}"
        )
    return rows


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
