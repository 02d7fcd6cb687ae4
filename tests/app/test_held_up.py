"""An online game whose window system holds up its loop, with stand-ins that block as they do."""

import os
import sys
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from support import until

import glengine as ge
from benchmarks.duels import Clock
from glengine.app.platform import keep_alive, modal_timer, waits

pytestmark = [
    pytest.mark.gl,
    pytest.mark.skipif(sys.platform == "linux" and "DISPLAY" not in os.environ, reason="needs X11"),
]


class Duel(ge.Scene):
    fails = False

    def start(self):
        self.input.bind_all({"p1_go": ["a"], "p2_go": ["l"]})

    def update(self, dt):
        if self.fails:
            raise KeyError("mine")


class Timers:
    """Stands in for user32."""

    def __init__(self):
        self.procedures = []
        self.SetTimer = lambda window, number, interval, call: self.procedures.append(call) or 7
        self.KillTimer = lambda window, number: self.procedures.clear()


@pytest.fixture
def duel(monkeypatch):
    """A host with a window and a headless guest. The network's clock moves only when told to."""
    from glengine.app.platform.window import glfw

    monkeypatch.setattr(keep_alive, "PERIOD", 0.002)
    monkeypatch.setattr(modal_timer, "user32", lambda timers=Timers(): timers)  # noqa: B008
    clock = Clock()
    link = ge.net.Link(clock=clock)
    with ExitStack() as owned:
        host = owned.enter_context(ge.net.host("game", via=link, timeout=1))
        here = owned.enter_context(ge.App(ge.Scene, size=(64, 64), vsync=False))
        match = here.play_online(Duel, host)
        here.step()
        there = owned.enter_context(ge.App(ge.Scene, headless=True))
        guest = ge.net.join("game", host.address, via=link, timeout=1)
        theirs = there.play_online(Duel, guest)
        while match.waiting or theirs.waiting:
            here.step()
            there.step()
        yield SimpleNamespace(
            glfw=glfw, clock=clock, host=host, guest=guest, here=here, there=there,
            match=match, theirs=theirs,
        )  # fmt: skip


def guest_plays(duel, seconds):
    for _ in range(round(seconds * 60)):
        duel.clock.advance()
        duel.there.step()


@pytest.mark.parametrize("call", ["poll_events", "swap_buffers"])
def test_a_blocked_player_is_not_dropped_but_a_hung_one_is(duel, monkeypatch, call):
    endpoint = duel.host._endpoint

    def block(*_):
        for _ in range(30):  # three times the timeout
            # A Link is for one thread at a time.
            with duel.here._parts.screen.window._waits._guard._lock:
                guest_plays(duel, 0.1)
            until(lambda: endpoint._last_poll == duel.clock.now, seconds=60)

    with monkeypatch.context() as patch:
        patch.setattr(duel.glfw, call, block)
        duel.here.draw()
    assert duel.theirs.waiting
    for _ in range(60):
        duel.here.step()
        guest_plays(duel, 1 / 60)
    assert not (duel.theirs.waiting or duel.theirs.problem or duel.match.problem)

    for _ in range(15):  # as if its `update` never returned
        guest_plays(duel, 0.1)
        time.sleep(2 * keep_alive.PERIOD)
    assert duel.theirs.problem.startswith("the host") and not duel.guest.peers


def drag(duel, monkeypatch, is_over):
    """As Windows does while the title bar is held: the call goes on, and timers are dispatched."""

    def modal_loop():
        deadline = time.monotonic() + 60
        while not is_over():
            assert time.monotonic() < deadline
            for procedure in modal_timer.user32().procedures:
                procedure(None, 0, 7, 0)
            with duel.here._parts.screen.window._waits._guard._lock:
                duel.there.step()

    monkeypatch.setattr(waits, "HELD_UP", 0)
    monkeypatch.setattr(duel.glfw, "poll_events", modal_loop)


def test_the_match_goes_on_while_the_window_is_dragged(duel, monkeypatch):
    def is_over():
        if duel.there.scene.world.tick < 30:
            return False
        duel.here.quit()
        duel.match.cancel()
        return True

    drag(duel, monkeypatch, is_over)
    duel.here.run()
    assert duel.here.scene.world.tick >= 10
    duel.here.close()
    assert not modal_timer.user32().procedures
    until(lambda: all(t.name != "glengine keep-alive" for t in threading.enumerate()), seconds=60)


def test_an_exception_during_a_drag_comes_out_of_run(duel, monkeypatch):
    duel.here.scene.fails = True
    drag(duel, monkeypatch, lambda: duel.here._parts.screen.window._waits._timer._error)
    with pytest.raises(KeyError, match="mine"):
        duel.here.run()


def test_an_offline_game_starts_no_thread():
    with ge.App(ge.Scene, size=(64, 64), vsync=False) as app:
        before = set(threading.enumerate())
        app.run(2)
        assert set(threading.enumerate()) <= before


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' own modal loop")
def test_ticks_run_inside_the_loop_of_a_real_window_menu():
    import ctypes

    from glengine.app.platform.window import glfw

    system_command, key_menu, cancel_mode = 0x112, 0xF100, 0x1F
    user32 = ctypes.WinDLL("user32")
    with ge.App(ge.Scene, size=(200, 200), vsync=False) as app:
        ge.net.host("game", via=ge.net.Link())
        window = ctypes.c_void_p(glfw.get_win32_window(app._parts.screen.window._handle))

        def open_menu():  # GLFW swallows this message, so it goes straight to Windows
            user32.DefWindowProcW(window, system_command, key_menu, ord(" "))

        def finish():
            user32.EndMenu()
            user32.PostMessageW(window, cancel_mode, 0, 0)
            app.quit()

        polls = []
        app.scene.world.after(0.2, finish)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(glfw, "poll_events", lambda: polls.append(open_menu()))
            app.run()
    assert len(polls) == 1
