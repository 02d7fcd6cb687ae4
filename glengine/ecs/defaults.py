"""Gives each entity or scene its own copy of a class's mutable default, such as a list."""

import copy
from collections import deque
from dataclasses import is_dataclass
from enum import Enum
from typing import Any
from weakref import WeakKeyDictionary

from glengine._core.annotations import annotations_of
from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color

COPIES = "_default_copies"  # an entity's attribute: a tuple of the copies that it was given

_state_defaults: WeakKeyDictionary[type, dict[str, Any]] = WeakKeyDictionary()


class CopiedDefault:
    """Stands for the default in an entity class. It copies on first use, so a spawn is free."""

    def __init__(self, name: str, default: object) -> None:
        self._name, self._default = name, default

    def __get__(self, entity: object, owner: type) -> Any:
        if entity is None:
            return self._default
        attributes = vars(entity)
        earlier = copies_in(attributes).values()
        attributes[self._name] = own = copy_of(self._default)
        attributes[COPIES] = (*earlier, own)
        return own


def copies_in(attributes: dict[str, Any]) -> dict[str, Any]:
    """Those of an entity's attributes that still hold the copy that they were given."""
    made = {id(each) for each in attributes.get(COPIES, ())}
    return {name: value for name, value in attributes.items() if id(value) in made}


def mutable_defaults(cls: type, names: set[str] | frozenset[str]) -> dict[str, Any]:
    """Those of `names` that are to be copied. A ClassVar and a CONSTANT are shared."""
    shared = {
        name
        for base in cls.__mro__
        for name, annotation in annotations_of(base).items()
        if "ClassVar" in str(annotation)
    }
    wanted = (name for name in sorted(names - shared) if not name.isupper())
    return {name: value for name in wanted if _is_mutable(value := getattr(cls, name, None))}


def state_defaults(cls: type, attributes: set[str]) -> dict[str, Any]:
    """Those of its annotated attributes that are data. They count as stored with each entity."""
    if cls not in _state_defaults:
        names = {name for base in cls.__mro__ for name in annotations_of(base)}
        names &= attributes
        found = {name: getattr(cls, name, cls) for name in sorted(names) if not name.isupper()}
        _state_defaults[cls] = {name: each for name, each in found.items() if _is_data(each)}
    return _state_defaults[cls]


def _is_data(value: Any, depth: int = 0) -> bool:
    if type(value) is dict or (is_dataclass(value) and hasattr(value, "__dict__")):
        is_own = type(value) is dict or not type(value).__module__.startswith(
            ("glengine.", "builtins")
        )
        items = value if type(value) is dict else vars(value)
        return is_own and _is_data([*items, *items.values()], depth)
    if type(value) in (list, tuple, set, frozenset, deque):
        return depth < 20 and all(_is_data(each, depth + 1) for each in value)
    return value is None or isinstance(value, int | float | str | bytes | Enum | Vec2 | Color)


def copying_descriptors(cls: type, names: set[str]) -> dict[str, CopiedDefault]:
    """For an entity class's namespace. One that it inherits needs no other."""
    defaults = mutable_defaults(cls, names).items()
    return {
        name: CopiedDefault(name, default)
        for name, default in defaults
        if next(vars(base)[name] for base in cls.__mro__ if name in vars(base)) is default
    }


def copy_of(value: Any, made: dict[int, Any] | None = None) -> Any:
    """Like `copy.deepcopy`, but it shares what can be hashed, such as an image or a sound."""
    made = {} if made is None else made
    if id(value) in made or not _is_mutable(value):
        return made.get(id(value), value)
    if type(value) is tuple:
        return tuple(copy_of(each, made) for each in value)
    try:
        own = made[id(value)] = copy.copy(value)
    except TypeError:  # such as a view of a dict
        return value
    if isinstance(own, dict | list | deque):
        for key in own.keys() if isinstance(own, dict) else range(len(own)):
            own[key] = copy_of(own[key], made)
    for name, each in getattr(own, "__dict__", {}).items():
        vars(own)[name] = copy_of(each, made)
    return own


def _is_mutable(value: object) -> bool:
    """By the rule that dataclasses use: it cannot be hashed."""
    if type(value) is tuple:
        return any(map(_is_mutable, value))
    return type(value).__hash__ is None
