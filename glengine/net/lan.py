"""TCP and UDP, on one port number, over IPv4 and IPv6."""

import errno
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

from glengine._core.validation import whole_number
from glengine.errors import NetError
from glengine.net.addresses import (
    ALL_INTERFACES,
    ALL_IPV4,
    check_interface,
    family_of,
    split_port,
    with_port,
)
from glengine.net.happy_eyeballs import addresses_of, connect_any
from glengine.net.sockets import Connector, Listener, cause_of
from glengine.net.transport import Advertisement, Scanner, Socket, Transport

PORT = 47474
CONNECT_TIMEOUT = 10  # seconds
DATAGRAMS_PER_POLL = 256


class Lan(Transport):
    """Connects over TCP and UDP. It is the default `via` of `host`, `join` and `find`.

    A host listens on `port`, where 0 picks a free one. A guest uses it if the address has no port.
    `interface` is the address of the one network to use, such as "127.0.0.1" or "::1". By default
    it uses all. With `announce`, the host advertises itself by zeroconf, so that `find` sees it.
    """

    def __init__(
        self, *, port: int = PORT, interface: str | None = None, announce: bool = True
    ) -> None:
        self._port, self._announce = whole_number(port, "port", 0, 65535), announce
        self._interface = check_interface(interface)
        if self._interface == ALL_INTERFACES and not socket.has_dualstack_ipv6():
            self._interface = ALL_IPV4

    def _listen(self, advertisement: Advertisement) -> Socket:
        for attempt in range(8):  # a port that is free for TCP may be taken for UDP
            try:
                return HostSocket(
                    self._interface, self._port, advertisement if self._announce else None
                )
            except OSError as error:
                if self._port or error.errno != errno.EADDRINUSE or attempt == 7:
                    where = with_port(self._interface, self._port)
                    raise NetError(f"cannot listen on {where}: {cause_of(error)}") from None
        raise AssertionError

    def _connect(self, address: str) -> Socket:
        try:
            name, port = split_port(address, self._port)
        except ValueError:
            examples = f'"192.168.1.7:{PORT}" or "[fd00::7]:{PORT}"'
            raise NetError(f"{address!r} is no address: expected one such as {examples}") from None
        try:
            return GuestSocket(self._interface, name, port)
        except OSError as error:
            raise NetError(f"cannot use {self._interface}: {cause_of(error)}") from None

    def _scan(self, game: str) -> Scanner:
        from glengine.net.discovery import Browser

        return Browser(self._interface, game)


def choose_transport(via: Transport | None) -> Transport:
    """The `via` that a game gave, which by default is the LAN."""
    if not isinstance(via, Transport | None):
        raise TypeError(f"via must be a ge.net.Lan, Internet, Bluetooth or Link, not {via!r}")
    return Lan() if via is None else via


def _bound(owned: ExitStack, kind: socket.SocketKind, interface: str, port: int) -> socket.socket:
    handle = owned.enter_context(socket.socket(family_of(interface), kind))
    if interface == ALL_INTERFACES:
        handle.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    # On Windows this would let another program take the port.
    if kind == socket.SOCK_STREAM and os.name == "posix":
        handle.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # The look-up turns the zone of a link-local address into its number.
    handle.bind(socket.getaddrinfo(interface, port, type=kind, flags=socket.AI_NUMERICHOST)[0][4])
    return handle


class UdpSocket(Socket):
    _udp: socket.socket

    def _bind(self, owned: ExitStack, interface: str, port: int) -> None:
        self._udp = _bound(owned, socket.SOCK_DGRAM, interface, port)
        self._udp.setblocking(False)

    def datagrams(self) -> Iterator[tuple[bytes, Any]]:
        for _ in range(DATAGRAMS_PER_POLL):
            try:
                yield self._udp.recvfrom(2048)
            except BlockingIOError:
                return
            except OSError:  # on Windows: too long, or an earlier one was not delivered
                continue

    def send_datagram(self, data: bytes, to: Any) -> None:
        with suppress(OSError):
            self._udp.sendto(data, to)


class HostSocket(Listener, UdpSocket):
    def __init__(self, interface: str, port: int, advertisement: Advertisement | None) -> None:
        from glengine.net.adapters import own_addresses
        from glengine.net.discovery import Announcer

        with ExitStack() as owned:
            listener = _bound(owned, socket.SOCK_STREAM, interface, port)
            port = listener.getsockname()[1]
            self._bind(owned, interface, port)
            super().__init__(listener)
            self.address = with_port(own_addresses(interface)[0].ip, port)
            if advertisement is not None:
                owned.callback(Announcer(interface, port, advertisement).close)
            self._owned = owned.pop_all()

    def close(self) -> None:
        self._owned.close()


class GuestSocket(Connector, UdpSocket):
    def __init__(self, interface: str, name: str, port: int) -> None:
        with ExitStack() as owned:
            self._bind(owned, interface, 0)
            owned.pop_all()

        def connect() -> socket.socket:
            addresses = addresses_of(name, port, interface)
            handle = connect_any(addresses, port, CONNECT_TIMEOUT, interface)
            with suppress(OSError):  # the host has gone already, which reading will tell
                host = handle.getpeername()
                is_mapped = handle.family != family_of(interface)
                self.target = (f"::ffff:{host[0]}", port) if is_mapped else host
            return handle

        super().__init__(with_port(name, port), connect)

    def close(self) -> None:
        super().close()
        self._udp.close()
