"""Room codes and the rendezvous server. No packet leaves loopback."""

import asyncio
import socket
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from random import Random

import pytest
from matches import Field, Race, in_step
from support import until

import glengine as ge
from benchmarks.rendezvous import server as server_process
from glengine.cli import main
from glengine.net import Internet, Left, Received, loop

pytest.importorskip("glengine.net.rooms.client", exc_type=ImportError)

from aioice import stun
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

from glengine.net.rooms import call, channel, client, codes, ice, protocol, server
from glengine.net.rooms.protocol import Call, Denied, Hangup, Knock, Open, Opened, Signal


@dataclass
class Say:
    number: int
    data: bytes = b""


class Rooms:
    """A server in this process, and its clients."""

    def __init__(self, owned, interface="127.0.0.1", **settings):
        self.owned, self.interface = owned, interface
        self.rendezvous = server.Rendezvous(server.Settings(**settings))
        self.server = loop.start(self.rendezvous.listen([interface], 0)).result()
        name = f"[{interface}]" if ":" in interface else interface
        self.url = f"ws://{name}:{self.server.sockets[0].getsockname()[1]}"
        owned.callback(self.stop)

    def stop(self):
        async def stop():
            self.server.close()
            await self.server.wait_closed()

        loop.start(stop()).result()

    def terms(self, relay_only=False, **options):
        via = Internet(self.url, interface=self.interface, relay_only=relay_only)
        return {"via": via, "messages": [Say], "timeout": 300} | options

    def host(self, **options):
        host = self.owned.enter_context(ge.net.host("game", **self.terms(**options)))
        until(lambda _: host.state != "opening", host)
        return host

    def join(self, host, address=None, **options):
        guest = ge.net.join("game", address or host.address, **self.terms(**options))
        self.owned.enter_context(guest)
        until(lambda *_: guest.state != "opening", host, guest)
        return guest

    def ask(self, message, **options):
        """A bare connection that has said that, and the server's answer."""
        line = self.owned.enter_context(connect(self.url, proxy=None, **options))
        line.send(message if isinstance(message, bytes | str) else protocol.encode(message))
        return line, hear(line)


def hear(line):
    return protocol.decode(line.recv(60), Opened | Denied | Call | Signal | Hangup)


def wrong(code):
    return code[:-1] + ("1" if code[-1] == "0" else "0")


@pytest.fixture
def rooms(monkeypatch):
    for module, names in {
        client: ["SERVER_TIMEOUT"],
        call: ["SIGNAL_TIMEOUT"],
        channel: ["LINGER"],
        ice: ["GATHER_TIMEOUT", "CONNECT_TIMEOUT"],
        server: ["GREETING_TIMEOUT", "CALL_TIMEOUT"],
    }.items():
        for name in names:
            monkeypatch.setattr(module, name, 60)  # however slow the machine is
    with ExitStack() as owned:
        yield lambda *arguments, **settings: Rooms(owned, *arguments, **settings)
    until(lambda: not client._tasks, seconds=120)


def test_eight_players_talk_and_leave(rooms):
    net = rooms()
    host = net.host(guests=7)
    typed = f" {host.address.lower().replace('-', ' ').replace('0', 'o').replace('1', 'l')} "
    guests = [net.join(host, typed, name=str(number)) for number in range(1, 8)]
    assert host.peers == {number: str(number) for number in range(1, 8)}
    assert "the game is full" in net.join(host).problem
    host.send(Say(1))
    until(lambda *heard: all(Received(0, Say(1)) in each for each in heard), *guests)
    guests[0].send(Say(2))
    guests[0].close()
    heard = until(lambda heard: len(heard) == 2, host)[0]
    assert heard == [Received(1, Say(2)), Left(1, "the guest left")]
    host.close()
    assert until(bool, guests[1])[0] == [Left(0, "the host left")]
    until(lambda: not net.rendezvous._rooms)
    assert net.join(host).problem == "the room code is wrong, or has expired"


def test_large_messages_keep_their_order_through_loss_and_the_wire_hides_them(rooms, monkeypatch):
    random, send, wire = Random(1), ice.Agent.send, []

    async def lossy(agent, data):
        wire.append(data)
        if random.random() > 0.03:
            await send(agent, data)

    monkeypatch.setattr(ice.Agent, "send", lossy)
    net = rooms()
    guest = net.join(host := net.host(code="also"), code="also")
    messages = [Say(number, random.randbytes(300_000)) for number in range(4)]
    for message in messages:
        guest.send(message)
    heard = until(lambda heard, _: len(heard) == 4, host, guest)[0]
    assert [event.message for event in heard] == messages
    until(lambda *_: guest._endpoint._peers[0]._last_datagram_pong > 0, host, guest)
    quick = Say(9, b"in plain sight")
    until(lambda heard, _: heard or guest.send(quick, reliable=False), host, guest)
    assert not any(quick.data in packet for packet in wire)


def test_a_peer_that_reads_nothing_holds_up_the_sender(rooms):
    net = rooms()
    guest = net.join(host := net.host())
    for _ in range(3):
        guest.send(Say(0, bytes(1_000_000)))
    [waiting] = host._endpoint.socket._channels
    until(lambda _: len(waiting._incoming) > channel.WINDOW * 0.99, guest)
    assert len(guest._endpoint._peers[0]._outgoing) > 1_900_000
    until(lambda heard, _: len(heard) == 3, host, guest)


def test_a_match_goes_on_when_the_server_dies(rooms):
    net = rooms()
    with server_process() as (process, address), ExitStack() as owned:
        assert address.startswith("127.0.0.1:")
        net.url = address
        lonely, host = net.host(), net.host()
        guest = net.join(host)
        process.kill()
        until(lambda *_: lonely.problem and host._endpoint.socket._server_problem, lonely)
        assert lonely.problem == f"the server at ws://{address} was cut off"
        apps = [owned.enter_context(ge.App(ge.Scene, headless=True)) for _ in range(2)]
        matches = [app.play_online(Race, c) for app, c in zip(apps, (host, guest), strict=True)]

        def have_played():
            for app in apps:
                app.input.press("space")
                app.step()
            return all(len(getattr(app.scene, "_log", ())) >= 70 for app in apps)

        until(have_played)
        assert apps[0].scene._log[:70] == apps[1].scene._log[:70]
        assert all(apps[0].scene._log[69][:2]) and not any(match.problem for match in matches)
        assert f"the server at ws://{address} cannot be reached" in net.join(host).problem


def test_three_join_a_lockstep_match_late_by_its_code(rooms):
    class Large(Field):
        noise: bytes = b""

    net, options = rooms(), {"players": ["p1", "p2", "p3", "p4"], "lockstep": True}
    with ExitStack() as owned:
        host, apps = (
            net.host(),
            [owned.enter_context(ge.App(ge.Scene, headless=True)) for _ in range(4)],
        )
        matches = [apps[0].play_online(Large, host, min_players=1, late_join=True, **options)]
        apps[0].step(20)
        apps[0].scene.noise = Random(1).randbytes(600_000)
        matches += [app.play_online(Large, net.join(host), **options) for app in apps[1:]]

        def have_played():
            for app in apps:
                app.step()
            assert not any(match.problem for match in matches)
            return not any(match.waiting for match in matches) and in_step(*apps) > 6

        until(have_played, seconds=120)
        assert sorted(app.input.local_player for app in apps) == options["players"]
        assert apps[3].scene.noise == apps[0].scene.noise


def test_ipv6(rooms):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 here")
    net = rooms("::1")
    assert net.join(net.host()).peers
    lan = ge.net.Lan(interface="::1", port=0, announce=False)
    with ge.net.host("game", via=lan) as host, ge.net.join("game", host.address, via=lan) as guest:
        assert host.address.startswith("[::1]:")
        peers = guest._endpoint._peers
        until(lambda *_: peers and peers[0]._last_datagram_pong > 0, host, guest)


def test_the_server_never_sees_the_secret_or_an_address(rooms, monkeypatch):
    seen, decode = [], server.decode
    monkeypatch.setattr(
        server, "decode", lambda data, kind: decode(seen.append(data) or data, kind)
    )
    monkeypatch.setattr(codes, "random_half", lambda: "S3CR")
    net = rooms()
    guest = net.join(host := net.host())
    assert guest.peers and host.address.endswith("-S3CR") and len(seen) == 6
    assert not any(b"S3CR" in data or b"127.0.0.1" in data for data in seen)


@pytest.mark.parametrize("spoilt", range(4))
def test_a_signal_that_the_server_changes_ends_the_call(rooms, monkeypatch, spoilt):
    tell, signals = server._tell, []

    async def tamper(line, message):
        if isinstance(message, Signal):
            signals.append(message)
            if len(signals) - 1 == spoilt:
                message = Signal(message.call, message.data[:-1] + bytes([message.data[-1] ^ 1]))
        await tell(line, message)

    monkeypatch.setattr(server, "_tell", tamper)
    net = rooms()
    host = net.host()
    assert net.join(host).state == "closed" and not host.peers
    assert net.join(host).peers


def test_whoever_is_on_the_path_cannot_join_without_the_secret(rooms, monkeypatch):
    monkeypatch.setattr(client.GuestSocket, "secret_of", lambda *_: b"")
    net = rooms()
    assert net.join(host := net.host()).state == "closed" and not host.peers


def test_wrong_codes_learn_nothing_and_close_the_room_in_the_end(rooms, monkeypatch):
    monkeypatch.setattr(call, "MAX_GUESSES", 3)
    net = rooms()
    friend = net.join(host := net.host())
    described, describe = [], ice.Agent.describe
    monkeypatch.setattr(
        ice.Agent, "describe", lambda self: described.append(self) or describe(self)
    )
    for _ in range(3):
        assert net.join(host, wrong(host.address)).problem == "the room code is wrong"
    assert all(agent.ice_controlling for agent in described)  # which only guests are
    assert net.join(host).problem == "the room has closed"
    friend.send(Say(1))
    assert until(bool, host)[0] == [Received(1, Say(1))]


def test_a_room_expires(rooms):
    host = rooms(room_minutes=0.001).host()
    until(lambda _: host.problem, host)
    assert host.problem == "the room has expired"


def test_a_silent_server_is_given_up(rooms, monkeypatch):
    net = rooms()
    monkeypatch.setattr(client, "SERVER_TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        net.url = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "did not answer" in net.host().problem


class RefusingRelay(asyncio.DatagramProtocol):
    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, sender):
        asked = stun.parse_message(data)
        answer = stun.Message(asked.message_method, stun.Class.ERROR, asked.transaction_id)
        answer.attributes["ERROR-CODE"] = 486, "Allocation Quota Reached"
        self.transport.sendto(bytes(answer), sender)


def test_a_relay_that_refuses_is_named_only_if_it_was_needed(rooms):
    async def listen():
        return await loop.loop().create_datagram_endpoint(RefusingRelay, ("127.0.0.1", 0))

    relay = loop.start(listen()).result()[0]
    net = rooms(relay=(at := relay.get_extra_info("sockname")), relay_secret="x")
    net.owned.callback(loop.loop().call_soon_threadsafe, relay.close)
    host = net.host()
    assert f"the relay at 127.0.0.1:{at[1]} refused" in net.join(host, relay_only=True).problem
    assert net.join(host).peers
    net = rooms()
    assert "has no relay" in net.join(net.host(relay_only=True)).problem


def test_only_a_peers_own_kind_of_address_is_tried():
    agent = ice.Agent(protocol.IceServers(), "127.0.0.1", relay_only=False, is_host=True)
    assert agent.stun_server is None and agent.turn_server is None
    bad = ["a.local", "example.com", "224.0.0.251", "0.0.0.0", "127.0.0.1", "::ffff:127.0.0.1", ""]
    assert not any(map(agent._may_try, bad)) and agent._may_try("192.0.2.1")  # nothing is sent


def test_the_servers_limits(rooms):
    net = rooms(rooms=3, rooms_per_address=2, tries_per_minute=4, behind_proxy=True)
    net.rendezvous._minute_ends = float("inf")

    def ask(address, message):
        headers = {"X-Forwarded-For": f"{Random().random()}, {address}"}
        return getattr(net.ask(message, additional_headers=headers)[1], "reason", "ok")

    home = [ask(f"2001:db8::{number}", Open(1)) for number in range(3)]
    assert home == ["ok", "ok", "this address has too many rooms open"]
    assert [ask("192.0.2.1", Open(1)) for _ in range(2)] == ["ok", "the server is full"]
    guesses = [ask("192.0.2.2", Knock(1, "nope")) for _ in range(5)]
    assert ["too often" in reason for reason in guesses] == [False] * 4 + [True]
    net.rendezvous._minute_ends = 0
    assert "has expired" in ask("192.0.2.2", Knock(1, "nope"))


def test_bad_clients_are_dropped_alone(rooms, monkeypatch):
    net = rooms(tries_per_minute=100)
    host = net.host()
    for garbage in (b"", "text", b"\x91" * 2000, protocol.encode(Signal(1, b""))):
        assert net.ask(garbage)[1] == Denied("the server got garbage")
    assert net.ask(Open(99))[1] == Denied("the server speaks protocol 1, not 99")
    with pytest.raises(ConnectionClosed, match="too big"):
        net.ask(bytes(protocol.MAX_MESSAGE + 1))
    chatty, opened = net.ask(Open(1))
    guest, _ = net.ask(Knock(1, opened.room))
    for _ in range(3):
        guest.send(protocol.encode(Signal(0, b"")))
    assert hear(guest) == Denied("the server got too many messages")
    assert [type(hear(chatty)) for _ in range(4)] == [Call, Signal, Signal, Hangup]
    for _ in range(4):
        chatty.send(protocol.encode(Signal(1, b"")))
    assert hear(chatty) == Denied("the server got too many messages")
    until(lambda: net.rendezvous._connections_of.total() == 1)
    with monkeypatch.context() as patch, pytest.raises((OSError, WebSocketException)):
        patch.setattr(server, "SPARE_CONNECTIONS", 1 - server.Settings.rooms_per_address)
        net.ask(Open(1))
    guest = net.join(host)
    assert guest.peers


def test_mistakes_are_reported_at_once(monkeypatch, capsys):
    for bad in ("", "http://localhost", "localhost:port", "a b", "[::1", "localhost:0"):
        with pytest.raises(ValueError, match="server must be"):
            Internet(bad)
    assert Internet("[::1]")._url == "ws://[::1]:47475"
    assert Internet("wss://localhost/rooms")._url == "wss://localhost/rooms"
    via = Internet("127.0.0.1", interface="127.0.0.1")
    with pytest.raises(ge.NetError, match="is no room code"):
        ge.net.join("game", "ABCD-EFG", via=via)
    with pytest.raises(ge.NetError, match="cannot be searched"):
        ge.net.find("game", via=via)
    monkeypatch.delenv("GLENGINE_RELAY_SECRET", raising=False)
    assert main(["rendezvous", "--relay", "127.0.0.1"]) == 1
    assert "GLENGINE_RELAY_SECRET" in capsys.readouterr().err
    monkeypatch.delattr("glengine.net.rooms.client")
    monkeypatch.setitem(sys.modules, "glengine.net.rooms.client", None)
    with pytest.raises(ge.DeviceError, match=r"glengine\[internet\]"):
        ge.net.host("game", via=via)
