"""Keywords of widgets whose names a game may already use for data of its own."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, overload

from glengine._core.annotations import annotations_of
from glengine._core.slips import warn_once

T = TypeVar("T")
UNSET: Any = type("Unset", (), {"__repr__": lambda _: "unset"})()


class Option(Generic[T]):
    """It is the engine's on a widget that was given the keyword, even as None.

    On any other it is a plain attribute, and assigning it warns once. A subclass that defines the
    name keeps its own meaning, since the engine reads only the node's `options`.
    """

    def __init__(self, check: Callable[[Any, str], T]) -> None:
        self._check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def give(self, widget: Any, value: Any) -> None:
        if value is not UNSET:
            node = vars(widget)["_widget_node"]
            node.options[self.name] = self._check(value, self.name)
            node.invalidate(structure=self.name in ("drag_data", "on_drop"))

    @overload
    def __get__(self, widget: None, owner: type) -> Self: ...

    @overload
    def __get__(self, widget: object, owner: type) -> T: ...

    def __get__(self, widget: Any, owner: type) -> Any:
        if widget is None:
            return self
        for values in (vars(widget)["_widget_node"].options, vars(widget)):
            if self.name in values:
                return values[self.name]
        raise AttributeError(f"this {owner.__name__} has no {self.name}: {self._advice()}")

    def __set__(self, widget: Any, value: T) -> None:
        if self.name in vars(widget)["_widget_node"].options:
            self.give(widget, value)
            return
        cls = type(widget)
        if not any(self.name in annotations_of(each) for each in _own(cls)):
            warn_once(
                (cls.__qualname__, self.name),
                f"{cls.__name__}.{self.name} is kept as the game's own, and the engine ignores "
                f"it. To use the engine's, {self._advice()}",
            )
        vars(widget)[self.name] = value

    def __delete__(self, widget: Any) -> None:
        vars(widget).pop(self.name, None)

    def _advice(self) -> str:
        return f"give {self.name}= when you make the widget, even if only as None"


def _own(cls: type) -> list[type]:
    return [each for each in cls.__mro__ if not each.__module__.startswith("glengine.ui")]


def anything(value: T, _: str) -> T:
    return value
