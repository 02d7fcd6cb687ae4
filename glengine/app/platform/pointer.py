"""The window's pointer: how it looks, and where it is on the game's screen."""

from collections.abc import Callable
from typing import Any

from glengine._ext.vec2 import Vec2
from glengine.app.input.state import InputState
from glengine.app.platform.glfw_library import import_glfw
from glengine.assets.image import Image

glfw = import_glfw()

MODES = {
    "normal": glfw.CURSOR_NORMAL,
    "hidden": glfw.CURSOR_HIDDEN,
    "captured": glfw.CURSOR_DISABLED,
}
KEPT = 32  # cursors, so that a game can go back and forth between them at no cost


class Pointer:
    """`to_screen` turns GLFW's coordinates into the game's. `zoom` gives a cursor's scale."""

    def __init__(
        self,
        handle: Any,
        inputs: InputState,
        to_screen: Callable[[float, float], Vec2],
        zoom: Callable[[], float],
    ) -> None:
        self._handle, self._input, self._to_screen, self._zoom = handle, inputs, to_screen, zoom
        self._mode = "normal"
        self._last = (0.0, 0.0)
        self._cursors: dict[tuple[Image, tuple[int, int], float], Any] = {}
        self._cursor: Any = None
        glfw.set_cursor_pos_callback(handle, self._on_move)

    def locate(self) -> None:
        """Tell the game where it is, though it has not moved."""
        self._last = glfw.get_cursor_pos(self._handle)
        if self._mode != "captured":
            self._on_move(None, *self._last)

    def show(self, mode: str, image: Image | None, hotspot: tuple[int, int]) -> None:
        cursor = None if image is None else self._cursor_of(image, hotspot)
        if cursor is not self._cursor:
            self._cursor = cursor
            glfw.set_cursor(self._handle, cursor)
        if mode != self._mode:
            self._mode = mode
            if glfw.raw_mouse_motion_supported():
                glfw.set_input_mode(self._handle, glfw.RAW_MOUSE_MOTION, mode == "captured")
            glfw.set_input_mode(self._handle, glfw.CURSOR, MODES[mode])
            self._last = glfw.get_cursor_pos(self._handle)

    def close(self) -> None:
        while self._cursors:
            glfw.destroy_cursor(self._cursors.popitem()[1])

    def _cursor_of(self, image: Image, hotspot: tuple[int, int]) -> Any:
        key = image, hotspot, (zoom := self._zoom())
        if key not in self._cursors:
            import PIL.Image

            if len(self._cursors) >= KEPT:
                glfw.destroy_cursor(self._cursors.pop(next(iter(self._cursors))))
            width, height = (max(round(side * zoom), 1) for side in image.size)
            filters = PIL.Image.Resampling
            picture = PIL.Image.fromarray(image.pixels).resize(
                (width, height), filters.BICUBIC if zoom % 1 else filters.NEAREST
            )
            self._cursors[key] = glfw.create_cursor(picture, *(int(n * zoom) for n in hotspot))
        return self._cursors[key]

    def _on_move(self, _: object, x: float, y: float) -> None:
        at = self._to_screen(x, y)
        if self._mode == "captured":
            self._input.add("motion", "", at - self._to_screen(*self._last))
            self._last = x, y
        else:
            self._input.add("pointer", "", at)
