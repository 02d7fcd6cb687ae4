import re
import socket
import time
import tracemalloc
from contextlib import ExitStack
from dataclasses import dataclass
from random import Random

import msgspec
import pytest
from support import until
from tampering import ROUNDS, damaged_bytes

import glengine as ge
from benchmarks.duels import Clock
from glengine.net import Joined, Lan, Left, Link, Received, handshake, peer
from glengine.net.link import LinkSocket, LinkStream

LOOPBACK = Lan(interface="127.0.0.1", port=0, announce=False)


@dataclass
class Say:
    number: int
    text: str = ""


class Place(msgspec.Struct):
    at: ge.Vec2


def is_trusted(guest):
    """Whether a datagram has been answered. A round trip can be too short for the clock."""
    return guest._endpoint._peers[0]._last_datagram_pong > 0


class Net:
    def __init__(self, owned, via):
        self.owned, self.via = owned, via

    def host(self, **options):
        options = {"via": self.via, "messages": [Say, Place], "timeout": 300} | options
        return self.owned.enter_context(ge.net.host("game", **options))

    def join(self, host, game="game", **options):
        options = {"via": self.via, "messages": [Say, Place], "timeout": 300} | options
        return self.owned.enter_context(ge.net.join(game, host.address, **options))

    def pair(self, **options):
        host = self.host(**options)
        guest = self.join(host, **options)
        until(
            lambda *_: guest.peers and (self.via is not LOOPBACK or is_trusted(guest)),
            host,
            guest,
        )
        return host, guest


@pytest.fixture(params=["lan", "link"])
def net(request):
    with ExitStack() as owned:
        yield Net(owned, LOOPBACK if request.param == "lan" else Link())


@pytest.fixture
def lan():
    with ExitStack() as owned:
        yield Net(owned, LOOPBACK)


def run(clock, seconds, *connections):
    events = [[] for _ in connections]
    for _ in range(round(seconds * 100)):
        clock.now += 0.01
        for kept, connection in zip(events, connections, strict=True):
            kept += connection.receive()
    return events


def test_joining_talking_and_leaving(net):
    host = net.host(name="主人", code="密码 1")
    guests = [net.join(host, name=name, code="密码 1") for name in "ab"]
    heard, first, _ = until(lambda h, a, b: len(h) == 2 and a and b, host, *guests)
    assert sorted(host.peers.values()) == ["a", "b"] and first == [Joined(0, "主人")]
    a = next(event.peer for event in heard if event.name == "a")
    big = Say(1, "字" * 300_000)
    host.send(big)
    host.send(Place(ge.Vec2(1, 2)), to=a)
    _, first, second = until(lambda _, a, b: len(a) == 2 and b, host, *guests)
    assert first == [Received(0, big), Received(0, Place(ge.Vec2(1, 2)))] and second == first[:1]

    guests[0].send(Say(2))
    guests[0].close()
    assert until(lambda h: len(h) == 2, host)[0] == [Received(a, Say(2)), Left(a, "the guest left")]
    host.kick(3 - a, "too noisy")
    assert until(bool, guests[1])[0] == [Left(0, "the host ended the connection: too noisy")]
    assert (guests[1].state, host.state, host.peers) == ("closed", "open", {})


@pytest.mark.parametrize(
    ("theirs", "reason"),
    [
        ({"game": "chess"}, "it is playing 'game', not 'chess'"),
        ({"version": "1"}, "it has version '2', not '1'"),
        ({"messages": [Place, Say]}, "its version of the game has other messages"),
        ({"code": "124"}, "the join code is wrong"),
        ({"code": ""}, "the join code is wrong"),
        ({}, "the game is full"),
    ],
)
def test_a_guest_is_told_why_it_was_refused(net, theirs, reason):
    terms = {"version": "2", "code": "123"}
    host = net.host(guests=1, **terms)
    first = net.join(host, **terms)
    until(lambda _, events: events, host, first)
    guest = net.join(host, **terms | theirs)
    assert until(lambda _, g: g, host, guest) == [[], [Left(0, f"the host refused: {reason}")]]
    assert guest.problem.endswith(reason) and len(host.peers) == 1


def test_a_later_protocol_is_told_so_and_a_host_must_know_the_code(net, monkeypatch):
    host = net.host()
    guest = net.join(host, code="7")
    assert "does not have that join code" in until(lambda _, g: g, host, guest)[1][0].reason
    monkeypatch.setattr(
        handshake.GuestHandshake, "__init__", later(handshake.GuestHandshake.__init__, monkeypatch)
    )
    guest = net.join(host)
    assert (
        f"protocol {handshake.PROTOCOL}, not 99" in until(lambda _, g: g, host, guest)[1][0].reason
    )


def later(start, monkeypatch):
    def init(self, *arguments):
        with monkeypatch.context() as patch:
            patch.setattr(handshake, "PROTOCOL", 99)
            start(self, *arguments)

    return init


def test_neither_the_code_nor_a_message_is_sent_in_clear(monkeypatch):
    wire, write = bytearray(), LinkStream.write
    monkeypatch.setattr(
        LinkStream, "write", lambda self, data: wire.extend(data) or write(self, data)
    )
    with ExitStack() as owned:
        host, guest = Net(owned, Link()).pair(code="open sesame")
        guest.send(Say(0, "a secret"))
        until(bool, host)
    assert b"game" in wire and b"sesame" not in wire and b"secret" not in wire


def test_guessing_the_code_is_slow():
    clock = Clock()
    with ExitStack() as owned:
        net = Net(owned, Link(clock=clock))
        host = net.host(code="9999")
        guests = [net.join(host, code=str(guess)) for guess in range(25)]
        run(clock, 3.5, host, *guests)
        assert sum("code is wrong" in guest.problem for guest in guests) == 5 + 3


def test_a_bad_link_spares_only_reliable_messages_and_repeats_by_its_seed():
    def outcome(seed):
        clock = Clock()
        bad = {"delay": 0.075, "jitter": 0.03, "loss": 0.2, "duplication": 0.3, "reordering": 0.2}
        with ExitStack() as owned:
            net = Net(owned, Link(**bad, seed=seed, clock=clock))
            guest = net.join(host := net.host())
            assert ge.net.find("game", via=net.via).hosts == [ge.net.Found(host.address, "", False)]
            run(clock, 6, host, guest)
            events = []
            for number in range(1000):
                guest.send(Say(number, "sure"))
                guest.send(Say(number), reliable=False)
                events += run(clock, 0.01, host, guest)[0]
            assert 0.13 < guest.round_trip(0) < 0.24
            events += run(clock, 5, host, guest)[0]
            return [[e.message.number for e in events if e.message.text == t] for t in ("sure", "")]

    sure, unsure = outcome(1)
    assert (
        sure == list(range(1000)) and len(set(unsure)) == len(unsure) and unsure != sorted(unsure)
    )
    assert len(unsure) == pytest.approx(1000 * (1 - 0.2 * (0.7 + 0.3 * 0.2)), abs=40)
    assert outcome(1)[1] == unsure != outcome(2)[1]


def test_unreliable_messages_take_the_stream_where_udp_is_blocked(monkeypatch):
    monkeypatch.setattr(LinkSocket, "send_datagram", lambda *_: None)
    with ExitStack() as owned:
        host, guest = Net(owned, Link()).pair()
        guest.send(Say(1), reliable=False)
        assert until(bool, host)[0] == [Received(1, Say(1))]


def test_a_silent_peer_times_out():
    clock = Clock()
    with ExitStack() as owned:
        host, guest = Net(owned, Link(clock=clock)).pair(timeout=2)
        assert run(clock, 5, host, guest) == [[], []] and run(clock, 1.6, host) == [[]]
        assert run(clock, 0.6, host) == [[Left(1, "the guest was silent for 2 s")]]


def test_mistakes_are_reported_to_who_made_them(lan):
    host, guest = lan.pair()
    with pytest.raises(TypeError, match="str is not among"):
        guest.send("hello")
    with pytest.raises(TypeError, match="does not fit its own class"):
        guest.send(Say("one"))
    with pytest.raises(ValueError, match="at most 1,100 bytes"):
        guest.send(Say(1, "x" * 1100), reliable=False)
    with pytest.raises(ge.NetError, match="is no address"):
        ge.net.join("game", "127.0.0.1:banana", via=LOOPBACK)
    taken = Lan(interface="127.0.0.1", port=int(host.address.split(":")[1]), announce=False)
    with pytest.raises(ge.NetError, match=f"cannot listen on {host.address}"):
        lan.host(via=taken)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        lost = ge.net.join("game", f"127.0.0.1:{unused.getsockname()[1]}", via=LOOPBACK)
        reason = until(bool, lost, seconds=60)[0][0].reason
        assert re.search("cannot be reached: .*refused", reason)


def still_works(host, guest):
    guest.send(Say(-1))
    return until(lambda heard, _: Received(1, Say(-1)) in heard, host, guest)[0]


def test_garbage_and_forged_or_stale_datagrams_are_ignored(lan):
    host, guest = lan.pair()
    where, random = ("127.0.0.1", int(host.address.split(":")[1])), Random(1)
    cipher = guest._endpoint._peers[0].cipher
    stale = cipher.encrypt_datagram(b"\3" + guest._messages.encode(Say(1)))
    genuine = [cipher.encrypt_datagram(b"\3" + guest._messages.encode(Say(2))) for _ in range(70)][
        -1
    ]
    with ExitStack() as owned:
        udp, heard = owned.enter_context(socket.socket(type=socket.SOCK_DGRAM)), []
        for count in range(600):
            forged = damaged_bytes(genuine, random)
            udp.sendto(
                forged if count % 2 and forged != genuine else random.randbytes(count * 9), where
            )
            heard += host.receive()
        assert not heard
        for packet in (genuine, genuine, stale):
            udp.sendto(packet, where)
        for count in range(100):  # more callers than it keeps
            client = owned.enter_context(socket.create_connection(where))
            client.sendall(
                [b"", b"GET / HTTP/1.1\r\n\r\n", b"\4\0\0\0junk", b"\x09\0\0\0"][count % 4]
            )
            heard += host.receive()
        assert heard + still_works(host, guest) == [Received(1, Say(2)), Received(1, Say(-1))]
        assert len(host._endpoint._handshakes) <= 32
        newcomer = lan.join(host)
        assert until(lambda _, events: events, host, newcomer)[1] == [Joined(0, "")]


@pytest.mark.parametrize(
    ("offend", "reason"),
    [
        (lambda bad: [bad.send(Say(0)) for _ in range(500)], "messages a second"),
        (lambda bad: bad._endpoint.send(peer.GAME, b"\0\xc1", None, True), "garbage"),
        (lambda bad: bad._endpoint.send(peer.GAME, b"\x09", None, True), "garbage"),
        (
            lambda bad: bad._endpoint.send(peer.GAME, b"\1\x81\xa1x" + b"\x91" * 10**5, None, True),
            "garbage",
        ),
        (lambda bad: bad._endpoint.send(peer.GAME, bytes(2 << 20), None, True), "too long"),
        (
            lambda bad: bad._endpoint.send(peer.MATCH, bytes(1 << 20), None, True),
            "more than the game took",
        ),
    ],
)
def test_an_offender_is_dropped_while_the_others_play_on(net, offend, reason, monkeypatch):
    monkeypatch.setattr(peer, "RATE", 100)  # limits that the slowest machine can exceed
    monkeypatch.setattr(peer, "BURST", 1000)
    host, guest = net.pair()
    bad = net.join(host)
    until(lambda _, events: events, host, bad)
    heard, end = [], time.monotonic() + 120
    while 2 in host.peers and time.monotonic() < end:
        if len(getattr(bad._endpoint._peers.get(0), "_outgoing", "")) < 1 << 20:
            offend(bad)
        bad.receive()
        guest.receive()
        heard += host.receive()
    left = [event for event in heard + still_works(host, guest) if isinstance(event, Left)]
    assert [event.peer for event in left] == [2] and reason in left[0].reason


def test_a_peer_that_stops_reading_costs_bounded_memory_and_no_waiting(net):
    host, _ = net.pair()
    tracemalloc.start()
    try:
        for _ in range(200):
            host.send(Say(0, "x" * 500_000))
        # Of those 100 MB. A bytearray that has lost its front is copied to grow, so counts twice.
        assert tracemalloc.get_traced_memory()[1] < 2.5 * peer.MAX_BACKLOG
    finally:
        tracemalloc.stop()
    assert host.receive() == [Left(1, "the guest stopped taking messages")]


def test_damage_anywhere_in_a_conversation_only_ends_it(monkeypatch):
    random, write, send = Random(4), LinkStream.write, peer.Peer._queue
    spoilt = lambda data: damaged_bytes(data, random) if random.random() < 0.12 else data  # noqa: E731
    monkeypatch.setattr(peer.Peer, "_queue", lambda self, data: send(self, spoilt(data)))
    monkeypatch.setattr(
        LinkStream, "write", lambda self, data: write(self, spoilt(data)) * 0 + len(data)
    )
    outcomes = set()
    for _ in range(300 * ROUNDS):
        clock = Clock()
        with ExitStack() as owned:
            net = Net(owned, Link(clock=clock))
            guest = net.join(host := net.host(code="1"), code="1")
            for _ in range(6):
                guest.send(Place(ge.Vec2(1, 2)))
                outcomes |= {type(e) for events in run(clock, 0.01, host, guest) for e in events}
    assert outcomes == {Joined, Received, Left}


@pytest.mark.parametrize("blackout", [2, 120])
def test_a_message_from_a_blackout_arrives_soon_after_it(blackout):
    clock = Clock()
    link = ge.net.Link(delay=0.075, clock=clock)
    terms = {"via": link, "messages": [Say]}
    with ge.net.host("g", **terms) as host, ge.net.join("g", host.address, **terms) as guest:

        def run(ticks):
            heard = []
            for _ in range(ticks):
                clock.advance()
                guest.receive()
                heard += [each.message for each in host.receive() if hasattr(each, "message")]
            return heard

        run(60)
        link.loss = 1
        guest.send(Say(1))
        assert not run(blackout)
        link.loss = 0
        guest.send(Say(2))
        assert run(30) == [Say(1), Say(2)]
