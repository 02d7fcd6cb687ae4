"""Hosting and joining, as a game sees them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from glengine._core import side_effects
from glengine._core.validation import whole_number
from glengine._ext.vec2 import positive_number
from glengine.net.endpoint import JOINED, LEFT, Exchange, News, Status
from glengine.net.handshake import Terms
from glengine.net.messages import Messages
from glengine.net.peer import GAME, MAX_MESSAGE, MAX_UNRELIABLE
from glengine.net.transport import Notice, Port, Transport, check_text, choose, printable

MAX_GUESTS = 64


@dataclass(frozen=True)
class Joined:
    """A peer is there, and can be sent to."""

    peer: int
    name: str


@dataclass(frozen=True)
class Left:
    """A guest that could not join gets this too, with no Joined before it."""

    peer: int
    reason: str


@dataclass(frozen=True)
class Received:
    """A message, of one of the connection's classes."""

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
    """Listen for up to that many `guests`, by default on the LAN. Raises NetError or DeviceError.

    A guest needs the same `game`, `version`, classes of `messages` and join `code`. `name` is
    shown to others. A peer that is silent for `timeout` seconds is dropped.
    """
    transport, room = choose(via), whole_number(guests, "guests", 1, MAX_GUESTS)
    notice = Notice(game, name, bool(code))
    return Connection(
        transport,
        lambda: transport._listen(notice),
        room,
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
    """Start to join the host at an `address` that it or `find` gave. The rest is as for `host`."""
    transport = choose(via)
    if not isinstance(address, str):
        raise TypeError(f"address must be a string, not {address!r}")
    return Connection(
        transport,
        lambda: transport._dial(address),
        None,
        game,
        version,
        code,
        name,
        messages,
        timeout,
    )


class Connection:
    """What `host` and `join` return. Nothing that it does waits, and it is for one thread.

    A host's peers are its guests, numbered from 1, and a guest's only peer is 0, the host. It
    does its work in `receive`, and in each frame of the app that it was made in.
    """

    def __init__(
        self,
        via: Transport,
        open_port: Callable[[], Port],
        room: int | None,
        game: str,
        version: str,
        code: str,
        name: str,
        messages: Iterable[type],
        timeout: float,
    ) -> None:
        self._messages, self._is_host = Messages(messages), room is not None
        terms = Terms(
            check_text(game, "game", 1),
            check_text(version, "version"),
            self._messages.digest,
            check_text(code, "code"),
            check_text(name, "name"),
        )
        self._timeout = positive_number(timeout, "timeout")
        self._status: Status = ("opening", "", "", [])
        self._ready: dict[int, Any] = {}  # the guests that wait for the next match
        self._kept_by: side_effects.Gate | None = None
        self._exchange = side_effects.act(
            "connect", lambda: Exchange(open_port(), terms, via._now, room, self._timeout), terms
        )
        self._refresh()
        if (app := side_effects.current()) is not None:
            app.jobs.each_tick.append(self._refresh)
            if self._exchange is not None:
                app.jobs.while_paused.append(self._exchange.pump)
                app.jobs.closers.append(self._exchange.close)

    @property
    def is_host(self) -> bool:
        return self._is_host

    @property
    def state(self) -> str:
        """One of "opening", "open" and "closed". A guest is open while it has its host."""
        return self._status[0]

    @property
    def address(self) -> str:
        """The host's, for `join`. Over Bluetooth, a host has it only once it is open."""
        return self._status[1]

    @property
    def problem(self) -> str:
        """Why it closed, unless the game closed it."""
        return self._status[2]

    @property
    def peers(self) -> dict[int, str]:
        """Their names, by their numbers."""
        return {number: name for number, name, _ in self._status[3]}

    def round_trip(self, peer: int) -> float:
        """The recent seconds to a peer's game and back, or 0 if that is not known."""
        return next((trip for number, _, trip in self._status[3] if number == peer), 0.0)

    def send(self, message: object, *, to: int | None = None, reliable: bool = True) -> None:
        """Send to one peer, or to all. To one that has left, it does nothing.

        Reliable messages come in order, and are up to 1 MB. Others are up to 1,100 bytes, and may
        be lost or overtaken, but never come twice.
        """
        data, most = self._messages.encode(message), MAX_MESSAGE if reliable else MAX_UNRELIABLE
        if len(data) > most:
            raise ValueError(f"such a message is at most {most:,} bytes, not {len(data):,}")
        self._send(GAME, data, None if to is None else whole_number(to, "to"), reliable)

    def receive(self) -> list[Joined | Left | Received]:
        """All that has happened since the last call, in order."""
        self._refresh()
        events: list[Joined | Left | Received] = []
        garbled = set()
        for what, peer, data in self._take(GAME):
            if what in (JOINED, LEFT):
                events.append(
                    (Joined if what == JOINED else Left)(peer, data.decode(errors="replace"))
                )
            elif peer not in garbled:
                try:
                    events.append(Received(peer, self._messages.decode(data)))
                except ValueError:
                    garbled.add(peer)
                    self._drop(peer, "sent garbage", "got garbage")
        return events

    def kick(self, peer: int, reason: str = "") -> None:
        """End the line to one peer, and tell it why."""
        why = f": {printable(reason, 150)}" if reason else ""
        self._drop(whole_number(peer, "peer"), f"was sent away{why}", f"ended the connection{why}")

    def close(self) -> None:
        """Say goodbye, after what has been sent. A second call does nothing."""
        if self._exchange is not None:
            self._exchange.close()
        self._status = ("closed", self.address, self.problem, [])
        self._keep_with(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _refresh(self) -> bool:
        def look() -> Status:
            if self._exchange is None:
                return self._status
            self._exchange.pump()
            return self._exchange.status()

        if self.state != "closed":
            self._status = side_effects.ask("connection", look, Status, self._status)
        if self.state == "closed":
            self._keep_with(None)
        elif self._kept_by is None or self._kept_by.is_closed:
            self._keep_with(side_effects.current())
        return self.state != "closed"

    def _keep_with(self, app: side_effects.Gate | None) -> None:
        """The first app that is open when it is used keeps it alive, wherever it was made."""
        if self._exchange is not None:
            if self._kept_by is not None:
                self._kept_by.jobs.keepalives.remove(self._exchange.keep_alive)
            if app is not None:
                app.jobs.keepalives.append(self._exchange.keep_alive)
            self._kept_by = app

    def _held_up(self) -> list[int]:
        """The peers that are waiting for their window, or for a player who is."""
        exchange = self._exchange
        return side_effects.ask(
            "held up", lambda: exchange.held_up() if exchange else [], list[int], []
        )

    def _say_held_up(self) -> None:
        if self._exchange is not None:
            self._exchange.say_held_up()

    def _take(self, lane: int) -> list[News]:
        exchange = self._exchange
        return side_effects.ask(
            "news", lambda: exchange.take(lane) if exchange else [], list[News], []
        )

    def _send(self, lane: int, data: bytes, to: int | None, reliable: bool) -> None:
        if (exchange := self._exchange) is not None:
            send = partial(exchange.send, lane, data, to, reliable)
            side_effects.act("send", send, (self, data, to))

    def _drop(self, peer: int, reason: str, last_words: str) -> None:
        if self._exchange is not None:
            self._exchange.drop(peer, reason, last_words)
        self._refresh()
