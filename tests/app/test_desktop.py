"""A window's place, looks and neighbours, as the X server and other programs see them."""

import ctypes
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from desktop import geometry, needs, needs_desktop, output, until, xdotool, xprop
from support import RED, ROOT, flat, noise

import glengine as ge
from glengine.events import FilesDropped

pytestmark = [
    pytest.mark.gl,
    needs_desktop,
    needs("xprop", "xwininfo"),
    pytest.mark.usefixtures("desktop"),
]


@pytest.fixture
def window():
    """Opens an app, and gives it with its window's id."""
    with ExitStack() as apps:

        def open_app(scene=ge.Scene, size=(200, 100), **options):
            options = {"title": "Shipped", "vsync": False} | options
            app = apps.enter_context(ge.App(scene, size=size, **options))
            found = xdotool("search", "--sync", "--onlyvisible", "--name", "Shipped")
            xdotool("windowactivate", "--sync", found)
            return app, found

        yield open_app


@contextmanager
def root_property(name, form, value):
    before = xprop("root", name) if form == "32c" else None
    output("xprop", "-root", "-f", name, form, "-set", name, value)
    try:
        yield
    finally:
        if before:
            output("xprop", "-root", "-f", name, form, "-set", name, ",".join(map(str, before)))
        else:
            output("xprop", "-root", "-remove", name)


def margins(window, area=(0, 0, 1000, 800)):
    """Between its frame and the area's left, right, top and bottom."""
    (x, y, width, height), frame = geometry(window), xprop(window, "_NET_FRAME_EXTENTS")
    inner = x - area[0], area[0] + area[2] - x - width, y - area[1], area[1] + area[3] - y - height
    return [gap - edge for gap, edge in zip(inner, frame, strict=True)]


def is_centred(window, *area):
    left, right, top, bottom = margins(window, *area)
    return min(left, right, top, bottom) >= 0 and abs(left - right) <= 1 >= abs(top - bottom)


@pytest.mark.parametrize(
    ("dpi", "size", "resize", "shape"),
    [
        (96, (300, 200), "letterbox", lambda w, h: (w, h) == (300, 200)),
        (144, (300, 200), "letterbox", lambda w, h: (w, h) == (450, 300)),
        (144, (640, 768), "letterbox", lambda w, h: 700 < h < 760 and abs(w - h * 640 / 768) < 1),
        (192, (320, 180), "whole", lambda w, h: (w, h) == (640, 360)),
        (120, (2000, 100), "expand", lambda w, h: 900 < w < 940 and h == 125),
    ],
)
def test_it_opens_in_the_middle_of_the_work_area_and_fits(window, dpi, size, resize, shape):
    area = (60, 40, 940, 760)  # as with a panel on the left and another on top
    with (
        root_property("RESOURCE_MANAGER", "8s", f"Xft.dpi: {dpi}\n"),
        root_property("_NET_WORKAREA", "32c", ",".join(map(str, area * 4))),
    ):
        app, found = window(size=size, resize=resize)
    assert is_centred(found, area), margins(found, area)
    assert shape(*(pixels := geometry(found)[2:]))
    assert app.window_size == tuple(round(side * 96 / dpi) for side in pixels)


def test_it_is_shown_only_once_the_first_scene_has_set_it_up(window):
    class Prepared(ge.Scene):
        def start(self):
            self.app.window_size = (5000, 1000)
            search = ["xdotool", "search", "--onlyvisible", "--name", "Shipped"]
            self.was_seen = subprocess.run(search, capture_output=True).stdout
            self.size = self.app.window_size

    app, found = window(Prepared)
    assert not app.scene.was_seen and is_centred(found)
    assert geometry(found)[2:] == app.scene.size == (998, 200)


def test_a_new_size_keeps_it_where_it_is_but_on_the_screen(window):
    app, found = window()
    before = geometry(found)
    xdotool("windowmove", "--sync", found, 50, 300)
    until(app, lambda: app._parts.screen.window.placement._box == geometry(found) != before)
    x, y, *_ = geometry(found)
    app.window_size = (220, 140)
    assert app.window_size == (220, 140)
    until(app, lambda: geometry(found) == (x - 10, y - 20, 220, 140))
    app.window_size = (800, 140)
    until(app, lambda: geometry(found)[2] == 800 and margins(found)[0] == 0)
    xdotool("windowsize", found, 333, 222)
    until(app, lambda: app.window_size == (333, 222))


def test_it_returns_from_fullscreen_at_the_size_that_was_last_asked_for(window):
    app, found = window(fullscreen=True)
    until(app, lambda: geometry(found) == (0, 0, 1000, 800))
    assert app.fullscreen and app.window_size == (200, 100)
    app.window_size = (400, 300)
    app.fullscreen = False
    until(app, lambda: geometry(found)[2:] == (400, 300) and is_centred(found))
    assert not app.fullscreen and app.window_size == (400, 300)
    app.window_size, app.fullscreen = (500, 200), True  # as a menu of settings would, in one tick
    until(app, lambda: geometry(found) == (0, 0, 1000, 800))
    app.fullscreen, app.window_size = False, (300, 100)
    until(app, lambda: geometry(found)[2:] == app.window_size == (300, 100) and is_centred(found))


def test_it_moves_between_monitors_and_fills_the_one_that_it_is_on(window, monkeypatch):
    """Xvfb has one monitor, so two stand-ins share its screen."""
    from glengine.app.platform.window import glfw

    app, found = window()
    assert [monitor.size for monitor in app.monitors] == [(1000, 800)]
    areas, filled = {"left": (0, 0, 700, 800), "right": (700, 0, 300, 400)}, []
    place = glfw.set_window_monitor
    for name, stand_in in {
        "get_monitors": lambda: list(areas),
        "get_monitor_name": str.encode,
        "get_monitor_pos": lambda name: areas[name][:2],
        "get_monitor_workarea": areas.get,
        "get_monitor_content_scale": lambda name: (1, 1),
        "get_video_mode": lambda name: SimpleNamespace(size=areas[name][2:], refresh_rate=60),
        "set_window_monitor": lambda w, on, *box: filled.append(on) if on else place(w, on, *box),
    }.items():
        monkeypatch.setattr(glfw, name, stand_in)
    assert app.monitors == [ge.Monitor("left", (700, 800)), ge.Monitor("right", (300, 400))]
    assert app.monitor == 0
    app.monitor = 1
    assert app.monitor == 1
    until(app, lambda: is_centred(found, areas["right"]))
    app.fullscreen = True
    app.monitor = 9
    until(app, lambda: is_centred(found, areas["left"]) and app.monitor == 0)
    xdotool("windowmove", found, 750, 100)
    until(app, lambda: app.monitor == 1)
    assert filled == ["right"]


def test_the_title_icon_and_vsync_change(window, monkeypatch):
    from glengine.app.platform.window import glfw

    app, found = window()
    app.title, app.icon = "Shipped 游戏", flat(8, 8, RED)
    until(app, lambda: "游戏" in xdotool("getwindowname", found) and xprop(found, "_NET_WM_ICON"))
    until(app, lambda: xprop(found, "_NET_WM_ICON")[:258] == [16, 16] + [0xFFFF0000] * 256)
    app.icon = None
    until(app, lambda: 0xFFFF0000 not in xprop(found, "_NET_WM_ICON"))
    intervals = []
    monkeypatch.setattr(glfw, "swap_interval", intervals.append)
    for app.vsync in (True, True, False):
        app.draw()
    assert intervals == [1, 0]


def shown_cursor():
    """Its hotspot and its ARGB pixels, from the server."""
    x, fixes = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXfixes.so.3")
    x.XOpenDisplay.restype = fixes.XFixesGetCursorImage.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x.XOpenDisplay(None))
    image = fixes.XFixesGetCursorImage(display)
    _, _, width, height, *hotspot = (ctypes.c_short * 6).from_address(image)
    start = ctypes.c_void_p.from_address(image + 24).value
    pixels = np.array((ctypes.c_ulong * (width * height)).from_address(start)) & 0xFFFFFFFF
    x.XFree(ctypes.c_void_p(image))
    x.XCloseDisplay(display)
    return tuple(hotspot), pixels.reshape(height, width)


def test_the_cursor_is_an_image_or_hidden(window):
    app, found = window()
    xdotool("mousemove", "--window", found, 50, 50)
    image = noise(12, 9)
    app.cursor = (image, (3, 4))
    until(app, lambda: shown_cursor()[0] == (3, 4))
    assert np.array_equal(shown_cursor()[1], image.pixels @ [1 << 16, 1 << 8, 1, 1 << 24])
    app.cursor = "hidden"
    until(app, lambda: not shown_cursor()[1].any())
    app.cursor = "normal"
    until(app, lambda: shown_cursor()[1].any() and shown_cursor()[1].shape != (9, 12))


class Looking(ge.Scene):
    turned: ge.Vec2
    heard: list

    def start(self):
        self.turned, self.heard = ge.Vec2(), []

    def update(self, dt):
        if self.input.pressed("c"):
            self.app.cursor = "captured" if self.app.cursor == "normal" else "normal"
        elif self.app.cursor == "captured":
            self.turned += self.input.pointer_delta
        if self.input.pressed("v"):
            self.heard.append((self.app.clipboard, self.app.window_size, self.input.label("q")))
            self.app.clipboard = "from the game ✓"

    @ge.on(FilesDropped)
    def dropped(self, event):
        self.heard.append((event.paths, event.position))


def replayed(path, window=None):
    if window:
        app = window(Looking, replay=path)[0]
        app.step(10**6)
        return app.scene
    with ge.App(Looking, headless=True, replay=path) as app:
        app.step(10**6)
        return app.scene


def test_a_captured_pointer_moves_without_limit_and_stays_put(window, tmp_path):
    app, found = window(Looking, record=tmp_path / "a", check=True)
    xdotool("mousemove", "--window", found, 50, 40, "key", "c")
    until(app, lambda: app.cursor == "captured")
    app.draw()
    start = app.scene.turned
    for turn in range(1, 5):
        xdotool("mousemove_relative", "--", 400, -10)
        until(app, lambda turn=turn: app.scene.turned - start == (400 * turn, -10 * turn))
    assert app.input.pointer == (50, 40)
    xdotool("key", "c")
    until(app, lambda: app.cursor == "normal")
    xdotool("mousemove", "--window", found, 60, 70)
    until(app, lambda: app.input.pointer == (60, 70))
    turned = app.scene.turned
    app.close()
    assert replayed(tmp_path / "a").turned == turned


def pasted(app):
    """What another program gets. The app has to answer it."""
    with subprocess.Popen(["xclip", "-o", "-sel", "clip"], stdout=subprocess.PIPE) as reader:
        until(app, lambda: reader.poll() is not None)
        return reader.stdout.read().decode()


@contextmanager
def copied(data):
    command = ["xclip", "-quiet", "-sel", "clip"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as owner:
        owner.stdin.write(data)
        owner.stdin.close()
        try:
            yield
        finally:
            owner.kill()


@needs("xclip", "setxkbmap")
def test_the_clipboard_and_the_layout_are_the_players_and_a_replay_has_them(window, tmp_path):
    output("setxkbmap", "fr")
    try:
        app, _ = window(Looking, record=tmp_path / "a")
        labels = [app.input.label(name) for name in ("w", "semicolon", "2", "space", "kp_1")]
        assert labels == ["Z", "M", "É", "Space", "Keypad 1"] and app.clipboard == ""
        with copied("复制\n".encode()):
            until(app, lambda: app.clipboard)
            app.input.press("v")
            app.step()
        assert app.scene.heard == [("复制\n", (200, 100), "A")]
        assert pasted(app) == "from the game ✓"
        output("setxkbmap", "de")
        until(app, lambda: [app.input.label("y"), app.input.label("minus")] == ["Z", "ß"])
    finally:
        output("setxkbmap", "us")
    app.close()
    with copied(b"not \xff UTF-8"):
        again = replayed(tmp_path / "a", window)
        until(None, lambda: again.app._parts.screen.window.paste() == "not \ufffd UTF-8")
    assert again.heard == app.scene.heard


def test_files_are_dropped_by_another_program(window, tmp_path):
    app, found = window(Looking, record=tmp_path / "a")
    x, y, *_ = geometry(found)

    def drag(*uris):
        command = [sys.executable, ROOT / "tests/programs/drag_files.py", found, x + 30, y + 20]
        with subprocess.Popen([*map(str, command), *uris]) as source:
            try:
                until(app, lambda: source.poll() == 0)
            finally:
                source.kill()

    with pytest.warns(UserWarning, match="was dropped, but its name is not UTF-8"):
        drag("file:///caf%E9")
    drag("file:///a%20b.png", "file:///%E5%9B%BE")
    assert app.scene.heard == [(("/a b.png", "/图"), (30, 20))]
    app.close()
    assert replayed(tmp_path / "a").heard == app.scene.heard
