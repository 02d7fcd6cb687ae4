"""What the pointer does between going down and coming up: a click, a drag, or a pan."""

from glengine._ext.vec2 import Vec2
from glengine.ui.dragging import Carried, source_of
from glengine.ui.events import Activate, Click, Drag, Pan, Press
from glengine.ui.node import Node
from glengine.ui.tree import WidgetTree

SLOP = 8  # pixels that it can move, and still be a click


class Gesture:
    """It begins with a press on a widget, which is `pressed` until it turns into something else."""

    def __init__(self, tree: WidgetTree, target: Node, *, shift: bool) -> None:
        self._tree, self._target = tree, target
        self._start = self._last = at = tree.scene.input.pointer
        self._source, self._is_panning = source_of(tree.under(at)), False
        self.pressed = target if target.is_usable() else None
        self.carried: Carried | None = None
        self._is_owned = self.pressed is not None and target.send(Press(self._local(), shift))
        # A list lets go of its rows as it scrolls, so the view is found now.
        self._view = next((node for node in target.lineage() if node.viewport is not None), None)

    def follow(self) -> None:
        """Once a tick."""
        tree, at = self._tree, self._tree.scene.input.pointer
        if self.carried is not None:
            self.carried.scroll_at_edges(tree)
        elif self._is_owned:
            if tree.holds(self._target):
                self._target.send(Drag(self._local()))
        elif self._is_panning or (at - self._start).length <= SLOP:
            if self._view is not None:
                self._view.bubble(Pan(at - self._last if self._is_panning else Vec2()))
        elif (source := self._source) is not None and source.options["drag_data"] is not None:
            corner = source.screen_rect()
            grip = self._start - Vec2(corner.x, corner.y)
            self.pressed, self.carried = None, Carried(source, source.options["drag_data"], grip)
        elif self._view is not None and self._view.bubble(Pan(at - self._start)):
            self.pressed, self._is_panning = None, True
        self._last = at

    def finish(self) -> bool:
        """The pointer has come up. Returns whether that was a click."""
        tree, target = self._tree, self._target
        if self._is_owned or tree.scene.input.pointer != self._last:
            self.follow()
        if self.carried is not None:
            self.carried.drop(tree)
        is_click = self.pressed is not None and tree.holds(target)
        if is_click and tree.target_at(tree.scene.input.pointer) is target:
            return target.send(Click(self._local())) or target.send(Activate())
        return False

    def _local(self) -> Vec2:
        return self._tree.scene.input.pointer - self._target.scrolled()
