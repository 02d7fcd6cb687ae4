"""Tries a host's addresses in parallel, and keeps the first that connects (RFC 8305)."""

import queue
import socket
import threading
from collections.abc import Sequence

ATTEMPT_DELAY = 0.25  # seconds before the next address is tried too
MAX_ADDRESSES = 8  # of a host
MAX_KNOWN = 256  # hosts

_others: dict[str, tuple[str, ...]] = {}


def remember(address: str, others: Sequence[str]) -> None:
    """The host that a search found at `address`, which has a port, is at those too."""
    _others.pop(address, None)
    _others[address] = tuple(others)
    for oldest in list(_others)[:-MAX_KNOWN]:
        _others.pop(oldest, None)


def addresses_of(name: str, port: int) -> list[str]:
    named = socket.getaddrinfo(name, port, socket.AF_INET, socket.SOCK_STREAM)
    found = [*(str(each[4][0]) for each in named), *_others.get(f"{name}:{port}", ())]
    return list(dict.fromkeys(found))[:MAX_ADDRESSES]


def connect_any(
    addresses: Sequence[str], port: int, timeout: float, interface: str
) -> tuple[socket.socket, str]:
    """The connection and its address. If none answers, it raises the first one's error."""
    outcomes: queue.SimpleQueue[tuple[str, socket.socket | OSError]] = queue.SimpleQueue()
    winner = threading.Lock()

    def attempt(address: str) -> None:
        try:
            handle = socket.create_connection((address, port), timeout, (interface, 0))
        except OSError as error:
            outcomes.put((address, error))
            return
        if winner.acquire(blocking=False):
            outcomes.put((address, handle))
        else:
            handle.close()

    waiting, errors = list(addresses), dict[str, OSError]()
    while len(errors) < len(addresses):
        if waiting:
            arguments = (waiting.pop(0),)
            threading.Thread(
                target=attempt, args=arguments, name="glengine connect", daemon=True
            ).start()
        try:
            address, outcome = outcomes.get(timeout=ATTEMPT_DELAY if waiting else None)
        except queue.Empty:
            continue
        if not isinstance(outcome, OSError):
            return outcome, address
        errors[address] = outcome
    raise errors[addresses[0]]
