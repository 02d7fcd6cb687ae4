"""Attributes that are checked when they are set and cost nothing extra to read."""

import math
from collections.abc import Callable
from operator import index
from typing import TYPE_CHECKING, Generic, SupportsIndex, TypeVar

from glengine._ext.vec2 import finite_number

Given = TypeVar("Given")
Kept = TypeVar("Kept")


class Checked(Generic[Given, Kept]):
    """Stores `convert(value, name)`. It has no `__get__`, so reads go straight to the instance."""

    def __init__(self, convert: Callable[[Given, str], Kept]) -> None:
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: Given) -> None:
        instance.__dict__[self._name] = self._convert(value, self._name)

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type) -> Kept: ...


def check_range(value: float, name: str, low: float, high: float) -> float:
    if not low <= finite_number(value, name) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value!r}")
    return float(value)


def whole_number(value: SupportsIndex, name: str, low: int = 0, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`, or an error that calls it `name`."""
    try:
        number = index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if number < low or (high is not None and number > high):
        rule = f"at least {low}" if high is None else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {rule}, not {number}")
    return number


def whole_size(value: tuple[int, int], name: str, high: int) -> tuple[int, int]:
    """`value` as a (width, height) of ints from 1 to `high`."""
    try:
        width, height = value
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be (width, height), not {value!r}") from None
    return (
        whole_number(width, f"{name}'s width", 1, high),
        whole_number(height, f"{name}'s height", 1, high),
    )


def repeats(times: float) -> float:
    """How many times to do something: a whole number from 1, or infinity."""
    if isinstance(times, float) and times == math.inf:
        return times
    try:
        return whole_number(times, "times", 1, 10**12)  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"times must be a whole number or math.inf, not {times!r}") from None
