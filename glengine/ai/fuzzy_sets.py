"""Fuzzy sets: how far a number is "near", "hurt" or "fast", from 0 to 1."""

import math
from functools import cached_property
from typing import NoReturn, overload

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.fuzzy import Program
from glengine._ext.vec2 import finite_number, positive_number

Step = tuple[str, int, float, float, float, float]  # operation, index and four parameters

MAX_STEPS = 100_000


def operation(name: str, index: int = 0) -> tuple[Step]:
    return ((name, index, 0, 0, 0, 0),)


def join_steps(first: tuple[Step, ...], second: tuple[Step, ...], name: str) -> tuple[Step, ...]:
    if len(first) + len(second) >= MAX_STEPS:
        raise ValueError(f"a fuzzy expression can have at most {MAX_STEPS:,} parts")
    return first + second + operation(name)


def refuse_bool() -> NoReturn:
    raise TypeError("a fuzzy expression is not true or false: use & | ~ in place of and, or, not")


class FuzzySet:
    """Call it on a number or an array for the degree of membership.

    `|` is the union (the larger degree), `&` the intersection (the smaller) and `~` the
    complement. Make one with Boolean, Triangle, Trapezoid, Shoulder or Gaussian.
    """

    def __init__(self, steps: tuple[Step, ...]) -> None:
        self._steps = steps

    @overload
    def __call__(self, x: float) -> float: ...
    @overload
    def __call__(self, x: NDArray[np.float64] | list[float]) -> NDArray[np.float64]: ...
    def __call__(self, x: float | NDArray[np.float64] | list[float]) -> float | NDArray[np.float64]:
        values = np.asarray(x, np.float64, order="C")
        if not np.isfinite(values).all():
            raise ValueError(f"a fuzzy set needs finite numbers, not {x!r:.80}")
        degrees = self._program.degrees(values)
        return degrees if degrees.ndim else float(degrees)

    def __or__(self, other: "FuzzySet") -> "FuzzySet":
        if not isinstance(other, FuzzySet):
            return NotImplemented
        return FuzzySet(join_steps(self._steps, other._steps, "or"))

    def __and__(self, other: "FuzzySet") -> "FuzzySet":
        if not isinstance(other, FuzzySet):
            return NotImplemented
        return FuzzySet(join_steps(self._steps, other._steps, "and"))

    def __invert__(self) -> "FuzzySet":
        return FuzzySet(self._steps + operation("not"))

    def __bool__(self) -> bool:
        refuse_bool()

    @cached_property
    def _program(self) -> Program:
        return Program(self._steps)

    def _breakpoints(self) -> list[float]:
        """The inputs at which its membership function bends."""
        breakpoints = []
        for name, _, a, b, c, d in self._steps:
            if name == "trapezoid":
                breakpoints += [a, b, c, d]
            elif name == "gaussian":
                breakpoints += [a + b * k for k in (-4, -2, 0, 2, 4)]
        return breakpoints


def _rising(kind: str, *points: float) -> list[float]:
    numbers = [finite_number(point, f"a {kind}'s point") for point in points]
    if numbers != sorted(numbers):
        raise ValueError(f"a {kind}'s points must be in rising order, not {points}")
    return numbers


class Trapezoid(FuzzySet):
    """0 up to `a`, 1 from `b` to `c`, and 0 from `d` on, with straight slopes between."""

    def __init__(self, a: float, b: float, c: float, d: float) -> None:
        a, b, c, d = _rising("Trapezoid", a, b, c, d)
        super().__init__((("trapezoid", 0, a, b, c, d),))


class Triangle(FuzzySet):
    """0 up to `left`, 1 at `peak`, and 0 from `right` on."""

    def __init__(self, left: float, peak: float, right: float) -> None:
        left, peak, right = _rising("Triangle", left, peak, right)
        super().__init__((("trapezoid", 0, left, peak, peak, right),))


class Boolean(FuzzySet):
    """1 from `low` to `high`, both included, and 0 elsewhere."""

    def __init__(self, low: float, high: float) -> None:
        low, high = _rising("Boolean", low, high)
        super().__init__((("trapezoid", 0, low, low, high, high),))


class Shoulder(FuzzySet):
    """0 at `zero` and 1 at `one`, and level beyond both. Either may be the larger."""

    def __init__(self, zero: float, one: float) -> None:
        zero, one = finite_number(zero, "zero"), finite_number(one, "one")
        if zero == one:
            raise ValueError(f"a Shoulder's two points must differ, not both be {zero}")
        if zero < one:
            super().__init__((("trapezoid", 0, zero, one, math.inf, math.inf),))
        else:
            super().__init__((("trapezoid", 0, -math.inf, -math.inf, one, zero),))


class Gaussian(FuzzySet):
    """A bell curve that is 1 at `mean`."""

    def __init__(self, mean: float, deviation: float) -> None:
        mean, deviation = finite_number(mean, "mean"), positive_number(deviation, "deviation")
        super().__init__((("gaussian", 0, mean, deviation, 0, 0),))
