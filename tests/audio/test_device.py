"""Sound through a real device's path, and through an app."""

import ctypes
import math
import shutil
import sys
import threading
import time

import numpy as np
import pytest
from tones import RATE, pitch_of, sine, steady, write

import glengine as ge
from benchmarks import pulse


def wait(condition, mixer=None):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        if mixer:
            mixer.update()


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs PulseAudio")
def test_a_recording_from_pulseaudio_has_the_sound_and_the_music(tmp_path):
    ended = []
    with pulse.recording() as recorded, ge.audio.Mixer(buffer=0.1) as mixer:
        mixer.play(ge.audio.Sound(sine(440, 0.25, 22050), 22050), times=4, pan=-1)
        music = ge.audio.Music.load(write(tmp_path / "a.ogg", sine(1000, 0.5, 44100), 44100))
        mixer.play(music, times=2, pan=1, on_end=lambda: ended.append(threading.get_ident()))
        wait(lambda: ended, mixer)
        so_far = len(recorded())
        wait(lambda: len(recorded()) > so_far + RATE // 2)
        frames = recorded()
    assert ended == [threading.get_ident()]
    # A busy machine may put gaps in a recording, or drop parts of it. The benchmark counts those.
    assert [pitch_of(side) for side in frames.T] == pytest.approx([440, 1000], abs=20)
    assert abs(frames).max(axis=0) == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.fixture
def deaf(monkeypatch):
    """A mixer on a machine with no device."""
    monkeypatch.setattr("glengine.audio.device._backends", list)
    with pytest.warns(RuntimeWarning, match="no sound device") as warned:
        mixer = ge.audio.Mixer()
    with mixer:
        assert len(warned) == 1
        yield mixer


def keep_the_gil(milliseconds):
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(milliseconds)
    else:
        ctypes.PyDLL(None).usleep(1000 * milliseconds)


def without_python(condition):
    """Waits for a condition, while no other thread can run Python."""
    interval, deadline = sys.getswitchinterval(), time.monotonic() + 60
    sys.setswitchinterval(100)
    try:
        while not condition():
            assert time.monotonic() < deadline
            keep_the_gil(10)
    finally:
        sys.setswitchinterval(interval)


def test_with_no_device_it_plays_silently_and_needs_no_gil(deaf, tmp_path):
    music = ge.audio.Music.load(write(tmp_path / "a.wav", sine(440, 9, 8000), 8000))
    voices = [deaf.play(steady(), times=math.inf), deaf.play(music, times=math.inf)]
    voices[1].seek(5)
    wait(lambda: voices[1].time > 5.05)
    deaf.master.paused = True
    wait(lambda: voices[1]._playback.stream._decoded > voices[1]._playback.frame() + 8000)
    deaf.master.paused = False
    goals = [voice._playback.frame() + voice.source.rate // 10 for voice in voices]
    without_python(lambda: all(v._playback.frame() > n for v, n in zip(voices, goals, strict=True)))
    with pytest.raises(ge.Error, match="offline"):
        deaf.render(1)


def test_a_playlist_moves_on_while_the_game_is_busy(deaf):
    playlist = deaf.playlist([steady(frames=2400), steady(frames=100 * RATE)])
    queued = playlist._queued[0] if playlist._queued else playlist._voice
    without_python(lambda: queued.time > 0.05)
    assert playlist.index == 1 and playlist.voice is queued


def test_an_app_plays_in_step_with_its_ticks_from_its_camera_and_pauses_with_them(stage):
    app, ended = stage(size=(200, 100)), []
    app.audio.play(steady(frames=RATE // 2), on_end=lambda: ended.append(app.scene.world.tick))
    voice = app.audio.play(steady(), times=math.inf, at=(1000, 50), volume=0.5)
    app.step(40)
    assert ended == [30] and not app.audio.render(9).any()
    app.scene.camera.position = (1000, 50)
    app.step()
    assert np.allclose(app.audio.render(9), 0.25)
    app.pause()
    before = voice.time
    assert not app.audio.render(9000)[300:].any() and voice.time < before + 0.01
    app.resume()
    assert app.audio.render(900)[-1, 0] == 0.25
