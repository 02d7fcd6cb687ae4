from random import Random

import pytest
from matches import BAD, Field, Race, Say, agree, in_step


def test_no_tick_runs_twice_and_no_press_is_lost_as_the_line_changes(table):
    class Counting(Race):
        runs = 0

        def update(self, dt):
            super().update(dt)
            self.runs += 1

    room, delays, taps = table(3, delay=0.01, loss=0.05), [], 0
    room.play(Counting, lockstep=True)
    for line in (0.01, 0.15, 0.01):
        room.link.delay = line
        for turn in range(900):
            if turn % 9 == 0 and turn < 800:
                room.apps[2].input.press("space")
                room.apps[2].input.release("space")
                taps += 1
            room.run(1)
        delays.append(room.matches[1].delay)
    scenes = [app.scene for app in room.apps]
    assert delays[0] < 10 and 18 < delays[1] < 28 and delays[2] < 10
    assert all(scene.runs == scene.world.tick > 2600 for scene in scenes) and agree(*scenes) > 2600
    assert [scene._presses for scene in scenes] == [taps] * 3


@pytest.mark.parametrize("lockstep", [False, True])
def test_eight_players_agree_and_play_on_when_one_is_lost(table, lockstep):
    room, random = table(8, timeout=2, **BAD), Random(8)
    room.play(Race, lockstep=lockstep)
    room.run(200, random=random)
    room.run(350, only=range(7), random=random)
    scenes = [app.scene for app in room.apps[:7]]
    assert agree(*scenes) > 300 and all(scenes[0].places)
    assert all(scene._left == scenes[0]._left for scene in scenes) and len(scenes[0]._left) == 1


def test_a_guest_plays_on_without_its_host(table):
    room = table(2, timeout=1, delay=0.05)
    room.play(Field, lockstep=True)
    room.run(50)
    room.run(200, only=[1])
    assert room.apps[1].scene.seats == [("PlayerLeft", "p1")] and in_step(*room.apps)
    assert room.apps[1].scene.world.tick > 150


def test_a_slow_line_does_not_repeat_a_command_until_it_is_acknowledged(table):
    room, random = table(2, delay=0.2), Random(1)
    room.play(Field, lockstep=True)
    socket, received = room.connections[1]._endpoint.socket, []
    room.run(300)
    for length in (0, 200):
        before = socket.received
        for number in range(40):
            room.apps[0].input.send_command(Say(number, random.randbytes(length).hex()))
            room.run(31)
        received.append(socket.received - before)
    assert len(room.apps[1].scene.heard) >= 79
    copies = (received[1] - received[0]) / (40 * 230)  # each deflates to about 230 bytes
    assert 3 < copies < 6  # of the 9 datagrams that are sent in a round trip


@pytest.mark.parametrize("outage", [9, 14, 25, 60])
def test_commands_whose_every_copy_was_lost_arrive_soon_after(table, outage):
    room = table(3, delay=0.1)
    room.play(Field, lockstep=True)
    room.run(200)
    room.link.loss = 1
    for number in range(outage):
        room.apps[1].input.send_command(Say(number))
        room.run(1)
    room.link.loss = 0
    room.run(90)
    for app in room.apps:
        assert [number for *_, number in app.scene.heard] == list(range(outage))
    assert in_step(*room.apps) > 20


def test_both_must_ask_for_it(table):
    room = table(2)
    room.apps[0].play_online(Field, room.connections[0], lockstep=True)
    match = room.apps[1].play_online(Field, room.connections[1])
    room.run(20)
    assert "at 60 Hz in lockstep, not" in match.problem


def test_a_guest_that_falls_behind_catches_up_and_its_keys_stay_down(table):
    class Dragging(Field):
        def update(self, dt):
            self._held = [*getattr(self, "_held", ()), self.input.held("mouse_left")]

    room = table(2, delay=0.1)
    room.play(Dragging, lockstep=True)
    room.run(200)
    host, guest = (app.scene for app in room.apps)
    room.apps[1].input.press("mouse_left")
    first = guest.world.tick
    room.run(7, only=[0])
    room.run(3)
    assert host.world.tick - guest.world.tick <= 3
    assert all(guest._held[first:]) and len(guest._held) - first > 5
