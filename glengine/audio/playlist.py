"""Tracks one after another."""

import math
import os
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from glengine._ext.core.rng import Random
from glengine._ext.vec2 import non_negative_number
from glengine.audio.playback import Playback
from glengine.audio.sources import Music, Sound, check_source
from glengine.audio.voice import Voice
from glengine.errors import suggestion

if TYPE_CHECKING:
    from glengine.audio.mixer import Mixer

REPEATS = ("off", "one", "all")
MAX_HISTORY = 100  # tracks that `previous` can go back


class Playlist:
    """Plays tracks in turn. `Mixer.playlist` returns one. You can assign `repeat` and `shuffle`.

    The next track is queued in the mixer, so it starts on time however busy the game is. With
    `shuffle`, every track plays once before any repeats, and none plays twice in a row. Music that
    has a `loop` stays in it if it is the only track that repeats, and otherwise plays once through.
    """

    def __init__(
        self,
        mixer: "Mixer",
        tracks: Iterable[Sound | Music],
        repeat: str,
        shuffle: bool,
        crossfade: float,
        bus: str,
        seed: int | None,
    ) -> None:
        self._tracks = tuple(map(check_source, tracks))
        if not self._tracks:
            raise ValueError("a playlist needs at least one track")
        self._mixer, self._bus = mixer, bus
        self._repeat, self._shuffle = _check_repeat(repeat), bool(shuffle)
        self._crossfade = non_negative_number(crossfade, "crossfade")
        self._random = Random(int.from_bytes(os.urandom(4)) if seed is None else seed)
        self._history: deque[int] = deque(maxlen=MAX_HISTORY)
        self._remaining = self._new_order(None)  # the rest of this order
        self._queued: tuple[Voice, Playback] | None = None
        self._stopped = False
        self._index = self._remaining.popleft()
        first = self._tracks[self._index]
        self._voice = mixer.play(first, times=self._times(first), bus=bus, priority=1)
        self._queue()

    @property
    def active(self) -> bool:
        """True until it has stopped, or has played its last track."""
        return self._update()

    @property
    def index(self) -> int:
        """The index of the current track in the tracks that you gave."""
        self._update()
        return self._index

    @property
    def voice(self) -> Voice:
        """The current track's voice. Use it to pause, resume and seek."""
        self._update()
        return self._voice

    @property
    def repeat(self) -> str:
        return self._repeat

    @repeat.setter
    def repeat(self, value: str) -> None:
        _check_repeat(value)
        self._update()
        self._repeat = value
        self._queue()

    @property
    def shuffle(self) -> bool:
        return self._shuffle

    @shuffle.setter
    def shuffle(self, value: bool) -> None:
        self._update()
        self._shuffle = bool(value)
        others = (index for index in self._new_order(None) if index != self._index)
        self._remaining = deque(index for index in others if value or index > self._index)
        self._queue()

    def next(self) -> None:
        """Skip to the next track. After the last, it stops if `repeat` is "off"."""
        if not self._update():
            return
        if self._upcoming() is None:
            self.stop(fade=self._crossfade)
        else:
            self._history.append(self._index)
            self._jump(self._remaining.popleft())

    def previous(self) -> None:
        """Go back a track, or start the first one again."""
        if self._update():
            if self._history:
                self._remaining.appendleft(self._index)
            self._jump(self._history.pop() if self._history else self._index)

    def stop(self, *, fade: float = 0) -> None:
        self._update()
        self._unqueue()
        self._voice.stop(fade=fade)
        self._stopped = True

    def _new_order(self, last: int | None) -> deque[int]:
        order = list(range(len(self._tracks)))
        while self._shuffle:
            self._random.shuffle(order)
            if order[0] != last or len(order) == 1:
                break
        return deque(order)

    def _upcoming(self) -> int | None:
        if not self._remaining and self._repeat != "off":
            self._remaining = self._new_order(self._index)
        return self._remaining[0] if self._remaining else None

    def _times(self, track: Sound | Music) -> float:
        is_alone = self._repeat == "one" or (self._repeat == "all" and len(self._tracks) == 1)
        return math.inf if is_alone and isinstance(track, Music) and track.loop else 1

    def _jump(self, index: int) -> None:
        self._unqueue()
        self._voice = self._mixer.play(
            self._tracks[index],
            times=self._times(self._tracks[index]),
            bus=self._bus,
            priority=1,
            fade=self._crossfade,
            replace=self._voice,
        )
        self._index = index
        self._queue()

    def _unqueue(self) -> None:
        if self._queued is not None:
            self._queued[0].stop()
            self._queued = None

    def _queue(self) -> None:
        self._unqueue()
        current = self._voice._playback
        if self._stopped or current.slot is None:
            return
        if isinstance(current.source, Music) and current.source.loop:
            current.set_looping(self._times(current.source) > 1)
        index = self._index if self._repeat == "one" else self._upcoming()
        if index is None:
            return
        track, mixer = self._tracks[index], self._mixer
        priority = math.nextafter(1, 0)  # so that it never steals the current track's voice
        if (voice := mixer._preload(track, self._times(track), priority, self._bus)) is not None:
            overlap = min(self._crossfade, track.duration / 2, current.source.duration / 2)
            playback = voice._playback
            playback.start_after(current, round(overlap * mixer.rate))
            self._queued = voice, playback

    def _update(self) -> bool:
        """Moves on if the queued track has started. Returns whether it is still active."""
        started = None
        if self._queued is not None and not self._queued[1].stopped:
            if self._queued[1].is_queued:
                return True
            (self._voice, started), self._queued = self._queued, None
            started.priority = 1
        elif self._voice.active or self._stopped:
            return not self._stopped
        elif self._repeat != "one" and self._upcoming() is None:
            self._stopped = True
            return False
        if self._repeat != "one":
            self._history.append(self._index)
            self._index = self._remaining.popleft()
        if started is None:  # there was no room to queue it
            self._jump(self._index)
        elif started.slot is None:  # it has already ended too
            return self._update()
        else:
            self._queue()
        return True


def _check_repeat(value: str) -> str:
    if value not in REPEATS:
        raise ValueError(
            f"repeat must be one of {REPEATS}, not {value!r}{suggestion(value, REPEATS)}"
        )
    return value
