"""The base class of widgets, and the tree that lays them out, draws them and sends them input."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple

from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, positive_number
from glengine.errors import Error
from glengine.graphics.canvas import Canvas
from glengine.ui.host import HostScene
from glengine.ui.navigation import ACTIVATE_KEYS, DIRECTIONS, neighbour
from glengine.ui.theme import Style

POPUP_MARGIN = Vec2(8, 8)


def check_length(value: float | None, name: str) -> float | None:
    return None if value is None else positive_number(value, name)


def check_callback(value: Callable[..., object] | None, name: str) -> Callable[..., object] | None:
    if not (value is None or callable(value)):
        raise TypeError(f"{name} must be a function to call, not {value!r}")
    return value


def snap_to_pixels(corner: Vec2, size: Vec2) -> Rect:
    x, y = round(corner.x), round(corner.y)
    return Rect(x, y, round(corner.x + size.x) - x, round(corner.y + size.y) - y)


class Widget:
    """The base class of all widgets. By itself it is an empty spacer.

    Each keyword argument of a widget is also an attribute that you can assign. Without a `width`
    or `height`, a widget is as large as its content. With `grow`, it takes a share of the spare
    space in its row or column. A widget that is not `visible` takes no space. One that is not
    `enabled` ignores input, and so do its children.
    """

    width: Checked[float | None, float | None] = Checked(check_length)
    height: Checked[float | None, float | None] = Checked(check_length)

    _takes_focus: ClassVar[bool] = False
    _takes_text: ClassVar[bool] = False  # a click gives it the keyboard, even with `keys=False`
    _blocks_pointer: ClassVar[bool] = False  # a click on it does not reach the game

    _parent_widget: "Widget | None" = None
    _root_of: "WidgetTree | None" = None  # set only on a widget with no parent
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
        self._rect = Rect(0, 0, 0, 0)
        self.width, self.height, self.grow = width, height, grow
        self.visible, self.enabled = visible, enabled

    @property
    def rect(self) -> Rect:
        """Its rectangle on the screen. Raises Error if it has not been added to a scene's `ui`."""
        self._widget_tree().lay_out()
        return self._rect

    def focus(self) -> None:
        """Give the keyboard and gamepad focus to it, or to the first control in it."""
        self._widget_tree().focus_within(self)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name[0] != "_":
            self._invalidate_layout()

    def _root(self) -> "Widget":
        return self if self._parent_widget is None else self._parent_widget._root()

    def _widget_tree(self) -> "WidgetTree":
        if (tree := self._root()._root_of) is None:
            raise Error(f"this {type(self).__name__} is not on the screen: add it to a scene's ui")
        return tree

    def _invalidate_layout(self) -> None:
        if (tree := self._root()._root_of) is not None:
            tree.invalidate_layout()

    def _add_child(self, child: "Widget") -> None:
        check_unattached(child, self)
        child._parent_widget, self._children = self, (*self._children, child)
        self._invalidate_layout()

    def _remove_child(self, child: "Widget") -> None:
        if child not in self._children:
            raise ValueError(f"{child!r} is not in this {type(self).__name__}")
        self._children = tuple(each for each in self._children if each is not child)
        child._parent_widget = None
        self._invalidate_layout()

    def _walk_visible(self) -> Iterator["Widget"]:
        """It and its descendants, in drawing order."""
        if self.visible:
            yield self
            for child in self._children:
                yield from child._walk_visible()

    def _is_enabled(self) -> bool:
        parent = self._parent_widget
        return self.enabled and (parent is None or parent._is_enabled())

    def _measure(self, style: Style) -> Vec2:
        width, height = self._content_size(style)
        return Vec2(self.width or width, self.height or height)

    def _measure_children(self, style: Style) -> list[tuple["Widget", Vec2]]:
        return [(child, child._measure(style)) for child in self._children if child.visible]

    def _place(self, rect: Rect, style: Style) -> None:
        self._rect = rect
        for child, place in self._arrange_children(style):
            child._place(place, style)

    # Subclasses override these, and only this module calls them.

    def _content_size(self, style: Style) -> Vec2:
        return Vec2()

    def _arrange_children(self, style: Style) -> list[tuple["Widget", Rect]]:
        """A rectangle for each visible child. It is called after `_content_size`."""
        return []

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        """`state` is "disabled", "idle", "hovered" or "pressed"."""

    def _focus_rect(self, style: Style) -> Rect:
        """Where the focus ring is drawn."""
        return self._rect

    def _handle_drag(self, at: Vec2, style: Style) -> None:
        """The pointer was pressed on it, and is still down."""

    def _handle_click(self, at: Vec2) -> None:
        self._activate(by_pad=False)

    def _activate(self, *, by_pad: bool) -> None:
        pass

    def _handle_key(self, name: str) -> bool:
        """Returns whether it used the key."""
        return False

    def _handle_text(self, text: str) -> bool:
        """Returns whether it used the typed text."""
        return False


def check_unattached(widget: object, parent: Widget | None) -> None:
    if not isinstance(widget, Widget):
        raise TypeError(f"expected a widget of ge.ui, not {widget!r}")
    is_ancestor = parent is not None and parent._root() is widget
    if widget._parent_widget or widget._root_of or is_ancestor:
        raise ValueError(f"this {type(widget).__name__} is in use: remove it from there first")


class Placement(NamedTuple):
    anchor: tuple[float, float]
    margin: Vec2
    keys: bool  # whether keys and gamepads reach it


class Popup(NamedTuple):
    """A widget that has the focus to itself. Typed text still goes to its owner."""

    widget: Widget
    owner: Widget


class WidgetTree:
    """The widgets of one scene. Each method that takes input returns whether a widget used it."""

    def __init__(self, scene: HostScene, style: Style) -> None:
        self.scene, self.style = scene, style
        self.popup: Popup | None = None
        self.idle_time = 0.0  # seconds since the last input, by which a caret blinks
        self._roots: dict[Widget, Placement] = {}
        self._layout_size: tuple[int, int] | None = None  # the screen that the layout is for
        self._focus: Widget | None = None
        self._grabbed: Widget | None = None  # by the pointer

    def add(self, widget: Widget, placement: Placement) -> None:
        check_unattached(widget, None)
        self._roots[widget], widget._root_of = placement, self
        self.invalidate_layout()

    def remove(self, widget: Widget) -> None:
        if widget not in self._roots:
            raise ValueError(f"{widget!r} was not added to this ui")
        del self._roots[widget]
        widget._root_of = None

    def clear(self) -> None:
        self.close_popup()
        for widget in list(self._roots):
            self.remove(widget)

    def open_popup(self, widget: Widget, owner: Widget) -> None:
        """At the top or the bottom of the screen, whichever is further from the owner."""
        self.close_popup()
        is_low = owner._rect.center.y > self.scene.app.size[1] / 2
        self.add(widget, Placement((0.5, 0.0 if is_low else 1.0), POPUP_MARGIN, keys=True))
        self.popup = Popup(widget, owner)

    def close_popup(self) -> None:
        if self.popup is not None:
            self.remove(self.popup.widget)
            self._focus, self.popup = self.popup.owner, None

    def invalidate_layout(self) -> None:
        self._layout_size = None

    def lay_out(self) -> None:
        if self._layout_size == (screen := self.scene.app.size):
            return
        for widget, ((across, down), margin, _) in self._roots.items():
            size = widget._measure(self.style)
            spare = Vec2(*screen) - size - margin * 2
            corner = margin + Vec2(spare.x * across, spare.y * down)
            widget._place(snap_to_pixels(corner, size), self.style)
        self._layout_size = screen

    def draw(self, canvas: Canvas, *, live: bool) -> None:
        """Hover and focus are shown only if it is `live`, which a covered scene is not."""
        hovered, focus = self._under_pointer(), self.focused
        for widget in [each for root in self._roots for each in root._walk_visible()]:
            state = "hovered" if live and widget is hovered else "idle"
            state = "pressed" if state == "hovered" and widget is self._grabbed else state
            widget._draw(canvas, self.style, state if widget._is_enabled() else "disabled")
            if live and widget is focus:
                self.style.draw_focus_ring(canvas, widget._focus_rect(self.style))

    def focusable(self, *, keys_only: bool) -> list[Widget]:
        """With `keys_only`, it leaves out those that were added with `keys=False`."""
        roots = [root for root, placement in self._roots.items() if placement.keys or not keys_only]
        if self.popup is not None:
            roots = [self.popup.widget]
        visible = (each for root in roots for each in root._walk_visible())
        return [each for each in visible if each._takes_focus and each._is_enabled()]

    @property
    def focused(self) -> Widget | None:
        if self._focus in self.focusable(keys_only=False):
            return self._focus
        return next(iter(self.focusable(keys_only=True)), None)

    @property
    def text_target(self) -> Widget | None:
        """The widget that gets typed text."""
        return self.popup.owner if self.popup else self.focused

    def focus_within(self, widget: Widget) -> None:
        usable = self.focusable(keys_only=False)
        self._focus = next((each for each in widget._walk_visible() if each in usable), self._focus)

    def press_pointer(self) -> bool:
        widget, self.idle_time = self._under_pointer(), 0.0
        if self.popup is not None and (widget is None or widget._root() is not self.popup.widget):
            self.close_popup()
        if self._focus not in self.focusable(keys_only=True):
            self._focus = None
        if widget is not None and widget._takes_focus and widget._is_enabled():
            self._grabbed = widget
            if self._roots[widget._root()].keys or widget._takes_text:
                self._focus = widget
            widget._handle_drag(self.scene.input.pointer, self.style)
        return widget is not None

    def release_pointer(self, *, live: bool) -> None:
        widget, self._grabbed, pointer = self._grabbed, None, self.scene.input.pointer
        if live and widget is not None and widget in self.focusable(keys_only=False):
            widget._handle_drag(pointer, self.style)
            if widget._root()._root_of is self and self._under_pointer() is widget:
                widget._handle_click(pointer)

    def press_key(self, name: str, *, by_pad: bool, shift: bool) -> bool:
        if not name or (focus := self.focused) is None:
            return False
        self.lay_out()
        controls = self.focusable(keys_only=True)
        if self.popup is not None and name == "escape":
            self.close_popup()
        elif focus._handle_key(name) or (
            self.popup and name not in DIRECTIONS and self.popup.owner._handle_key(name)
        ):
            pass
        elif name in ACTIVATE_KEYS:
            self._focus = focus if focus in controls else None
            focus._activate(by_pad=by_pad)
        elif focus not in controls:  # a text field that was clicked gives the keys back
            self._focus = None
        elif name in DIRECTIONS:
            others = [each for each in controls if each is not focus]
            index = neighbour(focus._rect, name, [each._rect for each in others])
            self._focus = focus if index is None else others[index]
        elif name == "tab":
            self._focus = controls[(controls.index(focus) + (-1 if shift else 1)) % len(controls)]
        else:
            return False
        return True

    def type_text(self, text: str) -> bool:
        widget = self.text_target
        return widget is not None and widget._handle_text(text)

    def update(self, dt: float) -> None:
        self.idle_time += dt
        if self.popup is not None and self.popup.owner._root()._root_of is not self:
            self.close_popup()
        if self._grabbed is not None and self._grabbed in self.focusable(keys_only=False):
            self._grabbed._handle_drag(self.scene.input.pointer, self.style)

    def _under_pointer(self) -> Widget | None:
        self.lay_out()
        visible = [each for root in self._roots for each in root._walk_visible()]
        pointer = self.scene.input.pointer
        hits = (w for w in reversed(visible) if w._blocks_pointer and w._rect.contains(pointer))
        return next(hits, None)
