"""The game as one player has it, offline or online."""

from collections.abc import Callable, Iterable

import glengine as ge
from glengine.events import PlayerJoined, PlayerLeft

from . import land
from .battle import ROUND
from .controls import Controls
from .hud import THEME, Card, Hud, sentence
from .minimap import Minimap
from .pieces import NAMES, PLAYERS, Base
from .view import View


class Play(View):
    """`menu` makes the scene to leave for. If the computer has this seat too, it is a demo."""

    MENU = "PAUSED", "The armies can wait."

    def __init__(self, menu: Callable[[], ge.Scene], computers: Iterable[int] = ()) -> None:
        super().__init__(computers)
        self._menu, self._is_demo = menu, all(self.computers)

    @property
    def seat(self) -> int | None:
        player = self.input.local_player
        return None if player is None else PLAYERS.index(player)

    @property
    def team(self) -> int | None:
        """A player who is out can watch everything."""
        return self.seat if self.seat in self.standing else None

    def start(self) -> None:
        super().start()
        self.ui.theme = THEME
        self.minimap, self._controls = Minimap(self), Controls(self)
        self._hud = Hud(self, self._controls)
        self._known = list(self.standing)  # as the player has been told
        self._base_health = 0.0
        self.camera.teleport(ge.Vec2(*land.turned((500, 440), self.seat or 0)))

    def update(self, dt: float) -> None:
        super().update(dt)
        if self._is_demo:
            self.follow_the_action()
        else:
            self._controls.update(dt)
        if self.world.tick % ROUND == 1:
            self._hud.refresh()
            self.report()
        if self.input.pressed("escape"):
            self.escape()

    def report(self) -> None:
        health = sum(base.health for base in self.world.all(Base) if base.team == self.team)
        if self.team is not None and self.is_crumbling(self.team):
            self._hud.announce("Your base is crumbling: take a well!")
        elif 0 < health < self._base_health:
            self._hud.announce("Your base is under attack!")
        fallen = [team for team in self._known if team not in self.standing]
        self._known, self._base_health = list(self.standing), health
        for team in fallen:
            self._hud.announce(f"{NAMES[team]} is out")
        if fallen and self._is_demo:
            if len(self.standing) < 2:
                self.leave()
        elif self.seat in fallen:
            self.show_card("DEFEAT", "Your base has fallen.", "Watch")
        elif fallen and len(self.standing) == 1:
            heading = "VICTORY" if self.team is not None else "GAME OVER"
            self.show_card(heading, f"{NAMES[self.standing[0]]} has the last base.", "Look round")

    @ge.on(PlayerLeft)
    def hand_over(self, event: PlayerLeft) -> None:
        super().hand_over(event)
        if self.world.time > 1:
            self._hud.announce(f"The computer takes over {NAMES[PLAYERS.index(event.player)]}")

    @ge.on(PlayerJoined)
    def hand_back(self, event: PlayerJoined) -> None:
        super().hand_back(event)
        self._hud.announce(f"A player takes over {NAMES[PLAYERS.index(event.player)]}")

    def escape(self) -> None:
        if self._controls.plan:
            self._controls.plan = None
        else:
            self.show_card(*self.MENU)

    def show_card(self, heading: str, lead: str, stay: str = "Back") -> None:
        if isinstance(self.app.scene, Card):  # a match goes on under it
            self.app.pop()
        self.app.push(Card(heading, lead, stay, self.leave))

    def leave(self) -> None:
        self.app.switch(self._menu())

    def status(self) -> str:
        return f"{self.world.time // 60:.0f}:{int(self.world.time % 60):02}"

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        with canvas.in_world():
            self._controls.draw(canvas)
        self.minimap.draw(canvas, self._seen)
        self._hud.draw(canvas, self.status())


class Online(Play):
    """It shows how the line is doing, and hangs up when the player leaves."""

    MENU = "MENU", "The battle goes on."
    _problem = ""  # that the player has been told of

    def connect(
        self, app: ge.App, connection: ge.net.Connection, *, players: int = 1, watch: bool = False
    ) -> ge.Match:
        """The host starts once it has that many `players`. The rest can join later."""
        self._connection = connection
        self._match = app.play_online(
            self,
            connection,
            players=PLAYERS,
            lockstep=True,
            min_players=players,
            late_join=True,
            watch=watch,
        )
        return self._match

    def report(self) -> None:
        super().report()
        if self._match.problem != self._problem:
            self._problem = self._match.problem
            self._hud.warning = sentence(self._problem), self.world.time + 10

    def exit(self) -> None:
        self._match.cancel()
        self._connection.close()

    def status(self) -> str:
        connection = self._connection
        if self._match.waiting:
            return "Waiting for the others"
        if connection.is_host:
            return connection.address
        return f"{connection.round_trip(0) * 1000:.0f} ms" if connection.peers else "Host gone"
