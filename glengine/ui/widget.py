"""The base class of widgets."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Never, Self

from glengine._core.files import PathLike
from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, positive_number
from glengine.assets.font import Font, choice_of
from glengine.errors import Error, suggestion
from glengine.graphics.canvas import Canvas
from glengine.ui.events import Event
from glengine.ui.node import Hooks, Node, Traits
from glengine.ui.options import UNSET, Option, anything
from glengine.ui.skin import Skin, check_skins
from glengine.ui.style import Style
from glengine.ui.tree import WidgetTree

Callback = Callable[..., object] | None


def check_length(value: float | None, name: str) -> float | None:
    return None if value is None else positive_number(value, name)


def check_callback(value: Callback, name: str) -> Callback:
    if not (value is None or callable(value)):
        raise TypeError(f"{name} must be a function to call, not {value!r}")
    return value


def _check_font(value: PathLike | Font | None, _: str) -> PathLike | Font | None:
    choice_of(value)
    return value


def _check_skin(value: Any, name: str) -> Skin | Mapping[str, Skin] | None:
    if not isinstance(value, Skin | Mapping | None):
        raise TypeError(f"{name} must be a ui.Skin, or a dict of them by part, not {value!r}")
    return check_skins(value, name) if isinstance(value, Mapping) else value


class Widget:
    """The base class of all widgets. By itself it is an empty spacer.

    Each keyword argument of a widget is also an attribute that you can assign. Without a `width`
    or `height`, a widget is as large as its content. With `grow`, it takes a share of the spare
    space in its row or column. A widget that is not `visible` takes no space. One that is not
    `enabled` ignores input, and so do its children.

    The other keywords can be assigned later only if they were given, even as None. Its children
    share its `font`. Its `skin` is a Skin, or a dict of them by part, which they share too. A
    `tooltip` is text or a widget. With `drag_data` the player can drag it to a widget with
    `on_drop(data)`, unless that one's `can_drop(data)` says no.
    """

    width: Checked[float | None, float | None] = Checked(check_length)
    height: Checked[float | None, float | None] = Checked(check_length)
    font: Option[PathLike | Font | None] = Option(_check_font)
    skin: Option[Skin | Mapping[str, Skin] | None] = Option(_check_skin)
    tooltip: Option[object] = Option(anything)
    drag_data: Option[object] = Option(anything)
    on_drop: Option[Callback] = Option(check_callback)
    can_drop: Option[Callback] = Option(check_callback)

    _widget_traits: ClassVar[Traits] = Traits()
    _widget_node: Node

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        self = super().__new__(cls)  # a subclass may assign attributes before it calls __init__
        hooks = Hooks(
            self._content_size, self._arrange_children, self._draw, self._focus_rect,
            self._handle_input,
        )  # fmt: skip
        self._widget_node = Node(self, cls._widget_traits, hooks)
        return self

    def __init__(
        self,
        *,
        width: float | None = None,
        height: float | None = None,
        grow: bool = False,
        visible: bool = True,
        enabled: bool = True,
        font: PathLike | Font | None = UNSET,
        skin: Skin | Mapping[str, Skin] | None = UNSET,
        tooltip: object = UNSET,
        drag_data: object = UNSET,
        on_drop: Callable[[Any], object] | None = UNSET,
        can_drop: Callable[[Any], object] | None = UNSET,
        **unknown: Never,
    ) -> None:
        for name in unknown:
            hint = suggestion(name, [each for each in dir(self) if each[0] != "_"])
            raise TypeError(f"{type(self).__name__} takes no {name!r}{hint}")
        self.width, self.height, self.grow = width, height, grow
        self.visible, self.enabled = visible, enabled
        Widget.font.give(self, font)
        Widget.skin.give(self, skin)
        Widget.tooltip.give(self, tooltip)
        Widget.drag_data.give(self, drag_data)
        Widget.on_drop.give(self, on_drop)
        Widget.can_drop.give(self, can_drop)

    @property
    def rect(self) -> Rect:
        """Its rectangle on the screen. Raises Error if it has not been added to a scene's `ui`."""
        self._widget_tree().lay_out()
        return self._widget_node.screen_rect()

    def focus(self) -> None:
        """Give the focus to it, or to the first control in it, and scroll that into view."""
        (tree := self._widget_tree()).lay_out()
        tree.focus.move_into(self._widget_node)

    def __setattr__(self, name: str, value: Any) -> None:
        old = vars(self).get(name, UNSET)
        super().__setattr__(name, value)
        is_same = (
            type(old) is type(value) and type(value) in (str, int, float, bool) and old == value
        )
        if name[0] != "_" and not is_same:
            self._widget_node.invalidate(structure=name in ("visible", "enabled"))

    def __copy__(self) -> Self:
        twin = self.__new__(type(self))
        twin._widget_node.options |= self._widget_node.options
        vars(twin).update(vars(self), _widget_node=twin._widget_node)
        return twin

    @property
    def _rect(self) -> Rect:
        return self._widget_node.rect

    def _widget_tree(self) -> WidgetTree:
        tree: WidgetTree | None = self._widget_node.root.tree
        if tree is None:
            raise Error(f"this {type(self).__name__} is not on the screen: add it to a scene's ui")
        return tree

    # The engine's widgets override these, and their nodes call them.

    def _content_size(self, style: Style) -> Vec2:
        return Vec2()

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        """A rectangle for each child that is shown, unmirrored. It follows `_content_size`."""
        return []

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        """`state` is "disabled", "idle", "hovered" or "pressed"."""

    def _focus_rect(self, style: Style) -> Rect:
        """Where the focus ring is drawn."""
        return self._rect

    def _handle_input(self, event: Event) -> bool:
        return False


def node_of(widget: object) -> Node:
    if not isinstance(widget, Widget):
        raise TypeError(f"expected a widget of ge.ui, not {widget!r}")
    if isinstance(widget.height, Checked):
        raise TypeError(f"{type(widget).__name__}.__init__ has to call super().__init__()")
    return widget._widget_node


def call(callback: Callback, *arguments: object) -> None:
    if callback is not None:
        callback(*arguments)
