"""One scene, played on several machines: its players' actions, its ticks and its sounds."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from glengine._core.validation import whole_number
from glengine.net.connection import Connection
from glengine.net.input_frames import HELD, LEAVES, MAX_ACTIONS, PRESSED, RELEASED, frame_of
from glengine.net.match_setup import Muster
from glengine.net.rollback import Session
from glengine.world.snapshots.checkpoint import Checkpoint

if TYPE_CHECKING:
    from glengine.app.app import App
    from glengine.app.scene import Scene

FLAGS = {"held": HELD, "pressed": PRESSED, "released": RELEASED}


class Match:
    """What `App.play_online` returns. A game's course must not depend on it, since it is local.

    `player` is this machine's, and None until the match starts. `problem` says why it could not
    start, or why the last player to leave did.
    """

    def __init__(
        self, app: "App", scene: "Scene", connection: Connection, players: Sequence[str], delay: int
    ) -> None:
        if not isinstance(connection, Connection):
            raise TypeError(f"expected what ge.net.host or join returns, not {connection!r}")
        names = [] if isinstance(players, str) else [each for each in players if type(each) is str]
        if not 2 <= len(set(names)) == len(players) <= 4:
            raise ValueError(f"players must be two to four different prefixes, not {players!r}")
        self._app, self._scene, self._players = app, scene, tuple(names)
        terms = f"{type(scene).__name__} for {', '.join(names)} at {app._tick_rate:g} Hz"
        delay = whole_number(delay, "delay", 0, 30)
        self._muster = Muster(connection, terms, len(names), delay, app._next_seed)
        self._session: Session | None = None
        self._actions: list[list[str]] = []  # each player's, without the prefix
        self._places: dict[str, tuple[int, int]] = {}  # of each action: the player, and its byte
        self._frames: Sequence[bytes] = ()
        self._running: int | None = None  # the tick
        self._fresh = self._swayed = False  # it may read this machine's own keys, and found one
        self._deferred: dict[int, list[Callable[[], object]]] = {}
        self._over = False

    @property
    def player(self) -> str | None:
        start = self._muster.start
        return None if start is None else self._players[start.player]

    @property
    def problem(self) -> str:
        return self._muster.problem if self._session is None else self._session.problem

    @property
    def waiting(self) -> bool:
        """Whether it has yet to start, or has had to stop for another player."""
        return not self._over and (self._session is None or self._session.stalled > 0)

    def cancel(self) -> None:
        """Stop waiting, or leave the others to play on. Leaving its scene does so too."""
        if not self._over:
            self._over = True
            (self._session or self._muster).leave()
            self._app._get_echoes().forget()

    def _has_ended(self) -> bool:
        if self._muster.start is not None and self._scene not in self._app._stack.scenes:
            self.cancel()
        return self._over

    def _tick(self) -> bool:
        """Returns whether that was the top scene's tick."""
        app, scene = self._app, self._scene
        if self._muster.start is None:
            if self._muster.gather():
                app._stack.change(remove=True, add=scene)
            self._over = bool(self._muster.problem)
            return False
        self._session = session = self._session or self._begin()
        session.advance()
        app._get_echoes().settle(session.tick)
        return app.scene is scene

    def _begin(self) -> Session:
        bound = sorted(self._app.input.bindings)
        for number, player in enumerate(self._players):
            names = [name for name in bound if name.startswith(f"{player}_")]
            if not 0 < len(names) <= MAX_ACTIONS:
                raise ValueError(
                    f"{player!r} has {len(names)} actions, and a player needs 1 to {MAX_ACTIONS}: "
                    f'bind some such as "{player}_fire" by the end of start()'
                )
            self._actions.append([name[len(player) :] for name in names])
            self._places |= {name: (number, 1 + 2 * i) for i, name in enumerate(names)}
        counts = [len(actions) for actions in self._actions]
        return Session(self, self._muster, counts, self._app._tick_rate)

    def _read(self, name: str, aspect: str, real: Callable[[str], float]) -> float:
        """In place of the input's own answer, while a tick of the match runs."""
        place = self._places.get(name)
        if place is not None:
            flags, level = self._frames[place[0]][place[1] : place[1] + 2]
            return level / 255 if aspect == "value" else bool(flags & FLAGS[aspect])
        answer = real(name)
        self._swayed |= self._fresh and bool(answer)
        return answer if self._fresh else type(answer)()

    def _defer(self, action: Callable[[], object]) -> bool:
        """Whether it has to wait until its tick is certain."""
        if self._running is None:
            return False
        self._deferred[self._running].append(action)
        return True

    # What a Session asks of its game.

    def _save(self) -> Checkpoint:
        return Checkpoint(self._scene.world._simulation)

    def _load(self, tick: int, saved: Checkpoint) -> None:
        saved.restore()
        self._app._get_echoes().rewind(tick)

    def _checksum(self) -> int:
        return self._scene.world.checksum()

    def _read_frame(self, player: int) -> bytes:
        """Any player's keys work, since there is only one at this machine."""
        keys, scene = self._app.input, self._scene
        on_top = self._app.scene is scene
        if on_top:
            scene._take_input()
            keys._tell()
        states = []
        for action in self._actions[player]:
            names = [each + action for each in self._players if each + action in self._places]
            held = [name for name in names if on_top and keys.held(name)]
            pressed = bool(held) and all(map(keys.pressed, held))
            released = on_top and any(map(keys.released, names))
            states.append((bool(held), pressed, released, on_top * max(map(keys.value, names))))
        return frame_of(states)

    def _simulate(self, tick: int, frames: Sequence[bytes], fresh: bool) -> None:
        app, echoes = self._app, self._app._get_echoes()
        self._frames, self._deferred[tick] = frames, []
        self._fresh = fresh and app.scene is self._scene
        self._running = echoes.tick = tick
        app.input._shared, top = self._read, app.events._dispatcher.top_world
        app.events._dispatcher.top_world = self._scene.world
        try:
            self._scene._simulate(self._tell_of_leavers)
        finally:
            self._running = echoes.tick = app.input._shared = None
            self._swayed = False
            app.events._dispatcher.top_world = top

    def _finalize(self, first: int, end: int) -> None:
        """Those ticks will not change any more. Earlier ones that ran again were final already."""
        for tick in sorted(tick for tick in self._deferred if tick < end):
            for action in self._deferred.pop(tick):
                if tick >= first:
                    action()

    def _tell_of_leavers(self) -> None:
        for player, frame in zip(self._players, self._frames, strict=True):
            if frame[0] == LEAVES:
                self._app.events._dispatcher.announce("PlayerLeft", player)
