"""Two processes, each in a network namespace of its own. It needs root, `ip` and TAP devices."""

import select
from contextlib import ExitStack

import pytest
from namespaces import PROGRAMS, beyond_ci, ip, link_of, namespaces, start
from support import until

from glengine.net.addresses import with_port


def test_they_find_each_other_and_finish_a_match_through_loss():
    with ExitStack() as owned:
        wire, *machines = namespaces(owned, "wire", "a", "b")
        cable = start(owned, wire, PROGRAMS / "lossy_wire.py", "tap1", "tap2")
        assert cable.stdout.readline() == "ready\n"
        for number, space in enumerate(machines, 1):
            assert ip("-n", wire, "link", "set", f"tap{number}", "netns", space)
            assert ip("-n", space, "address", "add", f"10.77.0.{number}/24", "dev", f"tap{number}")
            assert ip("-n", space, "link", "set", f"tap{number}", "up")
        roles = zip(machines, ("host", "join"), strict=True)
        players = [
            start(owned, space, PROGRAMS / "duellist.py", role, "4711") for space, role in roles
        ]
        outcomes = [player.communicate(timeout=150)[0] for player in players]
        lost, frames = map(int, cable.communicate("stop\n", timeout=60)[0].split())
    print(*outcomes, f"{lost} of {frames} frames were lost")
    assert outcomes[0] == outcomes[1] and "[5, " in outcomes[0] and "False" in outcomes[0]
    assert lost > frames / 15 > 50


MEETING = """
import sys, time, glengine as ge

if sys.argv[1] == "host":
    connection = ge.net.host("meeting")
else:
    search = ge.net.find("meeting")
    while not search.hosts:
        time.sleep(0.01)
    connection = ge.net.join("meeting", search.hosts[0].address)
while not (events := connection.receive()):
    time.sleep(0.01)
print(connection.address, type(events[0]).__name__, flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize(
    "network", ["10.77.0.{}/16", "169.254.0.{}/16", pytest.param("fd77::{}/64", marks=beyond_ci)]
)
def test_they_meet_past_dead_and_virtual_adapters(network):
    with ExitStack() as owned:
        spaces = namespaces(owned, "a", "b")

        def adapter(space, name, address, *, plugged_in=True):
            assert ip("-n", space, "link", "add", name, "type", "veth", "peer", f"{name}p")
            assert ip("-n", space, "address", "add", address, "dev", name)
            for end in (name, f"{name}p")[: 1 + plugged_in]:
                assert ip("-n", space, "link", "set", end, "up")

        for space in spaces:
            assert ip("-n", space, "link", "set", "lo", "up")
            adapter(space, "docker0", "172.17.0.1/16")
            adapter(space, "eth0", "192.168.9.1/24", plugged_in=False)
        cable = ("eth1", "type", "veth", "peer", "eth1", "netns", spaces[1])
        assert ip("-n", spaces[0], "link", "add", *cable)
        for number, space in enumerate(spaces, 1):
            at_once = ["nodad"] * (":" in network)
            assert ip(
                "-n", space, "address", "add", network.format(number), "dev", "eth1", *at_once
            )
            assert ip("-n", space, "link", "set", "eth1", "up")
        for space in spaces:
            until(lambda space=space: "state UP" in link_of(space, "eth1"), seconds=60)
        roles = zip(spaces, ("host", "join"), strict=True)
        ends = [start(owned, space, "-c", MEETING, role) for space, role in roles]
        address = with_port(network.format(1).partition("/")[0], 47474)
        for end in ends:
            assert select.select([end.stdout], [], [], 120)[0]
            assert end.stdout.readline() == f"{address} Joined\n"
