"""The connection to one peer: frames on a stream, datagrams beside it, pings and rate limits."""

import struct
from collections.abc import Iterator
from typing import Any

from glengine.net.cipher import Cipher
from glengine.net.transport import Socket, Stream, printable

LENGTH = struct.Struct("<I")
TIMESTAMP = struct.Struct("<d")
PING, PONG, GOODBYE, GAME, MATCH = range(5)  # the first byte of a frame or a datagram

MAX_MESSAGE = 1 << 20
MAX_UNRELIABLE = 1100  # so that it fits any path's packets
MAX_HANDSHAKE_FRAME = 2048
MAX_BACKLOG = 16 << 20  # bytes that wait, each way
RATE, BURST = 2000, 10_000  # messages a second, and at once
FRAMES_PER_POLL = 500  # frames
MAX_TRANSFER = 1 << 18  # bytes in one read or write
PING_INTERVAL = 0.25
# A ping with this stamp says that its sender is there, but cannot play on for now. An end that does
# not know it only sends it back.
HELD_UP = bytes([PING]) + TIMESTAMP.pack(-1e18)
HELD_UP_SECONDS = 1  # seconds for which that holds
HELD_UP_TIMEOUTS = 6  # times the timeout, for which an end may be held up
DATAGRAM_TIMEOUT = 3  # seconds for which an answered datagram shows that they get through


class Disconnected(Exception):
    """The connection to a peer has ended. The message completes "The peer ..."."""


class Peer:
    def __init__(self, stream: Stream, socket: Socket, now: float) -> None:
        self.cipher: Cipher | None = None
        self.created = self.last_received = now
        self.round_trip, self.secret = 0.0, socket.secret_of(stream)
        self._stream, self._socket, self._target = stream, socket, socket.target
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._max_frame = MAX_HANDSHAKE_FRAME
        self._last_ping = self._last_datagram_pong = self._last_held_up = (
            self._last_held_up_sent
        ) = -1e18
        self._tokens, self._last_refill = float(BURST), now  # a token bucket

    def admit(self) -> None:
        """The handshake is over, so it may send whole messages."""
        self._max_frame = MAX_MESSAGE + 64

    def write(self, data: bytes) -> None:
        self._queue(data)
        self.flush()

    def frames(self, now: float) -> Iterator[bytes]:
        """The caller may set `cipher` between two."""
        for _ in range(FRAMES_PER_POLL):
            if (data := self._next_frame()) is None:
                return
            if self.cipher is not None and (data := self.cipher.decrypt(data)) is None:
                raise Disconnected("sent garbage")
            self.last_received = now
            yield data

    def flush(self) -> None:
        try:
            if self._outgoing:
                del self._outgoing[: self._stream.write(bytes(self._outgoing[:MAX_TRANSFER]))]
        except OSError:
            self._outgoing.clear()  # reading will tell, after whatever it still has

    def send(self, data: bytes, reliable: bool, now: float) -> None:
        if not reliable and now - self._last_datagram_pong < DATAGRAM_TIMEOUT:
            self._send_datagram(data)
        elif reliable or len(self._outgoing) < MAX_UNRELIABLE:
            self.write(data)

    def receive_datagram(self, packet: bytes, sender: Any, now: float) -> bytes | None:
        decrypted = None if self.cipher is None else self.cipher.decrypt_datagram(packet)
        if decrypted is None:
            return None
        data, is_newest = decrypted
        if is_newest and self._socket.target is None:
            self._target = sender
        self.last_received = now
        return data

    def handle(self, data: bytes, by_datagram: bool, now: float) -> bool:
        """Whether it is a message for a game or a match."""
        self._tokens = min(self._tokens + (now - self._last_refill) * RATE, BURST) - 1
        self._last_refill = now
        if self._tokens < 0:
            raise Disconnected(f"sent more than {RATE:,} messages a second")
        kind = data[0] if data else None
        if kind == GOODBYE:
            raise Disconnected(printable(data[1:].decode(errors="replace"), 200))
        if kind in (PING, PONG) and len(data) == 1 + TIMESTAMP.size:
            self._handle_ping(data, by_datagram, now)
        elif kind not in (GAME, MATCH):
            raise Disconnected("sent garbage")
        return kind in (GAME, MATCH)

    def maintain(self, now: float, timeout: float) -> None:
        """Check for a time-out, ping, and flush."""
        if now - self.last_received > timeout:
            raise Disconnected(f"was silent for {timeout:g} s")
        if len(self._outgoing) > MAX_BACKLOG:
            raise Disconnected("stopped taking messages")
        if now - self._last_ping >= PING_INTERVAL:
            self._last_ping, ping = now, bytes([PING]) + TIMESTAMP.pack(now)
            self._send_datagram(ping)
            if now - self._last_datagram_pong >= DATAGRAM_TIMEOUT:
                self.send(ping, False, now)
        self.flush()

    def say_held_up(self, now: float) -> None:
        if now - self._last_held_up_sent >= PING_INTERVAL:
            self._last_held_up_sent = now
            self.send(HELD_UP, False, now)

    def is_held_up(self, now: float) -> bool:
        return now - self._last_held_up < HELD_UP_SECONDS

    def close(self, goodbye: bytes | None = None) -> None:
        if goodbye is None:
            self._outgoing.clear()
        else:
            self._queue(goodbye)
        self._stream.close(bytes(self._outgoing))

    def _queue(self, data: bytes) -> None:
        if len(self._outgoing) <= MAX_BACKLOG:  # beyond that, `maintain` disconnects it
            encrypted = data if self.cipher is None else self.cipher.encrypt(data)
            self._outgoing += LENGTH.pack(len(encrypted)) + encrypted

    def _send_datagram(self, data: bytes) -> None:
        if self._target is not None and self.cipher is not None:
            self._socket.send_datagram(self.cipher.encrypt_datagram(data), self._target)

    def _handle_ping(self, data: bytes, by_datagram: bool, now: float) -> None:
        if data == HELD_UP:
            self._last_held_up = now
        elif data[0] == PING:
            (self._send_datagram if by_datagram else self.write)(bytes([PONG]) + data[1:])
        elif 0 <= (trip := now - TIMESTAMP.unpack_from(data, 1)[0]) < 60:
            self.round_trip += (trip - self.round_trip) * (0.2 if self.round_trip else 1)
            self._last_datagram_pong = now if by_datagram else self._last_datagram_pong

    def _next_frame(self) -> bytes | None:
        for may_read in (True, False):
            if len(self._incoming) >= LENGTH.size:
                (length,) = LENGTH.unpack_from(self._incoming)
                if length > self._max_frame:
                    raise Disconnected("sent a message that is too long")
                if len(self._incoming) >= LENGTH.size + length:
                    data = bytes(self._incoming[LENGTH.size : LENGTH.size + length])
                    del self._incoming[: LENGTH.size + length]
                    return data
            try:
                self._incoming += (
                    self._stream.read(min(MAX_TRANSFER, self._max_frame)) if may_read else b""
                )
            except OSError:
                raise Disconnected("was cut off") from None
        return None
