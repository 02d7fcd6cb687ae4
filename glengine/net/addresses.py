"""IPv4 and IPv6 addresses, as people write them."""

import socket
from ipaddress import ip_address

ALL_INTERFACES = "::"  # of IPv4 too
ALL_IPV4 = "0.0.0.0"


def check_interface(interface: str | None) -> str:
    try:
        return ALL_INTERFACES if interface is None else str(ip_address(str(interface)))
    except ValueError:
        raise ValueError(f"interface must be an IPv4 or IPv6 address, not {interface!r}") from None


def family_of(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def with_port(name: object, port: int) -> str:
    return f"[{name}]:{port}" if ":" in str(name) else f"{name}:{port}"


def split_port(address: str, default: int) -> tuple[str, int]:
    """Of "name", "name:port", "::1", "[::1]" or "[::1]:port". Raises ValueError."""
    name, rest = address.strip(), ""
    if name.startswith("[") and "]" in name:
        name, _, rest = name[1:].partition("]")
    elif name.count(":") == 1:
        name, rest = name[: name.index(":")], name[name.index(":") :]
    if ":" in name:
        ip_address(name)
    is_port = rest[:1] == ":" and rest[1:].isdecimal() and len(rest) <= 6
    port = int(rest[1:]) if is_port else 0 if rest else default
    if not (name and name.isprintable() and 0 < port < 65536):
        raise ValueError(f"{address!r} is no address")
    return name, port
