import sys

import pytest
from support import python

PROGRAM = """
from glengine.app.platform.glfw_library import import_glfw

glfw = import_glfw()
for _ in range(200):
    assert glfw.init()
    glfw.joystick_present(0), glfw.poll_events(), glfw.terminate()
"""


@pytest.mark.skipif(sys.platform != "win32", reason="only there does GLFW load gamepad libraries")
def test_ending_glfw_does_not_pull_a_library_from_under_its_thread():
    done = python("-c", PROGRAM)
    assert done.returncode == 0, done.stderr
