"""A real window on an X server of the test's own, driven by xdotool."""

import subprocess
import time

import numpy as np
import pytest
from desktop import needs, needs_desktop, output, until, xdotool
from PIL import ImageGrab
from support import python

import glengine as ge

pytestmark = [pytest.mark.gl, needs_desktop, pytest.mark.usefixtures("desktop")]


class Recorder(ge.Scene):
    background = "blue"

    def start(self):
        self.log = []

    def update(self, dt):
        self.log += [key for key in ("a", "space", "mouse_left") if self.input.pressed(key)]

    def resize(self, size):
        self.log.append(size)

    def pause(self):
        self.log.append("pause")

    def resume(self):
        self.log.append("resume")

    def draw(self, canvas):
        canvas.rect((0, 0, 20, 10), color="red")


def open_app(**options):
    app = ge.App(Recorder, size=(200, 100), title="Prüfung", vsync=False, **options)
    window = xdotool("search", "--sync", "--onlyvisible", "--name", "Pr.*fung")
    xdotool("windowactivate", "--sync", window)
    return app, window


def extent(color):
    """The (width, height) of the screen's pixels of that colour."""
    ys, xs = np.nonzero((np.asarray(ImageGrab.grab().convert("RGB")) == color).all(axis=2))
    return (np.ptp(xs) + 1, np.ptp(ys) + 1) if len(xs) else None


def test_keys_and_clicks_between_ticks_all_arrive():
    app, window = open_app()
    with app:
        xdotool("key", "a", "a", "space", "mousemove", "--window", window, 150, 25, "click", 1)
        until(app, lambda: len(app.scene.log) == 4)
        assert sorted(app.scene.log) == ["a", "a", "mouse_left", "space"]
        assert app.input.pointer == (150, 25)


def test_letterbox_scales_the_picture_and_the_pointer():
    app, window = open_app()
    with app:
        until(app, lambda: extent((0, 0, 255)) == (200, 100))
        xdotool("windowsize", window, 400, 400)
        until(app, lambda: extent((0, 0, 255)) == (400, 200) and extent((255, 0, 0)) == (40, 20))
        xdotool("mousemove", "--window", window, 100, 150)
        until(app, lambda: app.input.pointer == (50, 25))
        assert app.size == (200, 100) and app.screenshot().shape == (100, 200, 4)


def test_whole_scales_by_whole_numbers():
    app, window = open_app(resize="whole")
    with app:
        until(app, lambda: extent((0, 0, 255)) == (800, 400))
        xdotool("windowsize", window, 500, 400)
        until(app, lambda: extent((0, 0, 255)) == (400, 200))
        xdotool("mousemove", "--window", window, 150, 150)
        until(app, lambda: app.input.pointer == (50, 25))


def test_expand_and_fullscreen():
    app, window = open_app(resize="expand")
    with app:
        xdotool("windowsize", window, 300, 250)
        until(app, lambda: app.size == (300, 250))
        app.fullscreen = True
        until(app, lambda: extent((0, 0, 255)) == (1000, 800))
        assert extent((255, 0, 0)) == (20, 10) and app.scene.log[-1] == (1000, 800)
        app.fullscreen = False
        until(app, lambda: app.size == (300, 250))


def test_minimising_pauses():
    app, window = open_app()
    with app:
        xdotool("windowminimize", window)
        until(app, lambda: app.paused)
        tick = app.scene.world.tick
        app.step(5)
        assert app.scene.world.tick == tick
        xdotool("windowactivate", window)
        until(app, lambda: not app.paused)
        assert app.scene.log == ["pause", "resume"]


def test_run_keeps_to_the_clock_and_ends_when_the_window_closes():
    app, _ = open_app(tick_rate=100)
    with app:
        started = time.monotonic()
        app.scene.world.after(0.1, lambda: xdotool("key", "alt+F4"))
        app.run()
        assert 10 <= app.scene.world.tick <= (time.monotonic() - started) * 100


def test_a_window_and_a_headless_app_together(stage):
    headless = stage()
    headless.screenshot()
    app, _ = open_app()
    with app:
        for _ in range(2):
            assert tuple(app.screenshot()[50, 50]) == (0, 0, 255, 255)
            assert tuple(headless.screenshot()[50, 50]) == (0, 0, 0, 255)


def test_an_exception_keeps_its_traceback_and_closes_the_window():
    class Faulty(ge.Scene):
        def update(self, dt):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine") as caught:
        ge.run(Faulty, title="Faulty")
    assert caught.traceback[-1].name == "update"
    assert subprocess.run(["xdotool", "search", "--name", "Faulty"]).returncode == 1


def test_hidpi_doubles_the_pixels_and_not_the_size():
    program = """
import ctypes, glengine as ge
x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(x11.XOpenDisplay(None))
root = ctypes.c_ulong(x11.XDefaultRootWindow(display))
RESOURCE_MANAGER, STRING, text = ctypes.c_ulong(23), ctypes.c_ulong(31), b"Xft.dpi: 192\\n"
x11.XChangeProperty(display, root, RESOURCE_MANAGER, STRING, 8, 0, text, len(text))
x11.XSync(display, 0)
with ge.App(ge.Scene, size=(200, 100), resize="expand") as app:
    app.draw()
    print(app.size, app._parts.screen.window.pixels)
x11.XDeleteProperty(display, root, RESOURCE_MANAGER)
x11.XSync(display, 0)
"""
    assert python("-c", program).stdout == "(200, 100) (400, 200)\n"


@needs("xmodmap")
def test_real_keys_drive_actions_text_and_the_wheel():
    # Otherwise xdotool maps a spare key for only a moment, which a busy machine can miss.
    xdotool("key", "shift")  # so that its keyboard is the one that gets the keys
    output("xmodmap", "-e", "keycode 200 = eacute", "-e", "keycode 201 = U4E2D")
    app, window = open_app()
    with app:
        app.input.bind("jump", "space", "mouse_right")
        log = []
        app.events.subscribe(ge.events.InputEvent, log.append)

        def of(kind):
            return [event for event in log if isinstance(event, kind)]

        xdotool("keydown", "space", "keydown", "Left")
        until(app, lambda: app.input.held("jump") and app.input.direction() == (-1, 0))
        xdotool("keyup", "space", "keyup", "Left")
        until(app, lambda: not app.input.held("jump"))
        xdotool("mousemove", "--window", window, 50, 50, "click", 3, "click", 4, "click", 4)
        until(app, lambda: sum(event.amount.y for event in of(ge.events.Scrolled)) == 2)
        assert ge.events.Pressed("mouse_right", ("jump",)) in log
        log.clear()
        xdotool("type", "Hé中")
        until(app, lambda: "".join(event.text for event in of(ge.events.Typed)) == "Hé中")


def test_a_real_pointer_makes_gestures_and_works_a_stick():
    app, window = open_app()
    with app:
        log = []
        app.events.subscribe(ge.events.Gesture, lambda event: log.append(type(event).__name__))

        def move(x, y):
            xdotool("mousemove", "--window", window, x, y)
            app.draw()
            app.step()

        move(30, 50)
        xdotool("click", "--repeat", 2, "--delay", 20, 1)
        until(app, lambda: log == ["Tap", "Tap", "DoubleTap"])
        xdotool("mousedown", 1)
        until(app, lambda: log[-1] == "LongPress")
        xdotool("mousemove", "--window", window, 190, 50, "mouseup", 1)
        until(app, lambda: log[-2:] == ["Drag", "Swipe"])
        app.scene.touch_controls.append(ge.TouchStick((100, 50), radius=30))
        move(100, 50)
        xdotool("mousedown", 1, "mousemove", "--window", window, 100, 95)
        until(app, lambda: app.input.direction() == (0, 1))
        xdotool("mouseup", 1)
        until(app, lambda: not app.input.direction())


def test_a_key_that_is_let_go_in_another_window_does_not_stick():
    app, _ = open_app()
    with app:
        focus = []
        app.events.subscribe(ge.events.FocusChanged, lambda event: focus.append(event.focused))
        xdotool("keydown", "a")
        until(app, lambda: app.input.held("a"))
        with ge.App(ge.Scene, size=(50, 50), title="Other", vsync=False):
            xdotool(
                "search", "--sync", "--onlyvisible", "--name", "Other", "windowactivate", "--sync"
            )
            xdotool("keyup", "a")
            until(app, lambda: False in focus)
            app.step()
            assert not app.input.held("a")
