"""Marks a function as one of the profiler's phases."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from glengine._ext.core.profiler import enter

P = ParamSpec("P")
T = TypeVar("T")


def phase(name: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """It adds a Python call, so it is for functions that take many microseconds."""

    def mark(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def marked(*arguments: P.args, **options: P.kwargs) -> T:
            before = enter(name)
            try:
                return function(*arguments, **options)
            finally:
                enter(before)

        return marked

    return mark
