"""An X server of a test file's own, with a window manager, and xdotool to drive it."""

import os
import re
import shutil
import subprocess
import time

import pytest

needs_desktop = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))),
    reason="needs Xvfb, xdotool and openbox",
)


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    reader, writer = os.pipe()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = ["Xvfb", "-displayfd", str(writer), "-noreset", "-screen", "0", "1000x800x24"]
    with subprocess.Popen(command, pass_fds=[writer], **quiet) as server:
        os.close(writer)
        with open(reader) as pipe, pytest.MonkeyPatch.context() as patch:
            patch.setenv("DISPLAY", f":{pipe.readline().strip()}")
            patch.delenv("XDG_SESSION_TYPE", raising=False)
            ready = tmp_path_factory.mktemp("openbox") / "ready"
            with subprocess.Popen(["openbox", "--startup", f"touch {ready}"], **quiet) as manager:
                try:
                    until(None, ready.exists)
                    yield
                finally:
                    manager.kill()
                    server.terminate()


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True, timeout=60).strip()


def until(app, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        if app:
            app.draw()
            app.step()


def needs(*programs):
    return pytest.mark.skipif(
        not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}"
    )


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), encoding="utf-8", timeout=60, **options)


def xprop(window, name):
    """The numbers in a property of a window, or of the "root"."""
    which = ["-root"] if window == "root" else ["-id", window]
    line = output("xprop", *which, "-notype", "-len", 1 << 20, "-f", name, "32c", name)
    return [int(word) for word in re.findall(r"\d+", line.partition("=")[2])]


def geometry(window):
    """The x, y, width and height of a window's inside."""
    text = output("xwininfo", "-id", window)
    names = ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
    return tuple(int(re.search(rf"{name}: +(-?\d+)", text)[1]) for name in names)
