"""Plays sounds and music."""

import inspect
import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Self
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from glengine._core.validation import Checked, check_range, repeats, whole_number
from glengine._ext.audio.mixer import MAX_BUSES, Desk
from glengine._ext.vec2 import (
    Vec2,
    finite_number,
    finite_vector,
    non_negative_number,
    positive_number,
)
from glengine.audio.bus import Bus
from glengine.audio.device import Device
from glengine.audio.echoes import Echoes
from glengine.audio.playlist import Playlist
from glengine.audio.sources import Music, Sound, check_source
from glengine.audio.stream import Feeder, Stream
from glengine.audio.voice import Placed, Voice
from glengine.errors import DeviceError, Error
from glengine.geometry.types import VecLike

SPARE = 16  # slots for voices that are fading out
ROUND = 1024  # frames that `render` mixes between its updates
MAX_FRAMES = 1 << 28

_with_devices: "WeakSet[Mixer]" = WeakSet()


class Mixer:
    """Mixes up to `voices` sounds at `rate`, for the sound device or, `offline`, for `render`.

    A scene has one as `self.audio`. With no device it warns once and plays silently. `buffer` is
    the device's, in seconds. A sound that has a place is heard from `listener`: in full within
    `reach` pixels, and not at all beyond three times that. An app keeps those two at the camera
    and half its view. A mixer belongs to the thread that made it.
    """

    listener: Checked[VecLike, Vec2] = Checked(finite_vector)
    reach: Checked[float, float] = Checked(positive_number)

    def __init__(
        self, *, offline: bool = False, rate: int = 48000, voices: int = 128, buffer: float = 0.02
    ) -> None:
        self._rate = whole_number(rate, "rate", 8000, 192_000)
        self._most = whole_number(voices, "voices", 1, 1024)
        buffer = check_range(buffer, "buffer", 0.002, 1)
        self._desk = Desk(self._most + SPARE, self._rate)
        self._free = list(range(self._most + SPARE))[::-1]
        self._voices: list[Voice] = []  # oldest first
        self._playlists: list[Playlist] = []
        self._endings: deque[Callable[[], object]] = deque()
        self._master = Bus(self._desk, 0)
        self._buses: dict[str, Bus] = {}
        self._thread, self._closed = threading.get_ident(), False
        self._feeder: Feeder | None = None
        self._echoes = Echoes()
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
        """Those that are active, oldest first."""
        return [voice for voice in self._voices if voice.active]

    def bus(self, name: str) -> Bus:
        """The bus of that name, made on first use. Sounds go to "effects" and music to "music"."""
        if not isinstance(name, str):
            raise TypeError(f"a bus's name must be a string, not {name!r}")
        if name not in self._buses:
            if len(self._buses) == MAX_BUSES:
                raise ValueError(f"a mixer has at most {MAX_BUSES} buses, so {name!r} is too many")
            self._buses[name] = Bus(self._desk, len(self._buses) + 1)
        return self._buses[name]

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
        """Play something `times` times with no gap, or for ever with `math.inf`.

        Music that has a `loop` plays its intro once, the loop `times` times, and then the rest.

        It fades in over `fade` seconds, while the voice to `replace` fades out. When every voice
        is busy, the oldest of the lowest `priority` gives way, unless that is above this one's.
        The default is 0 for a sound and 1 for music. `on_end` is called by `update` once the voice
        has finished or given way, with the voice if it needs an argument.
        """
        voice = self._make(source, times, priority)
        voice.volume, voice.pan, voice.pitch, voice.at = volume, pan, pitch, at
        voice._on_end = None if on_end is None else _without_arguments(on_end, voice)
        frames = self._frames(fade, "fade")
        if not (replace is None or isinstance(replace, Voice)):
            raise TypeError(f"replace must be a voice or None, not {replace!r}")
        return self._echoes.once(source, partial(self._start, voice, bus, frames, replace))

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

        return self._echoes.once(listed, start)

    def stop(self, *, fade: float = 0) -> None:
        """Stop every voice and playlist."""
        for playlist in self._playlists:
            playlist.stop(fade=fade)
        for voice in self._voices:
            voice.stop(fade=fade)

    def update(self) -> None:
        """Call end callbacks, move playlists on and follow entities. An app does, in each tick."""
        self._check_usable()
        self._reap()
        for voice in self._voices:
            if voice._at is not None:
                voice._send()
        self._playlists = [playlist for playlist in self._playlists if playlist._update()]
        for _ in range(len(self._endings)):  # not those that the callbacks themselves bring
            if self._endings:
                self._endings.popleft()()

    def render(self, frames: int) -> NDArray[np.float32]:
        """The next (frames, 2) samples of an offline mixer. It calls `update` as it goes."""
        self._check_usable()
        if self._device is not None:
            raise Error("only a Mixer(offline=True) can render: this one plays on a device")
        out = np.empty((whole_number(frames, "frames", 0, MAX_FRAMES), 2), np.float32)
        self.update()
        for start in range(0, len(out), ROUND):
            self._feed()
            self._desk.render(out[start : start + ROUND])
            self.update()
        return out

    def close(self) -> None:
        """Stop everything and let go of the device. A second call does nothing."""
        if self._device is not None:
            self._device.close()
        for voice in list(self._voices):
            self._release(voice)
        self._closed, self._feeder, self._playlists = True, None, []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, buffer: float) -> Device:
        try:
            return Device(self._desk, self._rate, buffer)
        except DeviceError as error:
            warnings.warn(f"{error}, so there will be no sound", RuntimeWarning, stacklevel=3)
            return Device(self._desk, self._rate, buffer, silent=True)

    def _check_usable(self) -> None:
        if self._closed:
            raise Error("the mixer is closed")
        if threading.get_ident() != self._thread:
            raise Error("a mixer can be used only from the thread that made it")

    def _frames(self, seconds: float, name: str) -> int:
        return round(non_negative_number(seconds, name) * self._rate)

    def _make(self, source: Sound | Music, times: float, priority: float | None) -> Voice:
        self._check_usable()
        rank = isinstance(check_source(source), Music) if priority is None else priority
        return Voice(self, source, repeats(times), finite_number(rank, "priority"))

    def _start(self, voice: Voice, bus: str | None, frames: int, replace: Voice | None) -> Voice:
        crossing = replace is not None and replace.active
        if self._load(voice, bus, making_way=replace) and voice._slot is not None:
            if frames:
                self._desk.fade(voice._slot, 0, 0, crossing)
                self._desk.fade(voice._slot, 1, frames, crossing)
            if replace is not None:
                replace._stop(frames, curved=True)
                replace._on_end = None
            self._desk.start(voice._slot)
        return voice

    def _load(self, voice: Voice, bus: str | None, making_way: Voice | None = None) -> bool:
        """Gives a voice a slot, ready to start. False if it has ended for want of one."""
        source = voice._source
        usual = "music" if isinstance(source, Music) else "effects"
        number = self.bus(usual if bus is None else bus)._number
        if not self._make_room(voice._priority, making_way):
            if voice._on_end is not None:
                self._endings.append(voice._on_end)
            return False
        slot = self._free[-1]
        if source._samples is None:
            voice._stream = stream = Stream(source, voice._timeline, self._desk, slot)
            self._desk.load(slot, stream.ring, number, 0, stream.end)
            stream.fill(1)
        else:
            end = voice._timeline.end
            self._desk.load(slot, source._samples, number, end, end)
        voice._slot = self._free.pop()
        self._voices.append(voice)
        voice._send()
        voice.fade(voice._volume, 0)
        if voice._stream is not None:
            self._feed()
        return True

    def _make_room(self, priority: float, making_way: Voice | None) -> bool:
        if len(self._voices) >= self._most:
            self._reap()
            busy = [v for v in self._voices if not v._stopped and v is not making_way]
            if len(busy) >= self._most:
                victim = min(busy, key=lambda voice: voice._priority)
                if victim._priority > priority:
                    return False
                victim._stop(0, curved=False)
        if not self._free:
            self._release(next(v for v in self._voices if v._stopped or v is making_way))
        return True

    def _reap(self) -> None:
        if done := self._desk.done():
            for voice in [voice for voice in self._voices if voice._slot in done]:
                self._release(voice)

    def _release(self, voice: Voice) -> None:
        assert voice._slot is not None
        self._voices.remove(voice)
        if voice._stream is not None:
            voice._stream.close()
            self._endings.append(voice._stream.warn)
        voice._cursor = voice._frame()
        self._desk.release(voice._slot)
        self._free.append(voice._slot)
        voice._slot, had_stream, voice._stream = None, voice._stream is not None, None
        if voice._on_end is not None:
            self._endings.append(voice._on_end)
        if had_stream and self._feeder is not None:
            self._feed()

    def _feed(self) -> None:
        streams = tuple(voice._stream for voice in self._voices if voice._stream is not None)
        if self._device is None:
            for stream in streams:
                stream.fill()
        else:
            self._feeder = self._feeder or Feeder()
            self._feeder.streams = streams
            self._feeder.wake.set()


def _after_fork() -> None:
    for mixer in _with_devices:
        mixer._desk.after_fork()
        for voice in mixer._voices:
            if voice._stream is not None:
                voice._stream.after_fork()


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
    except ValueError:  # a built-in that does not say
        pass
    return callback
