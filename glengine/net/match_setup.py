"""What the machines of a match say to each other, and how they start one."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from glengine.net.connection import Connection
from glengine.net.endpoint import HOST
from glengine.net.peer import MATCH
from glengine.net.transport import printable

Tick = Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]
Player = Annotated[int, msgspec.Meta(ge=0, le=3)]
Runs = list[tuple[Annotated[int, msgspec.Meta(ge=1, le=1024)], bytes]]  # of equal frames


class Ready(msgspec.Struct, tag=0, array_like=True):
    """From a guest. With no `terms` it has stopped waiting."""

    terms: str | None


class Start(msgspec.Struct, tag=1, array_like=True):
    seed: int
    player: Player
    delay: Annotated[int, msgspec.Meta(ge=0, le=30)]


class Unfit(msgspec.Struct, tag=2, array_like=True):
    terms: str


class Inputs(msgspec.Struct, tag=3, array_like=True):
    match: int
    tick: Tick
    lead: Annotated[
        int, msgspec.Meta(ge=-1000, le=1000)
    ]  # over the receiver, as the sender sees it
    known: list[Tick]  # how many of each player's frames the sender has
    streams: list[tuple[Player, Tick, Runs]]
    check: tuple[Tick, int] | None  # the checksum before a tick that is certain
    last: str | None  # why the sender is leaving


_decoder = msgspec.msgpack.Decoder(Ready | Start | Unfit | Inputs)


class Muster:
    """Once there is a `start`, `seats` has the player behind each peer."""

    def __init__(
        self, connection: Connection, terms: str, players: int, delay: int, seed: int
    ) -> None:
        self.connection, self.problem = connection, ""
        self.start: Start | None = None
        self.seats: dict[int, int] = {}
        self._terms, self._players, self._delay, self._seed = terms, players, delay, seed
        self._asked = False

    def gather(self) -> bool:
        """Call once a tick, until it returns True or there is a `problem`."""
        connection = self.connection
        for _, message in self.receive():
            if isinstance(message, Start) and self._asked and 0 < message.player < self._players:
                self.start, self.seats = message, {HOST: 0}
            elif isinstance(message, Unfit) and self._asked:
                self.problem = f"the host plays {printable(message.terms, 300)}, not {self._terms}"
        if self.start is None and connection.state == "closed":
            self.problem = connection.problem or "the connection was closed"
        elif connection.is_host:
            self._seat()
        elif connection.peers and not self._asked:
            self._asked = True
            self.send(Ready(self._terms), HOST, True)
        return self.start is not None

    def leave(self) -> None:
        if self._asked:
            self.send(Ready(None), HOST, True)

    def receive(self) -> Iterator[tuple[int, Any]]:
        connection = self.connection
        connection._refresh()
        for _, peer, data in connection._take(MATCH):
            try:
                message = _decoder.decode(data)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                connection._drop(peer, "sent garbage", "got garbage")
                continue
            if isinstance(message, Ready):  # perhaps for the match after this one
                connection._ready[peer] = message.terms
            else:
                yield peer, message
        ready = connection._ready.items()
        connection._ready = {p: terms for p, terms in ready if terms and p in connection.peers}

    def send(self, message: msgspec.Struct, to: int, reliable: bool) -> None:
        self.connection._send(MATCH, msgspec.msgpack.encode(message), to, reliable)

    def _seat(self) -> None:
        ready = self.connection._ready
        for peer in [peer for peer, terms in ready.items() if terms != self._terms]:
            self.send(Unfit(self._terms), peer, True)
            del ready[peer]
        if len(ready) >= self._players - 1:
            self.seats = {peer: n for n, peer in enumerate(sorted(ready)[: self._players - 1], 1)}
            self.start = Start(self._seed, 0, self._delay)
            for peer, player in self.seats.items():
                self.send(Start(self._seed, player, self._delay), peer, True)
                del ready[peer]
