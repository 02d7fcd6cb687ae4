"""Hosts on a LAN announce themselves by zeroconf, which runs on threads of its own."""

import os
import threading
import warnings
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

from glengine.net import happy_eyeballs
from glengine.net.adapters import IpInterface, live_addresses, own_addresses, worth_trying
from glengine.net.addresses import with_port
from glengine.net.sockets import cause_of
from glengine.net.transport import Advertisement, Scanner, printable

if TYPE_CHECKING:
    from zeroconf import Zeroconf

SERVICE = "_glengine._tcp.local."
MAX_HOSTS = 64


class Service:
    """Has a Zeroconf for as long as it is open."""

    def __init__(self, own: list[IpInterface]) -> None:
        self._own, self._closing = own, threading.Event()
        threading.Thread(target=self._run, name="glengine zeroconf", daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def _run(self) -> None:
        import zeroconf

        # Over IPv6 only if the best network lacks IPv4: not every system can do both on one socket.
        version = self._own[0].version
        interfaces = [str(each.ip) for each in self._own if each.version == version]
        try:
            with zeroconf.Zeroconf(interfaces=interfaces) as responder:
                self._start(responder)
                self._closing.wait()
        except (OSError, RuntimeError, zeroconf.Error) as error:
            self._fail(cause_of(error))

    def _start(self, responder: "Zeroconf") -> None:
        raise NotImplementedError

    def _fail(self, cause: str) -> None:
        raise NotImplementedError


class Announcer(Service):
    def __init__(self, interface: str, port: int, advertisement: Advertisement) -> None:
        self._port, self._advertisement = port, advertisement
        super().__init__(own_addresses(interface))

    def _start(self, responder: "Zeroconf") -> None:
        from zeroconf import ServiceInfo

        label, (game, name, locked) = os.urandom(8).hex(), self._advertisement
        about = {"game": game, "name": name, "code": str(int(locked))}
        info = ServiceInfo(
            SERVICE,
            f"{label}.{SERVICE}",
            port=self._port,
            properties=about,
            server=f"{label}.local.",
            addresses=[each.ip.packed for each in self._own],
        )
        responder.register_service(info, cooperating_responders=True)  # its name needs no probing

    def _fail(self, cause: str) -> None:
        message = f"the host cannot be announced, so guests need its address: {cause}"
        warnings.warn(message, RuntimeWarning, stacklevel=1)


class Browser(Service, Scanner):
    def __init__(self, interface: str, game: str) -> None:
        self._game = game
        self._found: dict[str, tuple[str, str, bool]] = {}
        self._live = live_addresses(interface)
        super().__init__([each.address for each in self._live])

    def _start(self, responder: "Zeroconf") -> None:
        responder.add_service_listener(SERVICE, self)  # type: ignore[arg-type]

    def _fail(self, cause: str) -> None:
        self.problem = f"cannot search the network: {cause}"

    def add_service(self, responder: "Zeroconf", kind: str, label: str) -> None:
        from zeroconf import Error, IPVersion

        info = None
        try:
            for _ in range(3):  # answers get lost
                if info is None and not self._closing.is_set():
                    info = responder.get_service_info(kind, label, 1500)
        except Error:
            return
        if info is None or info.properties.get(b"game") != self._game.encode():
            return
        versions = {each.address.version for each in self._live}
        listed = map(ip_address, info.addresses_by_version(IPVersion.All))
        offered = [each for each in listed if each.version in versions]
        addresses = [str(each) for each in worth_trying(offered, self._live)]
        if addresses and len(self._found) < MAX_HOSTS:
            name = printable((info.properties.get(b"name") or b"").decode(errors="replace"))
            locked = info.properties.get(b"code") == b"1"
            address = with_port(addresses[0], info.port or 0)
            happy_eyeballs.remember(address, addresses[1 : happy_eyeballs.MAX_ADDRESSES])
            self._found[label] = (address, name, locked)
            self.hosts = tuple(self._found.values())

    update_service = add_service

    def remove_service(self, responder: Any, kind: str, label: str) -> None:
        self._found.pop(label, None)
        self.hosts = tuple(self._found.values())
