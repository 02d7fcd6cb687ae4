"""The state behind a `Voice`, and the commands that it sends to its slot of the native mixer."""

import math
from collections.abc import Callable
from typing import Protocol

from glengine._ext.audio.mixer import NativeMixer
from glengine._ext.ecs.store import Handle
from glengine._ext.vec2 import Vec2, non_negative_number
from glengine.audio.sources import Music, Sound
from glengine.audio.stream import Stream, Streamer

SILENT_DISTANCE = 3  # times the mixer's `reach`, where a sound has faded to nothing
MAX_SPATIAL_PAN = 0.8  # of a sound at the side; a full pan is unpleasant in headphones


class Placed(Protocol):
    x: float
    y: float

    @property
    def alive(self) -> bool: ...


class MixerSettings(Protocol):
    @property
    def rate(self) -> int: ...

    @property
    def listener(self) -> Vec2: ...

    @property
    def reach(self) -> float: ...


def to_frames(seconds: float, rate: int, name: str) -> int:
    return round(non_negative_number(seconds, name) * rate)


class Playback:
    """`slot` is None before `load` and after `release`. Commands do nothing then."""

    __slots__ = (
        "_final_frame", "_native", "_position", "_prepared", "_streamer", "mixer", "on_end", "pan",
        "paused", "pitch", "priority", "slot", "source", "stopped", "stream", "target", "timeline",
        "volume",
    )  # fmt: skip

    def __init__(
        self,
        mixer: MixerSettings,
        native: NativeMixer,
        streamer: Streamer,
        source: Sound | Music,
        times: float,
        priority: float,
    ) -> None:
        self.mixer, self._native, self._streamer = mixer, native, streamer
        self.source, self.priority = source, priority
        self._prepared = source._prepare(times)
        self.timeline = self._prepared.timeline
        self.slot: int | None = None
        self.stream: Stream | None = None
        self.on_end: Callable[[], object] | None = None
        self.volume, self.pan, self.pitch = 1.0, 0.0, 1.0
        self.target: Placed | Vec2 | None = None  # what it follows
        self._position: Vec2 | None = None  # where the target was last
        self.paused = self.stopped = False
        self._final_frame = 0

    @property
    def active(self) -> bool:
        return not (self.slot is None or self.stopped or self._native.is_done(self.slot))

    @property
    def is_queued(self) -> bool:
        """Whether it is still waiting for the voice that it is to start after."""
        return self.slot is not None and self._native.is_waiting(self.slot)

    def frame(self) -> int:
        """How far along its timeline it is."""
        if self.slot is None:
            return self._final_frame
        seek = None if self.stream is None else self.stream.pending_seek
        return self.timeline.frame(*seek) if seek else self._native.cursor(self.slot)

    def load(self, slot: int, bus: int) -> None:
        """Fill a slot, ready for `start` or `start_after`."""
        if (samples := self._prepared.samples) is None:
            self.stream = stream = Stream(self._prepared, self._native, slot)
            self._native.load(slot, stream.ring, bus, 0, stream.end)
            stream.fill(1)
        else:
            self._native.load(slot, samples, bus, self.timeline.end, self.timeline.end)
        self.slot = slot
        self.send_pan_and_pitch()
        self.set_volume(self.volume, 0)
        if self.stream is not None:
            self._streamer.add(self.stream)

    def start(self, fade_frames: int, *, crossfade: bool) -> None:
        assert self.slot is not None
        if fade_frames:
            self._native.fade(self.slot, 0, 0, crossfade)
            self._native.fade(self.slot, 1, fade_frames, crossfade)
        self._native.start(self.slot)

    def start_after(self, other: "Playback", overlap_frames: int) -> None:
        assert self.slot is not None
        self._native.start(self.slot, -1 if other.slot is None else other.slot, overlap_frames)

    def stop(self, fade_frames: int, *, crossfade: bool = False) -> None:
        self.stopped = True
        if self.slot is not None:
            self._native.fade(self.slot, 0, fade_frames, crossfade, True)

    def release(self) -> int:
        """Empty its slot, and return it."""
        assert self.slot is not None
        if self.stream is not None:
            self.stream.close()
            self._streamer.remove(self.stream)
        self._final_frame = self.frame()
        slot, self.slot, self.stream = self.slot, None, None
        self._native.release(slot)
        return slot

    def set_paused(self, paused: bool) -> None:
        if self.slot is not None and self.active:
            self.paused = paused
            self._native.pause(self.slot, paused)

    def set_volume(self, volume: float, fade_frames: int) -> None:
        self.volume = volume
        if self.slot is not None:
            self._native.set_volume(self.slot, volume, fade_frames)

    def set_looping(self, looping: bool) -> None:
        """Make streamed music stay in its loop, or leave it."""
        if self.stream is not None:
            self.stream.set_looping(looping)
            self._streamer.refill()

    def follow(self, target: Placed | Vec2 | None) -> None:
        self.target = target
        self._position = None if target is None else Vec2(target.x, target.y)
        self.send_pan_and_pitch()

    def seek(self, seconds: float) -> None:
        if self.slot is None or not self.active:
            return
        timeline = self.timeline
        passes = timeline.locate(self.frame())[0]
        position = round(min(seconds * timeline.rate, timeline.limit(passes)))
        if position == timeline.stop and passes + 1 < timeline.times:
            passes, position = passes + 1, timeline.start
        timeline.seek_pass = passes
        if self.stream is None:
            self._native.seek(self.slot, timeline.frame(passes, position), False)
        else:
            self.stream.pending_seek = passes, position
            self._streamer.refill()

    def send_pan_and_pitch(self) -> None:
        if self.slot is not None:
            speed = self.pitch * self.timeline.rate / self.mixer.rate
            self._native.set_gains_and_speed(self.slot, *self._stereo_gains(), speed)

    def _stereo_gains(self) -> tuple[float, float]:
        """Left and right. In the middle both are 1, and panning lowers the far one."""
        gain, pan = 1.0, self.pan
        if isinstance(self.target, Handle) and self.target.alive:
            self._position = Vec2(self.target.x, self.target.y)
        if self._position is not None:
            away = (self._position - self.mixer.listener) / self.mixer.reach
            gain = min(max((SILENT_DISTANCE - away.length) / (SILENT_DISTANCE - 1), 0), 1) ** 2
            pan = min(max(pan + MAX_SPATIAL_PAN * min(max(away.x, -1), 1), -1), 1)
        far = gain * math.sin((1 - abs(pan)) * math.pi / 2)
        return (far, gain) if pan > 0 else (gain, far)
