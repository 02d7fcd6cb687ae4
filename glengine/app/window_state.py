"""What a game has asked of its window."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from glengine._core.files import PathLike
from glengine._core.side_effects import Gate
from glengine.app.input.bindings import usual_label
from glengine.app.screen import Screen
from glengine.assets.image import Image

if TYPE_CHECKING:
    from glengine.app.platform.window import Window

Picture = PathLike | Image
Cursor = Picture | tuple[Picture, tuple[int, int]]


class WindowState:
    """A headless app has nothing else."""

    def __init__(self, screen: Screen, gate: Gate) -> None:
        self._screen, self._gate = screen, gate
        self.title, self.size, self.clipboard = "", screen.size, ""
        self.vsync, self.fullscreen = True, False
        self.icon: Picture | None = None
        self.cursor: Cursor = "normal"
        self.changes: Counter[str] = Counter()  # of each, that did not have to wait

    @property
    def live(self) -> "Window | None":
        """The real window, if there is one that can be used now."""
        window = self._screen.window
        return window if window is not None and window.can_be_asked else None

    def label_of(self, control: str) -> str:
        window, usual = self.live, usual_label(control)

        def look() -> str:
            return (window and window.label_of(control)) or usual

        return self._gate.observe(f"label {control}", look, str, "") or usual

    def paste(self) -> str:
        window = None if self._gate.replaying else self.live
        return self._gate.observe(
            "clipboard", lambda: self.clipboard if window is None else window.paste(), str, ""
        )

    def copy(self, text: str) -> None:
        is_real = not self._gate.replaying
        self.change("clipboard", text, lambda window: window.copy(text) if is_real else None)

    def change(self, name: str, value: Any, change: Callable[["Window"], object]) -> None:
        """In an online match it waits for the tick to be confirmed, and yields to a later one."""
        changes, has_waited = self.changes[name], False

        def apply() -> None:
            if has_waited and self.changes[name] != changes:
                return
            self.changes[name] += not has_waited
            if name != "monitor":
                setattr(self, name, value)
            if (window := self.live) is not None:
                change(window)

        self._gate.when_final_or_local(apply)
        has_waited = True
