"""Drag and drop."""

from collections.abc import Iterable
from typing import NamedTuple

from glengine._ext.vec2 import Vec2
from glengine.ui.events import Reveal
from glengine.ui.node import Node
from glengine.ui.tree import WidgetTree

EDGE_SPEED = 0.25  # of how far the pointer is into a scroll view's margin, in each tick


class Carried(NamedTuple):
    """What the player is dragging. With no `grip` a key picked it up, and it follows the focus."""

    source: Node
    data: object
    grip: Vec2 | None  # from its corner to the pointer

    def target(self, tree: WidgetTree) -> Node | None:
        """The widget that would take it now."""
        if self.grip is not None:
            nodes: Iterable[Node] = tree.under(tree.scene.input.pointer)
        else:
            nodes = () if (focus := tree.focus.current) is None else focus.lineage()
        for node in nodes:
            if node is self.source:
                break
            if node.options.get("on_drop") is not None and node.is_usable():
                can_drop = node.options.get("can_drop")
                return node if can_drop is None or can_drop(self.data) else None
        return None

    def drop(self, tree: WidgetTree) -> None:
        if (target := self.target(tree)) is not None:
            if tree.takes_keys(target):
                tree.focus.chosen = target
            target.options["on_drop"](self.data)

    def scroll_at_edges(self, tree: WidgetTree) -> None:
        pointer = tree.scene.input.pointer
        for node in tree.under(pointer):
            if node.viewport is not None:
                at, margin = (
                    pointer - node.scrolled(),
                    min(node.style.height, *node.viewport.size / 4),
                )
                depth = at - node.viewport.inflate(-margin).clamp(at)
                node.send(Reveal(node.viewport.move(depth * EDGE_SPEED - node.shift)))
                return


def source_of(nodes: Iterable[Node]) -> Node | None:
    """The first that can be dragged."""
    return next(
        (n for n in nodes if n.options.get("drag_data") is not None and n.is_usable()), None
    )
