"""Plays sounds and music."""

import inspect
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Self
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from glengine._core import side_effects
from glengine._core.validation import Checked, check_range, repeats, whole_number
from glengine._ext.audio.mixer import MAX_BUSES, NativeMixer
from glengine._ext.vec2 import (
    Vec2,
    finite_number,
    finite_vector,
    positive_number,
)
from glengine.audio.bus import Bus
from glengine.audio.device import Device
from glengine.audio.playback import Placed, Playback, to_frames
from glengine.audio.playlist import Playlist
from glengine.audio.sources import Music, Sound, check_source
from glengine.audio.stream import Streamer
from glengine.audio.voice import Voice
from glengine.audio.voice_pool import SPARE_SLOTS, VoicePool
from glengine.errors import DeviceError, Error
from glengine.geometry.types import VecLike

RENDER_BLOCK = 1024  # frames that `render` mixes between its updates
MAX_FRAMES = 1 << 28

_with_devices: "WeakSet[Mixer]" = WeakSet()


class Mixer:
    """Plays up to `voices` sounds at once, at a sample `rate`. A scene has one as `self.audio`.

    It plays on the sound device, whose `buffer` is in seconds. If there is no device, it warns once
    and plays silently. An `offline` mixer has no device: call `render` to get its samples.

    A positional sound is at full volume within `reach` pixels of `listener`, and silent beyond
    three times that. An app keeps `listener` at the camera, and `reach` at half its view.

    Use a mixer only from the thread that created it.
    """

    listener: Checked[VecLike, Vec2] = Checked(finite_vector)
    reach: Checked[float, float] = Checked(positive_number)

    def __init__(
        self, *, offline: bool = False, rate: int = 48000, voices: int = 128, buffer: float = 0.02
    ) -> None:
        self._rate = whole_number(rate, "rate", 8000, 192_000)
        voices = whole_number(voices, "voices", 1, 1024)
        buffer = check_range(buffer, "buffer", 0.002, 1)
        self._native = NativeMixer(voices + SPARE_SLOTS, self._rate)
        self._pool = VoicePool(self._native, voices)
        self._streamer = Streamer(threaded=not offline)
        self._playlists: list[Playlist] = []
        self._master = Bus(self._native, 0)
        self._buses: dict[str, tuple[int, Bus]] = {}  # with their numbers in the native mixer
        self._thread, self._closed = threading.get_ident(), False
        self._device = None if offline else self._open(buffer)
        if not offline:
            _with_devices.add(self)
        self.listener, self.reach = (0, 0), 400

    @property
    def rate(self) -> int:
        return self._rate

    @property
    def master(self) -> Bus:
        """The bus that all the others go through."""
        return self._master

    @property
    def voices(self) -> list[Voice]:
        """The active voices, oldest first."""
        return [voice for voice in self._pool.loaded.values() if voice.active]

    def bus(self, name: str) -> Bus:
        """The bus of that name, made on first use. Sounds go to "effects" and music to "music"."""
        return self._numbered_bus(name)[1]

    def play(
        self,
        source: Sound | Music,
        *,
        times: float = 1,
        volume: float = 1,
        pan: float = 0,
        pitch: float = 1,
        at: Placed | VecLike | None = None,
        fade: float = 0,
        replace: Voice | None = None,
        bus: str | None = None,
        priority: float | None = None,
        on_end: Callable[[], object] | Callable[[Voice], object] | None = None,
    ) -> Voice:
        """Play a sound or music `times` times with no gap, or for ever with `math.inf`.

        Music that has a `loop` plays its intro once, the loop `times` times, and then the rest.

        It fades in over `fade` seconds, while the voice to `replace` fades out. When every voice
        is busy, it steals the oldest voice of the lowest `priority`, unless that priority is above
        its own. The default priority is 0 for a sound and 1 for music. `update` calls `on_end`
        once the voice has finished or been stolen, and passes the voice if it needs an argument.
        """
        playback = self._new_playback(source, times, priority)
        voice = Voice(playback)
        voice.volume, voice.pan, voice.pitch, voice.at = volume, pan, pitch, at
        playback.on_end = None if on_end is None else _without_arguments(on_end, voice)
        frames = to_frames(fade, self._rate, "fade")
        if not (replace is None or isinstance(replace, Voice)):
            raise TypeError(f"replace must be a voice or None, not {replace!r}")
        start = partial(self._start, voice, bus, frames, replace)
        return side_effects.once((self, source), start, undo=_fade_out)

    def playlist(
        self,
        tracks: Iterable[Sound | Music],
        *,
        repeat: str = "all",
        shuffle: bool = False,
        crossfade: float = 0,
        bus: str = "music",
        seed: int | None = None,
    ) -> Playlist:
        """Play tracks one after another, with no gap or with a `crossfade` in seconds.

        `repeat` is "off", "one" or "all". Without a `seed`, each shuffle is a new one.
        """
        listed = tuple(tracks)

        def start() -> Playlist:
            self._playlists.append(Playlist(self, listed, repeat, shuffle, crossfade, bus, seed))
            return self._playlists[-1]

        return side_effects.once((self, listed), start, undo=_fade_out)

    def stop(self, *, fade: float = 0) -> None:
        """Stop every voice and playlist."""
        for playlist in self._playlists:
            playlist.stop(fade=fade)
        for voice in self._pool.loaded.values():
            voice.stop(fade=fade)

    def update(self) -> None:
        """Call each `on_end`, advance playlists and follow entities. An app calls it each tick."""
        self._check_usable()
        self._pool.update()
        # Reading `active` also moves a playlist on to its next track.
        self._playlists = [playlist for playlist in self._playlists if playlist.active]
        self._pool.run_callbacks()

    def render(self, frames: int) -> NDArray[np.float32]:
        """Mix and return the next (frames, 2) samples of an offline mixer. It calls `update`."""
        self._check_usable()
        if self._device is not None:
            raise Error("only a Mixer(offline=True) can render: this one plays on a device")
        out = np.empty((whole_number(frames, "frames", 0, MAX_FRAMES), 2), np.float32)
        self.update()
        for start in range(0, len(out), RENDER_BLOCK):
            self._streamer.refill()
            self._native.render(out[start : start + RENDER_BLOCK])
            self.update()
        return out

    def close(self) -> None:
        """Stop everything and release the device. A second call does nothing."""
        if self._device is not None:
            self._device.close()
        self._pool.release_all()
        self._streamer.close()
        self._closed, self._playlists = True, []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, buffer: float) -> Device:
        try:
            return Device(self._native, self._rate, buffer)
        except DeviceError as error:
            warnings.warn(f"{error}, so there will be no sound", RuntimeWarning, stacklevel=3)
            return Device(self._native, self._rate, buffer, silent=True)

    def _check_usable(self) -> None:
        if self._closed:
            raise Error("the mixer is closed")
        if threading.get_ident() != self._thread:
            raise Error("a mixer can be used only from the thread that made it")

    def _numbered_bus(self, name: str) -> tuple[int, Bus]:
        if not isinstance(name, str):
            raise TypeError(f"a bus's name must be a string, not {name!r}")
        if name not in self._buses:
            if len(self._buses) == MAX_BUSES:
                raise ValueError(f"a mixer has at most {MAX_BUSES} buses, so {name!r} is too many")
            number = len(self._buses) + 1
            self._buses[name] = number, Bus(self._native, number)
        return self._buses[name]

    def _new_playback(
        self, source: Sound | Music, times: float, priority: float | None
    ) -> Playback:
        self._check_usable()
        rank = isinstance(check_source(source), Music) if priority is None else priority
        times, rank = repeats(times), finite_number(rank, "priority")
        return Playback(self, self._native, self._streamer, source, times, rank)

    def _load(self, voice: Voice, bus: str | None, replaced: Playback | None) -> Playback | None:
        """The voice's playback, if it got a slot."""
        playback = voice._playback
        default = "music" if isinstance(playback.source, Music) else "effects"
        number, _ = self._numbered_bus(default if bus is None else bus)
        return playback if self._pool.load(playback, voice, number, replaced) else None

    def _start(self, voice: Voice, bus: str | None, frames: int, replace: Voice | None) -> Voice:
        replaced = None if replace is None else replace._playback
        crossfade = replaced is not None and replaced.active
        if (playback := self._load(voice, bus, replaced)) is not None:
            if replaced is not None:
                replaced.stop(frames, crossfade=True)
                replaced.on_end = None
            playback.start(frames, crossfade=crossfade)
        return voice

    def _preload(
        self, source: Sound | Music, times: float, priority: float, bus: str
    ) -> Voice | None:
        """A voice that has a slot but has not started, for a playlist's next track."""
        voice = Voice(self._new_playback(source, times, priority))
        return voice if self._load(voice, bus, None) else None


def _after_fork() -> None:
    for mixer in _with_devices:
        mixer._pool.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _without_arguments(callback: Callable[..., object], voice: Voice) -> Callable[[], object]:
    if not callable(callback):
        raise TypeError(f"on_end must be a function, not {callback!r}")
    try:
        if sys.version_info >= (3, 14):  # whose annotations may name what is not defined
            from annotationlib import Format

            inspect.signature(callback, annotation_format=Format.STRING).bind()
        else:
            inspect.signature(callback).bind()
    except TypeError:
        return partial(callback, voice)
    except ValueError:  # a built-in with no signature
        pass
    return callback


def _fade_out(playing: Voice | Playlist) -> None:
    """For one that a wrong prediction started."""
    playing.stop(fade=0.05)
