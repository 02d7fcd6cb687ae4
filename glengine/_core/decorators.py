"""Finds the methods that a decorator has marked."""

from typing import Any


def marked_methods(source: object, mark: str) -> list[Any]:
    """Those of an object or a class that have the attribute `mark`, in the order of definition."""
    members: dict[str, object] = {}
    for cls in reversed((source if isinstance(source, type) else type(source)).__mro__):
        members.update(vars(cls))
    return [getattr(source, name) for name, member in members.items() if hasattr(member, mark)]
