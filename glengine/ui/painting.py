"""Draws the widgets that can be seen."""

from typing import NamedTuple

from glengine._ext.rect import Rect
from glengine._ext.render.canvas import Shifted
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.dragging import Carried
from glengine.ui.node import Node
from glengine.ui.tree import WidgetTree

SHADE = (0, 0, 0, 150)  # over what is behind a dialog
OVERHANG = 64  # pixels that a widget may draw outside its rectangle


class Marks(NamedTuple):
    """The widgets that look different for the moment."""

    hovered: Node | None = None
    pressed: Node | None = None
    ringed: Node | None = None
    lifted: Node | None = None


def draw_tree(canvas: Canvas, tree: WidgetTree, marks: Marks) -> None:
    screen, modal = Rect(0, 0, *tree.scene.app.size), tree.modal
    for root in tree.shown_roots():
        if root is modal:
            canvas.rect(screen, color=SHADE)
        draw_node(canvas, root, screen.inflate(OVERHANG), marks)


def draw_carried(canvas: Canvas, tree: WidgetTree, carried: Carried) -> None:
    source, focus = carried.source, tree.focus.current
    if carried.grip is not None:
        corner = tree.scene.input.pointer - carried.grip
    else:
        beneath = (focus or source).screen_rect()
        corner = Vec2(beneath.x + source.style.gap, beneath.y - source.style.gap)
    with Shifted(canvas, corner - Vec2(source.rect.x, source.rect.y)):
        draw_node(canvas, source, source.rect.inflate(OVERHANG), Marks(hovered=source))


def draw_node(canvas: Canvas, node: Node, seen: Rect, marks: Marks, enabled: bool = True) -> None:
    style, enabled, state = node.style, enabled and node.widget.enabled, "idle"
    if not enabled or node is marks.lifted:
        state = "disabled"
    elif node is marks.hovered:
        state = "pressed" if node is marks.pressed else "hovered"
    if style is not node.inner_style and not node.traits.part:
        style.draw_skin(canvas, "", node.rect, state)
    node.hooks.draw(canvas, style, state)
    if node.viewport is not None:
        seen = node.viewport.move(-node.shift)
        with canvas.clip(node.viewport), Shifted(canvas, node.shift):
            for child in node.placed_in(seen.inflate(style.gap)):
                draw_node(canvas, child, seen.inflate(OVERHANG), marks, enabled)
    elif node.placed:
        for child in node.placed_in(seen):
            draw_node(canvas, child, seen, marks, state != "disabled")
    if node is marks.ringed:
        style.draw_focus_ring(canvas, node.traits.part, node.hooks.focus_rect(style))
