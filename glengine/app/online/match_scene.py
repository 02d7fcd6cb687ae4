"""A scene, as the `Game` that a Session saves, loads and runs."""

from collections.abc import Sequence
from functools import partial

from glengine._core import side_effects
from glengine._core.journal import MEMORY, Journal
from glengine._core.slips import warn_once
from glengine.app.input.shared import SharedActions
from glengine.app.online.history import History
from glengine.app.parts import Parts
from glengine.app.replay.file import Trace
from glengine.app.scene_runner import SceneRunner
from glengine.app.tick import SharedInput
from glengine.graphics.camera import holding_still
from glengine.net.input_frames import JOINS, LEAVES, CommandBudget
from glengine.net.match_setup import MatchSetup
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.world import simulation_of

EVENTS = {LEAVES: "PlayerLeft", JOINS: "PlayerJoined"}


class MatchScene:
    def __init__(
        self,
        parts: Parts,
        runner: SceneRunner,
        actions: SharedActions,
        journal: Journal,
        setup: MatchSetup,
    ) -> None:
        self._parts, self._runner, self._actions, self._journal = parts, runner, actions, journal
        self._setup, self._world = setup, runner.scene.world
        self.layouts, self.check_command = actions.layouts, parts.inputs.commands.check
        self.checksum = self._world.checksum
        self._frames: dict[int, Sequence[bytes]] = {}  # that each tick last ran on
        self._history = History(simulation_of(self._world), every_tick=parts.driver.checks)

    def save(self) -> Checkpoint:
        return Checkpoint(simulation_of(self._world))

    def load(self, tick: int, saved: Checkpoint) -> None:
        """The start of a rollback."""

        def rerun(last: int) -> None:
            saved.restore()
            for each in range(tick, last + 1):
                self._run(each)

        self._journal.find_standing_writes(tick, rerun)
        saved.restore()
        self._journal.rewind(tick)

    def snapshot(self) -> bytes:
        return self._world.snapshot()

    def take_input(self) -> None:
        parts = self._parts
        if parts.stack.top is self._runner:
            is_watched = self._history.is_cheap and any(
                kind == "set" for kind, *_ in parts.inputs.queue
            )
            before = is_watched and self.checksum()
            parts.driver.take_input(self._runner)
            parts.inputs.send_events()
            if is_watched and self.checksum() != before:
                warn_once(
                    ("local change", type(self._runner.scene).__qualname__),
                    "a widget or an input handler has changed the world, or started a timer or a "
                    "tween, on this machine alone. That ends in a desync: have it send a command",
                )
        if self._setup.terms.watches:
            parts.inputs.commands.waiting.clear()

    def read_frame(self, player: int, tick: int, budget: CommandBudget) -> bytes:
        is_on_top = self._parts.stack.top is self._runner
        return self._actions.local_frame(player, tick, budget, has_input=is_on_top)

    def simulate(
        self, tick: int, frames: Sequence[bytes], fresh: bool, saved: Checkpoint | None
    ) -> None:
        self._history.note(tick, saved, is_new=fresh)
        self._frames[tick] = frames
        self._frames.pop(tick - MEMORY, None)
        self._run(tick, fresh=fresh)

    def confirm(self, end: int) -> None:
        self._journal.confirm(end)

    def keep_desync(self, tick: int) -> str:
        def keep() -> str:
            start = self._setup.start
            assert start is not None
            player = "spectator" if start.player is None else self._actions.players[start.player]
            rerun = None if self._setup.terms.lockstep else self._run
            states = self._history.describe(
                tick, max(self._frames, default=-1) + 1, self._journal.rewind, rerun
            )
            return self._parts.replay.keep_desync(Trace(start.seed, player, states))

        return side_effects.ask("desync", keep, str, "")

    def _run(self, tick: int, *, fresh: bool = False) -> None:
        journal, parts, frames = self._journal, self._parts, self._frames[tick]
        if not journal.predicts:  # an earlier tick of this rollback cancelled the match
            return
        sees_local = fresh and parts.stack.top is self._runner

        def read_local(answer: float) -> float:
            journal.is_local |= sees_local and bool(answer)
            return answer if sees_local else 0

        journal.begin(tick)
        parts.inputs.pointer_of = partial(self._actions.pointer_of, frames)
        read = partial(self._actions.read, frames, read_local)
        shared = SharedInput(read, partial(self._send_events, frames), not fresh)
        if fresh:
            parts.driver.simulate(self._runner, journal, shared)
        else:
            with holding_still(each for each in self._runner.scene.cameras if each.local):
                parts.driver.simulate(self._runner, journal, shared)

    def _send_events(self, frames: Sequence[bytes]) -> None:
        for player, layout, frame in zip(self._actions.players, self.layouts, frames, strict=True):
            if frame[0] in EVENTS:
                self._parts.driver.dispatcher.announce(EVENTS[frame[0]], player)
            if len(frame) > layout.size:
                for data in layout.commands_of(frame):
                    self._parts.inputs.commands.send_shared(data, player, self._world)
