"""The menu, the hotkeys and a packed game, played as a user would."""

import os
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager

import numpy as np
import PIL.Image
import pytest
from desktop import needs_desktop, until, xdotool
from PIL import ImageGrab
from support import read_png

import glengine as ge
from glengine.cli import main

pytestmark = [needs_desktop, pytest.mark.usefixtures("desktop")]


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, title):
    def is_up():
        assert process.poll() is None, process.stderr.read()
        found = subprocess.run(["xdotool", "getactivewindow", "getwindowname"], capture_output=True)
        return found.stdout.decode().strip() == title

    until(None, is_up)
    time.sleep(0.3)


def press_until(key, condition):
    for _ in range(50):
        if condition():
            return
        xdotool("key", key)
        time.sleep(0.4)
    pytest.fail(f"{key} had no effect")


def test_the_menu_starts_a_sample_and_comes_back():
    with running(sys.executable, "-m", "glengine", "play") as process:
        wait_for(process, "glengine")
        xdotool("key", "Down", "Down", "Down", "Down", "Return")
        wait_for(process, "Balls")
        xdotool("key", "Escape")
        wait_for(process, "glengine")
        xdotool("key", "Escape")
        assert process.wait(20) == 0


@pytest.mark.gl
@pytest.mark.parametrize("hotkeys", [True, False])
def test_the_hotkeys(tmp_path, monkeypatch, hotkeys):
    class Blue(ge.Scene):
        background = "blue"

    def press(key):
        xdotool("key", key)
        until(app, lambda: app.input.pressed(key.lower()))

    def blue_pixels():
        app.run(10)
        return (np.asarray(ImageGrab.grab())[..., :3] == (0, 0, 255)).all(axis=2).sum()

    monkeypatch.chdir(tmp_path)
    with ge.App(Blue, size=(500, 400), title="keys", hotkeys=hotkeys) as app:
        until(app, lambda: blue_pixels() == 500 * 400)
        press("F3")
        assert (blue_pixels() < 150_000) == hotkeys
        for key in ("F12", "F12", "F9"):
            press(key)
        app.run(10)
    assert [path.suffix for path in sorted(tmp_path.iterdir())] == [
        ".webp",
        ".png",
        ".png",
    ] * hotkeys
    for path in tmp_path.iterdir():
        assert abs(read_png(path) - np.array((0, 0, 255, 255))).max() <= 4
        with PIL.Image.open(path) as picture:
            assert picture.size == (500, 400)


@pytest.mark.skipif(
    not os.path.exists(os.path.join(*map(str, sysconfig.get_config_vars("LIBDIR", "INSTSONAME")))),
    reason="this Python has no shared library, which PyInstaller needs",
)
def test_a_packed_shooter_plays_elsewhere_with_no_python(tmp_path):
    assert main(["pack", "shooter", "--output", str(tmp_path / "first [x]/out")]) == 0
    folder = (tmp_path / "first [x]/out").rename(tmp_path / "moved")
    packed = {path.name for path in (folder / "_internal").iterdir()}
    assert {"numpy", "certifi"} <= packed and not {"cryptography", "zeroconf"} & packed
    settings = {"DISPLAY": os.environ["DISPLAY"], "PATH": "/nonexistent", "HOME": str(tmp_path)}
    with running(folder / "shooter", env=settings, cwd=tmp_path) as process:
        wait_for(process, "Island Patrol")
        time.sleep(1.5)
        press_until("F12", lambda: list(tmp_path.glob("*.png")))
        assert len(np.unique(read_png(next(tmp_path.glob("*.png"))).view(np.uint32))) > 500
        with open(f"/proc/{process.pid}/maps") as maps:
            assert (
                sys.prefix not in (text := maps.read()) and f"{folder}/_internal/glengine" in text
            )
        press_until("Escape", lambda: process.poll() is not None)
        assert process.returncode == 0, process.stderr.read()
