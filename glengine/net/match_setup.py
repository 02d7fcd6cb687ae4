"""Gathers the machines of a match, and lets latecomers in with a snapshot."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from glengine.net.connection import Connection, MatchChannel
from glengine.net.endpoint import HOST
from glengine.net.match_messages import (
    Declined,
    Inputs,
    Mismatch,
    Ready,
    SnapshotPart,
    Start,
    decoder,
)
from glengine.net.transport import printable

MAX_SNAPSHOT, MAX_DEFLATED = 256 << 20, 12 << 20  # bytes
PART = 1 << 18


@dataclass(frozen=True)
class Terms:
    """What `play_online` was asked for. The machines' `settings` must be equal."""

    settings: str
    players: int
    min_players: int
    delay: int
    lockstep: bool
    late_join: bool
    watches: bool


class MatchSetup:
    """Waits for the players. Once it has a `start`, `players_by_peer` says who is where."""

    def __init__(self, connection: Connection, terms: Terms, seed: int) -> None:
        self.connection, self.channel, self.problem = connection, MatchChannel(connection), ""
        self.terms, self._seed = terms, seed
        self.start: Start | None = None
        self.players_by_peer: dict[int, int] = {}
        self.snapshot = b""  # for a guest that joins late
        self._parts, self._asked = bytearray(), False

    def gather(self) -> bool:
        """Call once a tick, until it returns True or there is a `problem`."""
        connection = self.connection
        for _, message in self.receive():
            if self._asked and self.start is None:
                self._hear_host(message)
        if self.start is None and connection.state == "closed":
            self.problem = connection.problem or "the connection was closed"
        elif connection.is_host:
            self._assign_players()
        elif connection.peers and not self._asked:
            self._asked = True
            self.send(Ready(self.terms.settings, self.terms.watches), HOST, True)
        return self.start is not None

    def leave(self) -> None:
        if self._asked:
            self.send(Ready(None), HOST, True)

    def receive(self) -> Iterator[tuple[int, Any]]:
        ready = self.channel.ready
        for peer, data in self.channel.receive():
            try:
                message = decoder.decode(data)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                self.channel.drop_for_garbage(peer)
                continue
            if isinstance(message, Ready):  # perhaps for the match after this one
                ready[peer] = message
            else:
                yield peer, message
        for peer in [p for p in ready if not ready[p].settings or p not in self.connection.peers]:
            del ready[peer]

    def send(self, message: msgspec.Struct, to: int, reliable: bool) -> None:
        self.channel.send(msgspec.msgpack.encode(message), to, reliable)

    def waiting(self) -> dict[int, Ready]:
        """The guests that want this match. The others are told what it is."""
        ready, settings = self.channel.ready, self.terms.settings
        for peer in sorted(ready):
            if ready[peer].settings != settings:
                self._answer(peer, Mismatch(settings))
        return dict(sorted(ready.items()))

    def say_goodbye(self, reason: str) -> None:
        """For a latecomer that cannot begin. The reason completes "A guest ..."."""
        assert self.start is not None
        tick, known = self.start.tick or 0, [0] * self.terms.players
        self.send(Inputs(self.start.match, tick, 0, known, [], None, reason), HOST, True)

    def decline_spectators(self) -> None:
        for peer in [peer for peer, ready in self.channel.ready.items() if ready.watches]:
            self.decline(peer, "takes no spectators, since it did not pass late_join=True")

    def decline(self, peer: int, reason: str) -> None:
        """The reason completes "The host ..."."""
        self._answer(peer, Declined(reason))

    def admit(self, peer: int, start: Start, snapshot: bytes) -> bool:
        """False if the snapshot is too large."""
        data = b"" if len(snapshot) > MAX_SNAPSHOT else zlib.compress(snapshot, 1)
        if not 0 < len(data) <= MAX_DEFLATED:
            limits = f"{MAX_SNAPSHOT >> 20} MB, or {MAX_DEFLATED >> 20} MB compressed"
            self.decline(peer, f"has a world that is too large to send: the limit is {limits}")
            return False
        for at in range(0, len(data), PART):
            self.send(SnapshotPart(data[at : at + PART]), peer, True)
        self._answer(peer, start)
        return True

    def _answer(self, peer: int, message: msgspec.Struct) -> None:
        self.send(message, peer, True)
        del self.channel.ready[peer]

    def _hear_host(self, message: object) -> None:
        match message:
            case Mismatch(settings):
                theirs = printable(settings, 300)
                self.problem = f"the host plays {theirs}, not {self.terms.settings}"
            case Declined(reason):
                self.problem = f"the host {printable(reason, 200)}"
            case SnapshotPart(data) if len(self._parts) + len(data) <= MAX_DEFLATED:
                self._parts += data
            case SnapshotPart():
                self.problem = "the host sent a snapshot that is too large"
            case Start(player=player, tick=tick) if not self.problem:
                is_spectator = player is None and tick is not None and self.terms.watches
                if not (is_spectator or 0 < (player or 0) < self.terms.players):
                    self.problem = "the host offered a seat that is not there"
                elif tick is None or self._inflate():
                    self.start, self.players_by_peer = message, {HOST: 0}

    def _inflate(self) -> bool:
        inflater = zlib.decompressobj()
        try:
            self.snapshot = inflater.decompress(self._parts, MAX_SNAPSHOT)
        except zlib.error:
            self.snapshot = b""
        self._parts.clear()
        if not inflater.eof:
            self.problem = "the host sent a snapshot that is corrupt or too large"
        return inflater.eof

    def _assign_players(self) -> None:
        guests = [peer for peer, ready in self.waiting().items() if not ready.watches]
        if len(guests) >= self.terms.min_players - 1:
            seated = guests[: self.terms.players - 1]
            self.players_by_peer = {peer: player for player, peer in enumerate(seated, 1)}
            self.start = Start(self._seed, 0, self.terms.delay)
            for peer, player in self.players_by_peer.items():
                self._answer(peer, Start(self._seed, player, self.terms.delay))
