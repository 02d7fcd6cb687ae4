"""Shows the tooltip of the widget that the pointer or the focus rests on."""

from collections.abc import Iterable

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.ui.displays import Label
from glengine.ui.layout import FloatingPanel
from glengine.ui.node import Node, Traits
from glengine.ui.style import Style
from glengine.ui.tree import WidgetTree
from glengine.ui.widget import Widget, node_of

DELAY = 0.5  # seconds
SIZE, WIDEST = 0.8, 14  # times the theme's size


class TooltipFrame(FloatingPanel):
    _widget_traits = Traits(part="tooltip", axis=1)


class Tooltips:
    def __init__(self, tree: WidgetTree) -> None:
        self._tree = tree
        self._owner: Node | None = None
        self._rested = 0.0
        self._shown: tuple[object, TooltipFrame] | None = None  # what it was made from, and it

    def follow(self, nodes: Iterable[Node], dt: float) -> None:
        """Once a tick, with the widgets that are pointed at, innermost first."""
        owner = next(
            (node for node in nodes if node.options.get("tooltip") not in (None, "")), None
        )
        self._rested = self._rested + dt if owner is self._owner else 0.0
        self._owner = owner
        content = None if owner is None or self._rested < DELAY else owner.options["tooltip"]
        if self._shown is not None and self._shown[0] is not content:
            frame, self._shown = self._shown[1], None
            frame.remove(frame.children[0])  # so that a game's widget can be shown again
            node_of(frame).tree = None
        if self._shown is None and owner is not None and content is not None:
            self._shown = content, _frame(content, owner.style)
            node_of(self._shown[1]).tree = self._tree
            self.laid_out()

    def laid_out(self) -> Node | None:
        """The root of the one to draw."""
        if self._shown is None or self._owner is None or self._owner.root.tree is None:
            return None
        node, owner, pointer = node_of(self._shown[1]), self._owner, self._tree.scene.input.pointer
        rect, reach = owner.screen_rect(), owner.style.size
        if rect.height > 6 * reach and rect.contains(pointer):  # it would be far from the pointer
            rect = Rect.from_center(pointer, Vec2(0, 2 * reach))
        self._tree.hang(node, rect, owner.inner_style)
        return node


def _frame(content: object, style: Style) -> TooltipFrame:
    if not isinstance(content, Widget):
        size, widest = SIZE * style.size, WIDEST * style.size
        wraps = style.measure(content, size).x > widest
        width = style.measure(content, size, widest).x + 0.01 if wraps else None
        content = Label(content, size=size, width=width)
    return TooltipFrame(content, padding=style.gap)
