"""The GLFW window: its context, its size and its events."""

import os
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import moderngl

from glengine._ext.vec2 import Vec2
from glengine.app.input.bindings import BUTTONS, KEYS
from glengine.app.input.state import COMMAND, InputState
from glengine.app.platform.gamepads import Gamepads
from glengine.app.platform.glfw_library import import_glfw, is_wayland
from glengine.app.platform.letterbox import letterbox
from glengine.app.platform.placement import Placement
from glengine.app.platform.pointer import Pointer
from glengine.app.platform.waits import Waits
from glengine.assets.image import Image
from glengine.errors import DeviceError
from glengine.graphics import forking
from glengine.graphics.context import VERSIONS, Context, no_gl

glfw = import_glfw()

LARGEST_START = (960, 720)  # a small screen of pixel art opens at the largest multiple within this
HOTKEYS = ("f3", "f9", "f12")
KEY_CODES = {name: getattr(glfw, f"KEY_{name.upper()}") for name in KEYS}
COMMAND_KEYS = glfw.KEY_LEFT_SUPER, glfw.KEY_RIGHT_SUPER
KEY_NAMES = {code: name for name, code in KEY_CODES.items()}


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
    """It is hidden until `reveal`, so that the first scene can still change how it opens."""

    _count: ClassVar[int] = 0
    _generation: ClassVar[int] = 0  # of the process that opened those
    _problem: ClassVar[str] = "no reason given"

    def __init__(
        self,
        size: Callable[[], tuple[int, int]],
        title: str,
        inputs: InputState,
        keepalives: list[Callable[[float], object]],
        *,
        vsync: bool,
        resize: str,
    ) -> None:
        """`size` gives that of the game's screen. It is online while there are `keepalives`."""
        self._size, self.whole = size, resize == "whole"
        self._input, self._thread = inputs, threading.get_ident()
        self._title, self._vsync = title, vsync
        self._icon: Image | None = None
        self.minimized = self.closing = False
        self.hotkeys: list[str] = []  # that have been pressed, for the app to take
        self._gamepads: Gamepads | None = None
        self._shown = self._closed = False
        self._waits = Waits(keepalives)
        self._handle = handle = self._open(self._natural_size(), title)
        try:
            glfw.make_context_current(handle)
            glfw.swap_interval(int(vsync))
            self._interval = int(vsync)
            moderngl.init_context(Loader(handle))
            self.context = Context(moderngl.get_context(), has_window=True)
        except BaseException:
            self._destroy()
            raise
        self.placement = Placement(
            handle,
            self._natural_size(),
            keep_shape=resize != "expand",
            step=size() if self.whole else None,
        )
        self._measure()
        self.pointer = Pointer(handle, inputs, self._to_screen, lambda: self.scale / self._density)
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_char_callback(handle, lambda _, code: inputs.add("text", chr(code), None))
        glfw.set_scroll_callback(handle, lambda _, x, y: inputs.add("wheel", "", Vec2(x, y)))
        glfw.set_drop_callback(handle, lambda _, paths: inputs.drop(paths))
        glfw.set_window_focus_callback(handle, lambda _, on: inputs.add("focus", "", bool(on)))
        glfw.set_framebuffer_size_callback(handle, self._measure)
        glfw.set_window_content_scale_callback(handle, self._measure)
        glfw.set_window_iconify_callback(handle, self._on_iconify)
        glfw.set_window_close_callback(handle, self._on_close)

    @staticmethod
    def _open(size: tuple[int, int], title: str) -> Any:
        if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
            raise DeviceError(
                "macOS lets only the main thread open a window, and this is "
                f"{threading.current_thread().name!r}: start the game there, or go without a "
                "window (headless=True)"
            )
        if Window._generation != forking.generation and Window._count:
            raise forking.refusal("this process was forked from one that had a window")
        if sys.platform != "linux":  # there a window starts a driver of its own
            forking.check_driver()
        Window._generation = forking.generation
        Context.release_current()
        glfw.set_error_callback(Window._note_problem)
        if is_wayland() and not Window._count:
            from glengine.app.platform.wayland import lacks_a_seat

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
            glfw.window_hint(glfw.VISIBLE, False)
            glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
            glfw.window_hint(glfw.DEPTH_BITS, 0)
            glfw.window_hint(glfw.STENCIL_BITS, 0)
            if handle := glfw.create_window(*size, title, None, None):
                Window._count += 1
                forking.note_drawing()
                return handle
        if not Window._count:
            glfw.terminate()
        raise no_gl(Window._problem)

    @staticmethod
    def _note_problem(_code: int, text: bytes) -> None:
        Window._problem = text.decode(errors="replace")

    @property
    def can_be_asked(self) -> bool:
        """GLFW is for one thread, and a forked child must leave its parent's connection alone."""
        is_ours = threading.get_ident() == self._thread and not self.context.is_inherited
        return is_ours and not self._closed

    def reveal(self) -> None:
        self.placement.reveal()
        self._measure()
        self._set_interval(self._interval)
        self.pointer.locate()

    def fit(self) -> None:
        """After the size of the game's screen has changed."""
        self.placement.step = self._size() if self.whole else None
        self.placement.resize(self._natural_size())

    def rename(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._handle, title)

    def set_icon(self, image: Image | None) -> None:
        if image is not self._icon:
            from glengine.app.platform.icon import icon_sizes

            self._icon, sizes = image, [] if image is None else icon_sizes(image)
            glfw.set_window_icon(self._handle, len(sizes), sizes)

    def set_vsync(self, wanted: bool) -> None:
        self._vsync = wanted

    def set_fullscreen(self, wanted: bool) -> None:
        self.placement.set_fullscreen(wanted)
        self._set_interval(self._interval)  # some drivers forget it

    def set_monitor(self, index: int) -> None:
        self.placement.move_to(index)
        self._set_interval(self._interval)

    def copy(self, text: str) -> None:
        glfw.set_clipboard_string(None, text)

    def paste(self) -> str:
        text: bytes = glfw.get_clipboard_string(None) or b""
        return text.decode(errors="replace")

    def label_of(self, control: str) -> str | None:
        """What a key that makes a character has on it, in the player's layout."""
        if control not in KEY_CODES or control.startswith("kp_"):
            return None
        label: str = glfw.get_key_name(KEY_CODES[control], 0) or ""
        return label.upper() if label.upper().lower() == label else label  # not "SS" for "ß"

    def poll(self, wait: float = 0, meanwhile: Callable[[], object] | None = None) -> None:
        """`meanwhile` runs a frame of an online game, should Windows hold up the call."""
        self.context.check_process()
        take = partial(glfw.wait_events_timeout, wait) if wait else glfw.poll_events
        try:
            if self._waits.keepalives:
                self._waits.take_events(take, meanwhile)
            else:
                take()
        except UnicodeDecodeError as error:
            if not _is_from_drop(error):
                raise
            warnings.warn(f"{error.object!r} was dropped, but its name is not UTF-8", stacklevel=1)
        if self._shown:  # looking for gamepads takes a while, so the first frame does not wait
            self._gamepads = self._gamepads or Gamepads(glfw, self._input.add)
            self._gamepads.poll()

    def present(self) -> None:
        is_online = bool(self._waits.keepalives)
        # With vsync, a swap on Wayland waits until the window can be seen, however long that is.
        is_timed = is_online and self._vsync and self.placement.on_wayland
        if (interval := int(self._vsync and not is_timed)) != self._interval:
            self._set_interval(interval)
        if is_online:
            rate = self.placement.refresh_rate() if is_timed else 0
            self._waits.swap(partial(glfw.swap_buffers, self._handle), rate)
        else:
            glfw.swap_buffers(self._handle)
        self._shown = True

    def close(self) -> None:
        self._closed = True
        if not self.context.is_inherited:
            self._waits.close()
            self.pointer.close()
            self.context.close()
            self._destroy()

    def _set_interval(self, interval: int) -> None:
        self.context.activate()
        self._interval = interval
        glfw.swap_interval(interval)

    def _natural_size(self) -> tuple[int, int]:
        width, height = self._size()
        times = (
            max(min(LARGEST_START[0] // width, LARGEST_START[1] // height), 1) if self.whole else 1
        )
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

    def _on_key(self, _: object, key: int, _scancode: int, action: int, modifiers: int) -> None:
        if sys.platform == "darwin" and key in COMMAND_KEYS:
            self._input.add(COMMAND, "", action != glfw.RELEASE)
        if key in KEY_NAMES and action != glfw.REPEAT:
            self._send(KEY_NAMES[key], action)
            if action == glfw.PRESS and KEY_NAMES[key] in HOTKEYS:
                self.hotkeys.append("shift+" * bool(modifiers & glfw.MOD_SHIFT) + KEY_NAMES[key])

    def _on_button(self, _: object, button: int, action: int, _modifiers: int) -> None:
        if button < len(BUTTONS):
            self._send(BUTTONS[button], action)

    def _send(self, name: str, action: int) -> None:
        self._input.add("set", name, float(action == glfw.PRESS))

    def _to_screen(self, x: float, y: float) -> Vec2:
        size = self._size()
        left, top, width, height = letterbox(size, self.pixels, self.whole)
        x, y = x * self._density - left, y * self._density - top
        return Vec2(x * size[0] / width, y * size[1] / height)

    def _on_iconify(self, _: object, minimized: int) -> None:
        self.minimized = bool(minimized)

    def _on_close(self, _: object) -> None:
        self.closing = True


def _is_from_drop(error: UnicodeDecodeError) -> bool:
    """The glfw package decodes dropped paths itself, and raises from the next poll."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(files[-1] == glfw.__file__)
