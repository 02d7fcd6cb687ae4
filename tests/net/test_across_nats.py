"""Whole matches of `versus` by room code, for `make test-internet`.

Two homes sit behind routers of their own, in network namespaces. The two servers are in a third,
which is the internet between them. No namespace has a way out.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from namespaces import PROGRAMS, beyond_ci, ip, link_of, namespaces, start
from support import ROOT, until

from benchmarks.rendezvous import server

pytestmark = beyond_ci
pytest.importorskip("glengine.net.rooms.client", exc_type=ImportError)

SERVERS, SECRET = "10.70.0.1", "a secret of this test"
DUELLIST, WINDOWS = PROGRAMS / "duellist.py", ROOT / "build/windows"
ROUTER = """
table ip router {
    chain out { type nat hook postrouting priority srcnat; oifname "wan" masquerade %s; }
    chain own { type filter hook input priority 0; iifname "wan" drop; }
    chain through { type filter hook forward priority 0; iifname "wan" ct state new drop; }
}
"""
# What passes from one home to the other, and what they send to the relay.
INTERNET = """
table inet net {
    counter direct {}
    counter relayed {}
    chain through { type filter hook forward priority 0; %s counter name direct; }
    chain own { type filter hook input priority 0; udp dport 3478 counter name relayed; }
}
"""


def run_in(space, *command, **options):
    return subprocess.check_output(["ip", "netns", "exec", space, *command], text=True, **options)


class World:
    def __init__(self, owned, monkeypatch, tmp_path):
        if not (shutil.which("turnserver") and shutil.which("nft")):
            pytest.skip("it needs Debian's coturn and nftables")
        self.owned, self.folder = owned, tmp_path
        self.net, *rest = namespaces(owned, "net", "r1", "r2", "h1", "h2")
        self.routers, self.homes = rest[:2], rest[2:]
        for space in (self.net, *rest):
            assert ip("-n", space, "link", "set", "lo", "up")
            run_in(space, "sh", "-c", "cd /proc/sys/net; echo 1 >ipv4/ip_forward")
        assert ip("-n", self.net, "address", "add", f"{SERVERS}/32", "dev", "lo")
        for n, (router, home) in enumerate(zip(self.routers, self.homes, strict=True), 1):
            self.cable(self.net, f"to{n}", router, "wan", f"10.70.{n}")
            self.cable(router, "lan", home, "eth0", f"192.168.{n}")
        monkeypatch.setenv("GLENGINE_RENDEZVOUS", SERVERS)
        monkeypatch.setenv("GLENGINE_RELAY_SECRET", SECRET)

    def cable(self, gateway, port, client, adapter, network):
        pair = port, "type", "veth", "peer", adapter, "netns", client
        assert ip("-n", gateway, "link", "add", *pair)
        for number, (space, name) in enumerate([(gateway, port), (client, adapter)], 1):
            assert ip("-n", space, "address", "add", f"{network}.{number}/24", "dev", name)
            assert ip("-n", space, "link", "set", name, "up")
        until(lambda: "state UP" in link_of(client, adapter))
        assert ip("-n", client, "route", "add", "default", "via", f"{network}.1")

    def open(self, *, nat="", rule="", secret=SECRET):
        for router in self.routers:
            run_in(router, "nft", "-f", "-", input=ROUTER % nat)
        run_in(self.net, "nft", "-f", "-", input=INTERNET % rule)
        manual = (ROOT / "docs/internet.md").read_text("utf-8")
        settings = manual.partition("```ini\n")[2].partition("```")[0].replace("SECRET", secret)
        (file := self.folder / "turnserver.conf").write_text(
            f"{settings}allowed-peer-ip=10.70.0.0-10.70.255.255\n"
            f"listening-ip={SERVERS}\nrelay-ip={SERVERS}\nlog-file=stdout\n"
            f"pidfile={self.folder}/pid\nuserdb={self.folder}/users\n"
        )
        command = ["ip", "netns", "exec", self.net, "turnserver", "-c", file]
        self.relay = self.owned.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        self.owned.callback(self.relay.kill)
        until(lambda: ":3478" in run_in(self.net, "ss", "-uln"))
        options = "--listen", SERVERS, "--relay", SERVERS
        self.rendezvous = start(self.owned, self.net, "-m", "glengine", "rendezvous", *options)
        assert self.rendezvous.stdout.readline() == f"Listening on {SERVERS}:47475\n"

    def players(self):
        host = start(self.owned, self.homes[0], DUELLIST, "open", "::")
        code = host.stdout.readline().strip()
        return host, start(self.owned, self.homes[1], DUELLIST, "knock", "::", code)

    def packets(self, counter):
        listed = run_in(self.net, "nft", "list", "counter", "inet", "net", counter)
        return int(listed.partition("packets")[2].split()[0])


@pytest.fixture
def world(monkeypatch, tmp_path):
    with ExitStack() as owned:
        yield World(owned, monkeypatch, tmp_path)


def finish(*players):
    outcomes = [player.communicate(timeout=200)[0].strip() for player in players]
    print(*outcomes, sep="\n")
    assert outcomes[0] == outcomes[1] and "[5, " in outcomes[0] and "False" in outcomes[0]


@pytest.mark.parametrize(
    ("way", "obstacle"),
    [("direct", {}), ("relayed", {"rule": "drop;"}), ("relayed", {"nat": "fully-random"})],
    ids=["directly", "with the direct way blocked", "behind symmetric NATs"],
)
def test_two_homes_finish_a_match_that_outlives_the_server(world, way, obstacle):
    world.open(**obstacle)
    players = world.players()
    until(lambda: world.packets(way) > 300 or time.sleep(0.2))
    world.rendezvous.kill()
    finish(*players)
    counts = {each: world.packets(each) for each in ("direct", "relayed")}
    print(counts)
    assert counts.pop(way) > 1000 and counts.popitem()[1] < 100


KNOCK = """
import sys, time, glengine as ge

start = time.monotonic()
guest = ge.net.join("glengine versus", sys.argv[2], via=ge.net.Internet(sys.argv[1]), version="1")
while not guest.receive():
    time.sleep(0.01)
print(f"{time.monotonic() - start:.1f}", guest.problem)
"""


@pytest.mark.parametrize("is_down", [False, True])
def test_a_relay_that_refuses_or_is_down_is_named(world, is_down):
    world.open(rule="drop;", secret="another")
    if is_down:
        world.relay.kill()
    code = start(world.owned, world.homes[0], DUELLIST, "open", "::").stdout.readline().strip()
    print(said := run_in(world.homes[1], sys.executable, "-c", KNOCK, SERVERS, code, timeout=60))
    assert f"the relay at {SERVERS}:3478 refused" in said


HIDDEN = """
import sys, time, glengine as ge

via = ge.net.Internet(sys.argv[1], relay_only=True)
host = ge.net.host("game", via=via, guests=7)
while host.state == "opening":
    host.receive(), time.sleep(0.01)
guests = [ge.net.join("game", host.address, via=via) for _ in range(7)]
while any(guest.state == "opening" for guest in guests):
    [each.receive() for each in (host, *guests)], time.sleep(0.01)
print(len(host.peers), *(guest.problem for guest in guests))
"""


def test_eight_players_who_hide_their_address_meet_on_the_relay(world):
    world.open()
    assert run_in(world.homes[0], sys.executable, "-c", HIDDEN, SERVERS, timeout=60).strip() == "7"


def test_windows_finishes_a_match_against_linux(monkeypatch):
    launcher = WINDOWS / "python"
    if not (launcher.exists() and f"={WINDOWS}/prefix" in launcher.read_text()):
        pytest.skip("run `make test-windows` first")
    with ExitStack() as owned:
        monkeypatch.setenv("GLENGINE_RENDEZVOUS", owned.enter_context(server())[1])

        def play(python, *arguments):
            command = [python, DUELLIST.relative_to(ROOT), *arguments]
            process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
            owned.enter_context(process)
            owned.callback(process.kill)
            return process

        own = os.environ | {"WINEPREFIX": str(WINDOWS / "prefix")}
        owned.callback(subprocess.run, ["wineserver", "-k"], env=own)
        for hosting, joining in [(sys.executable, launcher), (launcher, sys.executable)]:
            host = play(hosting, "open", "127.0.0.1")
            finish(host, play(joining, "knock", "127.0.0.1", host.stdout.readline().strip()))
