"""Tells an app's settings from the attributes that a game has put on it, and from slips."""

import sys
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, Generic, Self, TypeVar, overload

from glengine._core.annotations import annotations_of
from glengine.errors import Error, suggestion

T = TypeVar("T")


class Setting(property, Generic[T]):
    """A property whose name a game may already use for data of its own.

    So assigning never raises. A value that the setter refuses is kept as a plain attribute, with a
    warning, and so is any value, silently, where a subclass has declared the name.
    """

    def __init__(self, get: Callable[[Any], T]) -> None:
        super().__init__(get)
        self._get, self.__doc__ = get, get.__doc__
        self._set: Callable[[Any, Any], None] | None = None

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def on_set(self, assign: Callable[[Any, Any], None]) -> None:
        """Decorates the setter."""
        self._set = assign

    @overload  # type: ignore[override]
    def __get__(self, app: None, owner: type) -> Self: ...

    @overload
    def __get__(self, app: object, owner: type) -> T: ...

    def __get__(self, app: Any, owner: type) -> Any:
        if app is None:
            return self
        own = vars(app)
        return own[self._name] if self._name in own else self._get(app)

    def __set__(self, app: Any, value: T) -> None:
        name, own = self._name, vars(app)
        is_early = "_parts" not in own  # a subclass has yet to call App.__init__
        if is_early:
            own.setdefault("_games_own", set()).add(name)
        if name in own.get("_games_own", ()) or name in _declared(app.__class__):
            own[name] = value
            return
        try:
            if self._set is None:
                raise TypeError("it can only be read")
            self._set(app, value)
        except (TypeError, ValueError, Error) as error:
            # Once for each line, since a game may keep changing data of its own here.
            caller, warned = sys._getframe(2), own.setdefault("_refusals", set())
            if (place := (name, caller.f_code, caller.f_lineno)) not in warned:
                warned.add(place)
                warnings.warn(f"app.{name} = {value!r:.80} has no effect: {error}", stacklevel=3)
            own[name] = value
        else:
            own.pop(name, None)

    def __delete__(self, app: Any) -> None:
        vars(app).pop(self._name, None)


def check_known(app: Any, name: str) -> None:
    """Warns of a new attribute, unless a subclass declares it or assigns it in `__init__`."""
    cls = app.__class__
    if name in vars(app) or hasattr(cls, name) or name in _declared(cls):
        return
    caller = sys._getframe(2)
    while caller.f_code.co_name == "__setattr__" and caller.f_back is not None:
        caller = caller.f_back
    code = caller.f_code
    is_init = code.co_name == "__init__" and code.co_argcount
    if not (is_init and caller.f_locals.get(code.co_varnames[0]) is app):
        known = [each for each in {*dir(app), *_declared(cls)} if not each.startswith("_")]
        warnings.warn(
            f"{cls.__name__} has no attribute {name!r}{suggestion(name, sorted(known))}, so the "
            "engine ignores it. To keep data on the app, annotate it in a subclass",
            stacklevel=3,
        )


@cache
def _declared(cls: type) -> frozenset[str]:
    """The names that it and its bases annotate."""
    return frozenset(name for each in cls.__mro__ for name in annotations_of(each))
