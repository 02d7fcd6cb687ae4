"""Joins an app to its recording, or to the replay that it plays."""

from pathlib import Path
from typing import TYPE_CHECKING

from glengine._core.files import PathLike, locate
from glengine._core.side_effects import Outside
from glengine.app.replay.recorder import Recorder
from glengine.errors import DesyncError, FileError

if TYPE_CHECKING:
    from glengine.app.app import App
    from glengine.app.replay.playback import Playback

Start = tuple[str, int, float, tuple[int, int], bool]  # scene, seed, tick rate, size, headless


class Tape:
    """`start` is the app's own, or else the replay's."""

    def __init__(self, start: Start, record: PathLike | None, replay: PathLike | None) -> None:
        if record is not None and replay is not None:
            raise ValueError("give `record` or `replay`, not both")
        self.start, self._path = start, None if record is None else Path(record).absolute()
        self._recorder: Recorder | None = None
        self._playback: Playback | None = None
        if replay is not None:
            from glengine.app.replay import playback

            self._playback = playback.Playback(locate(replay, Path.cwd()), start[0])
            header = self._playback.header
            self.start = header.scene, header.seed, header.tick_rate, header.size, header.headless

    @property
    def is_over(self) -> bool:
        return self._playback is not None and self._playback.page is None

    def open(self, outside: Outside) -> None:
        """Just before the first scene starts."""
        if self._playback is None:
            scene, seed, *rest = self.start
            self._recorder = Recorder((scene, seed % (1 << 64), *rest), self._path)
        elif self._playback.page is not None:
            outside.turn_page(self._playback.page.answers)

    def note(self, change: str, first: int, second: int) -> None:
        """Something that the window or the app's owner did between ticks."""
        if self._recorder is not None:
            self._recorder.changes.append((change, int(first), int(second)))

    def cue(self, app: "App") -> None:
        """Before a tick: a replay does what was done then."""
        if self._playback is None or (page := self._playback.page) is None:
            return
        changes, page.changes = page.changes, []
        for change, first, second in changes:
            if change == "paused":
                app._set_pause(bool(first), bool(second))
            else:
                app._resize((first, second))
        if app.paused or app._quitting or app._stack.finished:
            raise DesyncError(
                f"{self._playback.path}: the game stopped after tick {self._playback.ticks}, but "
                "the recorded one went on"
            )
        app.input._queue.clear()
        app.input._queue += page.input

    def end_tick(self, app: "App") -> None:
        taken, app.input._taken = app.input._taken, []
        if self._recorder is not None:
            self._recorder.add(taken, app._outside.answers, app.scene.world)
        elif self._playback is not None:
            self._playback.check(app.scene.world)
        page = self._playback and self._playback.page
        app._outside.turn_page(page.answers if page else [])

    def abandon(self, app: "App") -> None:
        """In place of `end_tick`, for one that raised. A replay has to run it too."""
        if self._recorder is not None:
            taken, app.input._taken = app.input._taken, []
            self._recorder.add(taken, app._outside.answers, None)
            app._outside.turn_page([])

    def keep_crash(self) -> str:
        """A line for the traceback."""
        if self._recorder is None:
            return "This happened in a replay"
        try:
            path = self._recorder.keep_crash()
        except FileError as error:
            return f"No replay of this run was kept: {error}"
        return f"To see this run again: glengine play GAME.py --replay {path}"

    def outcome(self) -> str:
        deck = self._playback or self._recorder
        if deck is None or deck.path is None:
            return ""
        done = "Recorded" if deck is self._recorder else "Replayed"
        last = "" if deck.checksum is None else f", to the checksum {deck.checksum:016x}"
        return f"{done} {deck.ticks} ticks{last}: {deck.path}"

    def close(self) -> None:
        if self._recorder is not None:
            self._recorder.close()
