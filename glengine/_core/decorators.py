"""Marks that decorators such as `@on` put on functions, and the way to find them again."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakSet

F = TypeVar("F", bound=Callable[..., object])


_allowed: WeakSet[object] = WeakSet()  # classes, and the code of functions


def allow(callback: F) -> F:
    """Let a snapshot from another machine call this function or class, with any arguments.

    One that the game passes by name to `after`, `every`, `subscribe`, `tween`, `run_script`, a
    `State` or a `Transition` does not need it.
    """
    if not isinstance(callback, type) and not hasattr(callback, "__code__"):
        raise TypeError(f"allow marks a function or a class, not {callback!r:.60}")
    _allowed.add(callback if isinstance(callback, type) else callback.__code__)
    return callback


def is_allowed(code_or_class: object) -> bool:
    return code_or_class in _allowed


def add_mark(name: str, mark: object) -> Callable[[F], F]:
    """A decorator that adds `mark` to the function's list called `name`."""

    def decorate(function: F) -> F:
        vars(function).setdefault(name, []).insert(0, mark)
        return function

    return decorate


def marked_methods(source: object, name: str) -> list[tuple[Any, Any]]:
    """(method, mark) for each mark on those of an object or a class, in order of definition."""
    members: dict[str, object] = {}
    for cls in reversed((source if isinstance(source, type) else type(source)).__mro__):
        members.update(vars(cls))
    methods = [getattr(source, key) for key, member in members.items() if hasattr(member, name)]
    return [(method, mark) for method in methods for mark in getattr(method, name)]
