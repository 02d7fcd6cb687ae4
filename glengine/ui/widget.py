"""What all widgets share."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, positive_number
from glengine.errors import Error
from glengine.graphics.canvas import Canvas
from glengine.ui.theme import Style

if TYPE_CHECKING:
    from glengine.ui.interface import Interface


def length(value: float | None, name: str) -> float | None:
    return None if value is None else positive_number(value, name)


def callback(value: Callable[..., object] | None, name: str) -> Callable[..., object] | None:
    if not (value is None or callable(value)):
        raise TypeError(f"{name} must be a function to call, not {value!r}")
    return value


class Widget:
    """By itself, an empty space. Every keyword of a widget is also an attribute that can change.

    Without a `width` or `height` it is as large as it needs to be. With `grow`, it takes a share
    of the spare room in its row or column. One that is not `visible` takes no room. One that is
    not `enabled` takes no input, and nor does what is in it.
    """

    width: Checked[float | None, float | None] = Checked(length)
    height: Checked[float | None, float | None] = Checked(length)

    _takes_focus: ClassVar[bool] = False
    _is_solid: ClassVar[bool] = False  # a click on it does not reach the game

    _holder: "Widget | None" = None
    _ui: "Interface | None" = None  # of a widget that is in no other
    _children: tuple["Widget", ...] = ()

    def __init__(
        self,
        *,
        width: float | None = None,
        height: float | None = None,
        grow: bool = False,
        visible: bool = True,
        enabled: bool = True,
    ) -> None:
        self._rect, self._wanted = Rect(0, 0, 0, 0), Vec2()
        self.width, self.height, self.grow = width, height, grow
        self.visible, self.enabled = visible, enabled

    @property
    def rect(self) -> Rect:
        """Where it is on the screen."""
        self._interface()._lay_out()
        return self._rect

    def focus(self) -> None:
        """Give the keyboard and gamepads to it, or to the first control in it."""
        self._interface()._focus_within(self)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name[0] != "_":
            self._changed()

    def _root(self) -> "Widget":
        return self if self._holder is None else self._holder._root()

    def _interface(self) -> "Interface":
        if (ui := self._root()._ui) is None:
            raise Error(f"this {type(self).__name__} is not on the screen: add it to a scene's ui")
        return ui

    def _changed(self) -> None:
        if (ui := self._root()._ui) is not None:
            ui._laid_out = None

    def _shown(self) -> Iterator["Widget"]:
        """It and all that is in it, in the order of their drawing."""
        if self.visible:
            yield self
            for child in self._children:
                yield from child._shown()

    def _is_enabled(self) -> bool:
        return self.enabled and (self._holder is None or self._holder._is_enabled())

    def _measure(self, style: Style) -> Vec2:
        width, height = self._natural(style)
        self._wanted = Vec2(self.width or width, self.height or height)
        return self._wanted

    # What each kind fills in.

    def _natural(self, style: Style) -> Vec2:
        return Vec2()

    def _place(self, rect: Rect, style: Style) -> None:
        self._rect = rect

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        """`state` is "disabled", "idle", "hovered" or "pressed"."""

    def _ringed(self, style: Style) -> Rect:
        """What is marked while it has the focus."""
        return self._rect

    def _point(self, at: Vec2, style: Style) -> None:
        """The pointer went down on it, and is still down."""

    def _click(self, at: Vec2) -> None:
        self._activate(by_pad=False)

    def _activate(self, *, by_pad: bool) -> None:
        pass

    def _key(self, name: str) -> bool:
        """Whether it has a use for a key or a direction."""
        return False

    def _type(self, text: str) -> bool:
        return False


def check_free(widget: object, holder: Widget | None) -> None:
    if not isinstance(widget, Widget):
        raise TypeError(f"expected a widget of ge.ui, not {widget!r}")
    if widget._holder or widget._ui or (holder is not None and holder._root() is widget):
        raise ValueError(f"this {type(widget).__name__} is in use: remove it from there first")
