"""Which widget has the keyboard and the gamepad, and where that moves next."""

from collections.abc import Callable

from glengine._ext.rect import Rect
from glengine.ui.events import Reveal
from glengine.ui.navigation import neighbour
from glengine.ui.node import Node


class Focus:
    """A dialog or a popup has a focus of its own, so that the one beneath is as it was after."""

    def __init__(self, scope: Callable[[], tuple[Node | None, dict[Node, bool]]]) -> None:
        self._scope = scope
        self._chosen: dict[Node | None, Node | None] = {}
        self._controls: list[Node] | None = None

    @property
    def chosen(self) -> Node | None:
        """By the player or the game. It may not be usable now."""
        return self._chosen.get(self._scope()[0])

    @chosen.setter
    def chosen(self, node: Node | None) -> None:
        self._chosen[self._scope()[0]] = node

    @property
    def current(self) -> Node | None:
        if (chosen := self.chosen) is not None and self.can_have(chosen):
            return chosen
        return next(iter(self.controls()), None)

    def can_have(self, node: Node) -> bool:
        return node.takes_focus and node.root in self._scope()[1] and node.is_usable()

    def controls(self) -> list[Node]:
        """Those that keys reach, in order."""
        if self._controls is None:
            roots = (root for root, keys in self._scope()[1].items() if keys)
            self._controls = [node for root in roots for node in root.walk() if node.takes_focus]
        return self._controls

    def invalidate(self) -> None:
        self._controls = None

    def forget(self, root: Node) -> None:
        self._chosen.pop(root, None)

    def move_into(self, node: Node) -> None:
        """To it, or to the first control in it, which is scrolled into view. Lay out first."""
        found = next((each for each in node.walk() if self.can_have(each)), None)
        if found is not None:
            self.chosen = found
            reveal(found)

    def move_on(self, start: Node, steps: int) -> None:
        controls = self.controls()
        self.move_into(controls[(controls.index(start) + steps) % len(controls)])

    def move(self, start: Node, direction: str) -> None:
        """It stays in a scroll view for as long as that has more in the direction."""
        rect, others = start.screen_rect(), [each for each in self.controls() if each is not start]
        for view in (*_views_around(start), None):
            inside = [each for each in others if view is None or view in _views_around(each)]
            seen = {n: seen_rect for n in inside if (seen_rect := _seen(n, view)) is not None}
            index = neighbour(rect, direction, list(seen.values()), wraps=view is None)
            if index is not None:
                self.move_into(list(seen)[index])
                return
            if view is not None:
                others = [each for each in others if view not in _views_around(each)]
        self.chosen = start


def reveal(node: Node) -> None:
    rect = node.rect
    for view in _views_around(node):
        view.send(Reveal(rect))
        rect = rect.move(view.shift)


def _views_around(node: Node) -> list[Node]:
    return [each for each in node.lineage() if each.viewport is not None and each is not node]


def _seen(node: Node, outer: Node | None) -> Rect | None:
    """What the scroll views inside `outer` show of it, on the screen."""
    rect: Rect | None = node.screen_rect()
    for view in _views_around(node):
        if view is outer or rect is None or view.viewport is None:
            break
        rect = rect.intersection(view.viewport.move(view.scrolled()))
    return rect
