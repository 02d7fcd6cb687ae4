"""The widgets of one scene: where their roots are, and which of them input can reach."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from glengine._core import language
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.ui.focus import Focus
from glengine.ui.host import HostDevices, HostScene
from glengine.ui.node import Node, check_unattached, snap_to_pixels
from glengine.ui.style import Style
from glengine.ui.theme import Theme

EDGE = 4  # pixels that a popup or a tooltip keeps from its owner, and from the screen's edges


class Placement(NamedTuple):
    anchor: tuple[float, float]
    margin: Vec2
    keys: bool = True  # whether keys and gamepads reach it


class Popup(NamedTuple):
    """A widget that has the focus to itself. Typed text still goes to its owner."""

    node: Node
    owner: Node
    is_menu: bool  # it hangs from its owner, and a click elsewhere only closes it


class WidgetTree:
    def __init__(self, scene: HostScene, devices: HostDevices) -> None:
        self.scene, self.devices, self.style = scene, devices, Style(Theme(), scene.assets)
        self.popup: Popup | None = None
        self.listener: Node | None = None  # gets the next key or button, whatever that is
        self.focus = Focus(self._scope)
        self.time = 0.0
        self.idle_time = 0.0  # seconds since the last input, by which a caret blinks
        self._roots: dict[Node, Placement] = {}
        self._is_laid_out = self._is_laying_out = False
        self._laid_out_for: tuple[object, ...] = ()
        self._ticking: list[Node] | None = None

    def add(self, node: Node, placement: Placement) -> None:
        check_unattached(node, None)
        if node.traits.is_modal:
            self.close_popup()
        self._roots[node], node.tree = placement, self
        self.invalidate(structure=True)

    def remove(self, node: Node) -> None:
        if node not in self._roots:
            raise ValueError(f"{node.widget!r} was not added to this ui")
        del self._roots[node]
        node.tree = None
        self.focus.forget(node)
        self.invalidate(structure=True)

    def clear(self) -> None:
        self.close_popup()
        for node in list(self._roots):
            self.remove(node)

    def open_popup(self, node: Node, owner: Node, *, is_menu: bool) -> None:
        """One that is no menu is at the top or bottom of the screen, away from its owner."""
        self.close_popup()
        is_low = owner.screen_rect().center.y > self.scene.app.size[1] / 2
        self.add(node, Placement((0.5, 0.0 if is_low else 1.0), Vec2(8, 8)))
        self.popup = Popup(node, owner, is_menu)

    def close_popup(self) -> None:
        if (popup := self.popup) is not None:
            self.popup = None
            self.remove(popup.node)
            self.focus.chosen = popup.owner

    def holds(self, node: Node) -> bool:
        """Whether it is on the screen here, and enabled."""
        return node.root.tree is self and node.is_usable()

    def takes_keys(self, node: Node) -> bool:
        return self._roots[node.root].keys

    @property
    def text_target(self) -> Node | None:
        return self.popup.owner if self.popup else self.focus.current

    @property
    def modal(self) -> Node | None:
        """The latest dialog that is shown."""
        return next((n for n in reversed(self._roots) if n.traits.is_modal and n.is_shown), None)

    def shown_roots(self) -> list[Node]:
        """From back to front."""
        popup = self.popup and self.popup.node
        shown = (node for node in self._roots if node.is_shown)
        return sorted(shown, key=lambda node: (node is popup, node.traits.is_modal))

    def ticking(self) -> list[Node]:
        if self._ticking is None:
            self._ticking = [n for root in self._roots for n in root.walk() if n.traits.ticks]
        return self._ticking

    def under(self, point: Vec2) -> Iterator[Node]:
        """From front to back, as far as the first that blocks the pointer and its ancestors."""
        self.lay_out()
        for root in reversed(self.shown_roots()):
            for node in root.under(point):
                if node.blocks_pointer:
                    yield from node.lineage()
                    return
                yield node
            if root.traits.is_modal:
                return

    def target_at(self, point: Vec2) -> Node | None:
        return next((node for node in self.under(point) if node.blocks_pointer), None)

    def invalidate(self, *, structure: bool = False) -> None:
        self._is_laid_out = False
        if structure:
            self._ticking = None
            self.focus.invalidate()

    def lay_out(self) -> None:
        screen = self.scene.app.size
        if (wanted := (screen, language.revision)) != self._laid_out_for:
            self.style, self._laid_out_for = copy(self.style), wanted  # so that all is measured
        elif self._is_laid_out or self._is_laying_out:
            return
        self._is_laying_out = True
        try:
            for node, ((across, down), margin, _) in list(self._roots.items()):
                if self.popup is not None and node is self.popup.node:
                    continue
                self._anchor(node, 1 - across if self.style.is_mirrored else across, down, margin)
            if (popup := self.popup) is not None:
                if popup.is_menu:
                    self.hang(popup.node, popup.owner.screen_rect(), popup.owner.inner_style)
                else:
                    (across, down), margin, _ = self._roots[popup.node]
                    self._anchor(popup.node, across, down, margin)
        finally:
            self._is_laying_out = False
        self._is_laid_out = True

    def hang(self, node: Node, owner: Rect, style: Style) -> None:
        """Lay a root out below a rectangle, or else above it, and within the screen."""
        size, (width, height) = node.measure(style), self.scene.app.size
        x, y = owner.right - size.x if style.is_mirrored else owner.x, owner.bottom + EDGE
        if y + size.y > height - EDGE:
            y = owner.y - EDGE - size.y
        corner = Vec2(max(min(x, width - EDGE - size.x), 0), max(min(y, height - size.y), 0))
        node.place(snap_to_pixels(corner, size))

    def _anchor(self, node: Node, across: float, down: float, margin: Vec2) -> None:
        size = node.measure(self.style)
        spare = Vec2(*self.scene.app.size) - size - margin * 2
        node.place(snap_to_pixels(margin + Vec2(spare.x * across, spare.y * down), size))

    def _scope(self) -> tuple[Node | None, dict[Node, bool]]:
        """The root that has the focus to itself, and the roots in reach: do keys reach each?"""
        alone = self.popup.node if self.popup else self.modal
        return alone, {alone: True} if alone else {n: p.keys for n, p in self._roots.items()}
