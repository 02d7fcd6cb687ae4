"""A forked child works, or is told to use "spawn". It never hangs, and never harms its parent."""

import os
import sys

import pytest
from support import flat, python
from tones import sine, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, and Linux's /proc")
needs_x11 = pytest.mark.skipif("DISPLAY" not in os.environ, reason="needs X11")

PRELUDE = """
import os, signal, sys, time, warnings
import glengine as ge

warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads

class Blue(ge.Scene):
    background = "blue"

def opened(headless=True):
    return ge.App(Blue, size=(32, 32), headless=headless, vsync=False)

def blue(app):
    app.draw()
    return app.screenshot()[9, 9, 2]

def draw(headless=True):
    with opened(headless) as app:
        return blue(app)

def forked(*jobs):
    sys.stdout.flush()
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
        return
    signal.alarm(60)
    for job in jobs:
        try:
            print(job())
        except ge.DeviceError as error:
            print("spawn" if '"spawn"' in str(error) else error)
    sys.exit()  # with every exit handler
"""


def outcome(program, threads="2", **settings):
    settings |= {"LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": threads}
    done = python("-c", PRELUDE + program, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.gl
def test_a_child_draws_until_its_parent_has():
    program = """
app = opened()
forked(draw, lambda: blue(app))
draw()
forked(draw, app.step, lambda: forked(draw))
blue(app)
forked(draw, app.draw, app.screenshot, app.step, app.close, draw)
print(blue(app))
"""
    expected = "255 255  spawn None spawn None  spawn spawn spawn None None spawn  255"
    assert outcome(program) == expected.split()


@pytest.mark.gl
def test_a_driver_with_no_threads_goes_on_working():
    program = "app = opened(); blue(app); forked(draw, lambda: blue(app), app.close)"
    assert outcome(program, threads="0") == ["255", "255", "None"]


@pytest.mark.gl
@needs_x11
def test_a_child_leaves_its_parents_window_alone():
    program = """
with opened(False) as app:
    blue(app)
    rename = lambda: setattr(app, "title", "child")
    forked(lambda: draw(False), app.draw, app.run, app.step, rename, app.close)
    print(blue(app))
forked(lambda: draw(False), draw)
draw()
forked(lambda: draw(False))
"""
    expected = "spawn spawn spawn None None None  255  255 255  255"
    # At exit Mesa joins its cache's thread, whose stack is freed once a child's own threads end.
    assert outcome(program, MESA_SHADER_CACHE_DISABLE="true") == expected.split()


def test_a_child_leaves_its_parents_connections_alone():
    program = """
via = ge.net.Lan(interface="127.0.0.1", port=0, announce=False)
with opened() as app:
    host = ge.net.host("game", via=via)
    guest = ge.net.join("game", host.address, via=via)
    while not guest.peers:
        app.step()
    forked(lambda: app.step() or host.state, lambda: "forked" in host.problem, app.close)
    host.kick(1, "bye")
    while guest.peers:
        app.step()
    print(guest.problem.endswith("bye"))
"""
    assert outcome(program) == ["closed", "True", "None", "True"]


def test_a_child_loads_assets_though_a_thread_was_at_them(tmp_path):
    flat(3, 2).save(tmp_path / "a.png")
    program = f"""
import threading
from glengine.app import assets

holding, forking = threading.Event(), threading.Event()

def hold():
    with assets._lock:
        holding.set()
        forking.wait()

os.register_at_fork(before=forking.set)
with opened() as app:
    threading.Thread(target=hold).start()
    holding.wait()
    forked(lambda: app.scene.assets.image({str(tmp_path / "a.png")!r}).size[0])
"""
    assert outcome(program) == ["3"]


def test_a_child_runs_physics_sound_and_the_network_thread():
    program = """
import asyncio
import numpy as np
from glengine.net import loop

world = ge.World()
places = np.mgrid[:60, :60].reshape(2, -1).T * 9.5
world.spawn_many(ge.Entity, 3600, body="dynamic", shape=ge.Circle(5), position=places)
mixer = ge.audio.Mixer(offline=True)
mixer.play(ge.audio.Sound(np.ones((9000, 1), np.float32) / 2, 48000))

def work():
    world.step(3)
    return world.checksum(), mixer.render(512).sum(), loop.start(asyncio.sleep(0, 7)).result()

work()
with loop._lock:
    sys.stdout.flush()
    if not os.fork():
        signal.alarm(60)
        print(*work())
        sys.exit()
os.wait()
print(*work())
"""
    words = outcome(program)
    assert words[:3] == words[3:] and words[2] == "7"


def test_a_child_uses_a_mixer_that_other_threads_were_at(tmp_path):
    write(tmp_path / "a.wav", sine(440, 9, 8000), 8000)
    program = f"""
import numpy as np

warnings.simplefilter("ignore", RuntimeWarning)  # if there is no device
mixer, noise = ge.audio.Mixer(voices=1024), ge.audio.Sound(np.ones((9000, 1), "f") / 999, 44100)
music = mixer.play(ge.audio.Music.load({str(tmp_path / "a.wav")!r}), times=99)
for _ in range(1000):  # so that the device's thread often has the lock
    mixer.play(noise, times=float("inf"))
for _ in range(60):
    with music._playback.stream._slot_lock:
        if not (child := os.fork()):
            signal.alarm(60)
            music.stop(), mixer.play(noise), mixer.update(), mixer.close()
            os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
print(music.active)
"""
    assert outcome(program) == ["True"]
