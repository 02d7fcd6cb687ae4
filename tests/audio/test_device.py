"""Sound through a real device's path, and through an app."""

import ctypes
import math
import shutil
import threading
import time

import numpy as np
import pytest
from tones import RATE, pitch_of, sine, steady, write

import glengine as ge
from benchmarks import pulse


def wait(condition, mixer=None):
    deadline = time.monotonic() + 20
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
    assert [pitch_of(side) for side in frames.T] == pytest.approx([440, 1000], abs=2)
    assert (frames**2).sum(axis=0) / RATE == pytest.approx([0.125, 0.125], rel=0.1)  # a second each


@pytest.fixture
def deaf(monkeypatch, tmp_path):
    """A mixer on a machine with no device."""
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/nothing")
    monkeypatch.setattr("glengine.audio.device._backends", lambda: ["pulseaudio"])
    with pytest.warns(RuntimeWarning, match="no sound device") as warned:
        mixer = ge.audio.Mixer()
    with mixer:
        assert len(warned) == 1
        yield mixer


def test_with_no_device_it_plays_silently_and_needs_no_gil(deaf, tmp_path):
    music = ge.audio.Music.load(write(tmp_path / "a.flac", sine(440, 20)))
    voices = [deaf.play(steady(frames=20 * RATE)), deaf.play(music)]
    voices[1].seek(5)
    wait(lambda: voices[1].time > 5.2)
    before = [voice.time for voice in voices]
    ctypes.PyDLL(None).usleep(500_000)  # which keeps the GIL
    assert all(voice.time > then + 0.2 for voice, then in zip(voices, before, strict=True))
    with pytest.raises(ge.Error, match="offline"):
        deaf.render(1)


def test_a_playlist_moves_on_while_the_game_is_busy(deaf):
    playlist = deaf.playlist([steady(frames=2400), steady(frames=20 * RATE)])
    ctypes.PyDLL(None).usleep(400_000)
    assert playlist.index == 1 and playlist.voice.time > 0.1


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
