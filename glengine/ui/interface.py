"""A scene's `ui`: its public methods, and the input that the app offers it."""

from typing import TypeVar

from glengine._ext.vec2 import finite_factors
from glengine.geometry.types import VecLike
from glengine.graphics.canvas import Canvas, check_anchor
from glengine.graphics.fonts import font_at
from glengine.ui.host import HostScene
from glengine.ui.navigation import DIRECTIONS, key_for
from glengine.ui.theme import Style, Theme
from glengine.ui.widget import Placement, Widget, WidgetTree

W = TypeVar("W", bound=Widget)

REPEAT_DELAY, REPEAT_INTERVAL = 0.4, 0.08  # seconds, for a key that is held
REPEATING_KEYS = (*DIRECTIONS, "backspace", "delete")


class Interface:
    """A scene's `ui`, which holds its widgets. Input that a widget uses does not reach the game."""

    def __init__(self, scene: HostScene) -> None:
        self._tree = WidgetTree(scene, Style(Theme(), font_at(None)))
        self._held: tuple[str, float] | None = None  # a control, and the time until it repeats

    @property
    def theme(self) -> Theme:
        """The colours, font and size of all its widgets. You can assign it."""
        return self._tree.style.theme

    @theme.setter
    def theme(self, theme: Theme) -> None:
        if not isinstance(theme, Theme):
            raise TypeError(f"expected a ge.ui.Theme, not {theme!r}")
        path = None if theme.font is None else self._tree.scene.assets.path(theme.font)
        self._tree.style = Style(theme, font_at(path))
        self._tree.invalidate_layout()

    @property
    def focused(self) -> Widget | None:
        """The control that has the keyboard and gamepad focus."""
        return self._tree.focused

    def add(
        self, widget: W, anchor: str = "center", *, margin: VecLike | float = 16, keys: bool = True
    ) -> W:
        """Put a widget at an anchor of the screen, `margin` in from its edges, and return it.

        With `keys=False` it responds only to the pointer, and the game keeps the arrow keys.
        """
        placement = Placement(check_anchor(anchor), finite_factors(margin, "margin"), keys)
        self._tree.add(widget, placement)
        return widget

    def remove(self, widget: Widget) -> None:
        """Remove a widget that was given to `add`."""
        self._tree.remove(widget)

    def clear(self) -> None:
        """Remove every widget."""
        self._tree.clear()

    # The app calls these. `_press` and `_type` return whether a widget used the input.

    def _press(self, control: str) -> bool:
        if control == "mouse_left":
            return self._tree.press_pointer()
        if used := self._press_key(*key_for(control)):
            self._tree.idle_time, self._held = 0.0, (control, REPEAT_DELAY)
        return used

    def _release(self, control: str, *, live: bool) -> None:
        """It is not `live` if its scene has been covered, or the window has lost the focus."""
        if self._held is not None and self._held[0] == control:
            self._held = None
        if control == "mouse_left":
            self._tree.release_pointer(live=live)

    def _type(self, text: str) -> bool:
        return self._tree.type_text(text)

    def _tick(self) -> None:
        dt = 1 / self._tree.scene.world._simulation.clock.tick_rate
        self._tree.update(dt)
        if self._held is not None:
            control, wait = self._held
            self._held = control, (wait - dt if wait > dt else REPEAT_INTERVAL)
            name, by_pad = key_for(control)
            if wait <= dt and name in REPEATING_KEYS:
                self._tree.idle_time = 0.0
                self._press_key(name, by_pad)

    def _draw(self, canvas: Canvas, *, live: bool) -> None:
        self._tree.draw(canvas, live=live)

    def _press_key(self, name: str, by_pad: bool) -> bool:
        shift = not self._tree.scene.input._down.isdisjoint(("left_shift", "right_shift"))
        return self._tree.press_key(name, by_pad=by_pad, shift=shift)
