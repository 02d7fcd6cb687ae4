"""Decides which ticks of a match to run.

With rollback it predicts the others' input, and runs ticks again when a prediction was wrong.
Lockstep is the same with no predictions, and an input delay that follows the line.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

from glengine.net import input_delay
from glengine.net.admission import Admission
from glengine.net.input_frames import CommandBudget, FrameLayout, InputLog
from glengine.net.input_relay import MAX_TICK_GAP, InputRelay, PeerSync
from glengine.net.match_messages import Inputs
from glengine.net.match_setup import MatchSetup
from glengine.net.peer import HELD_UP_TIMEOUTS
from glengine.net.transport import printable

MAX_PREDICTION = 0.25  # seconds that it runs ahead of confirmed input
CHECKSUM_INTERVAL = 30  # ticks
SKIP_INTERVAL = 8  # ticks between two that are skipped to let a peer catch up
MAX_CATCH_UP = 8  # extra ticks that a guest runs at once
MAX_BEHIND = 60  # seconds by which a latecomer or a spectator may trail
NOTICEABLE = 0.1  # seconds
MAX_DESYNCS = 8  # that are kept, since that holds the match up and any guest can claim one
LOCKSTEP_SEND_INTERVAL = 3  # ticks


class Game(Protocol):
    @property
    def layouts(self) -> Sequence[FrameLayout]: ...

    def save(self) -> Any: ...

    def load(self, tick: int, saved: Any) -> None: ...

    def snapshot(self) -> bytes: ...

    def checksum(self) -> int: ...

    def take_input(self) -> None: ...

    def read_frame(self, player: int, tick: int, budget: CommandBudget) -> bytes: ...

    def check_command(self, data: bytes) -> None:
        """Raises ValueError."""

    def simulate(self, tick: int, frames: Sequence[bytes], fresh: bool, saved: Any) -> None:
        """A `fresh` tick is run for the first time. `saved` is the state before it, or None."""

    def confirm(self, end: int) -> None:
        """The ticks before `end` will not change any more."""

    def keep_desync(self, tick: int) -> str:
        """Keep what explains one that was seen by that tick, and say where."""


class Session:
    """`tick` is the next to run, and all before `confirmed` have run with everyone's real input."""

    def __init__(self, game: Game, setup: MatchSetup, tick_rate: float) -> None:
        start = setup.start
        assert start is not None
        self.tick = self.confirmed = first = start.tick or 0
        self.stalled, self.problem = 0, ""
        self._game, self._setup, self._start, self._tick_rate = game, setup, start, tick_rate
        self._lockstep = setup.terms.lockstep
        self.delay = max(start.delay, int(self._lockstep))
        self._log = InputLog(game.layouts, first, self.delay if start.tick is None else first)
        self._relay = InputRelay(setup, self._log, game.check_command)
        self._max_lead = min(max(round(MAX_PREDICTION * tick_rate), 2), 60)
        self._max_prediction = 0 if self._lockstep else self._max_lead
        self._send_interval = LOCKSTEP_SEND_INTERVAL if self._lockstep else 1
        # A guest's host may itself be waiting for another guest.
        self._timeout_ticks = setup.channel.timeout * tick_rate * (1 if self._relay.is_host else 2)
        self._peers = {
            number: PeerSync(player, self._log.known[:], first, 0)
            for number, player in setup.players_by_peer.items()
        }
        self._absent, self._budget = set[int](), CommandBudget()
        self._admission: Admission | None = None
        if self._relay.is_host:
            self._absent.update(range(len(self._peers) + 1, len(game.layouts)))
            if setup.terms.late_join:
                self._admission = Admission(setup, self._log, self._peers, self._absent)
        self._plays_from = 0 if start.tick is None else None
        self._saved: dict[int, Any] = {}
        self._checksums: dict[int, int] = {}
        self._desyncs: list[int] = []  # that have yet to be kept
        self._desyncs_left = MAX_DESYNCS
        self._turn = self._since_skip = 0

    @property
    def is_playing(self) -> bool:
        """False for a spectator, and for a latecomer until its input counts."""
        return self._plays_from is not None and self.tick + self.delay >= self._plays_from

    @property
    def is_joining(self) -> bool:
        return self._relay.player is not None and bool(self._peers) and not self.is_playing

    @property
    def is_stalled(self) -> bool:
        """For long enough to tell the player. Lockstep stalls for a lost packet or two."""
        return self.stalled > (NOTICEABLE * self._tick_rate if self._lockstep else 0)

    def advance(self) -> None:
        """Call once a tick. It runs one new tick, none if it is ahead, or more to catch up."""
        log, self._turn = self._log, self._turn + 1
        self._receive()
        if self._lockstep:
            self._adapt_delay()
        self._fill_in()
        if log.mispredicted is not None:
            self._roll_back(log.mispredicted)
        if self._admission is not None:
            self._admit(self._admission)
        elif self._relay.is_host:
            self._setup.decline_spectators()
        self._since_skip += 1
        self.stalled = 0 if self._may_run() else self.stalled + 1
        if not self.stalled and not self._should_skip():
            self._run_new()
            if not self._relay.is_host and (self._lockstep or self._start.tick is not None):
                self._catch_up()
        if log.mispredicted is None:
            self.confirmed = min(*log.known, self.tick)
            self._game.confirm(self.confirmed)
        if self._turn % self._send_interval == 0:
            self._check_peers()
            for number in self._peers:
                self._send(number)
            self._discard_old()
        if self._desyncs:
            self.problem += self._game.keep_desync(max(self._desyncs))
            self._desyncs.clear()

    def leave(self) -> None:
        for number in self._peers:
            self._send(number, "left the match")
        self._peers.clear()

    # Input.

    def _receive(self) -> None:
        relay = self._relay
        for number, message in self._setup.receive():
            if not (isinstance(message, Inputs) and message.match == relay.match):
                continue
            if (peer := self._peers.get(number)) is None:
                continue
            if relay.is_host and not peer.is_heard and message.tick < peer.tick:
                continue  # from before it left and came back
            try:
                relay.apply(peer, message, self.tick)
            except ValueError as error:
                self._drop(number, f"sent impossible input: {error}")
                continue
            if message.delay is not None and self._lockstep and not relay.is_host:
                self.delay = max(message.delay, 1)
            if message.last is not None:
                self._drop(number, message.last, tell=False, desync=message.desync)
        if self._plays_from is None and relay.seated and relay.player is not None:
            self._plays_from = self._log.known[relay.player]
        for number in self._peers.keys() - self._setup.connection.peers.keys():
            self._drop(number, "lost the connection", tell=False)

    def _take_input(self) -> None:
        self._game.take_input()
        if (player := self._relay.player) is not None and self.is_playing:
            log = self._log
            frame = self._game.read_frame(player, log.known[player], self._budget)
            # A delay that has shrunk is made up for in a tick with nothing to say.
            if log.known[player] <= self.tick + self.delay or log.layouts[player].has_news(frame):
                log.add(player, frame)

    def _fill_in(self) -> None:
        """For those who are not there, and for this machine if the delay has grown."""
        log, player, end = self._log, self._relay.player, self.tick + self.delay + 1
        if player is not None and self._relay.seated:
            log.repeat(player, end - 1)
            end = log.known[player]
        for each in sorted(self._absent):
            log.fill_as_absent(each, end)

    def _adapt_delay(self) -> None:
        if not self._relay.is_host:
            return
        playing = {number: peer for number, peer in self._peers.items() if peer.is_playing}
        for peer in playing.values():
            peer.trips.append(self._log.known[0] - peer.known[0])
        if self._turn % CHECKSUM_INTERVAL == 1:
            trips = [input_delay.slow_trip(p.trips, self._trip(n)) for n, p in playing.items()]
            self.delay = input_delay.adapted(self.delay, self._start.delay, trips)

    def _trip(self, number: int) -> float:
        return self._setup.connection.round_trip(number) * self._tick_rate

    # Running ticks.

    def _may_run(self) -> bool:
        return self.tick < min(self._log.known) + self._max_prediction

    def _run_new(self) -> None:
        self._take_input()
        self._fill_in()
        self._run(self.tick, fresh=True, save=True)
        self.tick += 1

    def _run(self, tick: int, *, fresh: bool, save: bool) -> None:
        if save and tick >= min(self._log.known):
            self._saved[tick] = self._game.save()
        if tick % CHECKSUM_INTERVAL == 0 and (fresh or tick > self.confirmed):
            self._checksums[tick] = self._game.checksum()
        self._game.simulate(tick, self._log.use(tick), fresh, self._saved.get(tick))

    def _roll_back(self, wrong: int, *, for_snapshot: bool = False) -> bytes:
        """Gives, if it is asked to, a snapshot from just before `wrong`."""
        first, snapshot = max(tick for tick in self._saved if tick <= wrong), b""
        self._game.load(first, self._saved[first])
        self._saved = {tick: saved for tick, saved in self._saved.items() if tick <= first}
        frontier = min(self._log.known)
        for tick in range(first, self.tick):  # a later rollback starts from the frontier's save
            if for_snapshot and tick == wrong:
                snapshot = self._game.snapshot()
            self._run(tick, fresh=False, save=tick == frontier != first)
        self._log.mispredicted = None
        return snapshot

    def _catch_up(self) -> None:
        """A guest that has fallen behind runs more ticks, so that the others need not slow down."""
        for number, host in self._peers.items():
            behind = host.tick + round(self._trip(number) / 2) - self.tick
            for _ in range(min(behind - self._send_interval, MAX_CATCH_UP)):
                if self._may_run():
                    self._run_new()

    def _should_skip(self) -> bool:
        # Each side sees the other late by the same delay, so half the difference is the real lead.
        peers = [peer for peer in self._peers.values() if peer.is_playing]
        for peer in peers:
            lead = (self.tick - peer.tick - peer.their_lead) / 2
            peer.lead += (min(max(lead, -self._max_lead), self._max_lead) - peer.lead) * 0.05
        if self._since_skip < SKIP_INTERVAL or all(peer.lead < 1 for peer in peers):
            return False
        for peer in peers:
            peer.lead -= 1
        self._since_skip = 0
        return True

    # Peers.

    def _admit(self, admission: Admission) -> None:
        for number, peer in self._peers.items():
            if peer.player is not None and peer.plays_from is None and peer.is_heard:
                trip = round(self._trip(number))
                if self.tick - peer.tick <= trip + self._max_lead:
                    # Far enough ahead that nobody waits for its first frame.
                    admission.seat(peer, self.tick + self.delay + trip + MAX_CATCH_UP)
        # While it is stalled, the guest that wants in may be the one that it is waiting for.
        if self._setup.channel.ready and self._may_run():
            tick = min(*self._log.known, self.tick)
            admission.admit_next(tick, self.delay, partial(self._snapshot_before, tick))

    def _snapshot_before(self, tick: int) -> bytes:
        if tick == self.tick:
            return self._game.snapshot()
        return self._roll_back(tick, for_snapshot=True)

    def _check_peers(self) -> None:
        channel, known = self._setup.channel, self._log.known
        held_up = channel.held_up() if self.stalled else []
        if held_up and self._relay.is_host:  # the other guests hear only from their host
            channel.say_held_up()
        for number, peer in list(self._peers.items()):
            ready = [tick for tick in sorted(peer.checksums) if tick < self.confirmed]
            sums = ((tick, peer.checksums.pop(tick)) for tick in ready)
            differ = [tick for tick, theirs in sums if self._checksums.get(tick, theirs) != theirs]
            peer.held_up_ticks += (number in held_up) * self._send_interval
            peer.held_up_ticks *= bool(self.stalled)
            excused = min(peer.held_up_ticks, (HELD_UP_TIMEOUTS - 1) * self._timeout_ticks)
            most = MAX_BEHIND * self._tick_rate if peer.plays_from is None else MAX_TICK_GAP
            if differ:
                reason = f"had a different game by tick {differ[0]}: a desync"
                self._drop(number, reason, desync=differ[0])
            elif self.stalled - excused > self._timeout_ticks and any(
                known[player] == min(known) for player in self._relay.sources(peer)
            ):
                self._drop(number, "stopped playing")
            elif any(end - peer.known[player] > most for player, end in self._relay.owed(peer)):
                self._drop(number, "stopped listening")

    def _drop(
        self, number: int, reason: str, *, tell: bool = True, desync: int | None = None
    ) -> None:
        if tell:
            self._send(number, f"dropped this machine, which {reason}", desync)
        peer = self._peers.pop(number)
        who = "the host" if not self._relay.is_host else "a guest"
        self.problem = f"{'a spectator' if peer.player is None else who} {printable(reason, 300)}"
        self._absent.update(self._relay.sources(peer))
        if desync is not None and self._desyncs_left:
            self._desyncs.append(desync)
            self._desyncs_left -= 1

    def _send(self, number: int, last: str | None = None, desync: int | None = None) -> None:
        peer, relay = self._peers[number], self._relay
        checked = (self.confirmed - 1) // CHECKSUM_INTERVAL * CHECKSUM_INTERVAL
        is_recent = checked in self._checksums and self.confirmed - checked < CHECKSUM_INTERVAL // 2
        check = (checked, self._checksums[checked]) if is_recent else None
        lead = min(max(self.tick - peer.tick, -1000), 1000)
        delay = self.delay if self._lockstep and relay.is_host else None
        known = self._log.known
        message = Inputs(relay.match, self.tick, lead, known, [], check, last, delay, desync)
        relay.send(number, peer, message)

    def _discard_old(self) -> None:
        needed = max(
            (tick for tick in self._saved if tick <= self.confirmed), default=self.confirmed
        )
        if self.confirmed == self.tick:
            needed = self.tick
        self._saved = {tick: saved for tick, saved in self._saved.items() if tick >= needed}
        if self._turn % CHECKSUM_INTERVAL == 0:
            owed = (p.known[n] for p in self._peers.values() for n, _ in self._relay.owed(p))
            self._log.discard_before(min([needed, *owed]) - 2)
            oldest = needed - MAX_TICK_GAP
            self._checksums = {
                tick: each for tick, each in self._checksums.items() if tick > oldest
            }
