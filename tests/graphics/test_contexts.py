"""Switching between contexts, on each of glcontext's backends that runs here."""

import os
import sys

import pytest
from support import python

pytestmark = pytest.mark.gl

JUGGLING = """
import glengine as ge
from glengine.graphics import context

context.HEADLESS = {settings}

def app_of(color, headless=True):
    scene = type("Flat", (ge.Scene,), dict(background=color))
    return ge.App(scene, size=(8, 8), headless=headless, vsync=False)

def see(*apps):
    for app in apps:
        print(*app.screenshot()[4, 4, :3] // 255, sep="", end=" ")

red, green, blue = app_of("#ff0000"), app_of("#00ff00"), app_of("#0000ff", {headless})
see(red, green, red, blue, green)
red.close()  # while another is current
see(green, blue, green)
blue.close()
see(green)
green.close()
with app_of("#ffffff") as last:
    see(last)
"""
SEEN = "100 010 100 001 010 010 001 010 010 111 "


def test_contexts_take_turns_and_close_in_any_order():
    done = python("-c", JUGGLING.format(settings="context.HEADLESS", headless=True))
    assert (done.returncode, done.stdout) == (0, SEEN), done.stderr


@pytest.mark.skipif(sys.platform != "linux" or "DISPLAY" not in os.environ, reason="needs X11")
@pytest.mark.parametrize("headless", [True, False])
def test_so_they_do_on_a_backend_that_restores_the_earlier_context(headless):
    """GLX stands in for WGL and CGL. Python's debug allocator fills what is uninitialised."""
    program = JUGGLING.format(settings={}, headless=headless)
    done = python("-c", program, PYTHONMALLOC="debug")
    assert (done.returncode, done.stdout) == (0, SEEN), done.stderr
