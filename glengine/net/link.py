"""A network inside one process, as bad as it is asked to be."""

import heapq
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from glengine._core.validation import check_range
from glengine._ext.core.rng import Random
from glengine._ext.vec2 import non_negative_number
from glengine.net.transport import Notice, Port, Scanner, Stream, Transport

WINDOW = 1 << 18  # bytes of a stream that can be on their way
RESEND = 0.2  # seconds that a loss costs a stream, beyond a round trip
TCP_HEADERS, UDP_HEADERS = 52, 28


class Link(Transport):
    """For tests, and for trying a game on a bad line. Give the same one to `host` and `join`.

    Each way, a packet takes `delay` seconds, give or take up to `jitter`. `loss`, `duplication`
    and `reordering` are chances from 0 to 1. A reliable message is only held up by them. All five
    can be assigned. With a `clock` of the test's own, the same `seed` gives the same run.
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
        self._hosts: dict[str, End] = {}

    def _now(self) -> float:
        return self._clock()

    def _listen(self, notice: Notice) -> Port:
        end = End(self, f"link:{next(self._serials)}", notice)
        self._hosts[end.address] = end
        return end

    def _dial(self, address: str) -> Port:
        end = End(self, address, None)
        end.target = host = self._hosts.get(address)
        if host is None:
            end.problem = f"{address} cannot be reached: nobody is hosting there"
        else:
            there, back = Pipe(self, end), Pipe(self, host)
            end.callers.append(Duct(back, there))
            host.callers.append(Duct(there, back))
        return end

    def _scan(self, game: str) -> Scanner:
        return Directory(self, game)

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance

    def _flight(self) -> float:
        return max(self.delay + self._random.uniform(-self.jitter, self.jitter), 0)


class End(Port):
    def __init__(self, link: Link, address: str, notice: Notice | None) -> None:
        self.address, self.notice, self._link = address, notice, link
        self.callers: deque[Duct] = deque()
        self.sent = 0  # bytes, with the headers that a LAN would add
        self._coming: list[tuple[float, int, bytes, End]] = []

    def accept(self) -> Stream | None:
        return self.callers.popleft() if self.callers else None

    def close(self) -> None:
        if self.notice is not None:
            self._link._hosts.pop(self.address, None)
        while self.callers:
            self.callers.popleft().close(b"")

    def datagrams(self) -> Iterator[tuple[bytes, Any]]:
        while self._coming and self._coming[0][0] <= self._link._now():
            yield heapq.heappop(self._coming)[2:]

    def send_datagram(self, data: bytes, to: "End") -> None:
        link = self._link
        self.sent += len(data) + UDP_HEADERS
        for _ in range(1 + link._happens(link.duplication)):
            late = link._happens(link.reordering) * link._random.uniform(0.02, 0.06)
            if not link._happens(link.loss) and len(to._coming) < 4096:
                arrival = link._now() + link._flight() + late
                heapq.heappush(to._coming, (arrival, next(link._serials), data, self))


class Pipe:
    """One way of a stream. An empty piece is its end."""

    def __init__(self, link: Link, sender: End) -> None:
        self.link, self.size, self._sender = link, 0, sender
        self.pieces: deque[tuple[float, bytes]] = deque()

    def put(self, data: bytes) -> None:
        link = self.link
        arrival = link._now() + link._flight()
        for _ in range(100):
            self._sender.sent += len(data) + TCP_HEADERS
            if not link._happens(link.loss):
                break
            arrival += RESEND + 2 * link.delay
        self.pieces.append((arrival, data))
        self.size += len(data)


class Duct:
    def __init__(self, incoming: Pipe, outgoing: Pipe) -> None:
        self._in, self._out = incoming, outgoing

    def read(self, most: int) -> bytes:
        data, pieces = bytearray(), self._in.pieces
        while pieces and pieces[0][0] <= self._in.link._now() and len(data) < most:
            if not pieces[0][1]:
                if data:
                    break
                raise ConnectionResetError
            data += pieces.popleft()[1]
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


class Directory(Scanner):
    def __init__(self, link: Link, game: str) -> None:
        self._link, self._game = link, game

    @property
    def hosts(self) -> tuple[tuple[str, str, bool], ...]:  # type: ignore[override]
        notices = ((address, end.notice) for address, end in self._link._hosts.items())
        return tuple((at, n.name, n.locked) for at, n in notices if n and n.game == self._game)

    def close(self) -> None:
        self._game = ""
