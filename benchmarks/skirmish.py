"""`skirmish` in lockstep: four machines in one process, stepped in turns. Tests use this too."""

import gc
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from random import Random
from statistics import median
from typing import TYPE_CHECKING, Any, cast

import numpy as np

import glengine as ge
from benchmarks.duels import Clock
from benchmarks.table import Row, figure

if TYPE_CHECKING:
    from samples.skirmish import computer, hud, land, orders, pieces, play
else:
    from glengine.samples.skirmish import computer, hud, land, orders, pieces, play

TICKS, RATE, JOINS = 20_000, 60, 5
ORDERS, SELECTIONS = 2, (20, 200)  # a second for each player, and units in each
GAME = "skirmish"


def order_of(game: play.Play, team: int, random: Random) -> ge.Command:
    """Mostly a march of the units around one of them to a place near a well."""
    units, factories = game.world.all(pieces.Unit), game.world.all(pieces.Factory)
    own = [each for each in factories if each.team == team]
    offset = ge.Vec2(random.uniform(-200, 200), random.uniform(-200, 200))
    rows = np.flatnonzero(units.team == team)
    if (kind := random.random()) < 0.05 or not len(rows):
        return orders.Build("factory", random.choice(own).position + offset)
    if kind < 0.08:
        return orders.Produce([random.choice(own)], random.random() < 0.3)
    apart = computer.distances(units.position[rows], units[random.choice(rows)].position)
    selected = rows[np.argsort(apart, kind="stable")[: random.randint(*SELECTIONS)]]
    goal = ge.Vec2(*random.choice(land.WELLS)) + offset
    return orders.March([units[row] for row in np.sort(selected)], goal, random.random() < 0.8)


class Machine:
    """An app, and the CPU time of each of its steps. Nothing is drawn."""

    def __init__(self, owned: ExitStack, scene: ge.Scene, seed: int = 0) -> None:
        self.app = owned.enter_context(ge.App(scene, size=hud.SIZE, headless=True, seed=seed))
        self.times: list[float] = []

    def step(self, command: ge.Command | None = None) -> None:
        start = time.thread_time()
        if command is not None:
            self.app.input.send_command(command)
        self.app.step()
        self.times.append(time.thread_time() - start)


class Player(Machine):
    def __init__(self, owned: ExitStack, connection: ge.net.Connection, seed: int) -> None:
        super().__init__(owned, ge.Scene())
        self.socket = cast(Any, owned.enter_context(connection))._endpoint.socket
        self.game, self.random = play.Online(ge.Scene), Random(seed)
        self.match = self.game.connect(self.app, connection, players=4)

    @property
    def tick(self) -> int:
        return self.game.world.tick if self.app.scene is self.game else 0

    def play(self) -> None:
        if "desync" in self.match.problem or (self.match.problem and not self.tick):
            raise ge.DesyncError(self.match.problem)
        team = self.game.team if self.tick else None
        if team is not None and self.random.random() < ORDERS / RATE:
            self.step(order_of(self.game, team, self.random))
        else:
            self.step()


class Offline(Machine):
    """The same game with no connection, given each command at the tick when the host heard it."""

    def __init__(self, owned: ExitStack, host: Player) -> None:
        assert host.match._online.setup.start is not None
        self.game = play.Play(ge.Scene)
        super().__init__(owned, self.game, host.match._online.setup.start.seed)
        self.heard: deque[tuple[int, bytes]] = deque()
        commands: Any = host.app._parts.inputs.commands
        send = commands.send_shared

        def overhear(data: bytes, player: str, world: ge.World) -> None:
            self.heard.append((world.tick, data))
            send(data, player, world)

        commands.send_shared = overhear

    def catch_up(self, tick: int) -> None:
        while self.game.world.tick < tick:
            while self.heard and self.heard[0][0] == self.game.world.tick:
                self.app._parts.inputs.commands.waiting.append(self.heard.popleft()[1])
            self.step()


@dataclass(frozen=True)
class Played:
    agrees: bool  # all four machines and the offline game end with one checksum
    units: list[int]  # in each second
    delays: list[int]  # likewise, in ticks
    rate: float  # ticks a second
    offline: float  # CPU milliseconds a tick
    costs: list[float]  # the same for the host, and then each guest
    sent: float  # kB a second, by the guest with the most
    received: float


@dataclass(frozen=True)
class Joined:
    """In seconds: simulated time, plus the CPU time by which a step overran its tick."""

    playing: float
    held: float
    host_step: float  # the longest, which takes the snapshot
    guest_step: float  # the longest, which starts the scene and restores it
    kilobytes: float


class Table:
    """Four players, on a line with a round trip of 200 ms to the host and 5% loss."""

    def __init__(self, owned: ExitStack, seed: int = 0) -> None:
        self.owned, self.clock = owned, Clock()
        self.link = ge.net.Link(delay=0.1, loss=0.05, clock=self.clock, seed=seed)
        host = ge.net.host(GAME, via=self.link)
        self.address, self.players = host.address, [Player(owned, host, 4 * seed)]
        self.players += [self.guest(4 * seed + number) for number in (1, 2, 3)]
        while self.players[0].match.player is None:
            self.step()

    def guest(self, seed: int) -> Player:
        return Player(self.owned, ge.net.join(GAME, self.address, via=self.link), seed)

    def step(self) -> None:
        for player in self.players:
            player.play()
        self.clock.advance()

    def play(self, ticks: int) -> Played:
        host, *guests = players = self.players
        offline, began = Offline(self.owned, host), self.clock.now
        finals: dict[Machine, int] = {}
        units, delays = [], []
        for player in players:
            player.times.clear()
        while len(finals) < len(players):
            self.step()
            offline.catch_up(min(host.tick, ticks))
            finals |= {each: each.game.world.checksum() for each in players if each.tick == ticks}
            if problem := "".join(each.match.problem for each in players):
                raise ge.NetError(problem)
            if host.tick % RATE == 1:
                units.append(len(host.game.world.all(pieces.Unit)))
                delays.append(host.match.delay)
        seconds = self.clock.now - began
        return Played(
            set(finals.values()) == {offline.game.world.checksum()},
            units,
            delays,
            min(each.tick for each in players) / seconds,
            sum(offline.times) / ticks * 1e3,
            [sum(each.times) / each.tick * 1e3 for each in players],
            max(each.socket.sent for each in guests) / seconds / 1e3,
            max(each.socket.received for each in guests) / seconds / 1e3,
        )

    def rejoin(self) -> Joined:
        """The last guest leaves, and five seconds later a new machine takes its seat."""
        self.players.pop().app.close()
        for _ in range(5 * RATE):
            self.step()
        assert self.players[0].game.computers[-1]
        gc.collect()  # or one machine would pay for freeing another
        others, began = list(self.players), self.clock.now
        ticks = [each.tick for each in others]
        for each in others:
            each.times.clear()
        self.players.append(late := self.guest(ticks[0]))
        while late.match.waiting:
            self.step()
        host, waited, received = others[0], self.clock.now - began, late.socket.received
        playing = waited + overrun(host) + overrun(late)
        for _ in range(2 * RATE):  # in which the others could wait for its first input
            self.step()
        if late.match.problem or any(host.game.computers):
            raise ge.NetError(f"the seat was not handed back: {late.match.problem}")
        slowest = min(each.tick - tick for each, tick in zip(others, ticks, strict=True))
        held = self.clock.now - began - slowest / RATE + overrun(host)
        return Joined(playing, held, max(host.times), max(late.times), received / 1e3)


def overrun(machine: Machine) -> float:
    return sum(max(each - 1 / RATE, 0) for each in machine.times)


def rows() -> Iterator[Row]:
    with ExitStack() as owned:
        table = Table(owned)
        played = table.play(TICKS)
        joins = [table.rejoin() for _ in range(JOINS)]
    held = [each.held for each in joins]
    yield Row(
        f"`skirmish`, {TICKS:,} ticks of four players at a round trip of 200 ms and 5% loss",
        f"no desync, {min(played.units):,} to {max(played.units):,} units",
        "the same commands offline",
        "same checksum" if played.agrees else "another checksum",
    )
    for who, cost in (("host", played.costs[0]), ("slowest guest", max(played.costs[1:]))):
        offline, ratio = f"offline {figure(played.offline)} ms", cost / played.offline
        yield Row(f"CPU a tick of its {who}", f"{figure(cost)} ms", offline, f"{ratio:.2f}x")
    traffic = f"{figure(played.sent)} and {figure(played.received)} kB/s"
    yield Row("What a guest sends and receives, with headers", traffic)
    delay = f"input delay {median(played.delays):.0f} ticks, at most {max(played.delays)}"
    yield Row("Its pace", f"{played.rate:.1f} ticks a second", "", delay)
    yield Row(
        f"Joining it late, the worst of {len(joins)}",
        f"playing after {figure(max(each.playing for each in joins))} s",
        "",
        f"the others are held for {figure(max(held))} s, or {figure(median(held))} s at the median",
    )
    yield Row(
        "Its snapshot and restore, in CPU time",
        f"{figure(max(each.host_step for each in joins) * 1e3)} ms on the host",
        "",
        f"{figure(max(each.guest_step for each in joins) * 1e3)} ms on the guest, "
        f"which receives {figure(max(each.kilobytes for each in joins))} kB",
    )
