import time
from random import Random

import msgspec
import pytest
from matches import BAD, BEEP, Race, agree
from tampering import ROUNDS, damage_tree

import glengine as ge
from benchmarks.duels import Clock, Logged, hold, offline, online, script
from glengine.net import Lan, Link
from glengine.net.match_messages import Inputs
from glengine.net.match_setup import MatchSetup
from glengine.net.session import Session


class Sprint(Race):
    goal = 20


def test_versus_on_a_bad_line_is_the_game_that_it_would_be_on_one_keyboard(table):
    room, scripts = table(2, **BAD), [script(player, 900) for player in ("p1", "p2")]
    matches = online(room.apps, room.connections, scripts, 800, room.advance)
    expected = offline(scripts, 800, matches[0])
    assert [app.scene._log for app in room.apps] == [expected] * 2
    assert room.clock.now < 800 / 60 * 1.05 + 2 and len(set(expected.values())) == 17
    assert all(
        connection._endpoint.socket.sent / room.clock.now < 10_000
        for connection in room.connections
    )


def test_a_match_over_loopback(table):
    room = table(2, via=Lan(interface="127.0.0.1", port=0, announce=False), timeout=300)
    scripts = [script(player, 350) for player in ("p1", "p2")]
    matches = online(room.apps, room.connections, scripts, 250, lambda: time.sleep(0.0005))
    expected = offline(scripts, 250, matches[0])
    assert [app.scene._log for app in room.apps] == [expected] * 2
    assert [match.player for match in matches] == ["p1", "p2"]


@pytest.mark.parametrize(("count", "delay"), [(3, 0), (4, 3)])
def test_more_players_agree_and_play_on_when_one_is_lost(table, count, delay):
    room, random = table(count, timeout=2, **BAD), Random(count)
    room.play(Race, delay=delay)
    room.run(300, random=random)
    scenes = [app.scene for app in room.apps]
    assert agree(*scenes) > 200 and all(scenes[0].places[:count])
    room.run(60, only=range(count - 1), random=random)
    assert room.matches[0].waiting
    room.run(400, only=range(count - 1), random=random)
    assert agree(*scenes[:-1]) > 500 and not room.matches[0].waiting
    assert scenes[0]._left == scenes[1]._left and [p for p, _ in scenes[0]._left] == [
        room.matches[-1].player
    ]


def test_a_guest_plays_on_without_its_host(table):
    room = table(2, timeout=1)
    room.play(Race)
    room.run(50)
    room.run(200, only=[1])
    assert [player for player, _ in room.apps[1].scene._left] == ["p1"]
    assert room.matches[1].problem == "the host lost the connection"


def test_sounds_do_not_repeat(table, monkeypatch):
    started, start = [], ge.audio.Mixer._start
    monkeypatch.setattr(ge.audio.Mixer, "_start", lambda *a: started.append(a[0]) or start(*a))
    rolled, roll = [], Session._roll_back
    monkeypatch.setattr(Session, "_roll_back", lambda *a: rolled.append(a) or roll(*a))
    room = table(2, **BAD)
    room.play(Race)
    room.run(700, random=Random(1))
    room.run(60)
    for app in room.apps:
        assert started.count(app.audio) == app.scene._presses > 20
    assert len(rolled) > 20


def test_particles_neither_repeat_nor_stop_under_a_menu(table):
    class Sparkling(Race):
        def start(self):
            super().start()
            self.add_layer(ge.ParticleLayer("bursts", lifetime=99))
            self.add_layer(ge.ParticleLayer("jet", lifetime=99)).emit((0, 0), 60)

        def update(self, dt):
            super().update(dt)
            self.layers["bursts"].burst((0, 0), 1)

    machines = table(2, **BAD)
    machines.play(Sparkling)
    app, scene = machines.apps[0], machines.apps[0].scene
    machines.run(200, random=Random(1))
    assert scene.layers["bursts"].count == scene.world.tick
    app.push(ge.Scene)
    before = scene.layers["jet"].count
    machines.run(30)
    assert scene.layers["jet"].count == before + 30


def test_a_sound_from_a_wrong_guess_is_stopped(table):
    class Alarm(Race):
        def update(self, dt):
            if self.world.tick == 100 and not self.input.held("p2_go"):
                self._voice = self.audio.play(BEEP)

    room = table(2, delay=0.1)
    room.play(Alarm, delay=0)
    while room.apps[1].scene.world.tick < 100:
        room.run(1)
    room.apps[1].input.press("space")
    room.run(30)
    assert not room.apps[0].scene._voice.active and not hasattr(room.apps[1].scene, "_voice")


def test_a_scene_ends_on_the_same_tick_everywhere_and_a_rematch_follows(table):
    room = table(2, **BAD)
    for _ in range(2):
        room.play(Sprint)
        scenes = [app.scene for app in room.apps]
        room.run(600, random=Random(2))
        assert [type(app.scene) for app in room.apps] == [ge.Scene] * 2
        ends = [next(n for n, at in enumerate(scene._log) if at[1] > 20) for scene in scenes]
        assert ends[0] == ends[1] < agree(*scenes)


def test_a_players_own_key_leaves_at_once_and_a_menu_does_not_stop_the_match(table):
    room = table(2, **BAD)
    room.play(Race)
    covered = room.apps[0].scene
    room.apps[0].push(ge.Scene)
    room.run(100, random=Random(3))
    assert agree(covered, room.apps[1].scene) > 60 and covered.places[0] == 0
    room.apps[1].input.press("escape")
    room.run(2)
    assert type(room.apps[1].scene) is ge.Scene
    room.run(90)
    assert room.matches[0].problem == "a guest left the match" and covered._left


def test_a_desync_is_noticed_on_both_sides(table):
    class Drifting(Race):
        def update(self, dt):
            self.places[0] += self.app.seed * (self.world.tick == 70)

    room = table(2, **BAD)
    room.play(Drifting)
    room.run(200)
    assert all("different game by tick 90" in match.problem for match in room.matches)


def test_the_faster_clock_gives_way(table):
    room, stalls = table(2, delay=0.05), 0
    room.play(Race)
    for turn in range(1500):
        room.run(1)
        if turn % 20 == 0:
            room.apps[0].step()
        stalls += room.matches[0].waiting
    ticks = [app.scene.world.tick for app in room.apps]
    assert abs(ticks[0] - ticks[1]) <= 3 and not stalls and ticks[1] > 1490


def test_a_guest_that_asks_for_another_scene_is_told(table):
    room = table(2)
    room.apps[0].play_online(Race, room.connections[0])
    match = room.apps[1].play_online(Logged, room.connections[1])
    room.run(20)
    assert match.problem.startswith("the host plays Race for p1, p2 at 60 Hz, not Logged")
    with pytest.raises(ValueError, match="two to eight"):
        room.apps[1].play_online(Race, room.connections[1], players=["p1"])


@pytest.mark.parametrize("forger", [0, 2])
def test_forged_inputs_never_stop_the_others(table, monkeypatch, forger):
    random, send, rooms = Random(forger), MatchSetup.send, []

    def forge(self, message, to, reliable):
        if isinstance(message, Inputs) and self.connection is rooms[-1].connections[forger]:
            message = msgspec.msgpack.decode(msgspec.msgpack.encode(message))
            if random.random() < 0.3:
                damage_tree(message, random)
        send(self, message, to, reliable)

    monkeypatch.setattr(MatchSetup, "send", forge)
    for _ in range(12 * ROUNDS):
        rooms.append(room := table(3, timeout=0.3))
        room.play(Race)
        room.run(110, random=random)
        assert len(room.apps[1].scene._log) > 30
        assert forger == 0 or agree(room.apps[0].scene, room.apps[1].scene) > 30


def test_a_networked_run_replays_with_no_network(tmp_path):
    clock = Clock()
    link = Link(clock=clock, **BAD)

    class Lobby(ge.Scene):
        def start(self):
            self._connection = ge.net.host("game", via=link)
            self.app.play_online(Logged, self._connection)

    scripts = [script(player, 600) for player in ("p1", "p2")]
    with ge.App(Lobby, headless=True, record=tmp_path / "a") as host:
        address = host.scene._connection.address
        with ge.App(ge.Scene, headless=True) as guest:
            guest.play_online(Logged, ge.net.join("game", address, via=link))
            for turn in range(600):
                clock.now += 1 / 60
                for app, held in zip((host, guest), scripts, strict=True):
                    hold(app, held[turn]) if isinstance(app.scene, Logged) else None
                    app.step()
        log = host.scene._log
    with ge.App(Lobby, headless=True, replay=tmp_path / "a") as again:
        again.step(1000)
        assert again.scene._log == log and len(log) > 8 and not link._hosts


def held_up(room, number, seconds):
    """That machine's window holds its loop, and only its keep-alive thread runs."""
    for turn in range(round(seconds * 60)):
        room.run(1, only=[n for n in range(len(room.apps)) if n != number])
        if turn % 6 == 5:
            room.connections[number]._endpoint.keep_alive(turn / 60)


@pytest.mark.parametrize("lockstep", [False, True])
@pytest.mark.parametrize("number", [0, 2])
def test_a_player_whose_window_holds_the_loop_is_waited_for(table, number, lockstep):
    room, random = table(3, timeout=1, **BAD), Random(5)
    room.play(Race, lockstep=lockstep)
    room.run(40, random=random)
    held_up(room, number, 5)
    assert room.matches[1].waiting
    room.run(150, random=random)
    scenes = [app.scene for app in room.apps]
    assert agree(*scenes) > 130 and not any(scene._left for scene in scenes)


def test_but_not_for_ever(table):
    room = table(2, timeout=0.5)
    room.play(Race)
    held_up(room, 1, 4)
    assert [player for player, _ in room.apps[0].scene._left] == ["p2"]
    assert not room.connections[0].peers


def test_a_peer_cannot_make_excuses_for_ever(table):
    room = table(2, timeout=0.5)
    room.play(Race)
    for _ in range(4 * 60):
        room.run(1, only=[0])
        room.connections[1]._endpoint.keep_alive(0)
    assert room.matches[0].problem == "a guest stopped playing"


def test_a_wrong_guess_does_not_reach_the_window(table):
    class Announcing(Race):
        def update(self, dt):
            if self.world.tick == 50:
                self.app.clipboard += "held" if self.input.held("p2_go") else "guessed"
            self.app.cursor = "captured"

    room = table(2, delay=0.1)
    room.play(Announcing, delay=0)
    while room.apps[1].scene.world.tick < 50:
        room.run(1)
    room.apps[1].input.press("space")
    room.run(30)
    assert [app.clipboard for app in room.apps] == ["held", "held"]
    room.apps[0].cursor = "normal"  # as a menu would, with earlier ticks still to become final
    room.apps[0].scene.update = lambda dt: None
    room.run(4)
    assert room.apps[0].cursor == "normal"
