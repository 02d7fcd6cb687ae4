"""Matches of `versus` between apps that are stepped in turns. The tests use these too."""

import time
from collections.abc import Callable, Sequence
from random import Random
from typing import TYPE_CHECKING

import glengine as ge

if TYPE_CHECKING:
    from samples.versus.duel import ACTIONS, PLAYERS, Duel
else:
    from glengine.samples.versus.duel import ACTIONS, PLAYERS, Duel

DELAY = 2
Script = list[set[str]]  # the actions that a player holds in each tick


class Clock:
    now = 0.0

    def __call__(self) -> float:
        return self.now

    def advance(self) -> None:
        self.now += 1 / 60


class Logged(Duel):
    """Keeps the checksum that every 50th tick began with, once that is certain."""

    def start(self) -> None:
        super().start()
        self._log: dict[int, int] = {}

    def update(self, dt: float) -> None:
        if self.world.tick % 50 == 0:
            self.app.when_final(self._log.__setitem__, self.world.tick, self.world.checksum())
        super().update(dt)


def script(player: str, ticks: int) -> Script:
    """Each of its four keys changes about four times a second, which is more than a person's."""
    random = Random(player)
    held: Script = [set()]
    for _ in range(ticks):
        own = (name for name in ACTIONS if name.startswith(player))
        held.append(held[-1] ^ {name for name in own if random.random() < 0.06})
    return held


def hold(app: ge.App, wanted: set[str]) -> None:
    app._parts.inputs.queue.clear()  # what a skipped tick did not take
    for action in ACTIONS:
        if (action in wanted) != (action in app._parts.inputs.down):
            (app.input.press if action in wanted else app.input.release)(action)


def offline(scripts: Sequence[Script], ticks: int, match: ge.Match) -> dict[int, int]:
    """The log of the same game on one keyboard."""
    assert match._online.setup.start is not None
    with ge.App(scene := Logged(), headless=True, seed=match._online.setup.start.seed) as app:
        for tick in range(ticks + 1):
            hold(app, set().union(*(each[tick - DELAY] for each in scripts if tick >= DELAY)))
            app.step()
    return scene._log


def online(
    apps: Sequence[ge.App],
    connections: "Sequence[ge.net.Connection]",
    scripts: Sequence[Script],
    ticks: int,
    between: Callable[[], object],
) -> list[ge.Match]:
    """Plays until each machine is certain of that many ticks."""
    pairs = zip(apps, connections, strict=True)
    matches = [
        app.play_online(Logged, connection, players=PLAYERS, delay=DELAY)
        for app, connection in pairs
    ]
    end = time.monotonic() + 30 + ticks / 50
    while not all(ticks in getattr(app.scene, "_log", ()) for app in apps):
        problems = [match.problem for match in matches]
        if any(problems) or time.monotonic() > end:
            raise ge.DesyncError(f"the match did not finish: {problems}")
        for app, held in zip(apps, scripts, strict=True):
            if isinstance(app.scene, Logged):
                hold(app, held[min(app.scene.world.tick, len(held) - 1)])
            app.step()
        between()
    return matches
