"""A simulated network inside one process, with delay and packet loss."""

import heapq
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from glengine._core.validation import check_range
from glengine._ext.core.rng import Random
from glengine._ext.vec2 import non_negative_number
from glengine.net.transport import Advertisement, Scanner, Socket, Stream, Transport

WINDOW = 1 << 18  # bytes of a stream that can be on their way
RETRANSMIT_DELAY = 0.2  # seconds that a loss costs a stream, beyond a round trip
TCP_HEADERS, UDP_HEADERS = 52, 28


class Link(Transport):
    """A simulated network, for tests. Give the same one to `host` and `join`.

    Each way, a packet takes `delay` seconds, plus or minus up to `jitter`. `loss`, `duplication`
    and `reordering` are probabilities from 0 to 1, and only delay a reliable message. You can
    assign all five. If you supply the `clock`, the same `seed` gives the same run.
    """

    def __init__(
        self,
        *,
        delay: float = 0,
        jitter: float = 0,
        loss: float = 0,
        duplication: float = 0,
        reordering: float = 0,
        seed: int = 0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.delay = non_negative_number(delay, "delay")
        self.jitter = non_negative_number(jitter, "jitter")
        self.loss, self.duplication = (
            check_range(loss, "loss", 0, 1),
            check_range(duplication, "duplication", 0, 1),
        )
        self.reordering = check_range(reordering, "reordering", 0, 1)
        self._random, self._clock, self._serials = Random(seed), clock, count(1)
        self._hosts: dict[str, LinkSocket] = {}

    def _now(self) -> float:
        return self._clock()

    def _listen(self, advertisement: Advertisement) -> Socket:
        socket = LinkSocket(self, f"link:{next(self._serials)}", advertisement)
        self._hosts[socket.address] = socket
        return socket

    def _connect(self, address: str) -> Socket:
        socket = LinkSocket(self, address, None)
        socket.target = host = self._hosts.get(address)
        if host is None:
            socket.problem = f"{address} cannot be reached: nobody is hosting there"
        else:
            there, back = Pipe(self, socket, host), Pipe(self, host, socket)
            socket.unaccepted.append(LinkStream(back, there))
            host.unaccepted.append(LinkStream(there, back))
        return socket

    def _scan(self, game: str) -> Scanner:
        return LinkScanner(self, game)

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance

    def _latency(self) -> float:
        return max(self.delay + self._random.uniform(-self.jitter, self.jitter), 0)


class LinkSocket(Socket):
    def __init__(self, link: Link, address: str, advertisement: Advertisement | None) -> None:
        self.address, self.advertisement, self._link = address, advertisement, link
        self.unaccepted: deque[LinkStream] = deque()
        self.sent = self.received = 0  # bytes, with the headers that a LAN would add
        self._in_flight: list[tuple[float, int, bytes, LinkSocket]] = []

    def accept(self) -> Stream | None:
        return self.unaccepted.popleft() if self.unaccepted else None

    def close(self) -> None:
        if self.advertisement is not None:
            self._link._hosts.pop(self.address, None)
        while self.unaccepted:
            self.unaccepted.popleft().close(b"")

    def datagrams(self) -> Iterator[tuple[bytes, Any]]:
        while self._in_flight and self._in_flight[0][0] <= self._link._now():
            yield heapq.heappop(self._in_flight)[2:]

    def send_datagram(self, data: bytes, to: "LinkSocket") -> None:
        link = self._link
        self.sent += len(data) + UDP_HEADERS
        to.received += len(data) + UDP_HEADERS
        for _ in range(1 + link._happens(link.duplication)):
            late = link._happens(link.reordering) * link._random.uniform(0.02, 0.06)
            if not link._happens(link.loss) and len(to._in_flight) < 4096:
                arrival = link._now() + link._latency() + late
                heapq.heappush(to._in_flight, (arrival, next(link._serials), data, self))


@dataclass
class Segment:
    data: bytes  # empty for the end of its stream
    arrival: float = math.inf  # while it is lost


class Pipe:
    """One direction of a stream."""

    def __init__(self, link: Link, sender: LinkSocket, receiver: LinkSocket) -> None:
        self.link, self.size, self._sender, self._receiver = link, 0, sender, receiver
        self.segments: deque[Segment] = deque()
        self._lost: deque[tuple[float, Segment]] = deque()  # each with when it is sent again

    def put(self, data: bytes) -> None:
        self.segments.append(segment := Segment(data))
        self.size += len(data)
        self._transmit(segment, self.link._now())

    def retransmit(self) -> None:
        """Each attempt meets the link as it is by then, so a blackout ends when its loss does."""
        while self._lost and self._lost[0][0] <= self.link._now():
            when, segment = self._lost.popleft()
            self._transmit(segment, when)

    def _transmit(self, segment: Segment, when: float) -> None:
        link = self.link
        self._sender.sent += len(segment.data) + TCP_HEADERS
        self._receiver.received += len(segment.data) + TCP_HEADERS
        if link._happens(link.loss):
            self._lost.append((when + RETRANSMIT_DELAY + 2 * link.delay, segment))
        else:
            segment.arrival = when + link._latency()


class LinkStream:
    def __init__(self, incoming: Pipe, outgoing: Pipe) -> None:
        self._in, self._out = incoming, outgoing

    def read(self, most: int) -> bytes:
        self._in.retransmit()
        data, segments = bytearray(), self._in.segments
        while segments and segments[0].arrival <= self._in.link._now() and len(data) < most:
            if not segments[0].data:
                if data:
                    break
                raise ConnectionResetError
            data += segments.popleft().data
        self._in.size -= len(data)
        return bytes(data)

    def write(self, data: bytes) -> int:
        if taken := data[: max(WINDOW - self._out.size, 0)]:
            self._out.put(taken)
        return len(taken)

    def close(self, rest: bytes) -> None:
        if rest:
            self._out.put(rest)
        self._out.put(b"")


class LinkScanner(Scanner):
    def __init__(self, link: Link, game: str) -> None:
        self._link, self._game = link, game

    @property
    def hosts(self) -> tuple[tuple[str, str, bool], ...]:  # type: ignore[override]
        notices = ((address, socket.advertisement) for address, socket in self._link._hosts.items())
        return tuple((at, n.name, n.locked) for at, n in notices if n and n.game == self._game)

    def close(self) -> None:
        self._game = ""
