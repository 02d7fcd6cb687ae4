"""Gives a recorded run back, a tick at a time, and compares its checksums."""

import warnings
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from glengine.app.replay import file
from glengine.app.replay.file import Chunk, TickRecord
from glengine.errors import DesyncError, FileError

if TYPE_CHECKING:
    from glengine.world.world import World


class Playback:
    def __init__(self, path: Path, scene: str) -> None:
        self.path, self.ticks = path, 0
        self.header, self._chunks = file.read(path)
        if self.header.scene != scene:
            raise FileError(
                f"{path} is of a game that starts with {self.header.scene!r:.80}, not {scene!r}"
            )
        self.checksum: int | None = None  # the latest that agreed
        self._agreed, self._has_diverged = 0, False
        self._chunk = Chunk(0, [], False)
        self._records: deque[TickRecord] = deque()
        self.record = self._next()

    def check(self, world: "World") -> None:
        """End a tick."""
        assert self.record is not None
        self.ticks += 1
        if self.record.checksum is not None and not self._has_diverged:
            if world.checksum() == self.record.checksum:
                self.checksum, self._agreed = self.record.checksum, self.ticks
            else:
                is_exact = self._agreed + 1 == self.ticks
                when = "" if is_exact else f", and was last known to agree at tick {self._agreed}"
                self._diverge(
                    f"the replay first differs at tick {self.ticks}{when}",
                    ". Has the game changed? If not, run it with --check",
                )
        self.record = self._next()

    def stop(self) -> None:
        """The game has paused or ended, with ticks of the replay left."""
        self._diverge(f"the game stopped after tick {self.ticks}, but the recorded one went on")
        self.record = None

    def _diverge(self, what: str, advice: str = "") -> None:
        if self.header.simulation >= file.SIMULATION:
            raise DesyncError(f"{self.path}: {what}{advice}")
        if not self._has_diverged:
            self._has_diverged = True
            warnings.warn(
                f"{self.path} was recorded by an older simulation, and {what}. Either a correction "
                "to the engine or a change to the game is the cause. The rest is not checked",
                RuntimeWarning,
                stacklevel=1,
            )

    def _next(self) -> TickRecord | None:
        while self.ticks == self._chunk.until:
            if self._chunk.last:
                return None
            chunk = next(self._chunks, None)
            if chunk is None:
                raise FileError(
                    f"{self.path} is cut short after tick {self.ticks}. It agreed up to there"
                )
            self._chunk, self._records = chunk, deque(chunk.records)
        if self._records and self._records[0].tick == self.ticks:
            return self._records.popleft()
        return TickRecord(self.ticks, [], [], [], None)
