"""A scene's `ui`, as a game sees it."""

from typing import TypeVar

from glengine._ext.render.canvas import check_anchor
from glengine._ext.vec2 import finite_factors
from glengine.geometry.types import VecLike
from glengine.ui.style import Style
from glengine.ui.theme import Theme
from glengine.ui.tree import Placement, WidgetTree
from glengine.ui.widget import Widget, node_of

W = TypeVar("W", bound=Widget)


class Interface:
    """A scene's `ui`, which holds its widgets. Input that a widget uses does not reach the game."""

    def __init__(self, tree: WidgetTree) -> None:
        self._tree = tree

    @property
    def theme(self) -> Theme:
        """The colours, font and size of all its widgets. You can assign it."""
        return self._tree.style.theme

    @theme.setter
    def theme(self, theme: Theme) -> None:
        if not isinstance(theme, Theme):
            raise TypeError(f"expected a ge.ui.Theme, not {theme!r}")
        self._tree.style = Style(theme, self._tree.scene.assets)
        self._tree.invalidate()

    @property
    def focused(self) -> Widget | None:
        """The control that has the keyboard and gamepad focus."""
        return None if (node := self._tree.focus.current) is None else node.widget

    def add(
        self, widget: W, anchor: str = "center", *, margin: VecLike | float = 16, keys: bool = True
    ) -> W:
        """Put a widget at an anchor of the screen, `margin` in from its edges, and return it.

        With `keys=False` it responds only to the pointer, and the game keeps the arrow keys.
        """
        placement = Placement(check_anchor(anchor), finite_factors(margin, "margin"), keys)
        self._tree.add(node_of(widget), placement)
        return widget

    def remove(self, widget: Widget) -> None:
        """Remove a widget that was given to `add`."""
        if not isinstance(widget, Widget):
            raise ValueError(f"{widget!r} was not added to this ui")
        self._tree.remove(node_of(widget))

    def clear(self) -> None:
        """Remove every widget."""
        self._tree.clear()
