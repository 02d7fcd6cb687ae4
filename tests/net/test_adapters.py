"""Which addresses a host offers and a guest tries. No packet leaves loopback."""

import socket
import threading
from ipaddress import IPv4Address

import ifaddr
import pytest
from support import until

import glengine as ge
from glengine.net import adapters, happy_eyeballs

LOOPBACK = ge.net.Lan(interface="127.0.0.1", port=0, announce=False)
WINDOWS = {
    "VirtualBox Host-Only Ethernet Adapter": "192.168.56.1/24",
    "Bluetooth Device (unplugged)": "169.254.9.9/16",
    "Hyper-V Virtual Ethernet Adapter": "172.29.0.1/20",
    "Intel(R) Wi-Fi 6 AX201": "192.168.1.7/24",
    "Software Loopback Interface 1": "127.0.0.1/8",
}
LINUX = {"lo": "127.0.0.1/8", "docker0": "172.17.0.1/16", "wlan0": "192.168.1.8/24"}
CABLE = {"lo": "127.0.0.1/8", "docker0": "172.17.0.1/16", "eth0": "169.254.3.4/16"}


@pytest.fixture
def machine(monkeypatch):
    def become(listed, usual=None):
        made = [
            ifaddr.Adapter(name, name, [ifaddr.IP(at.split("/")[0], int(at.split("/")[1]), name)])
            for name, at in listed.items()
        ]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: made)
        monkeypatch.setattr(adapters, "_is_live", lambda _, name: "unplugged" not in name)
        monkeypatch.setattr(
            adapters, "_default_route_address", lambda: usual and IPv4Address(usual)
        )

    return become


@pytest.mark.parametrize(
    ("listed", "usual", "offered"),
    [
        (WINDOWS, None, "192.168.1.7"),
        (WINDOWS, "172.29.0.1", "172.29.0.1 192.168.1.7"),
        (LINUX, "192.168.1.8", "192.168.1.8"),
        (CABLE, None, "169.254.3.4"),
        (CABLE | LINUX, None, "192.168.1.8 169.254.3.4"),
        ({"tun0": "10.8.0.2/24"} | LINUX, "10.8.0.2", "192.168.1.8 10.8.0.2"),
        ({"docker0": "172.17.0.1/16"}, None, "172.17.0.1"),
        ({"eth0 unplugged": "10.0.0.2/8"}, None, "127.0.0.1"),
    ],
)
def test_what_a_host_offers(machine, listed, usual, offered):
    machine(listed, usual)
    assert [str(each.ip) for each in adapters.own_addresses("0.0.0.0")] == offered.split()
    assert [str(each.ip) for each in adapters.own_addresses("172.17.0.1")] == ["172.17.0.1"]


@pytest.mark.parametrize(
    ("listed", "offered", "tried"),
    [
        (LINUX, "169.254.9.9 172.17.0.1 10.0.0.5 192.168.1.7", "192.168.1.7 10.0.0.5"),
        (WINDOWS, "192.168.56.1 192.168.56.3 169.254.1.1 192.168.1.8", "192.168.1.8"),
        (CABLE, "172.17.0.1 192.168.1.7 169.254.9.9", "169.254.9.9 192.168.1.7"),
        (WINDOWS, "192.168.56.101", "192.168.56.101"),  # a virtual machine of its own
        (LINUX, "172.17.0.1 192.168.1.8", "192.168.1.8"),  # itself
    ],
)
def test_which_addresses_a_guest_tries(machine, listed, offered, tried):
    machine(listed)
    own = adapters.live_addresses("0.0.0.0")
    chosen = adapters.worth_trying(map(IPv4Address, offered.split()), own)
    assert list(map(str, chosen)) == tried.split()


@pytest.mark.parametrize("is_silent", [False, True])
def test_a_guest_tries_the_next_address_and_its_datagrams_follow(monkeypatch, is_silent):
    connect, over = socket.create_connection, threading.Event()

    def stand_in(where, *options):
        if where[0] == "127.0.0.1":
            return connect(where, *options)
        over.wait(60 * is_silent)
        raise ConnectionRefusedError(0, f"nobody at {where[0]}")

    monkeypatch.setattr(socket, "create_connection", stand_in)
    monkeypatch.setattr(happy_eyeballs, "ATTEMPT_DELAY", 0.01)
    monkeypatch.setattr(happy_eyeballs, "_others", {})
    with ge.net.host("game", via=LOOPBACK) as host:
        port = int(host.address.split(":")[1])
        happy_eyeballs.remember(found := f"127.0.0.2:{port}", ["127.0.0.3", "127.0.0.1"])
        with ge.net.join("game", found, via=LOOPBACK) as guest:
            until(lambda *_: guest.peers, host, guest, seconds=60)
            assert guest._endpoint.socket.target == ("127.0.0.1", port)
        over.set()
        happy_eyeballs.remember(found, ["127.0.0.3"])
        with ge.net.join("game", found, via=LOOPBACK) as lost:
            until(bool, lost, seconds=60)
        assert lost.problem == f"{found} cannot be reached: nobody at 127.0.0.2"
