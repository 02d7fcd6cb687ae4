"""Marks that decorators such as `@on` put on functions, and the way to find them again."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., object])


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
