"""The GLFW window: its context, its size and its events."""

import os
import sys
from collections.abc import Callable
from typing import Any, ClassVar

import moderngl

from glengine._ext.vec2 import Vec2
from glengine.app.controls import BUTTONS, KEYS
from glengine.app.display import letterbox
from glengine.app.gamepads import Gamepads
from glengine.app.glfw_library import import_glfw, is_wayland
from glengine.app.input import Input
from glengine.errors import DeviceError
from glengine.graphics.context import VERSIONS, Context, no_gl

glfw = import_glfw()

ROOMY = (960, 720)  # a small screen of pixel art opens at the largest multiple within this
HOTKEYS = ("f3", "f9", "f12")
KEY_NAMES = {getattr(glfw, f"KEY_{name.upper()}"): name for name in KEYS}


class Loader:
    """What moderngl needs to use a context that GLFW made, on X11 and Wayland alike."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def load_opengl_function(self, name: str) -> int:
        return int(glfw.get_proc_address(name) or 0)

    def __enter__(self) -> None:
        glfw.make_context_current(self._handle)

    def __exit__(self, *_: object) -> None:
        glfw.make_context_current(None)

    def release(self) -> None:
        """The context goes with its window."""


class Window:
    _count: ClassVar[int] = 0
    _problem: ClassVar[str] = "no reason given"

    def __init__(
        self,
        size: Callable[[], tuple[int, int]],
        title: str,
        inputs: Input,
        *,
        vsync: bool,
        whole: bool,
    ) -> None:
        """`size` gives that of the game's screen. With `whole`, it is scaled by whole numbers."""
        self._size, self.whole = size, whole
        self._input = inputs
        self._vsync = vsync
        self._windowed: tuple[int, int, int, int] | None = None
        self.minimized = False
        self.closing = False
        self.hotkeys: list[str] = []  # that have been pressed, for the app to take
        self._gamepads: Gamepads | None = None
        self._shown = False
        self._handle = self._open(self._natural_size(), title)
        try:
            glfw.make_context_current(self._handle)
            glfw.swap_interval(int(vsync))
            moderngl.init_context(Loader(self._handle))
            self.context = Context(moderngl.get_context(), has_window=True)
        except BaseException:
            self._destroy()
            raise
        self._measure()
        self._on_cursor(None, *glfw.get_cursor_pos(self._handle))
        glfw.set_key_callback(self._handle, self._on_key)
        glfw.set_mouse_button_callback(self._handle, self._on_button)
        glfw.set_cursor_pos_callback(self._handle, self._on_cursor)
        glfw.set_char_callback(self._handle, lambda _, code: inputs.type(chr(code)))
        glfw.set_scroll_callback(self._handle, lambda _, x, y: inputs.scroll((x, y)))
        glfw.set_window_focus_callback(
            self._handle, lambda _, on: inputs._add("focus", "", bool(on))
        )
        glfw.set_framebuffer_size_callback(self._handle, self._measure)
        glfw.set_window_content_scale_callback(self._handle, self._measure)
        glfw.set_window_iconify_callback(self._handle, self._on_iconify)
        glfw.set_window_close_callback(self._handle, self._on_close)

    @staticmethod
    def _open(size: tuple[int, int], title: str) -> Any:
        Context.let_go()
        glfw.set_error_callback(Window._note_problem)
        if is_wayland() and not Window._count:
            from glengine.app.wayland import lacks_a_seat

            if lacks_a_seat():
                raise DeviceError(
                    "no window can be opened, since this Wayland compositor has no input devices: "
                    "go without one (--headless, headless=True)"
                )
        if not glfw.init():
            shown = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
            raise DeviceError(
                f"no window can be opened ({Window._problem if shown else 'there is no display'}): "
                "run on a desktop or under xvfb-run, or go without one (--headless, headless=True)"
            )
        for major, minor in VERSIONS:
            glfw.default_window_hints()
            glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, major)
            glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, minor)
            if minor >= 2:
                glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
                glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
            glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
            glfw.window_hint(glfw.DEPTH_BITS, 0)
            glfw.window_hint(glfw.STENCIL_BITS, 0)
            if handle := glfw.create_window(*size, title, None, None):
                Window._count += 1
                return handle
        if not Window._count:
            glfw.terminate()
        raise no_gl(Window._problem)

    @staticmethod
    def _note_problem(_code: int, text: bytes) -> None:
        Window._problem = text.decode(errors="replace")

    @property
    def fullscreen(self) -> bool:
        return self._windowed is not None

    @fullscreen.setter
    def fullscreen(self, wanted: bool) -> None:
        if wanted and self._windowed is None and (monitor := glfw.get_primary_monitor()):
            mode = glfw.get_video_mode(monitor)
            x, y = glfw.get_window_pos(self._handle)
            self._windowed = (x, y, *glfw.get_window_size(self._handle))
            glfw.set_window_monitor(self._handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
        elif not wanted and self._windowed is not None:
            glfw.set_window_monitor(self._handle, None, *self._windowed, glfw.DONT_CARE)
            self._windowed = None
        self.context.activate()
        glfw.swap_interval(int(self._vsync))  # some drivers forget it

    def fit(self) -> None:
        """After the size of the game's screen has changed."""
        if not self.fullscreen:
            units = self.scale / self._density
            glfw.set_window_size(self._handle, *(round(n * units) for n in self._natural_size()))

    def rename(self, title: str) -> None:
        glfw.set_window_title(self._handle, title)

    def poll(self, wait: float = 0) -> None:
        if wait:
            glfw.wait_events_timeout(wait)
        else:
            glfw.poll_events()
        if (
            self._shown
        ):  # looking for gamepads takes a while, so the first frame does not wait for it
            self._gamepads = self._gamepads or Gamepads(glfw, self._input._add)
            self._gamepads.poll()

    def present(self) -> None:
        glfw.swap_buffers(self._handle)
        self._shown = True

    def close(self) -> None:
        self.context.close()
        self._destroy()

    def _natural_size(self) -> tuple[int, int]:
        width, height = self._size()
        times = max(min(ROOMY[0] // width, ROOMY[1] // height), 1) if self.whole else 1
        return width * times, height * times

    def _destroy(self) -> None:
        glfw.destroy_window(self._handle)
        Window._count -= 1
        if not Window._count:
            glfw.terminate()

    def _measure(self, *_: object) -> None:
        width, height = glfw.get_framebuffer_size(self._handle)
        self.pixels = (max(width, 1), max(height, 1))
        self.scale: float = glfw.get_window_content_scale(self._handle)[0] or 1.0
        # On macOS and Wayland the cursor's units are not the framebuffer's pixels.
        self._density = self.pixels[0] / max(glfw.get_window_size(self._handle)[0], 1)

    def _on_key(self, _: object, key: int, _scancode: int, action: int, _modifiers: int) -> None:
        if key in KEY_NAMES and action != glfw.REPEAT:
            self._send(KEY_NAMES[key], action)
            if action == glfw.PRESS and KEY_NAMES[key] in HOTKEYS:
                self.hotkeys.append(KEY_NAMES[key])

    def _on_button(self, _: object, button: int, action: int, _modifiers: int) -> None:
        if button < len(BUTTONS):
            self._send(BUTTONS[button], action)

    def _send(self, name: str, action: int) -> None:
        (self._input.press if action == glfw.PRESS else self._input.release)(name)

    def _on_cursor(self, _: object, x: float, y: float) -> None:
        size = self._size()
        left, top, width, height = letterbox(size, self.pixels, self.whole)
        x, y = x * self._density - left, y * self._density - top
        self._input._add("pointer", "", Vec2(x * size[0] / width, y * size[1] / height))

    def _on_iconify(self, _: object, minimized: int) -> None:
        self.minimized = bool(minimized)

    def _on_close(self, _: object) -> None:
        self.closing = True
