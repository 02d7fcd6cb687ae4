"""Shares out the native mixer's slots, and steals a voice when there are too many."""

from collections import deque
from collections.abc import Callable

from glengine._ext.audio.mixer import NativeMixer
from glengine.audio.playback import Playback
from glengine.audio.voice import Voice

SPARE_SLOTS = 16  # for voices that are fading out


class VoicePool:
    """The native mixer must have `limit + SPARE_SLOTS` slots."""

    def __init__(self, native: NativeMixer, limit: int) -> None:
        self.loaded: dict[Playback, Voice] = {}  # those that have a slot, oldest first
        self._native, self._limit = native, limit
        self._free_slots = list(range(limit + SPARE_SLOTS))[::-1]
        self._callbacks: deque[Callable[[], object]] = deque()

    def load(
        self, playback: Playback, voice: Voice, bus: int, replaced: Playback | None = None
    ) -> bool:
        """Give it a slot. If there is none for its priority, it ends, and this returns False."""
        if not self._make_room(playback.priority, replaced):
            if playback.on_end is not None:
                self._callbacks.append(playback.on_end)
            return False
        playback.load(self._free_slots[-1], bus)
        self._free_slots.pop()
        self.loaded[playback] = voice
        return True

    def update(self) -> None:
        """Free the slots of finished voices, and move those that follow something."""
        self._release_finished()
        for playback in self.loaded:
            if playback.target is not None:
                playback.send_pan_and_pitch()

    def run_callbacks(self) -> None:
        for _ in range(len(self._callbacks)):  # not those that the callbacks themselves add
            if self._callbacks:
                self._callbacks.popleft()()

    def release_all(self) -> None:
        for playback in list(self.loaded):
            self._release(playback)

    def after_fork(self) -> None:
        self._native.after_fork()
        for playback in self.loaded:
            if playback.stream is not None:
                playback.stream.after_fork()

    def _make_room(self, priority: float, replaced: Playback | None) -> bool:
        if len(self.loaded) >= self._limit:
            self._release_finished()
            busy = [each for each in self.loaded if not each.stopped and each is not replaced]
            if len(busy) >= self._limit:
                victim = min(busy, key=lambda each: each.priority)
                if victim.priority > priority:
                    return False
                victim.stop(0)
        if not self._free_slots:
            self._release(next(each for each in self.loaded if each.stopped or each is replaced))
        return True

    def _release_finished(self) -> None:
        if done := self._native.done():
            for playback in [each for each in self.loaded if each.slot in done]:
                self._release(playback)

    def _release(self, playback: Playback) -> None:
        del self.loaded[playback]
        if playback.stream is not None:
            self._callbacks.append(playback.stream.warn)
        self._free_slots.append(playback.release())
        if playback.on_end is not None:
            self._callbacks.append(playback.on_end)
