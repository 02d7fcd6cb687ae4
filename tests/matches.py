"""Machines that play a match over a simulated link, for the tests of rollback."""

import numpy as np

import glengine as ge
from benchmarks.duels import Clock
from glengine.events import PlayerJoined, PlayerLeft
from glengine.net import Link

BAD = {"delay": 0.075, "jitter": 0.03, "loss": 0.1, "duplication": 0.05, "reordering": 0.05}
BEEP = ge.audio.Sound(np.zeros((96_000, 1), np.float32), 48000)


class Table:
    """Machines on one link, with a clock that moves a tick in each round."""

    def __init__(self, owned, count, via=None, timeout=10, check=False, **quality):
        self._owned, self._timeout = owned, timeout
        self.clock = Clock()
        self.link = via or Link(clock=self.clock, **quality)
        self.connections = [
            owned.enter_context(ge.net.host("game", via=self.link, timeout=timeout, guests=12))
        ]
        for _ in range(count - 1):
            guest = ge.net.join("game", self.connections[0].address, via=self.link, timeout=timeout)
            self.connections.append(owned.enter_context(guest))
        self.apps = [
            owned.enter_context(ge.App(ge.Scene, headless=True, seed=10 + n, check=check))
            for n in range(count)
        ]

    def advance(self):
        self.clock.advance()

    def join(self, name="", **options):
        """One more machine, which asks to join the match. Returns its number."""
        address, terms = self.connections[0].address, {"timeout": self._timeout, "name": name}
        connection = ge.net.join("game", address, via=self.link, **terms)
        self.connections.append(self._owned.enter_context(connection))
        app = self._owned.enter_context(ge.App(ge.Scene, headless=True, seed=99))
        self.apps.append(app)
        self.matches.append(app.play_online(self._scene, connection, **self._options | options))
        return len(self.apps) - 1

    def play(self, scene, seats=None, **options):
        players = [f"p{n + 1}" for n in range(seats or len(self.apps))]
        self._scene, self._options = scene, {"players": players, **options}
        pairs = zip(self.apps, self.connections, strict=True)
        self.matches = [app.play_online(scene, c, players=players, **options) for app, c in pairs]
        while not all(match._online.session for match in self.matches):
            self.run(1)

    def run(self, rounds, only=None, random=None):
        for _ in range(rounds):
            self.advance()
            for app in self.apps if only is None else [self.apps[n] for n in only]:
                if random and random.random() < 0.1:
                    random.choice([app.input.press, app.input.release])("space")
                app.step()


class Race(ge.Scene):
    """Space moves a player on. What is final is logged."""

    places: list
    goal = 1e9

    def start(self):
        self.players = self.app._parts.driver.match.players
        self.input.bind_all({f"{player}_go": ["space"] for player in self.players})
        self.places, self._log, self._left, self._presses = [0.0] * len(self.players), [], [], 0

    def update(self, dt):
        for number, player in enumerate(self.players):
            self.places[number] += self.input.value(f"{player}_go") * self.world.random.random()
            if self.input.pressed(f"{player}_go"):
                self.audio.play(BEEP)
                self.app.when_final(self.count)
        self.app.when_final(self._log.append, tuple(self.places))
        if self.input.pressed("escape") or self.places[1] > self.goal:
            self.app.switch(ge.Scene)

    def count(self):
        self._presses += 1

    @ge.on(PlayerLeft)
    def left(self, event):
        self.app.when_final(self._left.append, (event.player, self.world.tick))


def agree(*scenes):
    """For how many ticks their logs are the same, or 0 if they differ."""
    shortest = min(len(scene._log) for scene in scenes)
    return shortest if all(s._log[:shortest] == scenes[0]._log[:shortest] for s in scenes) else 0


class Soldier(ge.Entity):
    shape = ge.Circle(3)
    orders: int = 0


class Say(ge.Command):
    number: int
    text: str = ""


class March(ge.Command):
    soldiers: list[Soldier]
    to: ge.Vec2


class Field(ge.Scene):
    """A game of commands alone. `_sums` has the checksum of each tenth tick, once that is final."""

    heard: list
    seats: list
    beats: int = 0

    def start(self):
        self.heard, self.seats, self._sums = [], [], {}
        for number in range(30):
            self.world.spawn(Soldier, position=(10 * number, 50))
        self.world.every(0.25, self.beat)

    def beat(self):
        self.beats += self.world.random.randint(1, 9)

    def update(self, dt):
        if self.world.tick % 10 == 0:
            self.app.when_final(self._sums.__setitem__, self.world.tick, self.world.checksum())

    @ge.on(Say)
    def hear(self, say):
        self.heard.append((self.world.tick, say.player, say.number))

    @ge.on(March)
    def march(self, march):
        for soldier in march.soldiers:
            soldier.velocity, soldier.orders = march.to - soldier.position, soldier.orders + 1

    @ge.on(PlayerLeft)
    @ge.on(PlayerJoined)
    def change_seat(self, event):
        self.seats.append((type(event).__name__, event.player))


def in_step(*apps):
    """How many checksums they all have, or 0 if any of them differ."""
    sums = [app.scene._sums for app in apps]
    ticks = set.intersection(*map(set, sums))
    return len(ticks) * all(each[tick] == sums[0][tick] for each in sums for tick in ticks)
