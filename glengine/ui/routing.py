"""Offers the app's input to a scene's widgets, and repeats a key that is held."""

from collections.abc import Callable

from glengine.text.typesetter import default_typesetter
from glengine.ui.host import HostScene
from glengine.ui.navigation import DIRECTIONS, key_for
from glengine.ui.theme import Style, Theme
from glengine.ui.widget import WidgetTree

REPEAT_DELAY, REPEAT_INTERVAL = 0.4, 0.08  # seconds, for a key that is held
REPEATING_KEYS = (*DIRECTIONS, "backspace", "delete")


class InputRouter:
    """`press` and `type` return whether a widget used the input."""

    def __init__(self, scene: HostScene, dt: float, is_shift_down: Callable[[], bool]) -> None:
        self.tree = WidgetTree(scene, Style(Theme(), default_typesetter()))
        self._dt, self._is_shift_down = dt, is_shift_down
        self._held: tuple[str, float] | None = None  # a control, and the time until it repeats

    def press(self, control: str) -> bool:
        if control == "mouse_left":
            return self.tree.press_pointer()
        if used := self._press_key(*key_for(control)):
            self.tree.idle_time, self._held = 0.0, (control, REPEAT_DELAY)
        return used

    def release(self, control: str, *, live: bool) -> None:
        """It is not `live` if its scene has been covered, or the window has lost the focus."""
        if self._held is not None and self._held[0] == control:
            self._held = None
        if control == "mouse_left":
            self.tree.release_pointer(live=live)

    def type(self, text: str) -> bool:
        return self.tree.type_text(text)

    def tick(self) -> None:
        dt = self._dt
        self.tree.update(dt)
        if self._held is not None:
            control, wait = self._held
            self._held = control, (wait - dt if wait > dt else REPEAT_INTERVAL)
            name, by_pad = key_for(control)
            if wait <= dt and name in REPEATING_KEYS:
                self.tree.idle_time = 0.0
                self._press_key(name, by_pad)

    def _press_key(self, name: str, by_pad: bool) -> bool:
        shift = self._is_shift_down()
        return self.tree.press_key(name, by_pad=by_pad, shift=shift)
