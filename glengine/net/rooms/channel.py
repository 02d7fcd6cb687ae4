"""A stream and datagrams to one peer, over the path that ICE found.

QUIC makes the stream reliable. Its certificate proves nothing: `Peer` encrypts all that it sends,
under keys that depend on the room code. The game's thread reads and writes buffers, and `run`
serves them on the network's thread.
"""

import asyncio
import datetime
import ssl
import struct
import threading
from collections import deque
from contextlib import suppress

from aioice import Connection
from aioquic.buffer import Buffer
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.connection import QuicConnection
from aioquic.quic.events import ConnectionTerminated, StreamDataReceived
from aioquic.quic.packet import pull_quic_header
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from glengine.net.sockets import LINGER

DATAGRAM = b"\x80"  # starts a packet that is neither STUN nor QUIC (RFC 9443)
PATH = ("0.0.0.0", 0)  # QUIC's name for the one path
GUEST_STREAMS, HOST_STREAMS = (2, 6), (3, 7)  # one-way, for data and for receipts
# aioquic buffers without limit, so each end sends receipts for what its game has read.
RECEIPT = struct.Struct("<I")
WINDOW = 1 << 19  # bytes that may be unread
MAX_DATAGRAMS = 256  # that wait, each way
KEEPALIVE = 5  # seconds
CONNECTION_ID_SIZE = 8


class Channel:
    """A `Stream`. Make it on the network's thread."""

    def __init__(self, path: Connection, secret: bytes, *, is_host: bool) -> None:
        self.secret = secret
        self.datagrams = deque[bytes](maxlen=MAX_DATAGRAMS)  # that have come
        self._path, self._loop, self._wake = path, asyncio.get_running_loop(), asyncio.Event()
        self._ours, self._theirs = (GUEST_STREAMS, HOST_STREAMS)[:: -1 if is_host else 1]
        self._quic = None if is_host else _client(self._loop.time())
        self._lock = threading.Lock()
        self._incoming, self._outgoing, self._receipts = bytearray(), bytearray(), bytearray()
        self._outgoing_datagrams = deque[bytes](maxlen=MAX_DATAGRAMS)
        self._credit, self._unreceipted = WINDOW, 0
        self._is_closing = self._has_said_goodbye = self._is_over = False
        self._stopped = threading.Event()

    def read(self, most: int) -> bytes:
        was_over = self._is_over
        with self._lock:
            data = bytes(self._incoming[:most])
            del self._incoming[:most]
            self._unreceipted += len(data)
        if was_over and not data:
            raise ConnectionResetError
        if self._unreceipted >= WINDOW // 4:
            self._notify()
        return data

    def write(self, data: bytes) -> int:
        if self._is_over:
            raise ConnectionResetError
        with self._lock:
            taken = data[: max(WINDOW - len(self._outgoing), 0)]
            self._outgoing += taken
        self._notify()
        return len(taken)

    def send_datagram(self, data: bytes) -> None:
        self._outgoing_datagrams.append(DATAGRAM + data)
        self._notify()

    def close(self, rest: bytes) -> None:
        with self._lock:
            self._outgoing += rest
            self._is_closing = True
        self._notify()
        self._loop.call_soon_threadsafe(self._loop.call_later, LINGER, self._end)
        if rest:  # the network's thread does not keep the process alive
            with suppress(RuntimeError):  # Python is shutting down already
                wait = self._stopped.wait
                threading.Thread(target=wait, args=(LINGER,), name="glengine goodbye").start()

    async def run(self) -> None:
        """Until either end closes it, or the path is lost."""
        tasks = [asyncio.create_task(job) for job in (self._receive(), self._keep_alive())]
        try:
            while not self._is_over:
                self._wake.clear()
                await self._transmit()
                due = self._quic.get_timer() if self._quic else None
                try:
                    async with asyncio.timeout_at(due):
                        await self._wake.wait()
                except TimeoutError:
                    if self._quic and due is not None and self._quic.get_timer() is not None:
                        self._quic.handle_timer(max(self._loop.time(), due))
                        self._handle_events(self._quic)
            if self._quic is not None:
                self._quic.close()
                await self._send_packets(self._quic)
        except ConnectionError:
            pass
        finally:
            self._is_over = True
            for task in tasks:
                task.cancel()
            await self._path.close()  # which frees its place on the relay
            self._stopped.set()

    def _notify(self) -> None:
        self._loop.call_soon_threadsafe(self._wake.set)

    def _end(self) -> None:
        self._is_over = True
        self._wake.set()

    async def _transmit(self) -> None:
        while self._outgoing_datagrams:
            await self._path.send(self._outgoing_datagrams.popleft())
        if (quic := self._quic) is None:
            return
        with self._lock:
            data = bytes(self._outgoing[: self._credit])
            del self._outgoing[: len(data)]
            is_last = self._is_closing and not self._outgoing
            receipt = self._unreceipted if self._unreceipted >= WINDOW // 4 else 0
            self._unreceipted -= receipt
        self._credit -= len(data)
        if (data or is_last) and not self._has_said_goodbye:
            quic.send_stream_data(self._ours[0], data, end_stream=is_last)
            self._has_said_goodbye = is_last
        if receipt:
            quic.send_stream_data(self._ours[1], RECEIPT.pack(receipt))
        await self._send_packets(quic)

    async def _send_packets(self, quic: QuicConnection) -> None:
        for packet, _ in quic.datagrams_to_send(self._loop.time()):
            await self._path.send(packet)

    async def _keep_alive(self) -> None:
        """QUIC does not see the datagrams, and would take a match for idle."""
        while True:
            await asyncio.sleep(KEEPALIVE)
            if self._quic is not None:
                self._quic.send_ping(0)
                self._wake.set()

    async def _receive(self) -> None:
        try:
            while True:
                packet = await self._path.recv()
                if packet.startswith(DATAGRAM):
                    self.datagrams.append(packet[1:])
                elif (quic := self._quic or _server(packet)) is not None:
                    self._quic = quic
                    quic.receive_datagram(packet, PATH, self._loop.time())
                    self._handle_events(quic)
                    self._wake.set()
        except ConnectionError:
            pass
        finally:
            self._end()

    def _handle_events(self, quic: QuicConnection) -> None:
        while (event := quic.next_event()) is not None:
            if isinstance(event, ConnectionTerminated):
                self._end()
            elif isinstance(event, StreamDataReceived) and not self._is_over:
                self._take(event)

    def _take(self, event: StreamDataReceived) -> None:
        if event.stream_id == self._theirs[0]:
            with self._lock:
                self._incoming += event.data
        elif event.stream_id == self._theirs[1]:
            self._receipts += event.data
            while len(self._receipts) >= RECEIPT.size:
                self._credit += RECEIPT.unpack_from(self._receipts)[0]
                del self._receipts[: RECEIPT.size]
        is_abuse = event.stream_id not in self._theirs or len(self._incoming) > WINDOW
        if event.end_stream or is_abuse or self._credit > WINDOW:
            self._end()


def _configuration(*, is_client: bool) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=["glengine"],
        connection_id_length=CONNECTION_ID_SIZE,
        is_client=is_client,
        verify_mode=ssl.CERT_NONE,
    )


def _client(now: float) -> QuicConnection:
    quic = QuicConnection(configuration=_configuration(is_client=True))
    quic.connect(PATH, now)
    return quic


def _server(first_packet: bytes) -> QuicConnection | None:
    try:
        header = pull_quic_header(Buffer(data=first_packet), CONNECTION_ID_SIZE)
    except ValueError:
        return None
    configuration, key = _configuration(is_client=False), Ed25519PrivateKey.generate()
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "glengine")])
    dates = datetime.datetime(2000, 1, 1), datetime.datetime(2100, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    configuration.certificate, configuration.private_key = builder.sign(key, None), key
    return QuicConnection(
        configuration=configuration, original_destination_connection_id=header.destination_cid
    )
