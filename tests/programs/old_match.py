"""The game of tests/replays/match-format-1.replay: a guest's side of a match on a bad line.

Run on the first release, with a path, it records that file.
"""

import sys
from random import Random

import glengine as ge

PLAYERS = ("p1", "p2", "p3")
now = [0.0]
link = ge.net.Link(delay=0.06, jitter=0.03, loss=0.1, clock=lambda: now[0])


class Tally(ge.Scene):
    counts: list
    left: list

    def start(self):
        self.input.bind_all({f"{player}_go": ["space"] for player in PLAYERS})
        self.counts, self.left = [0, 0, 0], []

    def update(self, dt):
        for number, player in enumerate(PLAYERS):
            self.counts[number] += self.input.held(f"{player}_go")

    @ge.on(ge.events.PlayerLeft)
    def leave(self, event):
        self.left.append((event.player, self.world.tick))


class Lobby(ge.Scene):
    def start(self):
        self.app.play_online(Tally, ge.net.join("tally", "link:1", via=link), players=PLAYERS)


if __name__ == "__main__":
    hosting, random = ge.net.host("tally", via=link), Random(1)
    apps = [ge.App(Lobby, headless=True, record=sys.argv[1])]
    apps += [ge.App(ge.Scene, headless=True) for _ in range(2)]
    matches = [
        app.play_online(Tally, connection, players=PLAYERS)
        for app, connection in zip(
            apps[1:], (hosting, ge.net.join("tally", "link:1", via=link)), strict=True
        )
    ]
    for turn in range(400):
        now[0] += 1 / 60
        if turn in (250, 330):
            matches.pop().cancel()
        for app in apps:
            if random.random() < 0.1:
                random.choice([app.input.press, app.input.release])("space")
            app.step()
    print(apps[0].scene.counts, apps[0].scene.left)
    for app in apps:
        app.close()
