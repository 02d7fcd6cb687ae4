"""The line to one peer: frames on a stream, datagrams beside it, pings, and the limits."""

import struct
from collections.abc import Iterator
from typing import Any

from glengine.net.cipher import Cipher
from glengine.net.transport import Port, Stream, printable

LENGTH = struct.Struct("<I")
STAMP = struct.Struct("<d")
PING, PONG, GOODBYE, GAME, MATCH = range(5)  # the first byte of a frame or a datagram

MAX_MESSAGE = 1 << 20
MAX_UNRELIABLE = 1100  # so that it fits any path's packets
MAX_GREETING = 2048
MAX_BACKLOG = 16 << 20  # bytes that wait, each way
RATE, BURST = 2000, 10_000  # messages a second, and at once
PER_PUMP = 500  # frames
GULP = 1 << 18  # bytes
PING_EVERY = 0.25
# A ping with this stamp says that its sender is there, but cannot play on for now. An end that does
# not know it only sends it back.
HELD_UP = bytes([PING]) + STAMP.pack(-1e18)
EXCUSE = 1  # seconds for which that holds
GRACE = 6  # times the timeout, for which an end may be held up
TRUST = 3  # seconds for which an answered datagram shows that they get through


class Broken(Exception):
    """A line is over. The message completes "The peer ..."."""


class Line:
    def __init__(self, stream: Stream, port: Port, now: float) -> None:
        self.cipher: Cipher | None = None
        self.opened = self.heard = now
        self.round_trip = 0.0
        self._stream, self._port, self._target = stream, port, port.target
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._most = MAX_GREETING
        self._pinged = self._answered = self._excused = self._apologised = -1e18
        self._allowance, self._counted = float(BURST), now

    def admit(self) -> None:
        self._most = MAX_MESSAGE + 64

    def write(self, data: bytes) -> None:
        self._queue(data)
        self.flush()

    def frames(self, now: float) -> Iterator[bytes]:
        """The caller may set `cipher` between two."""
        for _ in range(PER_PUMP):
            if (data := self._next_frame()) is None:
                return
            if self.cipher is not None and (data := self.cipher.open(data)) is None:
                raise Broken("sent garbage")
            self.heard = now
            yield data

    def flush(self) -> None:
        try:
            if self._outgoing:
                del self._outgoing[: self._stream.write(bytes(self._outgoing[:GULP]))]
        except OSError:
            self._outgoing.clear()  # reading will tell, after whatever it still has

    def send(self, data: bytes, reliable: bool, now: float) -> None:
        if not reliable and now - self._answered < TRUST:
            self._throw(data)
        elif reliable or len(self._outgoing) < MAX_UNRELIABLE:
            self.write(data)

    def take_datagram(self, packet: bytes, sender: Any, now: float) -> bytes | None:
        opened = None if self.cipher is None else self.cipher.open_datagram(packet)
        if opened is None:
            return None
        if opened[1] and self._port.target is None:
            self._target = sender
        self.heard = now
        return opened[0]

    def handle(self, data: bytes, by_datagram: bool, now: float) -> bool:
        """Whether it is a message for a game or a match."""
        self._allowance = min(self._allowance + (now - self._counted) * RATE, BURST) - 1
        self._counted = now
        if self._allowance < 0:
            raise Broken(f"sent more than {RATE:,} messages a second")
        kind = data[0] if data else None
        if kind == GOODBYE:
            raise Broken(printable(data[1:].decode(errors="replace"), 200))
        if kind in (PING, PONG) and len(data) == 1 + STAMP.size:
            self._echo(data, by_datagram, now)
        elif kind not in (GAME, MATCH):
            raise Broken("sent garbage")
        return kind in (GAME, MATCH)

    def tend(self, now: float, timeout: float) -> None:
        if now - self.heard > timeout:
            raise Broken(f"was silent for {timeout:g} s")
        if len(self._outgoing) > MAX_BACKLOG:
            raise Broken("stopped taking messages")
        if now - self._pinged >= PING_EVERY:
            self._pinged, ping = now, bytes([PING]) + STAMP.pack(now)
            self._throw(ping)
            if now - self._answered >= TRUST:
                self.send(ping, False, now)
        self.flush()

    def say_held_up(self, now: float) -> None:
        if now - self._apologised >= PING_EVERY:
            self._apologised = now
            self.send(HELD_UP, False, now)

    def is_held_up(self, now: float) -> bool:
        return now - self._excused < EXCUSE

    def close(self, last_words: bytes | None = None) -> None:
        if last_words is None:
            self._outgoing.clear()
        else:
            self._queue(last_words)
        self._stream.close(bytes(self._outgoing))

    def _queue(self, data: bytes) -> None:
        if len(self._outgoing) <= MAX_BACKLOG:  # beyond that, `tend` ends the line
            sealed = data if self.cipher is None else self.cipher.seal(data)
            self._outgoing += LENGTH.pack(len(sealed)) + sealed

    def _throw(self, data: bytes) -> None:
        if self._target is not None and self.cipher is not None:
            self._port.send_datagram(self.cipher.seal_datagram(data), self._target)

    def _echo(self, data: bytes, by_datagram: bool, now: float) -> None:
        if data == HELD_UP:
            self._excused = now
        elif data[0] == PING:
            (self._throw if by_datagram else self.write)(bytes([PONG]) + data[1:])
        elif 0 <= (trip := now - STAMP.unpack_from(data, 1)[0]) < 60:
            self.round_trip += (trip - self.round_trip) * (0.2 if self.round_trip else 1)
            self._answered = now if by_datagram else self._answered

    def _next_frame(self) -> bytes | None:
        for may_read in (True, False):
            if len(self._incoming) >= LENGTH.size:
                (length,) = LENGTH.unpack_from(self._incoming)
                if length > self._most:
                    raise Broken("sent a message that is too long")
                if len(self._incoming) >= LENGTH.size + length:
                    data = bytes(self._incoming[LENGTH.size : LENGTH.size + length])
                    del self._incoming[: LENGTH.size + length]
                    return data
            try:
                self._incoming += self._stream.read(min(GULP, self._most)) if may_read else b""
            except OSError:
                raise Broken("was cut off") from None
        return None
