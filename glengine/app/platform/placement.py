"""Where a window is and how large, on monitors of any size and scale."""

import sys
from typing import Any

from glengine.app.platform.glfw_library import import_glfw, is_wayland

glfw = import_glfw()

Size = tuple[int, int]
Box = tuple[int, int, int, int]  # x, y, width and height, in GLFW's screen coordinates
UNCLAIMED = 0.9  # of a monitor on Wayland, which tells of neither panels nor title bars


def fitted(size: Size, room: Size, *, keep_shape: bool, step: Size | None = None) -> Size:
    """`size`, or less if there is no room: then a multiple of `step`, if one fits."""
    part = min(room[0] / size[0], room[1] / size[1])
    if part >= 1:
        return size
    if not keep_shape:
        return min(size[0], room[0]), min(size[1], room[1])
    width, height = max(round(size[0] * part), 1), max(round(size[1] * part), 1)
    if step is not None and (times := min(width // step[0], height // step[1])):
        return step[0] * times, step[1] * times
    return width, height


class Placement:
    """Keeps no handle of a monitor, since one can be unplugged at any time.

    A size is in the game's units, which are screen coordinates on macOS and Wayland, and those
    divided by the monitor's scale on Windows and X11. Until `reveal` it only takes notes.
    """

    def __init__(self, handle: Any, size: Size, *, keep_shape: bool, step: Size | None) -> None:
        self._handle, self._keep_shape, self.step = handle, keep_shape, step
        can_tell = hasattr(glfw, "get_platform")  # a system's own GLFW may be older than 3.4
        self.on_wayland = glfw.get_platform() == glfw.PLATFORM_WAYLAND if can_tell else is_wayland()
        self._in_pixels = sys.platform != "darwin" and not self.on_wayland
        self._wanted = self._size = size
        self._index = 0
        self._is_revealed = self._starts_full = False
        self._frame = (0, 0, 0, 0)  # left, top, right and bottom
        # What it has, or has just asked for, apart from fullscreen. X11 takes a while to answer.
        self._box: Box = (0, 0, *size)
        glfw.set_window_pos_callback(handle, self._on_move)
        glfw.set_window_size_callback(handle, self._on_size)

    @property
    def size(self) -> Size:
        if not self._is_revealed:
            self._place()
        return self._size

    @property
    def fullscreen(self) -> bool:
        return bool(glfw.get_window_monitor(self._handle)) or self._starts_full

    @property
    def monitor(self) -> int:
        """The one that has most of the window."""
        monitors = glfw.get_monitors()
        if self._is_revealed and len(monitors) > 1 and not (self.on_wayland or self.fullscreen):
            shares = [_overlap(self._box, _bounds(each)) for each in monitors]
            if max(shares):
                self._index = shares.index(max(shares))
        return self._index if self._index < len(monitors) else 0

    def monitors(self) -> list[tuple[str, Size]]:
        found = []
        for each in glfw.get_monitors():
            scale = _scale(each) if self._in_pixels or self.on_wayland else 1
            _, _, width, height = _bounds(each)
            name = (glfw.get_monitor_name(each) or b"").decode(errors="replace")
            found.append((name, (round(width / scale), round(height / scale))))
        return found

    def refresh_rate(self) -> int:
        monitor = self._chosen(self.monitor)
        mode = monitor and glfw.get_video_mode(monitor)
        return (mode and mode.refresh_rate) or 60

    def reveal(self) -> None:
        self._place()
        self._is_revealed, full, self._starts_full = True, self._starts_full, False
        if full and self._in_pixels:  # where going fullscreen shows a window too
            self._fill(self._index)
        glfw.show_window(self._handle)
        if full and self._in_pixels:
            glfw.focus_window(self._handle)
        elif full:
            self._fill(self._index)

    def resize(self, size: Size) -> None:
        self._wanted = size
        if self._is_revealed:
            self._index = self.monitor
            self._place(stay=True)

    def move_to(self, index: int) -> None:
        index = index if index < len(glfw.get_monitors()) else 0
        if index != self.monitor:
            self._index = index
            if self._is_revealed:
                self._place()
                if self.fullscreen:
                    self._fill(index)

    def set_fullscreen(self, wanted: bool) -> None:
        if not self._is_revealed:
            self._starts_full = wanted
        elif wanted and not self.fullscreen:
            self._fill(self.monitor)
        elif not wanted and self.fullscreen:
            glfw.set_window_monitor(self._handle, None, *self._box, glfw.DONT_CARE)

    def _fill(self, index: int) -> None:
        if (monitor := self._chosen(index)) and (mode := glfw.get_video_mode(monitor)):
            glfw.set_window_monitor(self._handle, monitor, 0, 0, *mode.size, mode.refresh_rate)

    def _place(self, *, stay: bool = False) -> None:
        """At the wanted size, in the middle of the work area or, to `stay`, where it is."""
        handle, monitor = self._handle, self._chosen(self._index)
        is_full = bool(glfw.get_window_monitor(handle))
        if any(frame := glfw.get_window_frame_size(handle)):  # it has none while it is fullscreen
            self._frame = frame
        units = _scale(monitor) if monitor and self._in_pixels else 1
        size = round(self._wanted[0] * units), round(self._wanted[1] * units)
        left, top, *room = self._room(monitor) or (0, 0, *size)
        width, height = fitted(
            size, (room[0], room[1]), keep_shape=self._keep_shape, step=self.step
        )
        x, y = left + (room[0] - width) // 2, top + (room[1] - height) // 2
        new_size = max(round(width / units), 1), max(round(height / units), 1)
        if stay:
            if new_size == self._size:
                return
            old = self._box
            x = min(max(old[0] + (old[2] - width) // 2, left), left + room[0] - width)
            y = min(max(old[1] + (old[3] - height) // 2, top), top + room[1] - height)
        if not is_full:
            if self._is_revealed and glfw.get_window_attrib(handle, glfw.MAXIMIZED):
                glfw.restore_window(handle)
            if not stay:  # Windows rescales a window that comes to a monitor of another scale
                glfw.set_window_pos(handle, x, y)
            glfw.set_window_monitor(handle, None, x, y, width, height, glfw.DONT_CARE)
        self._box, self._size = (x, y, width, height), new_size

    def _room(self, monitor: Any) -> Box | None:
        """The part of a monitor that the inside of the window may cover."""
        if not monitor:
            return None
        x, y, width, height = glfw.get_monitor_workarea(monitor)
        if self.on_wayland:
            width, height = (int(side / _scale(monitor) * UNCLAIMED) for side in (width, height))
        left, top, right, bottom = self._frame
        width, height = width - left - right, height - top - bottom
        return (x + left, y + top, width, height) if min(width, height) > 0 else None

    def _on_move(self, _: object, x: int, y: int) -> None:
        # Windows parks a minimised window far outside the screen.
        if not (self.fullscreen or glfw.get_window_attrib(self._handle, glfw.ICONIFIED)):
            self._box = (x, y, *self._box[2:])

    def _on_size(self, _: object, width: int, height: int) -> None:
        if width and height and self._is_revealed and not self.fullscreen:
            self._box = (*self._box[:2], width, height)
            units = (self._in_pixels and glfw.get_window_content_scale(self._handle)[0]) or 1
            size = max(round(width / units), 1), max(round(height / units), 1)
            if size != self._size:
                self._wanted = self._size = size

    @staticmethod
    def _chosen(index: int) -> Any:
        monitors = glfw.get_monitors()
        return monitors[index if index < len(monitors) else 0] if monitors else None


def _scale(monitor: Any) -> float:
    return float(glfw.get_monitor_content_scale(monitor)[0] or 1)


def _bounds(monitor: Any) -> Box:
    mode = glfw.get_video_mode(monitor)
    return (*glfw.get_monitor_pos(monitor), *(mode.size if mode else (0, 0)))


def _overlap(a: Box, b: Box) -> int:
    across = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    down = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    return max(across, 0) * max(down, 0)
