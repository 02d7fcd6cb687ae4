"""Records a run: to a file as it goes, or to memory in case it crashes."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glengine._core.files import read_file, write_file
from glengine.errors import FileError
from glengine.world.world import World, simulation_of

if TYPE_CHECKING:
    from glengine._core.side_effects import Answer
    from glengine.app.input.state import RawInput
    from glengine.app.replay.file import Trace

TO_FILE, TO_MEMORY = 60, 50_000  # ticks in a chunk, at most
RECORDS = 500  # likewise
# Bytes in memory, in all and for one tick. Beyond them, a crash leaves only the start of its run.
MAX_KEPT, MAX_ANSWERS = 64 << 20, 1 << 20
KEPT = 10  # replays of crashes, and as many of desyncs
PER_TICK = 2000  # entities that a checksum may cost, on average


class Recorder:
    """In memory it takes no checksums, and costs next to nothing."""

    def __init__(
        self, header: tuple[str, int, float, tuple[int, int], bool], path: Path | None
    ) -> None:
        self.path, self.ticks = path, 0
        self.changes: list[tuple[str, int, int]] = []
        self.checksum: int | None = None  # the latest
        self._header = header
        self._records: list[tuple[Any, ...]] = []
        self._kept = bytearray()
        self._checked = self._flushed = 0
        self._is_full = False
        if path is not None:
            write_file(path, self._opening())

    def add(self, taken: "list[RawInput]", answers: "list[Answer]", world: World | None) -> None:
        """End a tick. It has no `world` if it failed."""
        checksum = None
        if self.path is None:
            if len(self._kept) > MAX_KEPT or (answers and _weight(answers) > MAX_ANSWERS):
                self._is_full = True
            if self._is_full:
                self.changes = []
                return
        self.ticks += 1
        if self.path is not None and world is not None:
            gap = min(len(simulation_of(world).store) // PER_TICK, TO_FILE - 1)
            if self.ticks - self._checked > gap:
                self.checksum = checksum = world.checksum()
                self._checked = self.ticks
        if self.changes or taken or answers or checksum is not None:
            self._records.append((self.ticks - 1, self.changes, taken, answers, checksum))
            self.changes = []
        most = TO_MEMORY if self.path is None else TO_FILE
        if self.ticks - self._flushed >= most or len(self._records) >= RECORDS:
            self._flush(last=False)

    def close(self) -> None:
        if self.path is not None:
            self._flush(last=True)

    def keep_crash(self) -> Path:
        """End the recording, and say where it is."""
        if self.path is not None:
            return self.path
        self._flush(last=True)
        return _keep("crash", self._opening() + self._kept)

    def keep_desync(self, trace: "Trace") -> Path:
        """Write a copy of the recording so far, which goes on."""
        start = (
            self._opening() + self._kept
            if self.path is None
            else read_file(self.path, watched=False)
        )
        return _keep("desync", start + self._chunk(True, trace))

    def _opening(self) -> bytes:
        from glengine.app.replay.file import SIMULATION, Header, opening

        return opening(Header(*self._header, SIMULATION))

    def _chunk(self, last: bool, trace: "Trace | None" = None) -> bytes:
        from glengine.app.replay.file import Chunk, TickRecord, packed

        return packed(Chunk(self.ticks, [TickRecord(*each) for each in self._records], last, trace))

    def _flush(self, *, last: bool) -> None:
        data = self._chunk(last)
        self._records, self._flushed = [], self.ticks
        if self.path is None:
            self._kept += data
            return
        path, self.path = self.path, None  # so that a full disk is reported once
        try:
            with path.open("ab") as file:
                file.write(data)
        except OSError as error:
            raise FileError(f"{path} cannot be written: {error.strerror}") from None
        self.path = path


def _keep(cause: str, data: bytes) -> Path:
    import platformdirs

    root = os.environ.get("GLENGINE_SAVES") or platformdirs.user_log_dir("glengine", False)
    folder = Path(root, "crashes")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"{folder} cannot be made: {error.strerror}") from None
    path = folder / f"{cause}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.replay"
    write_file(path, data)
    with suppress(OSError):
        for old in sorted(folder.glob(f"{cause}-*.replay"), key=os.path.getmtime)[:-KEPT]:
            old.unlink()
    return path


def _weight(value: object) -> int:
    if isinstance(value, list | tuple):
        return sum(map(_weight, value))
    return len(value) if isinstance(value, bytes | str) else 0
