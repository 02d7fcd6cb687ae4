"""The engine's side of a widget: its place in the tree, its layout, and its options."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.events import Event
from glengine.ui.skin import Skin
from glengine.ui.style import Style

NOWHERE = Rect(0, 0, 0, 0)


class Traits(NamedTuple):
    """What all the widgets of a class have in common."""

    part: str = ""  # what its own skin is for. With none, that is a background
    takes_focus: bool = False
    takes_text: bool = False  # a click gives it the keyboard, even with `keys=False`
    blocks_pointer: bool = False  # a click on it does not reach the game
    is_modal: bool = False
    ticks: bool = False
    axis: int | None = None  # along which its children can grow


class Hooks(NamedTuple):
    content_size: Callable[[Style], Vec2]
    arrange_children: Callable[[Style], list[tuple[Node, Rect]]]
    draw: Callable[[Canvas, Style, str], None]
    focus_rect: Callable[[Style], Rect]
    handle_input: Callable[[Event], bool]


class Node:
    """Rectangles inside a scroll view are where they would be if it were not scrolled."""

    style: Style  # from its first `measure`
    inner_style: Style  # for its children

    def __init__(self, widget: Any, traits: Traits, hooks: Hooks) -> None:
        self.widget, self.traits, self.hooks = widget, traits, hooks
        self.options: dict[str, Any] = {}
        self.parent: Node | None = None
        self.tree: Any = None  # only a root has one
        self.children: list[Node] = []
        self.is_put_away = False  # by its parent, as a tab's page is
        self.rect = NOWHERE
        self.bounds = (0.0, 0.0, 0.0, 0.0)  # left, top, right and bottom of it and its descendants
        self.placed: list[Node] = []  # the children that are shown
        self.viewport: Rect | None = None  # if it scrolls, what its children are seen through
        self.shift = Vec2()  # and how far they are moved
        self._size: Vec2 | None = None
        self._given: Style | None = None
        self._derived_from: tuple[Any, ...] = ()
        self._is_placed = False

    @property
    def is_shown(self) -> bool:
        return self.widget.visible and not self.is_put_away

    @property
    def is_for_dragging(self) -> bool:
        options = self.options
        return options.get("drag_data") is not None or options.get("on_drop") is not None

    @property
    def takes_focus(self) -> bool:
        return self.traits.takes_focus or self.is_for_dragging

    @property
    def blocks_pointer(self) -> bool:
        return self.traits.blocks_pointer or self.takes_focus

    @property
    def root(self) -> Node:
        *_, root = self.lineage()
        return root

    def lineage(self) -> Iterator[Node]:
        """It, and then its ancestors."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def walk(self) -> Iterator[Node]:
        """It and its descendants that are shown and enabled, in drawing order."""
        waiting = [self]
        while waiting:
            if (node := waiting.pop()).is_shown and node.widget.enabled:
                yield node
                waiting += reversed(node.children)

    def is_usable(self) -> bool:
        return all(node.is_shown and node.widget.enabled for node in self.lineage())

    def scrolled(self) -> Vec2:
        """How far the scroll views around it have moved it."""
        return sum((node.shift for node in self.lineage() if node is not self), Vec2())

    def screen_rect(self) -> Rect:
        return self.rect.move(self.scrolled())

    def send(self, event: Event) -> bool:
        return self.hooks.handle_input(event)

    def bubble(self, event: Event) -> bool:
        return any(node.is_usable() and node.send(event) for node in list(self.lineage()))

    def set_traits(self, **changes: Any) -> None:
        if (traits := self.traits._replace(**changes)) != self.traits:
            self.traits = traits
            self.invalidate(structure=True)

    def invalidate(self, *, structure: bool = False) -> None:
        """With `structure`, what can have the focus may have changed too."""
        node = self
        node._size = None
        while node.parent is not None:
            node = node.parent
            node._size = None
        if node.tree is not None:
            node.tree.invalidate(structure=structure)

    def add(self, child: Node, place: int | None = None) -> None:
        check_unattached(child, self)
        child.parent = self
        self.children.insert(len(self.children) if place is None else place, child)
        self.invalidate(structure=True)

    def remove(self, child: Node) -> None:
        self.children.remove(child)
        child.parent, child.is_put_away = None, False
        self.invalidate(structure=True)

    def measure(self, given: Style) -> Vec2:
        if self._size is None or given is not self._given:
            self._given, self._is_placed = given, False
            self._take_style(given)
            width, height = self.hooks.content_size(self.style)
            self._size = Vec2(self.widget.width or width, self.widget.height or height)
        return self._size

    def measure_children(self) -> list[tuple[Node, Vec2]]:
        return [
            (child, child.measure(self.inner_style)) for child in self.children if child.is_shown
        ]

    def place(self, rect: Rect) -> None:
        """After `measure`. What has neither changed nor moved is left as it is."""
        if self._is_placed and rect == self.rect:
            return
        self.rect, self._is_placed = rect, True
        places = self.hooks.arrange_children(self.style)
        left, top, right, bottom = rect.x, rect.y, rect.right, rect.bottom
        for child, place in places:
            child.place(self.style.mirror(place, rect))
            if self.viewport is None:
                bounds = child.bounds
                left, top = min(left, bounds[0]), min(top, bounds[1])
                right, bottom = max(right, bounds[2]), max(bottom, bounds[3])
        self.placed, self.bounds = [child for child, _ in places], (left, top, right, bottom)

    def placed_in(self, area: Rect) -> list[Node]:
        """The children of which something may lie in an area."""
        left, top, right, bottom = area.x, area.y, area.right, area.bottom
        return [
            child
            for child in self.placed
            if (box := child.bounds)[1] <= bottom and box[3] >= top
            if box[0] <= right and box[2] >= left
        ]

    def under(self, point: Vec2) -> Iterator[Node]:
        """Those of it and its descendants that are at a point, front to back."""
        if self.viewport is None or self.viewport.contains(point):
            inner = point - self.shift
            for child in reversed(self.placed_in(Rect(inner.x, inner.y, 0, 0))):
                yield from child.under(inner)
        if self.rect.contains(point):
            yield self

    def _take_style(self, given: Style) -> None:
        font, skin = self.options.get("font"), self.options.get("skin")
        if (given, font, skin) == self._derived_from:  # the same styles spare its children
            return
        shared = {} if skin is None or isinstance(skin, Skin) else skin
        self.style = self.inner_style = given.derive(font, shared) if font or shared else given
        if isinstance(skin, Skin):
            self.style = self.style.derive(None, {self.traits.part: skin})
        self._derived_from = given, font, skin


def check_unattached(node: Node, parent: Node | None) -> None:
    if node.parent or node.tree or (parent is not None and parent.root is node):
        raise ValueError(f"this {type(node.widget).__name__} is in use: remove it from there first")


def snap_to_pixels(corner: Vec2, size: Vec2) -> Rect:
    x, y = round(corner.x), round(corner.y)
    return Rect(x, y, round(corner.x + size.x) - x, round(corner.y + size.y) - y)
