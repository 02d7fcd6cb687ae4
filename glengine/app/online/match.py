"""A match from its set-up to its end."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from glengine._core.journal import Journal
from glengine._core.validation import whole_number
from glengine.app.input.shared import SharedActions
from glengine.app.online.match_scene import MatchScene
from glengine.app.parts import Parts
from glengine.app.scene_runner import GameScene, SceneRunner
from glengine.errors import SnapshotError
from glengine.net.connection import Connection
from glengine.net.match_messages import MAX_PLAYERS, Start
from glengine.net.match_setup import MatchSetup, Terms
from glengine.net.session import Session


class Match:
    """What `App.play_online` returns. A game's course must not depend on it, since it is local.

    `player` is this machine's, and None for a spectator and until the match starts. `problem` says
    why it could not start, or why the last player to leave did.
    """

    def __init__(self, online: "OnlineMatch") -> None:
        self._online = online

    @property
    def player(self) -> str | None:
        return self._online.player

    @property
    def problem(self) -> str:
        return (self._online.session or self._online.setup).problem

    @property
    def waiting(self) -> bool:
        """Whether it has yet to start or to catch up, or has had to stop for another player."""
        online, session = self._online, self._online.session
        return not online.is_over and (session is None or session.is_stalled or session.is_joining)

    @property
    def delay(self) -> int:
        """How many ticks this machine's input waits. In lockstep it follows the line."""
        return (self._online.session or self._online.setup.terms).delay

    def cancel(self) -> None:
        """Stop waiting, or leave the others to play on. Leaving its scene does so too."""
        self._online.cancel()


class OnlineMatch:
    """Waits for the other machines, switches to the scene, and then feeds it to a Session."""

    def __init__(
        self,
        parts: Parts,
        scene: GameScene,
        connection: Connection,
        players: Sequence[str],
        **options: Any,
    ) -> None:
        if not isinstance(connection, Connection):
            raise TypeError(f"expected what ge.net.host or join returns, not {connection!r}")
        if options["watch"] and connection.is_host:
            raise ValueError("a host cannot watch: it is always the first player")
        terms = _terms(scene, players, parts.start.tick_rate, **options)
        self.players, self._has_pointer = tuple(players), bool(options["pointer"])
        self.setup = MatchSetup(connection, terms, parts.stack.next_seed)
        if 0 < (guests := self.setup.channel.max_guests) < terms.min_players - 1:
            warnings.warn(
                f"this match waits for {terms.min_players} players, but its host takes only "
                f"{guests} guests: pass guests={terms.players - 1} to ge.net.host",
                stacklevel=3,
            )
        self.session: Session | None = None
        self.runner: SceneRunner | None = None
        self.is_over = False
        self._parts, self._scene, self._journal = parts, scene, Journal(predicts=True)

    @property
    def player(self) -> str | None:
        start = self.setup.start
        return None if start is None or start.player is None else self.players[start.player]

    def has_ended(self) -> bool:
        if self.setup.start is not None:
            runner = self._parts.stack.runner_of(self._scene)
            if runner is None or self.runner not in (None, runner):
                self.cancel()
        return self.is_over

    def advance(self) -> None:
        parts = self._parts
        if self.setup.start is None:
            self.setup.gather()
            if self.setup.start is not None:
                self._enter_scene(self.setup.start)
            self.is_over = bool(self.setup.problem)
            return
        if self.session is None:
            self.runner = runner = parts.stack.runner_of(self._scene)
            assert runner is not None
            actions = SharedActions(parts.inputs, self.players, self._has_pointer)
            game = MatchScene(parts, runner, actions, self._journal, self.setup)
            self.session = Session(game, self.setup, parts.start.tick_rate)
            parts.gate.online = self._journal
        self.session.advance()
        self._journal.expire(self.session.tick)

    def cancel(self) -> None:
        if not self.is_over:
            self.is_over = True
            (self.session or self.setup).leave()
            self._journal.close()
            self._parts.gate.online = self._parts.inputs.pointer_of = None

    def _enter_scene(self, start: Start) -> None:
        stack, commands = self._parts.stack, self._parts.inputs.commands
        commands.local_player = self._local_player
        use_seed = partial(setattr, stack, "next_seed", start.seed)
        if start.tick is None:
            stack.change(remove=True, add=self._scene, first=use_seed)
            return
        use_seed()
        try:
            stack.prepare(self._scene, self._restore, lambda: None, top_only=True)()
        except SnapshotError as error:
            self.setup.start, self.setup.problem = None, f"the match cannot be joined: {error}"

    def _restore(self, runner: SceneRunner) -> None:
        snapshot, self.setup.snapshot = self.setup.snapshot, b""
        try:
            runner.scene.world.restore(snapshot, trusted=False)
        except SnapshotError as error:  # before the scene's `exit` can close the connection
            self.setup.say_goodbye(f"could not join: {error}")
            raise

    def _local_player(self) -> str | None:
        """The scene keeps its player if it goes on alone."""
        is_current = not self.is_over or self._parts.stack.runner_of(self._scene) is not None
        return self.player if is_current else "p1"


def _terms(
    scene: GameScene,
    players: Sequence[str],
    tick_rate: float,
    *,
    delay: int,
    lockstep: bool,
    pointer: bool,
    min_players: int | None,
    late_join: bool,
    watch: bool,
) -> Terms:
    names = [] if isinstance(players, str) else [each for each in players if type(each) is str]
    if not 2 <= len(set(names)) == len(players) <= MAX_PLAYERS:
        raise ValueError(f"players must be two to eight different prefixes, not {players!r}")
    settings = f"{type(scene).__name__} for {', '.join(names)} at {tick_rate:g} Hz"
    count = len(names)
    return Terms(
        settings + " in lockstep" * bool(lockstep) + " with pointers" * bool(pointer),
        count,
        count if min_players is None else whole_number(min_players, "min_players", 1, count),
        whole_number(delay, "delay", 0, 30),
        bool(lockstep),
        bool(late_join),
        bool(watch),
    )
