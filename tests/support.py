"""What several test files share."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import glengine as ge

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)


def flat(width, height, color=WHITE):
    return ge.Image(np.full((height, width, 4), color, np.uint8))


def noise(width, height, seed=0):
    return ge.Image(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8))


def read_png(path):
    with PIL.Image.open(path) as image:
        return np.array(image.convert("RGBA"))


def python(*arguments, cwd=None, unset=(), **variables):
    """Run this Python in a new process."""
    environment = {k: v for k, v in os.environ.items() if k not in unset} | variables
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300
    )


def glengine(*arguments, **options):
    return python("-m", "glengine", *arguments, **options)


def until(condition, *connections, seconds=60):
    """Every event of each connection, once `condition` holds for them."""
    events, end = [[] for _ in connections], time.monotonic() + seconds
    while not condition(*events):
        assert time.monotonic() < end, events
        for kept, connection in zip(events, connections, strict=True):
            kept += connection.receive()
        time.sleep(0.001)
    return events


def tap(app, key):
    app.input.press(key)
    app.input.release(key)
    app.step()


def subsystem(world, name):
    return world._simulation.subsystems[name]
