"""Gives a recorded run back, a tick at a time, and compares its checksums."""

from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from glengine.app.replay import file
from glengine.app.replay.file import Chunk, Page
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
        self._agreed = 0
        self._chunk = Chunk(0, [], False)
        self._pages: deque[Page] = deque()
        self.page = self._next()

    def check(self, world: "World") -> None:
        """End a tick."""
        assert self.page is not None
        self.ticks += 1
        if self.page.checksum is not None:
            if world.checksum() != self.page.checksum:
                is_exact = self._agreed + 1 == self.ticks
                when = "" if is_exact else f", and was last known to agree at tick {self._agreed}"
                raise DesyncError(
                    f"{self.path}: the replay first differs at tick {self.ticks}{when}. Has the "
                    "game changed? If not, run it with --check"
                )
            self.checksum, self._agreed = self.page.checksum, self.ticks
        self.page = self._next()

    def _next(self) -> Page | None:
        while self.ticks == self._chunk.until:
            if self._chunk.last:
                return None
            chunk = next(self._chunks, None)
            if chunk is None:
                raise FileError(
                    f"{self.path} is cut short after tick {self.ticks}. It agreed up to there"
                )
            self._chunk, self._pages = chunk, deque(chunk.pages)
        if self._pages and self._pages[0].tick == self.ticks:
            return self._pages.popleft()
        return Page(self.ticks, [], [], [], None)
