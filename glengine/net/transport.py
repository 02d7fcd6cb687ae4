"""What a way of connecting has to offer. Nothing here may block."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol


class Notice(NamedTuple):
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


class Port(ABC):
    """One end's opening. A `problem`, which any thread may set, closes the connection."""

    address = ""
    problem = ""
    target: Any = None  # where a guest's datagrams go

    @abstractmethod
    def accept(self) -> Stream | None:
        """A host's next caller, or, once, a guest's stream to its host."""

    @abstractmethod
    def close(self) -> None: ...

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
    """What `via` takes: a Lan, a Bluetooth or a Link."""

    def _now(self) -> float:
        return time.monotonic()

    @abstractmethod
    def _listen(self, notice: Notice) -> Port: ...

    @abstractmethod
    def _dial(self, address: str) -> Port: ...

    @abstractmethod
    def _scan(self, game: str) -> Scanner: ...


def choose(via: Transport | None) -> Transport:
    if via is None:
        from glengine.net.lan import Lan

        return Lan()
    if not isinstance(via, Transport):
        raise TypeError(f"via must be a ge.net.Lan, Bluetooth or Link, not {via!r}")
    return via


def check_text(text: str, name: str, least: int = 0) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a string, not {text!r}")
    if not least <= len(text) <= 60 or not text.isprintable():
        raise ValueError(f"{name} must be {least} to 60 printable characters, not {text!r:.80}")
    return text


def printable(text: str, most: int = 60) -> str:
    """A stranger's words, fit for a screen or a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text[:most])
