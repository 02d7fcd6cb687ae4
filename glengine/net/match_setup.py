"""The messages of a match, and the set-up that starts one."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from glengine.net.connection import Connection, MatchChannel
from glengine.net.endpoint import HOST
from glengine.net.transport import printable

Tick = Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]
Player = Annotated[int, msgspec.Meta(ge=0, le=3)]
Lead = Annotated[int, msgspec.Meta(ge=-1000, le=1000)]  # in ticks
Runs = list[tuple[Annotated[int, msgspec.Meta(ge=1, le=1024)], bytes]]  # of equal frames


class Ready(msgspec.Struct, tag=0, array_like=True):
    """From a guest. With no `settings` it has stopped waiting."""

    settings: str | None


class Start(msgspec.Struct, tag=1, array_like=True):
    seed: int
    player: Player
    delay: Annotated[int, msgspec.Meta(ge=0, le=30)]


class Mismatch(msgspec.Struct, tag=2, array_like=True):
    settings: str


class Inputs(msgspec.Struct, tag=3, array_like=True):
    match: int
    tick: Tick
    lead: Lead  # over the receiver, as the sender sees it
    known: list[Tick]  # how many of each player's frames the sender has
    streams: list[tuple[Player, Tick, Runs]]
    check: tuple[Tick, int] | None  # the checksum before a tick that is confirmed
    last: str | None  # why the sender is leaving


_decoder = msgspec.msgpack.Decoder(Ready | Start | Mismatch | Inputs)


class MatchSetup:
    """Waits for the players. Once it has a `start`, `players_by_peer` says who is where."""

    def __init__(
        self, connection: Connection, settings: str, players: int, delay: int, seed: int
    ) -> None:
        self.connection, self.channel, self.problem = connection, MatchChannel(connection), ""
        self.start: Start | None = None
        self.players_by_peer: dict[int, int] = {}
        self._settings, self._players, self._delay, self._seed = settings, players, delay, seed
        self._asked = False

    def gather(self) -> bool:
        """Call once a tick, until it returns True or there is a `problem`."""
        connection = self.connection
        for _, message in self.receive():
            if isinstance(message, Start) and self._asked and 0 < message.player < self._players:
                self.start, self.players_by_peer = message, {HOST: 0}
            elif isinstance(message, Mismatch) and self._asked:
                self.problem = (
                    f"the host plays {printable(message.settings, 300)}, not {self._settings}"
                )
        if self.start is None and connection.state == "closed":
            self.problem = connection.problem or "the connection was closed"
        elif connection.is_host:
            self._assign_players()
        elif connection.peers and not self._asked:
            self._asked = True
            self.send(Ready(self._settings), HOST, True)
        return self.start is not None

    def leave(self) -> None:
        if self._asked:
            self.send(Ready(None), HOST, True)

    def receive(self) -> Iterator[tuple[int, Any]]:
        ready = self.channel.ready
        for peer, data in self.channel.receive():
            try:
                message = _decoder.decode(data)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                self.channel.drop_for_garbage(peer)
                continue
            if isinstance(message, Ready):  # perhaps for the match after this one
                ready[peer] = message.settings
            else:
                yield peer, message
        for peer in [
            p for p, settings in ready.items() if not settings or p not in self.connection.peers
        ]:
            del ready[peer]

    def send(self, message: msgspec.Struct, to: int, reliable: bool) -> None:
        self.channel.send(msgspec.msgpack.encode(message), to, reliable)

    def _assign_players(self) -> None:
        ready = self.channel.ready
        for peer in [peer for peer, settings in ready.items() if settings != self._settings]:
            self.send(Mismatch(self._settings), peer, True)
            del ready[peer]
        if len(ready) >= self._players - 1:
            self.players_by_peer = {
                peer: n for n, peer in enumerate(sorted(ready)[: self._players - 1], 1)
            }
            self.start = Start(self._seed, 0, self._delay)
            for peer, player in self.players_by_peer.items():
                self.send(Start(self._seed, player, self._delay), peer, True)
                del ready[peer]
