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
from support import glengine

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
                printed, _ = game.communicate(timeout=20)
            finally:
                game.kill()
    assert [float(word) for word in printed.split()] == pytest.approx([50, 30], abs=1)


def test_a_compositor_with_no_seat_is_one_line():
    with weston("--backend=headless-backend.so") as place:
        done = glengine("play", "balls", unset=["DISPLAY"], **place)
    assert done.returncode == 1 and "has no input devices" in done.stderr
