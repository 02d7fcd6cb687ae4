"""Names for a game's classes and functions, and the way back from a name.

A snapshot holds no code and imports nothing. It can name only what the game itself has loaded
already, and the few things of the engine's and Python's that are listed here.
"""

import gc
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from types import CodeType, FunctionType
from typing import Any, TypeVar

from glengine._core.callers import INSTALLED
from glengine._ext.vec2 import Vec2
from glengine.ecs.character import Character
from glengine.ecs.entity import Entity
from glengine.ecs.light import Light
from glengine.world.collisions import Contact, Tile, Wall
from glengine.world.map_objects import Prop
from glengine.world.queries import Hit
from glengine.world.snapshots.fingerprints import (
    is_same_lambda,
    likeness,
    marks_of,
    may_be_same_lambda,
)

T = TypeVar("T")

BUILT_IN: dict[str, Callable[..., object]] = {"print": print, "setattr": setattr}
# Of the engine's objects and Python's containers. A game's own methods need no listing.
METHODS = frozenset(
    {
        "add", "after", "append", "apply_force", "apply_impulse", "cancel", "clear", "destroy",
        "discard", "every", "extend", "pop", "post", "push", "quit", "remove", "send", "spawn",
        "spawn_many", "steer", "stop_steering", "switch", "teleport", "tween", "update",
    }
)  # fmt: skip


class NoClass(ValueError):
    def __init__(self, name: str) -> None:
        super().__init__(f"it needs the class {name}, which this game has not defined")
        self.name = name


def is_game(module: object) -> bool:
    """Whether a module of that name is the game's, and not Python's, the engine's or a library."""
    if not isinstance(module, str) or module == "__main__":
        return module == "__main__"
    package = module.partition(".")[0]
    if package == "glengine" or package in sys.stdlib_module_names:
        return module.startswith("glengine.samples.")
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    if INSTALLED.search(file) or getattr(sys, "frozen", False):
        return any(cls.__module__.partition(".")[0] == package for cls in descendants(Entity))
    return True


def descendants(root: type) -> Iterator[type]:
    seen, waiting = {id(root)}, [root]
    while waiting:
        children: list[type] = type.__subclasses__(waiting.pop())
        for cls in children:
            if id(cls) not in seen:
                seen.add(id(cls))
                waiting.append(cls)
                yield cls


@cache
def public_classes() -> dict[str, type]:
    from glengine import events, physics

    listed = [getattr(module, name) for module in (events, physics) for name in module.__all__]
    listed += [Entity, Character, Light, Prop, Contact, Hit, Tile, Wall, Vec2]
    listed += [list, dict, set, int, float, str]
    return {cls.__name__: cls for cls in listed if isinstance(cls, type)}


def name_of(code: CodeType) -> str:
    # From Python 3.12 on, a comprehension is no scope.
    return re.sub(r"<(list|dict|set)comp>\.", "", code.co_qualname)


def method_of(owner: object, name: str) -> Any:
    method = getattr(owner, name, None)
    function = getattr(method, "__func__", None)
    own = isinstance(function, FunctionType) and is_game(function.__module__)
    if not own and not (callable(method) and name in METHODS):
        raise ValueError(f"it calls {type(owner).__name__}.{name}, which is not the game's own")
    return method


class Finder:
    """Looks through what is loaded, once for a snapshot. `near` are the classes to prefer."""

    def __init__(self, near: Iterable[type]) -> None:
        self._near = list(near)

    def find_class(self, module: str, name: str) -> type:
        if module == "glengine" and name in public_classes():
            return public_classes()[name]
        found = [cls for cls in self._near if cls.__qualname__ == name and is_game(cls.__module__)]
        found = _prefer(found, lambda cls: cls.__module__ == module)
        if not found or found[0].__module__ != module:
            named = _look_up(module, name) if is_game(module) else None
            if isinstance(named, type) and (named.__module__, named.__qualname__) == (module, name):
                return named
            found += [cls for cls in self._classes.get(name, ()) if is_game(cls.__module__)][::-1]
        found = _prefer(found, lambda cls: cls.__module__ == module)
        if not found:
            raise NoClass(name)
        if len({cls.__module__ for cls in found}) > 1:
            raise ValueError(f"it needs {module}.{name}, and several other modules have a {name}")
        return _prefer(found, lambda cls: getattr(sys.modules.get(module), name, None) is cls)[0]

    def find_code(
        self, module: str, name: str, marks: tuple[int, ...], flags: int = 0
    ) -> tuple[CodeType, dict[str, Any]]:
        """A function's code and its globals. Among namesakes, code with `flags` comes first."""
        named = _look_up(module, name) if is_game(module) else None
        if type(named) is FunctionType and name_of(named.__code__) == name:
            return named.__code__, named.__globals__
        outer = _look_up(module, name.partition(".<locals>")[0]) if is_game(module) else None
        if type(outer) is FunctionType:  # which spares the search below, of tens of milliseconds
            for code in _codes_in(outer.__code__):
                if name_of(code) == name and marks_of(code) == marks:
                    return code, outer.__globals__
        found = self._codes.get(name, []) if is_game(module) else []
        found = _prefer(found, lambda each: each[0].co_flags & flags == flags)
        is_lambda, is_guess = name.endswith("<lambda>"), False
        if is_lambda:
            same = [each for each in found if is_same_lambda(each[0], marks)]
            found = same or [each for each in found if may_be_same_lambda(each[0], marks)]
            is_guess = not same
        found = _prefer(found, lambda each: each[1]["__name__"] == module)
        found = _prefer(
            found, lambda each: each[1] is getattr(sys.modules.get(module), "__dict__", 0)
        )
        if not found:
            raise ValueError(f"it calls {name}, which this game has not defined, or has changed")
        best = max(found, key=lambda each: likeness(each[0], marks))
        score = likeness(best[0], marks)
        ties = {marks_of(code) for code, _ in found if likeness(code, marks) == score}
        if is_guess or (is_lambda and len({(tie.spelling, tie.bytecode) for tie in ties}) > 1):
            warnings.warn(
                f"a snapshot calls {name}, which cannot be told for certain in this version of "
                f"the game or of Python: the one on line {best[0].co_firstlineno} is taken",
                stacklevel=2,
            )
        return best

    def all_code(self) -> set[CodeType]:
        """Of the game's functions."""
        return {code for namesakes in self._codes.values() for code, _ in namesakes}

    @cached_property
    def _classes(self) -> dict[str, list[type]]:
        classes: dict[str, list[type]] = {}
        for cls in descendants(object):
            classes.setdefault(cls.__qualname__, []).append(cls)
        return classes

    @cached_property
    def _codes(self) -> dict[str, list[tuple[CodeType, dict[str, Any]]]]:
        # Through the collector, since a lambda has no name to look up.
        is_own = cache(is_game)
        waiting = [
            (each.__code__, each.__globals__)
            for each in gc.get_objects()
            if type(each) is FunctionType and is_own(each.__globals__.get("__name__"))
        ]
        codes: dict[str, list[tuple[CodeType, dict[str, Any]]]] = {}
        while waiting:
            code, names = waiting.pop()
            if not code.co_filename.startswith("<string") or "__file__" not in names:
                codes.setdefault(name_of(code), []).append((code, names))
            waiting += [(inner, names) for inner in code.co_consts if isinstance(inner, CodeType)]
        return codes


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes_in(inner)


def _look_up(module: str, name: str) -> object:
    """Without running any of the game's code. It spares a search of all that is loaded."""
    found: object = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found


def _prefer(found: list[T], is_better: Callable[[T], bool]) -> list[T]:
    return [each for each in found if is_better(each)] or found
