"""Which of this machine's addresses another machine is likely to reach."""

import re
import socket
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum
from ipaddress import (
    IPv4Address,
    IPv4Interface,
    IPv6Address,
    IPv6Interface,
    ip_address,
    ip_interface,
)
from typing import NamedTuple

import ifaddr

from glengine.net.addresses import ALL_IPV4, family_of

IpAddress = IPv4Address | IPv6Address
IpInterface = IPv4Interface | IPv6Interface

# Adapters that lead only to this machine's own containers and virtual machines.
VIRTUAL = re.compile(
    r"^(docker|br-[0-9a-f]{12}|veth|virbr|vboxnet|vmnet|vmenet|vnic|lxcbr|lxdbr|incusbr|podman|cni"
    r"|flannel|bridge1\d\d|awdl|llw)|virtualbox|vmware virtual|hyper-v virtual|km-test|npcap",
    re.IGNORECASE,
)
# Friends do play over these, but a player in the same room cannot use their addresses.
TUNNEL = re.compile(
    r"^(tun|utun|wg|zt|ham|ppp|ipsec)|tailscale|zerotier|hamachi|wireguard|wintun|tap-windows|vpn",
    re.IGNORECASE,
)
MDNS = ("224.0.0.251", 5353)
GET_FLAGS = {"linux": 0x8913, "darwin": 0xC0206911}  # SIOCGIFFLAGS
RUNNING = 0x41  # IFF_UP and IFF_RUNNING, on both


class Scope(IntEnum):
    """The best first."""

    LAN = 0
    LINK_LOCAL = 1  # 169.254.x.x: a bare cable, or a network with no DHCP
    TUNNEL = 2
    VIRTUAL = 3


class LocalAddress(NamedTuple):
    address: IpInterface
    scope: Scope


def live_addresses(interface: str) -> list[LocalAddress]:
    """The best first. Loopback counts only if it is asked for, or is all that there is."""
    found = [
        (ip_interface(f"{each.ip if each.is_IPv4 else each.ip[0]}/{each.network_prefix}"), adapter)
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        # A link-local IPv6 address means nothing to another machine without that one's own zone.
        if each.is_IPv4 or (interface != ALL_IPV4 and not IPv6Address(each.ip[0]).is_link_local)
    ]
    if not ip_address(interface).is_unspecified:
        asked = [address for address, _ in found if str(address.ip) == interface]
        return [LocalAddress(address, Scope.LAN) for address in asked or [ip_interface(interface)]]
    default = _default_route_address()
    live = [
        LocalAddress(address, _scope(address, adapter.nice_name, address.ip == default))
        for address, adapter in found
        if not address.ip.is_loopback and _is_live(address, adapter.name)
    ]
    live.sort(key=lambda each: (each.scope, each.address.version, each.address.ip != default))
    return live or [LocalAddress(IPv4Interface("127.0.0.1"), Scope.LAN)]


def own_addresses(interface: str) -> list[IpInterface]:
    """Those for a host to offer, the best first. Virtual ones only if there are no others."""
    live = live_addresses(interface)
    return [each.address for each in [o for o in live if o.scope < Scope.VIRTUAL] or live]


def worth_trying(offered: Iterable[IpAddress], own: list[LocalAddress]) -> list[IpAddress]:
    """Of a host's addresses, the likeliest first, without those that lead somewhere else."""
    mine, offered = {each.address.ip for each in own}, list(dict.fromkeys(offered))
    # Both machines may have Docker's 172.17.0.1. A host on this one shares all of its addresses.
    theirs = [address for address in offered if address not in mine] or offered
    networks = {each.address.network: each.scope for each in own[::-1]}

    def rank(address: IpAddress) -> tuple[bool, int]:
        near = min((scope for net, scope in networks.items() if address in net), default=None)
        if near is None:  # behind a router, which a link-local address cannot be
            return address.is_link_local, Scope.VIRTUAL + address.is_link_local
        return near == Scope.VIRTUAL, near

    ranked = sorted(theirs, key=rank)
    return [address for address in ranked if not rank(address)[0]] or ranked


def _scope(address: IpInterface, name: str, is_default: bool) -> Scope:
    if TUNNEL.search(name):
        return Scope.TUNNEL
    if VIRTUAL.search(name) and not is_default:  # Hyper-V can take the real adapter's place
        return Scope.VIRTUAL
    return Scope.LINK_LOCAL if address.is_link_local else Scope.LAN


def _default_route_address() -> IPv4Address | None:
    """The one on the default route. Connecting a UDP socket sends nothing."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(MDNS)
        return IPv4Address(probe.getsockname()[0])
    return None


def _is_live(address: IpInterface, name: str) -> bool:
    with socket.socket(family_of(str(address)), socket.SOCK_DGRAM) as probe:
        # Windows lists an address for each unplugged adapter, which cannot be bound.
        if address.is_link_local or sys.platform == "win32":
            try:
                probe.bind((str(address.ip), 0))
            except OSError:
                return False
        if sys.platform != "win32" and sys.platform in GET_FLAGS:
            import fcntl

            with suppress(OSError):
                request = struct.pack("16s24x", name.encode(errors="replace"))
                flags = fcntl.ioctl(probe, GET_FLAGS[sys.platform], request)
                return bool(struct.unpack_from("H", flags, 16)[0] & RUNNING == RUNNING)
    return True
