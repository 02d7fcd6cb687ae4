"""What a snapshot that is not trusted may name: only what the game itself would put in one."""

import gc
import os
from enum import Enum
from functools import cached_property, partial
from inspect import getattr_static
from pathlib import Path, PureWindowsPath
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any, TypeVar

import msgspec

from glengine._core.decorators import is_allowed
from glengine.ai import Network
from glengine.ai.states import State, Transition
from glengine.ecs.entity import Entity
from glengine.events.bus import Bus
from glengine.scripts.task import Task
from glengine.world.changes import nothing
from glengine.world.snapshots import code
from glengine.world.snapshots.callbacks import Callbacks

T = TypeVar("T")

MAX_PARTS = 32  # of a path, that are compared
DATA = (Entity, Enum, msgspec.Struct, tuple)  # calling one of these classes makes only data


class AllowAll:
    """For a snapshot that is trusted."""

    def value(self, value: T) -> T:
        return value

    def object_class(self, cls: Any) -> None: ...

    def method(self, owner: object, name: str) -> None: ...

    def attribute(self, name: str) -> None: ...

    def script(self, script: CodeType) -> None: ...

    def file(self, name: T) -> T:
        return name


class Allowlist(AllowAll):
    """It raises ValueError for what is not allowed, and runs none of the game's code."""

    def __init__(self, finder: code.Finder, folders: tuple[Path, ...]) -> None:
        self._finder, self._folders = finder, folders or (Path.cwd(),)

    def value(self, value: T) -> T:
        """Anything that a snapshot holds may end up as a timer's callback."""
        if callable(value) and not self._may_call(value):
            raise _refusal(
                "calls", getattr(_unwrapped(value), "__qualname__", type(value).__name__)
            )
        return value

    def object_class(self, cls: Any) -> None:
        """Of an object that is made without being called."""
        if hasattr(cls, "__del__") and not is_allowed(cls):
            raise _refusal("makes an object with a __del__, of the class", cls.__qualname__)

    def method(self, owner: object, name: str) -> None:
        if name == "send" and isinstance(owner, Bus | Task):  # a posted event, or a script's wait
            return
        function = getattr_static(type(owner), name, None)
        if name not in self._callbacks.names and not self._is_listed(function):
            raise _refusal("calls", f"{type(owner).__name__}.{name}")

    def attribute(self, name: str) -> None:
        """That a tween assigns, since it may be a property."""
        if name not in self._callbacks.names:
            raise ValueError(f"it tweens {name!r:.40}, which no call of `tween` in the game names")

    def script(self, script: CodeType) -> None:
        if script.co_name not in self._callbacks.scripts and not is_allowed(script):
            raise _refusal("runs", script.co_qualname)

    def file(self, name: Any) -> Any:
        """An absolute path is another machine's, and on Windows it can even name a server.

        It becomes the file around this game whose path ends most alike, or else its last part.
        """
        if not isinstance(name, str) or not (path := PureWindowsPath(name)).anchor:
            return name
        parts = path.parts[1:][-MAX_PARTS:]
        around = [each for folder in self._folders for each in (folder, *folder.parents)]
        found = (each.joinpath(*parts[n:]) for n in range(len(parts)) for each in around)
        return str(next(filter(os.path.exists, found), path.name))

    def _may_call(self, value: Any) -> bool:
        value = _unwrapped(value)
        if isinstance(value, type) and issubclass(value, DATA):
            return True
        if value is nothing or any(value is each for each in code.public_classes().values()):
            return True
        if isinstance(value, FunctionType):
            return value.__code__.co_name in self._callbacks.names or self._is_listed(value)
        if isinstance(value, MethodType | BuiltinMethodType):
            self.method(value.__self__, value.__name__)
            return True
        if isinstance(value, Network):
            return True
        cls = value if isinstance(value, type) else type(value)  # or an object with a __call__
        return is_allowed(cls) or cls.__name__ in self._callbacks.names

    def _is_listed(self, function: object) -> bool:
        if not isinstance(function, FunctionType):
            return False
        text = function.__code__
        return is_allowed(text) or text in self._callbacks.codes or text in self._in_states

    @cached_property
    def _callbacks(self) -> Callbacks:
        return Callbacks(self._finder.all_code())

    @cached_property
    def _in_states(self) -> set[CodeType]:
        """States are often made as a module loads, and Python does not keep that code."""
        states = (each for each in gc.get_objects() if type(each) in (State, Transition))
        found = (_unwrapped(value) for state in states for value in vars(state).values())
        functions = (getattr(each, "__func__", each) for each in found)
        return {each.__code__ for each in functions if isinstance(each, FunctionType)}


def _unwrapped(value: Any) -> Any:
    while isinstance(value, partial):
        value = value.func
    return value


def _refusal(verb: str, name: str) -> ValueError:
    return ValueError(
        f"it is not trusted, and {verb} {name:.80}, which the game does not pass to the engine by "
        "name. If a snapshot from another machine may do that, mark it with @ge.net.allow"
    )
