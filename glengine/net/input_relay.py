"""Sends input to a match's peers until they acknowledge it, and checks what they send.

Guests talk only to the host, which passes each one's input on. So the host alone says in which tick
a player left or joined, and all agree on it.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

import msgspec

from glengine.net.input_frames import JOINS, PRESENT, CommandBudget, InputLog
from glengine.net.match_messages import Inputs, Runs
from glengine.net.match_setup import MatchSetup
from glengine.net.peer import MAX_MESSAGE, MAX_UNRELIABLE

MAX_TICKS_PER_PACKET = 256  # for each player
MAX_TICK_GAP = 512  # ticks that no honest peer is ahead, or leaves unanswered
TRIPS = 180  # round trips that are kept
# In lockstep, whose commands can be long, a frame goes in COPIES datagrams in a row. After that it
# is only in those that have all that is unacknowledged, which is one in FULL_INTERVAL.
COPIES, FULL_INTERVAL = 3, 3

Spans = list[tuple[int, range]]  # players, each with some ticks


@dataclass
class PeerSync:
    """What this machine knows of another."""

    player: int | None  # None for a spectator
    known: list[int]  # how many of each player's frames it has
    tick: int
    plays_from: int | None  # its own first frame. None while it only follows the match
    delivered: list[int] = field(init=False)  # the frames before these went on the reliable stream
    is_heard: bool = False
    their_lead: int = 0
    lead: float = 0  # in ticks, by which this machine's clock is ahead of its
    held_up_ticks: int = 0  # ticks of the present stall in which it was held up
    checksums: dict[int, int] = field(default_factory=dict)
    trips: deque[int] = field(default_factory=lambda: deque(maxlen=TRIPS))  # in ticks
    budget: CommandBudget = field(default_factory=CommandBudget)
    sends: int = 0
    # Where each player's frames ended in the last few datagrams to it.
    sent_ends: deque[dict[int, int]] = field(default_factory=lambda: deque([{}] * COPIES, COPIES))

    def __post_init__(self) -> None:
        self.delivered = self.known[:]

    @property
    def is_playing(self) -> bool:
        return self.plays_from is not None and self.tick >= self.plays_from

    def without_repeats(self, spans: Spans) -> Spans:
        """The part of them that the next datagram should have. Call it once for each."""
        self.sends += 1
        copied = self.sent_ends[0] if self.sends % FULL_INTERVAL else {}
        self.sent_ends.append({player: ticks.stop for player, ticks in spans})
        rest = ((n, range(max(ticks.start, copied.get(n, 0)), ticks.stop)) for n, ticks in spans)
        return [(player, ticks) for player, ticks in rest if ticks]


class InputRelay:
    """`player` is this machine's. It is not `seated` while its frames still come from the host."""

    def __init__(
        self, setup: MatchSetup, log: InputLog, check_command: Callable[[bytes], None]
    ) -> None:
        start = setup.start
        assert start is not None
        self.player, self.seated = start.player, start.tick is None
        self.is_host, self.match = start.player == 0, start.match
        self._setup, self._log, self._check_command = setup, log, check_command

    def sources(self, peer: PeerSync) -> list[int]:
        """The players whose input comes from that peer."""
        if self.is_host:
            return [] if peer.player is None or peer.plays_from is None else [peer.player]
        return [n for n in range(len(self._log.known)) if n != self.player or not self.seated]

    def owed(self, peer: PeerSync) -> list[tuple[int, int]]:
        """Each player whose frames the peer lacks, and the tick at which those end."""
        ends = dict(enumerate(self._log.known))
        if not self.is_host:
            ends = {
                player: ends[player] for player in ends if player == self.player and self.seated
            }
        elif peer.player is not None and peer.plays_from is not None:
            ends[peer.player] = peer.plays_from
        return [(player, end) for player, end in ends.items() if peer.known[player] < end]

    def apply(self, peer: PeerSync, message: Inputs, now: int) -> None:
        """Raises ValueError for what no honest peer sends. `now` is this machine's tick."""
        known = self._log.known
        if len(message.known) != len(known):
            raise ValueError("it has another number of players")
        peer.is_heard = True
        peer.known = list(map(min, map(max, message.known, peer.known), known))
        if message.tick >= peer.tick:
            peer.tick, peer.their_lead = min(message.tick, now + MAX_TICK_GAP), message.lead
        if message.check is not None and abs(message.check[0] - now) < MAX_TICK_GAP:
            peer.checksums[message.check[0]] = message.check[1]
        for player, tick, runs in message.streams:
            if player in self.sources(peer):
                self._add_runs(peer, player, tick, runs, now)
            elif runs and player != (peer.player if self.is_host else self.player):
                raise ValueError("it speaks for another player")

    def send(self, number: int, peer: PeerSync, message: Inputs) -> None:
        """With what the peer lacks. Input that overflows a datagram goes once, reliably."""
        limit = peer.tick + MAX_TICK_GAP
        is_ready = peer.is_heard or peer.plays_from is not None  # and not loading a snapshot
        spans = [
            (player, range(max(peer.known[player], peer.delivered[player]), min(end, limit)))
            for player, end in (self.owed(peer) if is_ready else ())
        ]
        most = MAX_TICKS_PER_PACKET if message.last is None else MAX_TICK_GAP
        spans = [(player, ticks[:most]) for player, ticks in spans if ticks]
        is_sparing = self._setup.terms.lockstep and peer.is_heard and message.last is None
        recent = peer.without_repeats(spans) if is_sparing else spans
        if not self._send_if_fits(number, peer, message, recent, MAX_UNRELIABLE):
            for player, ticks in spans:
                # A peer that has not spoken yet may still be throwing its messages away.
                size = MAX_MESSAGE if peer.is_heard else MAX_UNRELIABLE
                part = msgspec.structs.replace(message, last=None)
                while ticks and not self._send_if_fits(number, peer, part, [(player, ticks)], size):
                    ticks = ticks[: len(ticks) // 2]
            if message.last is not None or not peer.is_heard:
                self._send_if_fits(number, peer, message, [], MAX_MESSAGE)

    def _send_if_fits(
        self, number: int, peer: PeerSync, message: Inputs, spans: Spans, most: int
    ) -> bool:
        message.streams = [(player, ticks[0], self._runs(player, ticks)) for player, ticks in spans]
        size = len(msgspec.msgpack.encode(message))
        if size > (most if message.last is None else MAX_MESSAGE):
            return False
        is_reliable = size > MAX_UNRELIABLE or message.last is not None
        for player, ticks in spans if is_reliable else ():
            peer.delivered[player] = ticks.stop
        self._setup.send(message, number, is_reliable)
        return True

    def _runs(self, player: int, ticks: range) -> Runs:
        frames = map(self._log.frames[player].__getitem__, ticks)
        return [(len(list(same)), frame) for frame, same in groupby(frames)]

    def _add_runs(self, peer: PeerSync, player: int, tick: int, runs: Runs, now: int) -> None:
        log = self._log
        for count, frame in runs:
            tick += count
            if tick > now + MAX_TICK_GAP:
                raise ValueError("it is too far ahead")
            if tick - count <= log.known[player] < tick:
                commands = log.layouts[player].commands_of(frame)
                if self.is_host and frame[0] != PRESENT:
                    raise ValueError("a frame is malformed")
                while log.known[player] < tick:
                    for command in commands:
                        self._check_command(command)
                        if self.is_host and not peer.budget.spend(log.known[player], command):
                            raise ValueError("it sends too many commands")
                    log.add(player, frame)
                    if player == self.player and frame[0] == JOINS:
                        self.seated = True
                        return
