"""What is loaded before the first frame, and when."""

import gc
import os
import threading

import pytest
from support import python

from glengine._lazy import import_quickly
from glengine.app import preload

GAME = """
import sys
import glengine as ge

class Hero(ge.Character):
    image, shape, color = "hero.png", ge.Capsule(8, 20), (255, 0, 0)
    health: int = 3
    is_armed: bool = True

class Play(ge.Scene):
    @ge.on_collision(Hero, ge.Tile)
    def land(self, hero, tile, contact): ...
"""


def test_a_game_is_defined_without_numpy():
    ending = "ge.run, ge.App; import glengine.app.platform.window; print('numpy' in sys.modules)"
    assert python("-c", GAME + ending).stdout == "False\n"


@pytest.mark.gl
def test_a_window_leaves_no_thread_or_variable_behind():
    ending = """
import gc, os, threading
class Looking(ge.Scene):
    def start(self):
        print(threading.active_count(), dict(os.environ) == before, gc.isenabled())
before = dict(os.environ)
with ge.App(Looking) as app:
    app.run(1)
"""
    assert python("-c", GAME + ending).stdout == "1 True True\n"


def test_modules_load_on_another_thread_until_the_window_is_open(monkeypatch):
    loaded, has_begun = [], threading.Event()

    def load(name):
        loaded.append((name, threading.current_thread().name))
        has_begun.set()

    monkeypatch.setattr(preload, "import_quickly", load)
    with preload.preloading():
        assert has_begun.wait(60)
        assert set(preload.VARIABLES) <= os.environ.keys()
    assert loaded == [(name, "glengine preload") for name in preload.MODULES[: len(loaded)]]
    assert all(thread.name != "glengine preload" for thread in threading.enumerate())


def test_each_module_to_preload_exists():
    for name in preload.MODULES:
        import_quickly(name)


def test_a_broken_numpy_raises_its_own_error(monkeypatch):
    has_failed = threading.Event()

    def load(name):
        has_failed.set()
        raise ImportError("no BLAS")

    monkeypatch.setattr(preload, "import_quickly", load)
    with pytest.raises(ImportError, match="no BLAS"), preload.preloading():
        assert has_failed.wait(60)


def test_a_window_opens_where_no_thread_can_start(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    before = dict(os.environ)
    with preload.preloading():
        pass
    assert dict(os.environ) == before


@pytest.mark.parametrize("is_on", [True, False])
def test_an_import_leaves_the_garbage_collector_as_it_was(is_on):
    (gc.enable if is_on else gc.disable)()
    try:
        with pytest.raises(ImportError):
            import_quickly("glengine.nothing")
        assert gc.isenabled() == is_on
    finally:
        gc.enable()
