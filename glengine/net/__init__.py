"""Connections between games, over a LAN, the internet, Bluetooth or a simulated link, and HTTP."""

from importlib import import_module
from typing import TYPE_CHECKING

from glengine._core.decorators import allow

if TYPE_CHECKING:
    from glengine.net.bluetooth import Bluetooth
    from glengine.net.connection import Connection, Joined, Left, Received, host, join
    from glengine.net.http import Request, Response, fetch
    from glengine.net.internet import Internet
    from glengine.net.lan import Lan
    from glengine.net.link import Link
    from glengine.net.search import Found, Search, find

__all__ = [
    "Bluetooth", "Connection", "Found", "Internet", "Joined", "Lan", "Left", "Link", "Received",
    "Request", "Response", "Search", "allow", "fetch", "find", "host", "join",
]  # fmt: skip

# A game that only fetches does not load the cryptography, nor one that only hosts httpx.
_HOMES = {
    "bluetooth": ("Bluetooth",),
    "connection": ("Connection", "Joined", "Left", "Received", "host", "join"),
    "http": ("Request", "Response", "fetch"),
    "internet": ("Internet",),
    "lan": ("Lan",),
    "link": ("Link",),
    "search": ("Found", "Search", "find"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"glengine.net.{home}"), name)
        raise AttributeError(f"module 'glengine.net' has no attribute {name!r}")
