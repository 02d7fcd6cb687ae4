"""A real window on a Wayland compositor of the test's own."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from desktop import needs_desktop, until, xdotool
from PIL import ImageGrab
from support import glengine, python

pytestmark = pytest.mark.skipif(not shutil.which("weston"), reason="needs weston")

GAME = """
import glengine as ge

class Blue(ge.Scene):
    background = "blue"

    def update(self, dt):
        if self.input.pressed("mouse_left"):
            print(*self.input.pointer)
        if self.input.pressed("q"):
            self.app.quit()

ge.run(Blue, size=(200, 100))
"""


@contextmanager
def weston(*options):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path has to be short
        command = ["weston", "--socket=test", "--no-config", *options]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            command, env=os.environ | {"XDG_RUNTIME_DIR": folder}, **quiet
        ) as process:
            try:
                until(None, Path(folder, "test").exists)
                yield {"XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "test"}
            finally:
                process.terminate()


@pytest.mark.gl
@needs_desktop
def test_a_window_draws_and_takes_the_pointer_and_keys(desktop):
    def blue():
        return np.argwhere((np.asarray(ImageGrab.grab())[..., :3] == (0, 0, 255)).all(axis=2))

    with weston("--backend=x11-backend.so", "--use-pixman", "--width=700", "--height=500") as place:
        settings = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | place
        with subprocess.Popen(
            [sys.executable, "-c", GAME], env=settings, stdout=subprocess.PIPE
        ) as game:
            try:
                until(None, lambda: len(blue()) == 200 * 100)
                top, left = blue().min(axis=0)
                # Weston adds up moves from where the pointer came in, so it has to come in.
                xdotool("mousemove", 0, 0, "mousemove", left + 40, top + 40)
                xdotool("mousemove", left + 50, top + 30, "sleep", 0.2, "click", 1, "key", "q")
                printed, _ = game.communicate(timeout=60)
            finally:
                game.kill()
    assert [float(word) for word in printed.split()] == pytest.approx([50, 30], abs=1)


MINIMISED = """
import numpy as np, glengine as ge
from glengine.app.platform.window import glfw

with ge.App(ge.Scene, size=(2000, 1000)) as app:
    app.run(2)
    print(*app.window_size, *app.monitors[0].size)
    app.icon = app.cursor = ge.Image(np.zeros((8, 8, 4), np.uint8))
    app.title, app.cursor, app.monitor, app.clipboard = "Other", "captured", 1, "text"
    app.window_size = (300, 200)
    ge.net.host("game", via=ge.net.Link())
    app.run(2)
    print(*app._parts.screen.window.pixels, app.input.label("q"))
    glfw.iconify_window(glfw.get_current_context())
    app.run(30)
"""


@pytest.mark.gl
@needs_desktop
def test_the_settings_are_taken_and_an_online_game_runs_on_while_minimised(desktop):
    with weston("--backend=x11-backend.so", "--use-pixman", "--width=700", "--height=500") as place:
        done = python("-W", "error", "-c", MINIMISED, unset=["DISPLAY"], **place)
    assert done.returncode == 0, done.stderr
    width, height, *rest = done.stdout.split()
    assert 600 < int(width) <= 630 and int(width) // 2 - int(height) in (-1, 0, 1)
    assert rest == ["700", "500", "300", "200", "Q"]


def test_a_compositor_with_no_seat_is_one_line():
    with weston("--backend=headless-backend.so") as place:
        done = glengine("play", "balls", unset=["DISPLAY"], **place)
    assert done.returncode == 1 and "has no input devices" in done.stderr
