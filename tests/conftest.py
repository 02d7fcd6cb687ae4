import zlib
from contextlib import ExitStack

import pytest
from desktop import desktop  # noqa: F401
from hypothesis import settings
from player import player  # noqa: F401

import glengine as ge
from glengine._core import slips

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_saves(tmp_path_factory, monkeypatch, request):
    """No test touches the user's saves."""
    folder = (
        tmp_path_factory.getbasetemp() / "saves" / str(zlib.crc32(request.node.nodeid.encode()))
    )
    monkeypatch.setenv("GLENGINE_SAVES", str(folder))


@pytest.fixture
def stage():
    """Opens headless apps on a black scene, whose `draw` is the given function."""
    with ExitStack() as apps:

        def open_app(size=(64, 64), draw=None, **options):
            class Stage(ge.Scene):
                background = "black"

                def draw(self, canvas):
                    if draw:
                        draw(canvas)

            return apps.enter_context(ge.App(Stage, size=size, headless=True, **options))

        yield open_app


@pytest.fixture(autouse=True)
def fresh_slips():
    """Each test hears of a slip, whichever ran before it."""
    slips.warned.clear()


@pytest.fixture
def table():
    """Makes a `matches.Table`."""
    from matches import Table

    with ExitStack() as owned:
        yield lambda *arguments, **options: Table(owned, *arguments, **options)
