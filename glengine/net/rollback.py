"""Rollback: guess the others' input, and run the ticks again when a guess was wrong.

Guests talk only to the host, which passes each one's input on. So the host alone says in which tick
a player left, and all agree on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Protocol

import msgspec

from glengine.net.input_frames import GONE, LEAVES, continued, idle
from glengine.net.match_setup import Inputs, Muster
from glengine.net.peer import GRACE, MAX_UNRELIABLE
from glengine.net.transport import printable

REACH = 0.25  # seconds that it runs ahead on guesses
CHECK_EVERY = 30  # ticks
SPAN = 64  # ticks of a player in one packet, at most
FAR = 512  # ticks that no honest peer is ahead, or leaves unanswered
CALM = 8  # ticks between two that are skipped to let a peer catch up


class Game(Protocol):
    def save(self) -> Any: ...

    def load(self, tick: int, saved: Any) -> None: ...

    def checksum(self) -> int: ...

    def read_frame(self, player: int) -> bytes: ...

    def simulate(self, tick: int, frames: Sequence[bytes], fresh: bool) -> None: ...

    def confirm(self, end: int) -> None:
        """The ticks before `end` will not change any more."""


@dataclass
class Peer:
    gives: list[int]  # the players whose input comes from it
    takes: list[int]
    known: list[int]
    tick: int = 0
    their_lead: int = 0
    lead: float = 0  # in ticks, by which this machine's clock is ahead of its
    excused: int = 0  # ticks of the present stall in which it was held up
    checks: dict[int, int] = field(default_factory=dict)


class Session:
    """`tick` is the next to run, and all before `certain` have run with everyone's real input."""

    def __init__(self, game: Game, muster: Muster, actions: list[int], tick_rate: float) -> None:
        assert muster.start is not None
        self.tick = self.certain = self.stalled = 0
        self.problem = ""
        self._game, self._muster, self._actions = game, muster, actions
        self._me, delay, self._id = (
            muster.start.player,
            muster.start.delay,
            muster.start.seed % 65536,
        )
        self._reach = min(max(round(REACH * tick_rate), 2), 60)
        # A guest's host may itself be waiting for another guest.
        self._patience = muster.connection._timeout * tick_rate * (2 if self._me else 1)
        self._frames = [dict.fromkeys(range(-1, delay), idle(count)) for count in actions]
        self._known = [delay] * len(actions)
        self._gone: set[int] = set()
        self._peers: dict[int, Peer] = {}
        for number, player in muster.seats.items():
            others = [each for each in range(len(actions)) if each != (self._me or player)]
            gives, takes = (others, [self._me]) if self._me else ([player], others)
            self._peers[number] = Peer(gives, takes, self._known[:])
        self._used: dict[int, list[bytes]] = {}
        self._saved: dict[int, Any] = {}
        self._checks: dict[int, int] = {}
        self._wrong: int | None = None  # the first tick that ran on a wrong guess
        self._calm = self._kept = 0

    def advance(self) -> None:
        """Call once a tick. It runs one new tick, or none if it is too far ahead."""
        self._listen()
        self._stand_in()
        if self._wrong is not None:
            self._roll_back(self._wrong)
        self._calm += 1
        self.stalled = self.stalled + 1 if self.tick >= min(self._known) + self._reach else 0
        if not self.stalled and not self._should_yield():
            self._add(self._me, self._game.read_frame(self._me))
            self._stand_in()
            self._run(self.tick, fresh=True, save=True)
            self.tick += 1
        if self._wrong is None:
            self.certain = min(*self._known, self.tick)
            self._game.confirm(self.certain)
        self._judge()
        for number in self._peers:
            self._send(number, None)
        self._forget()

    def leave(self) -> None:
        for number in self._peers:
            self._send(number, "left the match")
        self._peers = {}

    def _listen(self) -> None:
        connection = self._muster.connection
        for number, message in self._muster.receive():
            if isinstance(message, Inputs) and message.match == self._id and number in self._peers:
                if not self._take(self._peers[number], message):
                    self._lose(number, "sent impossible input")
                elif message.last is not None:
                    self._lose(number, message.last, tell=False)
        for number in self._peers.keys() - connection.peers.keys():
            self._lose(number, "lost the connection", tell=False)

    def _take(self, peer: Peer, message: Inputs) -> bool:
        if len(message.known) != len(self._known):
            return False
        for player in peer.takes:
            peer.known[player] = min(
                max(message.known[player], peer.known[player]), self._known[player]
            )
        if message.tick >= peer.tick:
            peer.tick, peer.their_lead = min(message.tick, self.tick + FAR), message.lead
        if message.check is not None and abs(message.check[0] - self.tick) < FAR:
            peer.checks[message.check[0]] = message.check[1]
        for player, tick, runs in message.streams:
            if player not in peer.gives:
                return False
            for count, frame in runs:
                tick += count
                is_odd = len(frame) != 1 + 2 * self._actions[player] or frame[0] > GONE * bool(
                    self._me
                )
                if is_odd or tick > self.tick + FAR:
                    return False
                while tick - count <= self._known[player] < tick:
                    self._add(player, frame)
        return True

    def _add(self, player: int, frame: bytes) -> None:
        tick = self._known[player]
        self._frames[player][tick] = frame
        self._known[player] += 1
        if tick < self.tick and self._used[tick][player] != frame:
            self._wrong = tick if self._wrong is None else min(tick, self._wrong)

    def _lose(self, number: int, reason: str, *, tell: bool = True) -> None:
        if tell:
            self._send(number, f"dropped this machine, which {reason}")
        peer = self._peers.pop(number)
        self.problem = f"{'the host' if self._me else 'a guest'} {printable(reason, 200)}"
        self._gone.update(peer.gives)

    def _stand_in(self) -> None:
        for player in sorted(self._gone):
            while self._known[player] <= self._known[self._me]:
                had_left = self._frames[player][self._known[player] - 1][0]
                self._add(player, idle(self._actions[player], GONE if had_left else LEAVES))

    def _roll_back(self, wrong: int) -> None:
        first = max(tick for tick in self._saved if tick <= wrong)
        self._game.load(first, self._saved[first])
        self._saved = {tick: saved for tick, saved in self._saved.items() if tick <= first}
        frontier = min(self._known)
        for tick in range(first, self.tick):  # a later rollback starts from the frontier's save
            self._run(tick, fresh=False, save=tick == frontier != first)
        self._wrong = None

    def _run(self, tick: int, *, fresh: bool, save: bool) -> None:
        if save and tick >= min(self._known):
            self._saved[tick] = self._game.save()
        if tick % CHECK_EVERY == 0 and (fresh or tick > self.certain):
            self._checks[tick] = self._game.checksum()
        self._used[tick] = frames = [
            known[tick] if tick < count else continued(known[count - 1])
            for known, count in zip(self._frames, self._known, strict=True)
        ]
        self._game.simulate(tick, frames, fresh)

    def _should_yield(self) -> bool:
        # Each side sees the other late by the same delay, so half the difference is the real lead.
        for peer in self._peers.values():
            lead = (self.tick - peer.tick - peer.their_lead) / 2
            peer.lead += (min(max(lead, -self._reach), self._reach) - peer.lead) * 0.05
        if self._calm < CALM or all(peer.lead < 1 for peer in self._peers.values()):
            return False
        for peer in self._peers.values():
            peer.lead -= 1
        self._calm = 0
        return True

    def _judge(self) -> None:
        connection = self._muster.connection
        held_up = connection._held_up() if self.stalled else []
        if held_up and not self._me:  # the other guests hear only from their host
            connection._say_held_up()
        for number, peer in list(self._peers.items()):
            ripe = [tick for tick in sorted(peer.checks) if tick < self.certain]
            sums = ((tick, peer.checks.pop(tick)) for tick in ripe)
            differ = [tick for tick, theirs in sums if self._checks.get(tick, theirs) != theirs]
            is_last = any(self._known[player] == min(self._known) for player in peer.gives)
            peer.excused = peer.excused + (number in held_up) if self.stalled else 0
            waited = self.stalled - min(peer.excused, (GRACE - 1) * self._patience)
            if differ:
                self._lose(number, f"had a different game by tick {differ[0]}: a desync")
            elif waited > self._patience and is_last:
                self._lose(number, "stopped playing")
            elif any(self._known[player] - peer.known[player] > FAR for player in peer.takes):
                self._lose(number, "stopped listening")

    def _send(self, number: int, last: str | None) -> None:
        peer = self._peers[number]
        checked = (self.certain - 1) // CHECK_EVERY * CHECK_EVERY
        is_news = checked in self._checks and self.certain - checked < CHECK_EVERY // 2
        check = (checked, self._checks[checked]) if is_news else None
        lead = min(max(self.tick - peer.tick, -1000), 1000)
        span = SPAN if last is None else 2 * FAR
        while True:
            streams = [self._stream(player, peer.known[player], span) for player in peer.takes]
            message = Inputs(self._id, self.tick, lead, self._known, streams, check, last)
            if last is not None or len(msgspec.msgpack.encode(message)) <= MAX_UNRELIABLE:
                break
            span //= 2
        self._muster.send(message, number, last is not None)

    def _stream(
        self, player: int, first: int, span: int
    ) -> tuple[int, int, list[tuple[int, bytes]]]:
        frames = map(self._frames[player].__getitem__, range(first, self._known[player])[:span])
        return player, first, [(len(list(same)), frame) for frame, same in groupby(frames)]

    def _forget(self) -> None:
        needed = max((tick for tick in self._saved if tick <= self.certain), default=self.certain)
        if self.certain == self.tick:
            needed = self.tick
        self._saved = {tick: saved for tick, saved in self._saved.items() if tick >= needed}
        owed = (peer.known[player] for peer in self._peers.values() for player in peer.takes)
        for tick in range(self._kept, min([needed, *owed]) - 1):
            for frames in self._frames:
                frames.pop(tick - 1, None)
            self._used.pop(tick - 1, None)
            self._checks.pop(tick - FAR, None)
            self._kept = tick + 1
