"""One playing of a sound."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from glengine._core.validation import check_range
from glengine._ext.ecs.store import Handle
from glengine._ext.vec2 import Vec2, finite_vector, non_negative_number
from glengine.audio.bus import check_volume
from glengine.audio.sources import Music, Sound
from glengine.audio.stream import Stream
from glengine.geometry.types import VecLike

if TYPE_CHECKING:
    from glengine.audio.mixer import Mixer

FARTHEST = 3  # times the mixer's `reach`, where a sound has faded to nothing
WIDEST = 0.8  # the pan of a sound at the side; all the way is hard on the ears in headphones


class Placed(Protocol):
    x: float
    y: float

    @property
    def alive(self) -> bool: ...


class Voice:
    """What `Mixer.play` returns. Once it has ended, changing it does nothing.

    `volume` is a factor, `pan` goes from -1 at the left to 1, and a `pitch` of 2 is an octave up
    and twice as fast. `at` is None, a point of the world, or an entity to follow. All four can be
    assigned.
    """

    __slots__ = (
        "__weakref__", "_at", "_cursor", "_mixer", "_on_end", "_pan", "_paused", "_pitch",
        "_place", "_priority", "_slot", "_source", "_stopped", "_stream", "_timeline", "_volume",
    )  # fmt: skip

    def __init__(
        self, mixer: "Mixer", source: Sound | Music, times: float, priority: float
    ) -> None:
        self._mixer, self._source, self._priority = mixer, source, priority
        self._timeline = source._timeline(times)
        self._slot: int | None = None
        self._stream: Stream | None = None
        self._on_end: Callable[[], object] | None = None
        self._volume, self._pan, self._pitch = 1.0, 0.0, 1.0
        self._at: Placed | Vec2 | None = None
        self._place: Vec2 | None = None
        self._paused = self._stopped = False
        self._cursor = 0  # for when it has ended

    @property
    def source(self) -> Sound | Music:
        return self._source

    @property
    def active(self) -> bool:
        """True until it has ended or has been told to stop, even while it is paused."""
        return not (self._slot is None or self._stopped or self._mixer._desk.is_done(self._slot))

    @property
    def paused(self) -> bool:
        return self._paused

    @property
    def plays(self) -> int:
        """How many times it has played right through, or to the end of its loop."""
        passes, position = self._timeline.locate(self._frame())
        return passes + (position >= self._timeline.length)

    @property
    def time(self) -> float:
        """Seconds into its source. After the last play, it is the whole duration."""
        timeline = self._timeline
        return min(timeline.locate(self._frame())[1], timeline.length) / timeline.rate

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, value: float) -> None:
        self.fade(value, 0)

    @property
    def pan(self) -> float:
        return self._pan

    @pan.setter
    def pan(self, value: float) -> None:
        self._pan = check_range(value, "pan", -1, 1)
        self._send()

    @property
    def pitch(self) -> float:
        return self._pitch

    @pitch.setter
    def pitch(self, value: float) -> None:
        self._pitch = check_range(value, "pitch", 1 / 16, 16)
        self._send()

    @property
    def at(self) -> Placed | Vec2 | None:
        return self._at

    @at.setter
    def at(self, value: Placed | VecLike | None) -> None:
        if value is None:
            self._at = self._place = None
        elif isinstance(value, Handle):
            self._at, self._place = value, Vec2(value.x, value.y)
        else:
            self._at = self._place = finite_vector(value, "at")
        self._send()

    def pause(self) -> None:
        self._set_paused(True)

    def resume(self) -> None:
        self._set_paused(False)

    def seek(self, seconds: float) -> None:
        """Go to that far into the source, in the current play. Past that play's end is its end."""
        timeline = self._timeline
        wanted = non_negative_number(seconds, "seconds") * timeline.rate
        if self._slot is None or not self.active:
            return
        passes = timeline.locate(self._frame())[0]
        position = round(min(wanted, timeline.limit(passes)))
        if position == timeline.stop and passes + 1 < timeline.times:
            passes, position = passes + 1, timeline.start
        timeline.sought = passes
        if self._stream is None:
            self._mixer._desk.seek(self._slot, timeline.frame(passes, position), False)
        else:
            self._stream.wanted = passes, position
            self._mixer._feed()

    def fade(self, volume: float, seconds: float) -> None:
        """Go to a `volume` in a straight line. The attribute has the new value at once."""
        volume, frames = check_volume(volume), self._mixer._frames(seconds, "seconds")
        self._volume = volume
        if self._slot is not None:
            self._mixer._desk.set_volume(self._slot, volume, frames)

    def stop(self, *, fade: float = 0) -> None:
        """End it, after fading out for that many seconds. Its `on_end` is not called."""
        self._stop(self._mixer._frames(fade, "fade"), curved=False)
        self._on_end = None

    def __repr__(self) -> str:
        return f"<Voice {'of' if self.active else 'that was'} {self._source!r}>"

    def _stop(self, frames: int, *, curved: bool) -> None:
        self._stopped = True
        if self._slot is not None:
            self._mixer._desk.fade(self._slot, 0, frames, curved, True)

    def _set_paused(self, paused: bool) -> None:
        if self._slot is not None and self.active:
            self._paused = paused
            self._mixer._desk.pause(self._slot, paused)

    def _frame(self) -> int:
        if self._slot is None:
            return self._cursor
        wanted = None if self._stream is None else self._stream.wanted
        return self._timeline.frame(*wanted) if wanted else self._mixer._desk.cursor(self._slot)

    def _send(self) -> None:
        if self._slot is not None:
            speed = self._pitch * self._timeline.rate / self._mixer.rate
            self._mixer._desk.shape(self._slot, *self._sides(), speed)

    def _sides(self) -> tuple[float, float]:
        """The gains of left and right. In the middle both are 1, and panning lowers the far one."""
        gain, pan = 1.0, self._pan
        if isinstance(self._at, Handle) and self._at.alive:
            self._place = Vec2(self._at.x, self._at.y)
        if self._place is not None:
            away = (self._place - self._mixer.listener) / self._mixer.reach
            gain = min(max((FARTHEST - away.length) / (FARTHEST - 1), 0), 1) ** 2
            pan = min(max(pan + WIDEST * min(max(away.x, -1), 1), -1), 1)
        far = gain * math.sin((1 - abs(pan)) * math.pi / 2)
        return (far, gain) if pan > 0 else (gain, far)
