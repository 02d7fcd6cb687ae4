import time
from random import Random

import msgspec
import numpy as np
import pytest
from matches import BAD, Field, March, Say, Soldier, in_step
from tampering import ROUNDS, damage_tree

import glengine as ge
from benchmarks.duels import Clock
from glengine.net import match_setup

pytestmark = pytest.mark.parametrize("lockstep", [False, True])


def start(table, lockstep, scene=Field, count=2, seats=4, **line):
    room = table(count, **line or BAD)
    room.play(scene, seats, lockstep=lockstep, min_players=count, late_join=True)
    room.apps[-1].input.send_command(March(room.apps[-1].scene.world.all(Soldier), (9, 9)))
    room.run(100)
    return room


def run_until_in(room, number, only=None):
    """Returns the ticks that it took, and the longest that another machine stood still."""
    still, longest = [0] * number, 0
    for turn in range(1500):
        room.run(1, only=only)
        still = [
            (n + 1) * bool(room.matches[i]._online.session.stalled) for i, n in enumerate(still)
        ]
        longest = max(longest, *(n for i, n in enumerate(still) if only is None or i in only))
        if not room.matches[number].waiting:
            return turn, longest
    raise AssertionError(room.matches[number].problem)


def test_a_latecomer_plays_soon_and_holds_nobody_up(table, lockstep):
    room = start(table, lockstep, delay=0.1, loss=0.05)
    turns, held = run_until_in(room, late := room.join())
    assert turns < 180 and held < 15 and room.apps[late].input.local_player == "p3"
    room.apps[late].input.send_command(Say(7))
    room.run(200)
    scenes = [app.scene for app in room.apps]
    assert in_step(*room.apps) > 15 and not any(match.problem for match in room.matches)
    seats = [("PlayerLeft", "p3"), ("PlayerLeft", "p4"), ("PlayerJoined", "p3")]
    assert all(s.seats == seats and s.heard[0][1:] == ("p3", 7) for s in scenes)
    assert max(s.world.tick for s in scenes) - min(s.world.tick for s in scenes) < 8


def test_a_host_starts_alone_and_seven_come_at_once(table, lockstep):
    room = start(table, lockstep, count=1, seats=8)
    for _ in range(8):
        room.join()
    room.run(600)
    playing = [app for app, match in zip(room.apps, room.matches, strict=True) if match.player]
    assert {app.input.local_player for app in playing} == {f"p{n}" for n in range(1, 9)}
    assert [m.problem for m in room.matches if m.problem] == [
        "the host has no seat left in this match"
    ]
    assert in_step(*playing) > 15 and len(playing[0].scene.seats) == 14


def test_a_player_whose_game_died_gets_the_same_seat_back(table, lockstep):
    room = start(table, lockstep, count=1, timeout=2, delay=0.05)
    for name in ("Ada", "Bo"):
        run_until_in(room, room.join(name))
    room.matches[1].cancel()
    room.run(30, only=[0])
    again = room.join("Bo")
    run_until_in(room, again, only=[0, again])
    room.run(100, only=[0, again])
    assert room.matches[again].player == "p3" and in_step(room.apps[0], room.apps[again]) > 8


def test_a_player_leaves_and_returns_on_one_connection(table, lockstep):
    room = start(table, lockstep)
    app, players = room.apps[1], room._options
    app.switch(ge.Scene)
    room.matches[1] = app.play_online(Field, room.connections[1], **players)
    assert app.input.local_player == "p1"
    run_until_in(room, 1)
    room.run(100)
    assert app.input.local_player == "p2" and in_step(*room.apps) > 8


def test_a_spectator_sees_all_and_is_never_waited_for(table, lockstep):
    room = start(table, lockstep, seats=2)
    watcher = room.join(watch=True)
    room.run(200)
    room.apps[watcher].input.send_command(Say(1))
    room.apps[1].input.send_command(Say(2))
    before = room.apps[0].scene.world.tick
    room.run(560, only=[0, 1])
    assert room.apps[0].scene.world.tick - before > 500
    room.run(200)
    scene = room.apps[watcher].scene
    assert room.apps[watcher].input.local_player is None and in_step(*room.apps) > 70
    assert [each[1:] for each in scene.heard] == [("p2", 2)] and not scene.seats
    assert room.apps[0].scene.world.tick - scene.world.tick < 20
    room.matches[0].cancel()
    room.run(60, only=[watcher])
    assert len(scene.seats) == 2 and room.matches[watcher].problem == "the host left the match"


def test_without_late_join_a_guest_waits_and_a_spectator_is_told(table, lockstep):
    room = table(2)
    room.play(Field, lockstep=lockstep)
    waiting, watcher = room.join(), room.join(watch=True)
    room.run(60)
    assert room.matches[waiting].waiting and not room.matches[waiting].problem
    assert "late_join=True" in room.matches[watcher].problem


def test_a_latecomer_keeps_its_own_view(table, lockstep):
    class Sided(Field):
        def start(self):
            super().start()
            self.camera.local, number = True, int(self.input.local_player[1])
            self.camera.position = (1000 * number, 0)
            self.add_layer(ge.Layer(f"marks {number}", local=True))

    room = start(table, lockstep, Sided)
    run_until_in(room, late := room.join())
    room.run(60)
    scene = room.apps[late].scene
    assert scene.camera.position == (3000, 0) and list(scene.layers) == ["main", "marks 3"]
    assert in_step(*room.apps) > 4


def erase_every_save(log):
    log.append("wiped")


def test_a_forged_snapshot_is_refused_and_the_host_plays_on(table, lockstep):
    room = start(table, lockstep, count=1, delay=0.02)
    world = room.apps[0].scene.world
    forge = world.every
    forge(1e4, erase_every_save, [])
    late = room.join()
    room.run(60)
    assert (
        "calls erase_every_save" in room.matches[late].problem
        and type(room.apps[late].scene) is ge.Scene
    )
    assert "calls erase_every_save" in room.matches[0].problem and not room.matches[0].waiting


def test_a_world_that_is_too_large_is_declined(table, lockstep, monkeypatch):
    monkeypatch.setattr(match_setup, "MAX_DEFLATED", 100)
    room = start(table, lockstep, delay=0.02)
    late = room.join()
    room.run(60)
    assert "too large to send" in room.matches[late].problem and in_step(*room.apps[:2]) > 10


def test_a_large_world_over_loopback(table, lockstep):
    class Large(Field):
        noise: np.ndarray

        def start(self):
            super().start()
            self.noise = np.random.default_rng(self.app.seed).random(200_000)

    via = ge.net.Lan(interface="127.0.0.1", port=0, announce=False)
    room = start(table, lockstep, Large, count=1, via=via, timeout=300)
    late, end = room.join(), time.monotonic() + 120
    while not (isinstance(room.apps[late].scene, Large) and in_step(*room.apps) > 8):
        assert time.monotonic() < end and not room.matches[late].problem
        room.run(1)
        time.sleep(0.001)
    assert (room.apps[late].scene.noise == room.apps[0].scene.noise).all()


@pytest.mark.parametrize("recorded", [0, 1])
def test_the_host_and_the_latecomer_replay(tmp_path, lockstep, recorded):
    clock = Clock()
    link = ge.net.Link(clock=clock, **BAD)
    options = {"lockstep": lockstep, "min_players": 1, "late_join": True}

    class Hosting(ge.Scene):
        def start(self):
            self.app.play_online(Field, ge.net.host("game", via=link), **options)

    class Joining(ge.Scene):
        def start(self):
            self.app.play_online(Field, ge.net.join("game", "link:1", via=link), **options)

    paths, lobbies = (tmp_path / "a", tmp_path / "b"), (Hosting, Joining)
    with ge.App(Hosting, headless=True, record=paths[0]) as host:
        host.step(50)
        with ge.App(Joining, headless=True, record=paths[1]) as guest:
            for turn in range(400):
                clock.advance()
                for app in (host, guest):
                    if turn % 20 == 0 and isinstance(app.scene, Field):
                        app.input.send_command(Say(turn))
                    app.step()
            heard = (host, guest)[recorded].scene.heard
    with ge.App(lobbies[recorded], headless=True, replay=paths[recorded]) as again:
        again.step(1000)
        assert again.scene.heard == heard and {each[1] for each in heard} == {"p1", "p2"}


@pytest.mark.parametrize("forger", [0, 2])
def test_forged_messages_never_stop_the_others(table, lockstep, monkeypatch, forger):
    random, send, rooms = Random(forger), match_setup.MatchSetup.send, []

    def forge(self, message, to, reliable):
        connections = rooms[-1].connections[forger : forger + 1] if rooms else []
        if self.connection in connections and random.random() < 0.15 and (forger or to == 2):
            damage_tree(message := msgspec.msgpack.decode(msgspec.msgpack.encode(message)), random)
        send(self, message, to, reliable)

    monkeypatch.setattr(match_setup.MatchSetup, "send", forge)
    for _ in range(10 * ROUNDS):
        rooms.append(room := table(2, timeout=0.3))
        room.play(Field, 3, lockstep=lockstep, pointer=True, min_players=2, late_join=True)
        room.join(watch=random.random() < 0.3)
        for turn in range(30):
            random.choice(room.apps).input.send_command(Say(turn))
            room.run(4)
        assert in_step(*room.apps[:2]) > 4 and not room.matches[1].problem
