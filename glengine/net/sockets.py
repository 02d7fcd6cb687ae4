"""Listening, connecting and streams on the system's sockets, for TCP and RFCOMM alike."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from glengine.net.transport import Socket

LINGER = 2  # seconds
BLUETOOTH_TIMEOUT = 20  # seconds to connect


def cause_of(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


class SocketStream:
    def __init__(self, handle: socket.socket) -> None:
        self._socket = handle
        handle.setblocking(False)
        if handle.family in (socket.AF_INET, socket.AF_INET6):
            with suppress(OSError):  # macOS refuses if the peer has gone already
                handle.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def read(self, most: int) -> bytes:
        try:
            data = self._socket.recv(most)
        except BlockingIOError:
            return b""
        if not data:
            raise ConnectionResetError
        return data

    def write(self, data: bytes) -> int:
        try:
            return self._socket.send(data)
        except BlockingIOError:
            return 0

    def close(self, rest: bytes) -> None:
        if rest:
            threading.Thread(target=self._linger, args=(rest,), name="glengine goodbye").start()
        else:
            self._socket.close()

    def _linger(self, rest: bytes) -> None:
        # To close with anything unread would reset the stream, and lose what is on its way.
        end = time.monotonic() + LINGER
        with self._socket, suppress(OSError):
            self._socket.settimeout(LINGER)
            self._socket.sendall(rest)
            self._socket.shutdown(socket.SHUT_WR)
            while time.monotonic() < end and self._socket.recv(1 << 16):
                pass


class Listener(Socket):
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        listener.listen(64)
        listener.setblocking(False)

    def accept(self) -> SocketStream | None:
        try:
            return SocketStream(self._listener.accept()[0])
        except OSError:
            return None

    def close(self) -> None:
        self._listener.close()


class Connector(Socket):
    """Runs `connect` on a thread, since even looking up a name can take seconds."""

    def __init__(self, address: str, connect: Callable[[], socket.socket]) -> None:
        self.address = address
        self._lock, self._closed = threading.Lock(), False
        self._socket: socket.socket | None = None
        threading.Thread(
            target=self._connect, args=(connect,), name="glengine connect", daemon=True
        ).start()

    def accept(self) -> SocketStream | None:
        with self._lock:
            handle, self._socket = self._socket, None
        return None if handle is None else SocketStream(handle)

    def close(self) -> None:
        self._closed = True
        if (stream := self.accept()) is not None:
            stream.close(b"")

    def _connect(self, connect: Callable[[], socket.socket]) -> None:
        try:
            handle = connect()
        except (OSError, UnicodeError) as error:
            self.problem = f"{self.address} cannot be reached: {cause_of(error)}"
            return
        with self._lock:
            self._socket = handle
        if self._closed:
            self.close()
