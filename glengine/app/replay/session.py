"""Joins an app to its recording, or to the replay that it plays."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glengine._core.files import PathLike, locate
from glengine._core.side_effects import Gate
from glengine.app.input.state import InputState
from glengine.app.replay.recorder import Recorder
from glengine.errors import FileError
from glengine.world.world import World

if TYPE_CHECKING:
    from glengine.app.replay.file import Trace
    from glengine.app.replay.playback import Playback


class Start(NamedTuple):
    """What a run depends on, apart from its input."""

    scene: str
    seed: int
    tick_rate: float
    size: tuple[int, int]
    headless: bool


class ReplaySession:
    """`start` is the app's own, or else the replay's."""

    def __init__(self, start: Start, record: PathLike | None, replay: PathLike | None) -> None:
        if record is not None and replay is not None:
            raise ValueError("give `record` or `replay`, not both")
        self.start, self._path = start, None if record is None else Path(record).absolute()
        self._recorder: Recorder | None = None
        self._playback: Playback | None = None
        if replay is not None:
            from glengine.app.replay import playback

            self._playback = playback.Playback(locate(replay, Path.cwd()), start.scene)
            self.start = Start(*(getattr(self._playback.header, name) for name in Start._fields))

    @property
    def is_playing(self) -> bool:
        return self._playback is not None

    @property
    def is_exact(self) -> bool:
        """Whether this run is, or is to be, played again from a file."""
        return self._playback is not None or self._path is not None

    @property
    def is_over(self) -> bool:
        return self._playback is not None and self._playback.record is None

    def open(self, gate: Gate) -> None:
        """Just before the first scene starts."""
        if self._playback is None:
            header = self.start._replace(seed=self.start.seed % (1 << 64))
            self._recorder = Recorder(header, self._path)
        elif self._playback.record is not None:
            gate.next_tick(self._playback.record.answers)

    def note(self, change: str, first: int, second: int) -> None:
        """Something that the window or the app's owner did between ticks."""
        if self._recorder is not None:
            self._recorder.changes.append((change, int(first), int(second)))

    def take_changes(self) -> list[tuple[str, int, int]]:
        """What was noted before the coming tick of a replay."""
        if self._playback is None or (record := self._playback.record) is None:
            return []
        changes, record.changes = record.changes, []
        return changes

    def begin_tick(self, inputs: InputState, *, has_stopped: bool) -> None:
        """Put a replay's input in place of the player's."""
        if self._playback is None or (record := self._playback.record) is None:
            return
        if has_stopped:
            self._playback.stop()
        inputs.queue.clear()
        inputs.queue += record.input

    def end_tick(self, inputs: InputState, gate: Gate, world: World) -> None:
        taken, inputs.taken = inputs.taken, []
        if self._recorder is not None:
            self._recorder.add(taken, gate.answers, world)
        elif self._playback is not None:
            self._playback.check(world)
        record = self._playback and self._playback.record
        gate.next_tick(record.answers if record else [])

    def abandon_tick(self, inputs: InputState, gate: Gate) -> None:
        """In place of `end_tick`, for one that raised. A replay has to run it too."""
        if self._recorder is not None:
            taken, inputs.taken = inputs.taken, []
            self._recorder.add(taken, gate.answers, None)
            gate.next_tick([])

    def keep_crash(self) -> str:
        """A line for the traceback."""
        if self._recorder is None:
            return "This happened in a replay"
        try:
            path = self._recorder.keep_crash()
        except FileError as error:
            return f"No replay of this run was kept: {error}"
        return f"To see this run again: glengine play GAME.py --replay {path}"

    def keep_desync(self, trace: "Trace") -> str:
        """A sentence for the match's `problem`."""
        assert self._recorder is not None
        try:
            return f". For `glengine desync`, its replay is {self._recorder.keep_desync(trace)}"
        except FileError as error:
            return f". No replay of it was kept: {error}"

    def outcome(self) -> str:
        source = self._playback or self._recorder
        if source is None or source.path is None:
            return ""
        done = "Recorded" if source is self._recorder else "Replayed"
        last = "" if source.checksum is None else f", to the checksum {source.checksum:016x}"
        return f"{done} {source.ticks} ticks{last}: {source.path}"

    def close(self) -> None:
        if self._recorder is not None:
            self._recorder.close()
