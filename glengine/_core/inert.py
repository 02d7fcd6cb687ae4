"""Stand-ins for the app, widgets, sounds and sockets, which keep a fork from the real game."""

from collections import deque
from collections.abc import Callable, Mapping
from enum import Enum
from functools import lru_cache
from inspect import getattr_static, isroutine
from pathlib import PurePath
from typing import Any

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2

OUTSIDE = tuple(f"glengine.{name}" for name in ("app", "ui", "audio", "net", "saves"))
CONSTANTS = int, float, str, bytes, frozenset, Enum, PurePath, type, Vec2, Rect, type(None)
DATA = ("glengine.assets", "glengine.geometry")  # colours, images, shapes and the like
# Methods that only read, and so are passed on, by the name of their class.
QUERIES = {"Input": ("held", "pressed", "released", "value", "direction", "label", "pointer_of")}


class Inert:
    """It reads as the real thing does. Its methods do nothing, and what is assigned stays in it."""

    _real: Any = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._real is None:
            return self
        value = _shielded(getattr(self._real, name))
        if not _is_constant(value):  # so that what is assigned to a part of it stays too
            vars(self)[name] = value
        return value

    def __call__(self, *arguments: object, **options: object) -> "Inert":
        return Inert()

    def __bool__(self) -> bool:
        return bool(self._real)

    def __len__(self) -> int:
        return 0 if self._real is None else len(self._real)

    def __iter__(self) -> Any:
        return map(_shielded, () if self._real is None else self._real)

    def __getitem__(self, key: object) -> Any:
        return self if self._real is None else _shielded(self._real[key])

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __repr__(self) -> str:
        return f"<a fork's stand-in for {self._real!r}>"


def reaches_outside(cls: type) -> bool:
    return issubclass(cls, Inert) or any(b.__module__.startswith(OUTSIDE) for b in cls.__mro__)


def inert(real: Any) -> Any:
    """A checksum counts it as the real thing, since its class and methods have the same names."""
    cls: Any = type(real)
    if not isinstance(real, Inert):
        made = _class_like(cls)()
        made._real = real
        return made
    made = cls()
    vars(made).update({n: v if n == "_real" else _shielded(v) for n, v in vars(real).items()})
    return made


@lru_cache(maxsize=256)
def _class_like(cls: type) -> type:
    queries = QUERIES.get(cls.__name__, ())
    names = (name for name in dir(cls) if not name.startswith("__"))
    members = {name: getattr_static(cls, name, None) for name in names}
    methods = {
        name: _method(name, is_query=name in queries)
        for name, member in members.items()
        if isroutine(member) and callable(member)
    }
    return type(cls.__name__, (Inert,), methods)


def _method(name: str, *, is_query: bool) -> Callable[..., Any]:
    def method(self: Inert, *arguments: object, **options: object) -> Any:
        return getattr(self._real, name)(*arguments, **options) if is_query else Inert()

    method.__name__ = name
    return method


def _shielded(value: Any) -> Any:
    if type(value) in (list, tuple, set, deque):
        return type(value)(map(_shielded, value))
    if _is_constant(value):
        return value
    if type(value).__module__ == "numpy":
        return value.copy()
    if isinstance(value, Mapping):
        return {key: _shielded(each) for key, each in value.items()}
    return inert(value)


def _is_constant(value: object) -> bool:
    return isinstance(value, CONSTANTS) or type(value).__module__.startswith(DATA)
