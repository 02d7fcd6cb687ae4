"""What a game can read and change of its window."""

import os
from collections.abc import Callable
from math import isfinite
from typing import TYPE_CHECKING, Any

from glengine._core.validation import whole_number, whole_size
from glengine._ext.vec2 import Vec2
from glengine.app.attributes import Setting
from glengine.app.parts import Parts
from glengine.app.platform.monitor import Monitor
from glengine.app.window_state import Cursor, Picture
from glengine.assets.image import Image
from glengine.errors import suggestion

if TYPE_CHECKING:
    from glengine.app.platform.window import Window

CURSORS = ("normal", "hidden", "captured")
MAX_CURSOR = 256  # pixels a side
MAX_WINDOW = 16_384  # likewise
NO_MONITOR = ("headless", (1920, 1080))


class WindowSettings:
    """The properties of App that are about its window."""

    _parts: Parts

    @Setting
    def title(self) -> str:
        """The window's title. It can be assigned."""
        return self._parts.gate.observe("title", lambda: self._parts.window.title, str, "")

    @title.on_set
    def _set_title(self, title: str) -> None:
        _check_text(title)
        self._change_window("title", title, lambda window: window.rename(title))

    @Setting
    def icon(self) -> Picture | None:
        """The window's icon: an image, its file's name or None. macOS and Wayland ignore it."""
        return self._parts.gate.memoized("icon", lambda: self._parts.window.icon)

    @icon.on_set
    def _set_icon(self, icon: Picture | None) -> None:
        image = None if icon is None else self._window_picture(icon)
        self._change_window("icon", icon, lambda window: window.set_icon(image))

    @Setting
    def cursor(self) -> Cursor:
        """One of "normal", "hidden" and "captured", an image, or (image, hotspot).

        A captured pointer cannot leave the window, and only `input.pointer_delta` follows it. The
        hotspot is the pixel that points, and is (0, 0) if it is left out.
        """
        return self._parts.gate.memoized("cursor", lambda: self._parts.window.cursor)

    @cursor.on_set
    def _set_cursor(self, cursor: Cursor) -> None:
        mode, image, hotspot = "normal", None, (0, 0)
        if isinstance(cursor, str) and "." not in cursor:
            if cursor not in CURSORS:
                raise ValueError(f"expected an image or {CURSORS}{suggestion(cursor, CURSORS)}")
            # Whoever watches a replay keeps their pointer.
            mode = "normal" if cursor == "captured" and self._parts.gate.replaying else cursor
        elif isinstance(cursor, tuple) and len(cursor) == 2:
            image = self._window_picture(cursor[0])
            hotspot = _check_hotspot(cursor[1], image)
        else:
            image = self._window_picture(cursor)
        if image is not None and max(image.size) > MAX_CURSOR:
            raise ValueError(f"a cursor is at most {MAX_CURSOR} px a side, not {image.size}")
        self._change_window(
            "cursor", cursor, lambda window: window.pointer.show(mode, image, hotspot)
        )

    @Setting
    def window_size(self) -> tuple[int, int]:
        """The window's inner (width, height), before the desktop's scaling. It can be assigned.

        A size that the monitor has no room for is scaled down. In fullscreen it is the size that
        the window will return to.
        """
        window = self._parts.window.live
        return self._parts.gate.observe(
            "window size",
            lambda: self._parts.window.size if window is None else window.placement.size,
            tuple[int, int],
            (0, 0),
        )

    @window_size.on_set
    def _set_window_size(self, given: tuple[int, int]) -> None:
        sides: Any = given
        if isinstance(given, tuple | list | Vec2):  # such as the screen's size times 1.5
            sides = tuple(round(n) if isinstance(n, float) and isfinite(n) else n for n in given)
        size = whole_size(sides, "window_size", MAX_WINDOW)
        self._change_window("size", size, lambda window: window.placement.resize(size))

    @Setting
    def vsync(self) -> bool:
        """Whether frames wait for the monitor. It can be assigned."""
        return self._parts.gate.observe("vsync", lambda: self._parts.window.vsync, bool, True)

    @vsync.on_set
    def _set_vsync(self, wanted: bool) -> None:
        if not isinstance(wanted, int) or wanted not in (0, 1):
            raise TypeError("expected True or False")
        self._change_window("vsync", bool(wanted), lambda window: window.set_vsync(bool(wanted)))

    @property
    def fullscreen(self) -> bool:
        """Whether the window fills its monitor. It can be assigned."""
        window = self._parts.window.live
        # Replays of format 1 hold no answer, and get what the game asked for.
        usual = self._parts.window.fullscreen and not self._parts.start.headless
        answer = self._parts.gate.observe(
            "fullscreen", lambda: window is not None and window.placement.fullscreen, bool, None
        )
        return self._parts.gate.memoized("fullscreen", lambda: usual) if answer is None else answer

    @fullscreen.setter
    def fullscreen(self, wanted: bool) -> None:
        self._change_window(
            "fullscreen", bool(wanted), lambda window: window.set_fullscreen(bool(wanted))
        )

    @Setting
    def monitors(self) -> list[Monitor]:
        """Those that are plugged in, the main one first. A headless app has one of 1920 by 1080."""
        window = self._parts.window.live
        found: list[tuple[str, tuple[int, int]]] = self._parts.gate.observe(
            "monitors",
            lambda: (window and window.placement.monitors()) or [NO_MONITOR],
            list[tuple[str, tuple[int, int]]],
            [],
        )
        return [Monitor(*each) for each in found]

    @Setting
    def monitor(self) -> int:
        """The index in `monitors` of the one that the window is on. Assigning moves it there.

        An index past the end means the main one, since a saved choice may have been unplugged.
        """
        window = self._parts.window.live
        return self._parts.gate.observe(
            "monitor", lambda: 0 if window is None else window.placement.monitor, int, 0
        )

    @monitor.on_set
    def _set_monitor(self, given: int) -> None:
        index = whole_number(given, "monitor")
        self._change_window("monitor", index, lambda window: window.set_monitor(index))

    @Setting
    def clipboard(self) -> str:
        """The text on the system's clipboard, or "". A headless app has a clipboard of its own."""
        return self._parts.window.paste()

    @clipboard.on_set
    def _set_clipboard(self, text: str) -> None:
        _check_text(text)
        self._parts.check_usable()
        self._parts.window.copy(text)

    def _window_picture(self, given: object) -> Image:
        if isinstance(given, Image):
            return given
        if not isinstance(given, str | os.PathLike):
            raise TypeError("expected a ge.Image or the name of its file")
        self._parts.check_usable()
        return self._parts.stack.top.loader.image(given)

    def _change_window(self, name: str, value: Any, change: Callable[["Window"], object]) -> None:
        self._parts.check_usable()
        self._parts.window.change(name, value, change)


def _check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError("expected a string")
    if b"\0" in text.encode():  # which refuses a lone surrogate
        raise ValueError("it has a NUL character")


def _check_hotspot(given: Any, image: Image) -> tuple[int, int]:
    try:
        x, y = (int(each) for each in given)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"the hotspot must be (x, y), not {given!r}") from None
    if not (0 <= x < image.size[0] and 0 <= y < image.size[1]):
        raise ValueError(f"the hotspot {x, y} is outside the image, which is {image.size}")
    return x, y
