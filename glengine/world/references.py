"""Numbers that stand for entities which are to be made again."""

from collections.abc import Callable, Mapping
from typing import Any, TypeGuard

from glengine.ecs.entity import Entity

TAG = "\0left"  # saved games hold it
MAX_DEPTH = 8  # of lists, dicts, sets and tuples


def with_numbers(value: Any, numbers: Mapping[Entity, int]) -> Any:
    """With (TAG, number) in the place of each of those entities."""

    def swap(each: object) -> object:
        return (TAG, numbers[each]) if isinstance(each, Entity) and each in numbers else each

    return _replaced(value, swap)


def with_entities(value: Any, entity_of: Callable[[int], Entity | None]) -> Any:
    """Undo `with_numbers`."""
    return _replaced(value, lambda each: entity_of(each[1]) if is_number(each) else each)


def is_number(value: Any) -> TypeGuard[tuple[str, int]]:
    return type(value) is tuple and len(value) == 2 and type(value[0]) is str and value[0] == TAG


def _replaced(value: Any, swap: Callable[[Any], Any], depth: int = 0) -> Any:
    """A container is copied only if something in it is swapped."""
    if (new := swap(value)) is not value or depth > MAX_DEPTH:
        return new
    if type(value) is dict:
        old = [*value, *value.values()]
        items = _replaced(old, swap, depth)
        return value if items is old else dict(zip(items, items[len(value) :], strict=False))
    if type(value) in (list, tuple, set, frozenset):
        items = [_replaced(each, swap, depth + 1) for each in value]
        is_same = all(a is b for a, b in zip(items, value, strict=True))
        return value if is_same else type(value)(items)
    return value
