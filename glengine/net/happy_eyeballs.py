"""Tries a host's addresses in parallel, and keeps the first that connects (RFC 8305)."""

import queue
import socket
import threading
from collections.abc import Sequence

from glengine.net.addresses import ALL_INTERFACES, family_of, with_port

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


def addresses_of(name: str, port: int, interface: str) -> list[str]:
    family = socket.AF_UNSPEC if interface == ALL_INTERFACES else family_of(interface)
    named = [each[4] for each in socket.getaddrinfo(name, port, family, socket.SOCK_STREAM)]
    found = [f"{at[0]}%{at[3]}" if len(at) == 4 and at[3] else str(at[0]) for at in named]
    found += _others.get(with_port(name, port), ())
    return list(dict.fromkeys(found))[:MAX_ADDRESSES]


def connect_any(
    addresses: Sequence[str], port: int, timeout: float, interface: str
) -> socket.socket:
    """If none answers, it raises the first one's error."""
    outcomes: queue.SimpleQueue[tuple[str, socket.socket | OSError]] = queue.SimpleQueue()
    winner, source = threading.Lock(), None if interface == ALL_INTERFACES else (interface, 0)

    def attempt(address: str) -> None:
        try:
            handle = socket.create_connection((address, port), timeout, source)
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
            return outcome
        errors[address] = outcome
    raise errors[addresses[0]]
