"""The interface that each way of connecting implements. Nothing here may block."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol


class Advertisement(NamedTuple):
    """What a host tells those who are looking for one."""

    game: str
    name: str
    locked: bool


class Stream(Protocol):
    """Bytes to and from one peer, whole and in order."""

    def read(self, most: int) -> bytes:
        """What has come, if anything. Raises OSError once it is closed."""

    def write(self, data: bytes) -> int:
        """Returns how much it took. Raises OSError once it is closed."""

    def close(self, rest: bytes) -> None:
        """It still tries, for a moment, to deliver what was written and then `rest`."""


class Socket(ABC):
    """A host's listening socket, or a guest's connecting one.

    A `problem`, which any thread may set, closes the connection. A `last_problem` says why no
    more streams will come, and closes it once it has no peers.
    """

    address = ""
    problem = last_problem = ""
    target: Any = None  # where a guest's datagrams go

    @abstractmethod
    def accept(self) -> Stream | None:
        """A host's next incoming stream, or, once, a guest's stream to its host."""

    @abstractmethod
    def close(self) -> None: ...

    def secret_of(self, stream: Stream) -> bytes:
        """What only the two ends of that stream know, if anything. Their keys will depend on it."""
        return b""

    def datagrams(self) -> Iterator[tuple[bytes, Any]]:
        """Those that have come, with their senders."""
        return iter(())

    def send_datagram(self, data: bytes, to: Any) -> None:
        raise NotImplementedError


class Scanner(ABC):
    """Any thread may set `hosts`, each an (address, name, locked), and `problem`."""

    hosts: tuple[tuple[str, str, bool], ...] = ()
    problem = ""

    @abstractmethod
    def close(self) -> None: ...


class Transport(ABC):
    """What `via` takes: a Lan, an Internet, a Bluetooth or a Link."""

    def _now(self) -> float:
        return time.monotonic()

    @abstractmethod
    def _listen(self, advertisement: Advertisement) -> Socket: ...

    @abstractmethod
    def _connect(self, address: str) -> Socket: ...

    @abstractmethod
    def _scan(self, game: str) -> Scanner: ...


def check_text(text: str, name: str, least: int = 0) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a string, not {text!r}")
    if not least <= len(text) <= 60 or not text.isprintable():
        raise ValueError(f"{name} must be {least} to 60 printable characters, not {text!r:.80}")
    return text


def printable(text: str, most: int = 60) -> str:
    """Text from another machine, made safe for a screen or a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text[:most])
