"""One machine's end of a connection: its handshakes, its peers and the events from them."""

import os
from collections import Counter
from collections.abc import Callable

from glengine.net.handshake import (
    GameInfo,
    GuestHandshake,
    Handshake,
    HostHandshake,
    Refusal,
    Refused,
    pack,
)
from glengine.net.peer import (
    GAME,
    GOODBYE,
    HELD_UP_TIMEOUTS,
    MATCH,
    MAX_BACKLOG,
    Disconnected,
    Peer,
)
from glengine.net.transport import Socket

HOST = 0  # a guest's number for its one peer
JOINED, LEFT, MESSAGE = range(3)
MAX_HANDSHAKES = 32  # in progress at once
ACCEPTS_PER_POLL = 16
HANDSHAKE_TIMEOUT = 10  # seconds
GUESSES, GUESS_RATE = 5, 1  # wrong join codes at once, and a second
MESSAGE_OVERHEAD = 256  # bytes that a waiting message is taken to cost, beyond its own
MAX_EVENTS = 100_000

Event = tuple[int, int, bytes]  # what, the peer, and its name, the reason or the message
Status = tuple[str, str, str, list[tuple[int, str, float]]]  # state, address, problem and peers


class Endpoint:
    """`max_guests` is how many guests a host takes, and None for a guest."""

    def __init__(
        self,
        socket: Socket,
        info: GameInfo,
        clock: Callable[[], float],
        max_guests: int | None,
        timeout: float,
    ) -> None:
        self.socket, self.closed, self.problem = socket, False, ""
        self._info, self._clock, self._max_guests, self._timeout = info, clock, max_guests, timeout
        self._handshakes: list[Handshake] = []
        self._peers: dict[int, Peer] = {}
        self._names: dict[int, str] = {}
        self._events: dict[int, list[Event]] = {GAME: [], MATCH: []}
        self._backlog: Counter[tuple[int, int]] = Counter()  # by channel and peer
        self._last_number, self._process = 0, os.getpid()
        self._guesses, self._last_poll = float(GUESSES), clock()

    def status(self) -> Status:
        is_open = self.socket.address if self._max_guests else self._peers
        state = "closed" if self.closed else "open" if is_open else "opening"
        peers = [(n, self._names[n], round(peer.round_trip, 3)) for n, peer in self._peers.items()]
        return state, self.socket.address, self.problem, peers

    def take(self, channel: int) -> list[Event]:
        events, self._events[channel] = self._events[channel], []
        for key in [key for key in self._backlog if key[0] == channel]:
            del self._backlog[key]
        return events

    def send(self, channel: int, data: bytes, to: int | None, reliable: bool) -> None:
        for number, peer in self._peers.items() if self._is_open() else ():
            if to in (None, number):
                peer.send(bytes([channel]) + data, reliable, self._clock())

    def drop(self, number: int, reason: str, goodbye: str | None) -> None:
        """Both complete "The host ..." or "The guest ..."."""
        if not self._is_open() or (peer := self._peers.pop(number, None)) is None:
            return
        del self._names[number]
        peer.close(None if goodbye is None else bytes([GOODBYE]) + goodbye.encode())
        if self._max_guests is None:
            self._fail(f"the host {reason}")
        else:
            self._add_event(LEFT, number, f"the guest {reason}")

    def keep_alive(self, waited: float) -> None:
        """In place of `poll`, once the game has been held up for that many seconds."""
        if waited < HELD_UP_TIMEOUTS * self._timeout and self.poll():
            self.say_held_up()

    def say_held_up(self) -> None:
        if self._is_open():
            for peer in self._peers.values():
                peer.say_held_up(self._clock())

    def held_up(self) -> list[int]:
        """The peers that have just said so."""
        return [number for number, peer in self._peers.items() if peer.is_held_up(self._clock())]

    def close(self) -> None:
        if self._is_open():
            self.closed = True
            for peer in self._peers.values():
                peer.close(bytes([GOODBYE]) + b"left")
            for handshake in self._handshakes:
                handshake.peer.close()
            self._peers, self._handshakes = {}, []
            self.socket.close()

    def poll(self) -> bool:
        """Do what can be done at once. Returns whether it is still open."""
        if not self._is_open():
            return False
        now = self._clock()
        self._guesses = min(self._guesses + (now - self._last_poll) * GUESS_RATE, GUESSES)
        self._last_poll = now
        self._accept(now)
        for handshake in list(self._handshakes):
            self._advance_handshake(handshake, now)
        if not self.closed:
            self._receive_datagrams(now)
        for number, peer in list(self._peers.items()):
            try:
                for data in peer.frames(now):
                    self._deliver(number, data, False, now)
                peer.maintain(now, self._timeout)
            except Disconnected as error:
                self.drop(number, str(error), None)
        is_empty = not (self._peers or self._handshakes)
        problem = self.socket.problem or (self.socket.last_problem if is_empty else "")
        if problem and not self.closed:
            self._fail(problem)
        return not self.closed

    def _is_open(self) -> bool:
        """A forked child shares the sockets and keys: anything it sent would corrupt the stream."""
        if not self.closed and self._process != os.getpid():
            self.problem = "the connection belongs to the process that this one was forked from"
            self.closed, self._peers, self._handshakes = True, {}, []
        return not self.closed

    def _fail(self, problem: str) -> None:
        self.problem = problem
        for number in self._peers or ([] if self._max_guests else [HOST]):
            self._add_event(LEFT, number, problem)
        self.close()

    def _add_event(self, what: int, number: int, text: str) -> None:
        self._events[GAME].append((what, number, text.encode()))

    def _accept(self, now: float) -> None:
        for _ in range(ACCEPTS_PER_POLL):
            if (stream := self.socket.accept()) is None:
                return
            peer = Peer(stream, self.socket, now)
            self._handshakes.append(
                (HostHandshake if self._max_guests else GuestHandshake)(peer, self._info)
            )
            if len(self._handshakes) > MAX_HANDSHAKES:  # one that has said nothing goes first
                evicted = min(
                    self._handshakes, key=lambda handshake: handshake.peer.cipher is not None
                )
                self._handshakes.remove(evicted)
                evicted.peer.close()

    def _advance_handshake(self, handshake: Handshake, now: float) -> None:
        try:
            frames = handshake.peer.frames(now)
            while handshake.name is None and (data := next(frames, None)) is not None:
                handshake.handle_frame(data)
            if isinstance(handshake, HostHandshake) and handshake.guess and self._guesses >= 1:
                self._guesses -= 1  # until it proves right
                handshake.allow_guess()
            handshake.peer.flush()
            if handshake.name is not None:
                self._admit(handshake, handshake.name)
            elif now - handshake.peer.created > HANDSHAKE_TIMEOUT:
                raise Disconnected(f"did not answer in {HANDSHAKE_TIMEOUT} s")
        except Disconnected as error:
            self._handshakes.remove(handshake)
            if isinstance(error, Refused):
                handshake.peer.write(pack(Refusal(str(error))))
            handshake.peer.close()
            if self._max_guests is None:
                self._fail(f"the host {error}")

    def _admit(self, handshake: Handshake, name: str) -> None:
        if isinstance(handshake, HostHandshake):
            if handshake.guessed_right():
                self._guesses += 1
            elif self._info.code:
                raise Refused("the join code is wrong")
            is_overloaded = (
                len(self._events[GAME]) > MAX_EVENTS or self._backlog.total() > 4 * MAX_BACKLOG
            )
            if len(self._peers) == self._max_guests or is_overloaded:
                raise Refused("the game is full")
            handshake.welcome()
            self._last_number += 1
        self._handshakes.remove(handshake)
        handshake.peer.admit()
        self._peers[self._last_number], self._names[self._last_number] = handshake.peer, name
        self._add_event(JOINED, self._last_number, name)

    def _receive_datagrams(self, now: float) -> None:
        for packet, sender in self.socket.datagrams():
            for number, peer in list(self._peers.items()):
                if peer.cipher is not None and packet.startswith(peer.cipher.token):
                    try:
                        if (data := peer.receive_datagram(packet, sender, now)) is not None:
                            self._deliver(number, data, True, now)
                    except Disconnected as error:
                        self.drop(number, str(error), None)
            if self.closed:
                return

    def _deliver(self, number: int, data: bytes, by_datagram: bool, now: float) -> None:
        if self._peers[number].handle(data, by_datagram, now):
            key = data[0], number
            self._backlog[key] += len(data) + MESSAGE_OVERHEAD
            if self._backlog[key] > MAX_BACKLOG:
                raise Disconnected("sent more than the game took")
            self._events[data[0]].append((MESSAGE, number, data[1:]))
