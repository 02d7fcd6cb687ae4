"""One scene, played on several machines. `net/rollback.py` decides which ticks it runs again."""

from collections.abc import Sequence
from functools import partial

from glengine._core.journal import MEMORY, Journal
from glengine._core.validation import whole_number
from glengine.app.input.shared import SharedActions
from glengine.app.scene_runner import GameScene, SceneRunner
from glengine.app.tick import SharedInput, TickDriver
from glengine.net.connection import Connection
from glengine.net.match_setup import MatchSetup
from glengine.net.rollback import Session
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.world import simulation_of


class Match:
    """What `App.play_online` returns. A game's course must not depend on it, since it is local.

    `player` is this machine's, and None until the match starts. `problem` says why it could not
    start, or why the last player to leave did.
    """

    def __init__(self, online: "OnlineMatch") -> None:
        self._online = online

    @property
    def player(self) -> str | None:
        start = self._online.setup.start
        return None if start is None else self._online.players[start.player]

    @property
    def problem(self) -> str:
        return (self._online.session or self._online.setup).problem

    @property
    def waiting(self) -> bool:
        """Whether it has yet to start, or has had to stop for another player."""
        session = self._online.session
        return not self._online.is_over and (session is None or session.stalled > 0)

    def cancel(self) -> None:
        """Stop waiting, or leave the others to play on. Leaving its scene does so too."""
        self._online.cancel()


class OnlineMatch:
    """Waits for the other machines, switches to the scene, and then feeds it to a Session."""

    def __init__(
        self,
        driver: TickDriver,
        scene: GameScene,
        connection: Connection,
        players: Sequence[str],
        delay: int,
        tick_rate: float,
    ) -> None:
        if not isinstance(connection, Connection):
            raise TypeError(f"expected what ge.net.host or join returns, not {connection!r}")
        names = [] if isinstance(players, str) else [each for each in players if type(each) is str]
        if not 2 <= len(set(names)) == len(players) <= 4:
            raise ValueError(f"players must be two to four different prefixes, not {players!r}")
        terms = f"{type(scene).__name__} for {', '.join(names)} at {tick_rate:g} Hz"
        delay = whole_number(delay, "delay", 0, 30)
        self.players = tuple(names)
        self.setup = MatchSetup(connection, terms, len(names), delay, driver.stack.next_seed)
        self.session: Session | None = None
        self.runner: SceneRunner | None = None
        self.is_over = False
        self._driver, self._scene, self._tick_rate = driver, scene, tick_rate
        self._journal = Journal(predicts=True)

    def has_ended(self) -> bool:
        if self.setup.start is not None:
            runner = self._driver.stack.runner_of(self._scene)
            if runner is None or self.runner not in (None, runner):
                self.cancel()
        return self.is_over

    def advance(self) -> None:
        stack = self._driver.stack
        if self.setup.start is None:
            self.setup.gather()
            if (start := self.setup.start) is not None:
                use_seed = partial(setattr, stack, "next_seed", start.seed)
                stack.change(remove=True, add=self._scene, first=use_seed)
            self.is_over = bool(self.setup.problem)
            return
        if self.session is None:
            self.runner = runner = stack.runner_of(self._scene)
            assert runner is not None
            actions = SharedActions(self._driver.inputs, self.players)
            game = MatchScene(self._driver, runner, actions, self._journal)
            counts = [len(names) for names in actions.names]
            self.session = Session(game, self.setup, counts, self._tick_rate)
            self._driver.gate.online = self._journal
        self.session.advance()
        self._journal.expire(self.session.tick)

    def cancel(self) -> None:
        if not self.is_over:
            self.is_over = True
            (self.session or self.setup).leave()
            self._journal.close()
            self._driver.gate.online = None


class MatchScene:
    """A scene, as the `Game` that a rollback Session saves, loads and runs."""

    def __init__(
        self, driver: TickDriver, runner: SceneRunner, actions: SharedActions, journal: Journal
    ) -> None:
        self._driver, self._runner, self._actions, self._journal = driver, runner, actions, journal
        self._frames: dict[int, Sequence[bytes]] = {}  # that each tick last ran on

    def save(self) -> Checkpoint:
        return Checkpoint(simulation_of(self._runner.scene.world))

    def load(self, tick: int, saved: Checkpoint) -> None:
        """The start of a rollback."""

        def rerun(last: int) -> None:
            saved.restore()
            for each in range(tick, last + 1):
                self.simulate(each, self._frames[each], fresh=False)

        self._journal.find_standing_writes(tick, rerun)
        saved.restore()
        self._journal.rewind(tick)

    def checksum(self) -> int:
        return self._runner.scene.world.checksum()

    def read_frame(self, player: int) -> bytes:
        if is_on_top := self._driver.stack.top is self._runner:
            self._driver.take_input(self._runner)
            self._driver.inputs.send_events()
        return self._actions.local_frame(player, has_input=is_on_top)

    def simulate(self, tick: int, frames: Sequence[bytes], fresh: bool) -> None:
        journal, driver = self._journal, self._driver
        if not journal.predicts:  # an earlier tick of this rollback cancelled the match
            return
        sees_local = fresh and driver.stack.top is self._runner

        def read_local(answer: float) -> float:
            journal.is_local |= sees_local and bool(answer)
            return answer if sees_local else 0

        def send_events() -> None:
            for player in self._actions.leavers(frames):
                driver.dispatcher.announce("PlayerLeft", player)

        self._frames[tick] = frames
        self._frames.pop(tick - MEMORY, None)
        journal.begin(tick)
        read = partial(self._actions.read, frames, read_local)
        driver.simulate(self._runner, journal, SharedInput(read, send_events))

    def confirm(self, end: int) -> None:
        self._journal.confirm(end)
