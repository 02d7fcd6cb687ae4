"""Machines that play a match over a simulated link, for the tests of rollback."""

import numpy as np

import glengine as ge
from benchmarks.duels import Clock
from glengine.events import PlayerLeft
from glengine.net import Link

BAD = {"delay": 0.075, "jitter": 0.03, "loss": 0.1, "duplication": 0.05, "reordering": 0.05}
BEEP = ge.audio.Sound(np.zeros((96_000, 1), np.float32), 48000)


class Table:
    """Machines on one link, with a clock that moves a tick in each round."""

    def __init__(self, owned, count, via=None, timeout=10, check=False, **quality):
        self.clock = Clock()
        self.link = via or Link(clock=self.clock, **quality)
        self.connections = [
            owned.enter_context(ge.net.host("game", via=self.link, timeout=timeout))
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

    def play(self, scene, **options):
        players = [f"p{n + 1}" for n in range(len(self.apps))]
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
        self.places, self._log, self._left, self._presses = [0.0] * 4, [], [], 0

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
