import re
from random import Random

import numpy as np
import pytest
from matches import BAD, Field, Race, Soldier, in_step

import glengine as ge
from glengine.cli import main


def explain(matches, capsys):
    files = [re.search(r"its replay is (.*)", match.problem)[1] for match in matches]
    assert main(["desync", *files]) == 0
    return capsys.readouterr().out.splitlines()


@pytest.mark.parametrize("lockstep", [False, True])
@pytest.mark.parametrize("when", [1, 61, 77, 90])
def test_it_names_the_tick_and_the_field(table, capsys, lockstep, when):
    class Drifting(Race):
        def start(self):
            super().start()
            self._soldier = self.world.spawn(Soldier)

        def update(self, dt):
            super().update(dt)
            if self.world.tick + 1 == when:
                self._soldier.orders = self.app.seed
            self.places[0] += self._soldier.orders * (self.world.tick > when)

    room = table(2, **BAD)
    room.play(Drifting, lockstep=lockstep)
    room.run(250, random=Random(when))
    said = explain(room.matches, capsys)
    assert said == [f"p1 and p2 first differ after tick {when}, in:", "  Soldier.orders"]


@pytest.mark.parametrize("lockstep", [False, True])
def test_a_change_from_outside_is_found_and_the_others_play_on(table, capsys, lockstep):
    room = table(3, delay=0.01)
    room.play(Field, lockstep=lockstep)
    room.run(70)
    scene = room.apps[2].scene
    scene.beats, tick = -1, scene.world.tick
    room.run(200)
    said = explain(room.matches[::2], capsys)
    assert said == [f"p1 and p3 first differ after tick {tick}, in:", "  Field.beats"]
    assert not room.matches[1].problem and in_step(*room.apps[:2]) > 22


@pytest.mark.parametrize("check", [False, True])
def test_a_large_world_is_kept_less_often(table, capsys, check):
    class Large(Field):
        heights: np.ndarray

        def start(self):
            super().start()
            self.heights = np.zeros(150_000)

        def update(self, dt):
            self.heights[5] += self.app.seed * (self.world.tick == 63)

    room = table(2, check=check)
    room.play(Large, lockstep=True)
    room.run(130)
    when = "first differ after tick 64" if check else "agree after tick 60 and differ after tick 90"
    said = explain(room.matches, capsys)
    assert when in said[0] and said[1:] == ["  Large.heights"]


@pytest.mark.parametrize("lockstep", [False, True])
@pytest.mark.parametrize(("when", "field"), [(64, "Soldier.orders"), (90, "Army.beats")])
def test_a_thousand_entities_have_their_fields_kept_in_every_tick(
    table, capsys, lockstep, when, field
):
    class Army(Field):
        def start(self):
            super().start()
            self.world.spawn_many(
                Soldier,
                1000,
                position=np.ones((1000, 2)).cumsum(0),
                velocity=np.ones((1000, 2)).cumsum(0),
            )

        def update(self, dt):
            if self.world.tick + 1 == when:
                owner = self if field == "Army.beats" else self.world.all(Soldier)[700]
                setattr(owner, field.partition(".")[2], self.app.seed)

    room = table(2)
    room.play(Army, lockstep=lockstep)
    room.run(130)
    said = explain(room.matches, capsys)
    assert said == [f"p1 and p2 first differ after tick {when}, in:", f"  {field}"]


def test_its_replay_plays_and_a_wrong_pair_is_refused(table, capsys, tmp_path):
    room = table(2)

    class Lobby(ge.Scene):
        def start(self):
            joined = ge.net.join("game", room.connections[0].address, via=room.link)
            self.app.match = self.app.play_online(Pointing, joined)

    class Pointing(Field):
        def update(self, dt):
            self.beats += int(self.input.pointer.x)

    class Game(ge.App):
        match: ge.Match

    with Game(Lobby, headless=True) as guest:
        room.apps[1] = guest
        room.apps[0].play_online(Pointing, room.connections[0])
        room.run(50)
        guest.input.pointer = (100, 0)
        room.run(50)
        path = re.search(r"its replay is (.*)", guest.match.problem)[1]
    with Game(Lobby, headless=True, replay=path) as again:
        again.step(999)
        assert again.scene.beats > 1000
    ge.App(ge.Scene, headless=True, record=tmp_path / "plain").close()
    assert main(["desync", path, path]) == main(["desync", path, str(tmp_path / "plain")]) == 1
    assert re.search("differ in none.*\n.*was not kept for a desync", capsys.readouterr().err)
