"""Hosting and joining, as a game sees them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from glengine._core import side_effects
from glengine._core.provenance import note_received
from glengine._core.validation import whole_number
from glengine._ext.vec2 import positive_number
from glengine.net.endpoint import JOINED, LEFT, Endpoint, Event, Status
from glengine.net.handshake import GameInfo
from glengine.net.lan import choose_transport
from glengine.net.messages import Messages
from glengine.net.peer import GAME, MATCH, MAX_MESSAGE, MAX_UNRELIABLE
from glengine.net.transport import Advertisement, Socket, Transport, check_text, printable

MAX_GUESTS = 64


@dataclass(frozen=True)
class Joined:
    """A peer has connected, and you can send to it."""

    peer: int
    name: str


@dataclass(frozen=True)
class Left:
    """A peer has disconnected. A guest that could not join gets this with no Joined before it."""

    peer: int
    reason: str


@dataclass(frozen=True)
class Received:
    """A message from a peer. It is of one of the connection's `messages` classes."""

    peer: int
    message: Any


def host(
    game: str,
    *,
    via: Transport | None = None,
    version: str = "",
    code: str = "",
    name: str = "",
    messages: Iterable[type] = (),
    guests: int = 3,
    timeout: float = 10,
) -> "Connection":
    """Host a game for some `guests`, by default on the LAN. Raises NetError or DeviceError.

    A guest needs the same `game`, `version`, classes of `messages` and join `code`. `name` is
    shown to others. A peer that is silent for `timeout` seconds is dropped.
    """
    transport, max_guests = choose_transport(via), whole_number(guests, "guests", 1, MAX_GUESTS)
    advertisement = Advertisement(game, name, bool(code))
    return Connection(
        transport,
        lambda: transport._listen(advertisement),
        max_guests,
        game,
        version,
        code,
        name,
        messages,
        timeout,
    )


def join(
    game: str,
    address: str,
    *,
    via: Transport | None = None,
    version: str = "",
    code: str = "",
    name: str = "",
    messages: Iterable[type] = (),
    timeout: float = 10,
) -> "Connection":
    """Start connecting to a host's `address`, which `find` can give. Options are as for `host`."""
    transport = choose_transport(via)
    if not isinstance(address, str):
        raise TypeError(f"address must be a string, not {address!r}")
    return Connection(
        transport,
        lambda: transport._connect(address),
        None,
        game,
        version,
        code,
        name,
        messages,
        timeout,
    )


class Connection:
    """A connection, as `host` and `join` return. It never blocks. Use it on one thread.

    A host's peers are its guests, numbered from 1. A guest's only peer is 0, the host. It sends and
    receives when you call `receive`, and in each frame of the app that it was created in.
    """

    def __init__(
        self,
        via: Transport,
        open_socket: Callable[[], Socket],
        max_guests: int | None,
        game: str,
        version: str,
        code: str,
        name: str,
        messages: Iterable[type],
        timeout: float,
    ) -> None:
        self._messages, self._max_guests = Messages(messages), max_guests or 0
        terms = GameInfo(
            check_text(game, "game", 1),
            check_text(version, "version"),
            self._messages.digest,
            check_text(code, "code"),
            check_text(name, "name"),
        )
        self._timeout = positive_number(timeout, "timeout")
        self._status: Status = ("opening", "", "", [])
        self._ready: dict[int, Any] = {}  # see MatchChannel
        self._kept_by: side_effects.Gate | None = None
        self._endpoint = side_effects.act(
            "connect",
            lambda: Endpoint(open_socket(), terms, via._now, max_guests, self._timeout),
            terms,
        )
        self._refresh()
        if (app := side_effects.current()) is not None:
            app.jobs.each_tick.append(self._refresh)
            if self._endpoint is not None:
                app.jobs.while_paused.append(self._endpoint.poll)
                app.jobs.closers.append(self._endpoint.close)

    @property
    def is_host(self) -> bool:
        return self._max_guests > 0

    @property
    def state(self) -> str:
        """One of "opening", "open" and "closed". A guest is open while it has its host."""
        return self._status[0]

    @property
    def address(self) -> str:
        """The host's address or room code, for `join`. A host may not have it until it is open."""
        return self._status[1]

    @property
    def problem(self) -> str:
        """Why it closed, unless the game closed it."""
        return self._status[2]

    @property
    def peers(self) -> dict[int, str]:
        """The peers' names, by peer number."""
        return {number: name for number, name, _ in self._status[3]}

    def round_trip(self, peer: int) -> float:
        """The recent round-trip time to a peer's game, in seconds, or 0 if it is not known."""
        return next((trip for number, _, trip in self._status[3] if number == peer), 0.0)

    def send(self, message: object, *, to: int | None = None, reliable: bool = True) -> None:
        """Send to one peer, or to all. Sending to a peer that has left does nothing.

        Reliable messages arrive in order, and can be up to 1 MB. Unreliable ones can be up to
        1,100 bytes. They may be lost or reordered, but never arrive twice.
        """
        data, most = self._messages.encode(message), MAX_MESSAGE if reliable else MAX_UNRELIABLE
        if len(data) > most:
            raise ValueError(f"such a message is at most {most:,} bytes, not {len(data):,}")
        to = None if to is None else whole_number(to, "to")
        if self._endpoint is not None:
            send = partial(self._endpoint.send, GAME, data, to, reliable)
            side_effects.act("send", send, (self, data, to))

    def receive(self) -> list[Joined | Left | Received]:
        """The events since the last call, in order."""
        self._refresh()
        events: list[Joined | Left | Received] = []
        garbled = set()
        for what, peer, data in self._take(GAME):
            if what in (JOINED, LEFT):
                events.append(
                    (Joined if what == JOINED else Left)(peer, data.decode(errors="replace"))
                )
            elif peer not in garbled:
                note_received(data)
                try:
                    events.append(Received(peer, self._messages.decode(data)))
                except ValueError:
                    garbled.add(peer)
                    self._drop(peer, "sent garbage", "got garbage")
        return events

    def kick(self, peer: int, reason: str = "") -> None:
        """Disconnect one peer, and tell it why."""
        why = f": {printable(reason, 150)}" if reason else ""
        self._drop(whole_number(peer, "peer"), f"was sent away{why}", f"ended the connection{why}")

    def close(self) -> None:
        """Disconnect, after delivering what has been sent. A second call does nothing."""
        if self._endpoint is not None:
            self._endpoint.close()
        self._status = ("closed", self.address, self.problem, [])
        self._keep_with(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _refresh(self) -> bool:
        def look() -> Status:
            if self._endpoint is None:
                return self._status
            self._endpoint.poll()
            return self._endpoint.status()

        if self.state != "closed":
            self._status = side_effects.ask("connection", look, Status, self._status)
        if self.state == "closed":
            self._keep_with(None)
        elif self._kept_by is None or self._kept_by.is_closed:
            self._keep_with(side_effects.current())
        return self.state != "closed"

    def _keep_with(self, app: side_effects.Gate | None) -> None:
        """The first app that is open when it is used keeps it alive, wherever it was made."""
        if self._endpoint is not None:
            if self._kept_by is not None:
                self._kept_by.jobs.keepalives.remove(self._endpoint.keep_alive)
            if app is not None:
                app.jobs.keepalives.append(self._endpoint.keep_alive)
            self._kept_by = app

    def _held_up(self) -> list[int]:
        """The peers that are waiting for their window, or for a player who is."""
        endpoint = self._endpoint
        return side_effects.ask(
            "held up", lambda: endpoint.held_up() if endpoint else [], list[int], []
        )

    def _say_held_up(self) -> None:
        if self._endpoint is not None:
            self._endpoint.say_held_up()

    def _take(self, channel: int) -> list[Event]:
        endpoint = self._endpoint
        return side_effects.ask(
            "news", lambda: endpoint.take(channel) if endpoint else [], list[Event], []
        )

    def _drop(self, peer: int, reason: str, goodbye: str) -> None:
        if self._endpoint is not None:
            self._endpoint.drop(peer, reason, goodbye)
        self._refresh()


class MatchChannel:
    """The part of a connection that a match uses. The game's `receive` never sees its messages."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.timeout = connection, connection._timeout
        self.max_guests = connection._max_guests  # 0 on a guest
        # The request of each guest that waits for a match. It outlasts this match.
        self.ready = connection._ready

    def receive(self) -> list[tuple[int, bytes]]:
        """Each message with the peer that sent it."""
        self.connection._refresh()
        return [(peer, data) for _, peer, data in self.connection._take(MATCH)]

    def send(self, data: bytes, to: int, reliable: bool) -> None:
        """Between ticks, so that there is no rollback to guard against."""
        app, endpoint = side_effects.current(), self.connection._endpoint
        if endpoint is not None and not (app and app.replaying):
            endpoint.send(MATCH, data, to, reliable)

    def drop_for_garbage(self, peer: int) -> None:
        self.connection._drop(peer, "sent garbage", "got garbage")

    def held_up(self) -> list[int]:
        return self.connection._held_up()

    def say_held_up(self) -> None:
        self.connection._say_held_up()
