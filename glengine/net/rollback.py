"""Rollback: predict the others' input, and run the ticks again when a prediction was wrong.

Guests talk only to the host, which passes each one's input on. So the host alone says in which tick
a player left, and all agree on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Protocol

import msgspec

from glengine.net.input_frames import GONE, LEAVES, idle, predict_next
from glengine.net.match_setup import Inputs, MatchSetup
from glengine.net.peer import HELD_UP_TIMEOUTS, MAX_UNRELIABLE
from glengine.net.transport import printable

MAX_PREDICTION = 0.25  # seconds that it runs ahead of confirmed input
CHECKSUM_INTERVAL = 30  # ticks
MAX_TICKS_PER_PACKET = 64  # for each player
MAX_TICK_GAP = 512  # ticks that no honest peer is ahead, or leaves unanswered
SKIP_INTERVAL = 8  # ticks between two that are skipped to let a peer catch up


class Game(Protocol):
    def save(self) -> Any: ...

    def load(self, tick: int, saved: Any) -> None: ...

    def checksum(self) -> int: ...

    def read_frame(self, player: int) -> bytes: ...

    def simulate(self, tick: int, frames: Sequence[bytes], fresh: bool) -> None: ...

    def confirm(self, end: int) -> None:
        """The ticks before `end` will not change any more."""


@dataclass
class PeerSync:
    sends: list[int]  # the players whose input comes from it
    receives: list[int]
    known: list[int]
    tick: int = 0
    their_lead: int = 0
    lead: float = 0  # in ticks, by which this machine's clock is ahead of its
    held_up_ticks: int = 0  # ticks of the present stall in which it was held up
    checksums: dict[int, int] = field(default_factory=dict)


class Session:
    """`tick` is the next to run, and all before `confirmed` have run with everyone's real input."""

    def __init__(self, game: Game, setup: MatchSetup, actions: list[int], tick_rate: float) -> None:
        assert setup.start is not None
        self.tick = self.confirmed = self.stalled = 0
        self.problem = ""
        self._game, self._setup, self._actions = game, setup, actions
        self._player, delay, self._id = (
            setup.start.player,
            setup.start.delay,
            setup.start.seed % 65536,
        )
        self._max_prediction = min(max(round(MAX_PREDICTION * tick_rate), 2), 60)
        # A guest's host may itself be waiting for another guest.
        self._timeout_ticks = setup.channel.timeout * tick_rate * (2 if self._player else 1)
        self._frames = [dict.fromkeys(range(-1, delay), idle(count)) for count in actions]
        self._known = [delay] * len(actions)
        self._gone: set[int] = set()
        self._peers: dict[int, PeerSync] = {}
        for number, player in setup.players_by_peer.items():
            others = [each for each in range(len(actions)) if each != (self._player or player)]
            sends, receives = (others, [self._player]) if self._player else ([player], others)
            self._peers[number] = PeerSync(sends, receives, self._known[:])
        self._used: dict[int, list[bytes]] = {}
        self._saved: dict[int, Any] = {}
        self._checksums: dict[int, int] = {}
        self._mispredicted: int | None = None  # the first tick that ran on a wrong prediction
        self._since_skip = self._oldest_kept = 0

    def advance(self) -> None:
        """Call once a tick. It runs one new tick, or none if it is too far ahead."""
        self._receive()
        self._fill_in_for_leavers()
        if self._mispredicted is not None:
            self._roll_back(self._mispredicted)
        self._since_skip += 1
        self.stalled = (
            self.stalled + 1 if self.tick >= min(self._known) + self._max_prediction else 0
        )
        if not self.stalled and not self._should_skip():
            self._add_frame(self._player, self._game.read_frame(self._player))
            self._fill_in_for_leavers()
            self._run(self.tick, fresh=True, save=True)
            self.tick += 1
        if self._mispredicted is None:
            self.confirmed = min(*self._known, self.tick)
            self._game.confirm(self.confirmed)
        self._check_peers()
        for number in self._peers:
            self._send(number, None)
        self._discard_old()

    def leave(self) -> None:
        for number in self._peers:
            self._send(number, "left the match")
        self._peers = {}

    def _receive(self) -> None:
        connection = self._setup.connection
        for number, message in self._setup.receive():
            if isinstance(message, Inputs) and message.match == self._id and number in self._peers:
                if not self._apply_inputs(self._peers[number], message):
                    self._drop(number, "sent impossible input")
                elif message.last is not None:
                    self._drop(number, message.last, tell=False)
        for number in self._peers.keys() - connection.peers.keys():
            self._drop(number, "lost the connection", tell=False)

    def _apply_inputs(self, peer: PeerSync, message: Inputs) -> bool:
        if len(message.known) != len(self._known):
            return False
        for player in peer.receives:
            peer.known[player] = min(
                max(message.known[player], peer.known[player]), self._known[player]
            )
        if message.tick >= peer.tick:
            peer.tick, peer.their_lead = min(message.tick, self.tick + MAX_TICK_GAP), message.lead
        if message.check is not None and abs(message.check[0] - self.tick) < MAX_TICK_GAP:
            peer.checksums[message.check[0]] = message.check[1]
        for player, tick, runs in message.streams:
            if player not in peer.sends:
                return False
            for count, frame in runs:
                tick += count
                is_invalid = len(frame) != 1 + 2 * self._actions[player] or frame[0] > GONE * bool(
                    self._player
                )
                if is_invalid or tick > self.tick + MAX_TICK_GAP:
                    return False
                while tick - count <= self._known[player] < tick:
                    self._add_frame(player, frame)
        return True

    def _add_frame(self, player: int, frame: bytes) -> None:
        tick = self._known[player]
        self._frames[player][tick] = frame
        self._known[player] += 1
        if tick < self.tick and self._used[tick][player] != frame:
            self._mispredicted = (
                tick if self._mispredicted is None else min(tick, self._mispredicted)
            )

    def _drop(self, number: int, reason: str, *, tell: bool = True) -> None:
        if tell:
            self._send(number, f"dropped this machine, which {reason}")
        peer = self._peers.pop(number)
        self.problem = f"{'the host' if self._player else 'a guest'} {printable(reason, 200)}"
        self._gone.update(peer.sends)

    def _fill_in_for_leavers(self) -> None:
        for player in sorted(self._gone):
            while self._known[player] <= self._known[self._player]:
                had_left = self._frames[player][self._known[player] - 1][0]
                self._add_frame(player, idle(self._actions[player], GONE if had_left else LEAVES))

    def _roll_back(self, wrong: int) -> None:
        first = max(tick for tick in self._saved if tick <= wrong)
        self._game.load(first, self._saved[first])
        self._saved = {tick: saved for tick, saved in self._saved.items() if tick <= first}
        frontier = min(self._known)
        for tick in range(first, self.tick):  # a later rollback starts from the frontier's save
            self._run(tick, fresh=False, save=tick == frontier != first)
        self._mispredicted = None

    def _run(self, tick: int, *, fresh: bool, save: bool) -> None:
        if save and tick >= min(self._known):
            self._saved[tick] = self._game.save()
        if tick % CHECKSUM_INTERVAL == 0 and (fresh or tick > self.confirmed):
            self._checksums[tick] = self._game.checksum()
        self._used[tick] = frames = [
            known[tick] if tick < count else predict_next(known[count - 1])
            for known, count in zip(self._frames, self._known, strict=True)
        ]
        self._game.simulate(tick, frames, fresh)

    def _should_skip(self) -> bool:
        # Each side sees the other late by the same delay, so half the difference is the real lead.
        for peer in self._peers.values():
            lead = (self.tick - peer.tick - peer.their_lead) / 2
            peer.lead += (
                min(max(lead, -self._max_prediction), self._max_prediction) - peer.lead
            ) * 0.05
        if self._since_skip < SKIP_INTERVAL or all(peer.lead < 1 for peer in self._peers.values()):
            return False
        for peer in self._peers.values():
            peer.lead -= 1
        self._since_skip = 0
        return True

    def _check_peers(self) -> None:
        channel = self._setup.channel
        held_up = channel.held_up() if self.stalled else []
        if held_up and not self._player:  # the other guests hear only from their host
            channel.say_held_up()
        for number, peer in list(self._peers.items()):
            ready = [tick for tick in sorted(peer.checksums) if tick < self.confirmed]
            sums = ((tick, peer.checksums.pop(tick)) for tick in ready)
            differ = [tick for tick, theirs in sums if self._checksums.get(tick, theirs) != theirs]
            is_last = any(self._known[player] == min(self._known) for player in peer.sends)
            peer.held_up_ticks = peer.held_up_ticks + (number in held_up) if self.stalled else 0
            waited = self.stalled - min(
                peer.held_up_ticks, (HELD_UP_TIMEOUTS - 1) * self._timeout_ticks
            )
            if differ:
                self._drop(number, f"had a different game by tick {differ[0]}: a desync")
            elif waited > self._timeout_ticks and is_last:
                self._drop(number, "stopped playing")
            elif any(
                self._known[player] - peer.known[player] > MAX_TICK_GAP for player in peer.receives
            ):
                self._drop(number, "stopped listening")

    def _send(self, number: int, last: str | None) -> None:
        peer = self._peers[number]
        checked = (self.confirmed - 1) // CHECKSUM_INTERVAL * CHECKSUM_INTERVAL
        is_recent = checked in self._checksums and self.confirmed - checked < CHECKSUM_INTERVAL // 2
        check = (checked, self._checksums[checked]) if is_recent else None
        lead = min(max(self.tick - peer.tick, -1000), 1000)
        span = MAX_TICKS_PER_PACKET if last is None else 2 * MAX_TICK_GAP
        while True:
            streams = [self._stream(player, peer.known[player], span) for player in peer.receives]
            message = Inputs(self._id, self.tick, lead, self._known, streams, check, last)
            if last is not None or len(msgspec.msgpack.encode(message)) <= MAX_UNRELIABLE:
                break
            span //= 2
        self._setup.send(message, number, last is not None)

    def _stream(
        self, player: int, first: int, span: int
    ) -> tuple[int, int, list[tuple[int, bytes]]]:
        frames = map(self._frames[player].__getitem__, range(first, self._known[player])[:span])
        return player, first, [(len(list(same)), frame) for frame, same in groupby(frames)]

    def _discard_old(self) -> None:
        needed = max(
            (tick for tick in self._saved if tick <= self.confirmed), default=self.confirmed
        )
        if self.confirmed == self.tick:
            needed = self.tick
        self._saved = {tick: saved for tick, saved in self._saved.items() if tick >= needed}
        owed = (peer.known[player] for peer in self._peers.values() for player in peer.receives)
        for tick in range(self._oldest_kept, min([needed, *owed]) - 1):
            for frames in self._frames:
                frames.pop(tick - 1, None)
            self._used.pop(tick - 1, None)
            self._checksums.pop(tick - MAX_TICK_GAP, None)
            self._oldest_kept = tick + 1
