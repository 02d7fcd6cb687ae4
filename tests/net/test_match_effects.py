"""Saves, messages and requests in ticks that run again."""

from concurrent.futures import Future
from dataclasses import dataclass
from random import Random

import pytest
from matches import BAD, BEEP, Race

import glengine as ge
from glengine.net import http
from glengine.saves import slot_files


class Saving(Race):
    def start(self):
        super().start()
        self._saves, self._runs = ge.Saves(f"machine {id(self.app)}"), 0

    def update(self, dt):
        super().update(dt)
        self._runs += 1
        self.keep()


@pytest.fixture
def written(monkeypatch):
    paths, write = [], slot_files.write_file

    def counted(path, data):
        paths.append(path)
        write(path, data)

    monkeypatch.setattr(slot_files, "write_file", counted)
    return lambda scene, slot: paths.count(scene._saves.folder / f"{slot}.json")


def played(table, scene, rounds=400):
    room = table(2, **BAD)
    room.play(scene)
    scenes = [app.scene for app in room.apps]
    room.run(rounds, random=Random(1))
    room.run(60)
    return scenes


def test_a_save_is_written_once_with_the_confirmed_state(table, written):
    class Autosave(Saving):
        def keep(self):
            if self.world.tick % 20 == 0 and self.world.tick < 300:
                self._saves.save(f"at {self.world.tick}", self.places)

    for scene in played(table, Autosave):
        assert scene._runs > scene.world.tick + 25
        for tick in range(0, 300, 20):
            assert written(scene, f"at {tick}") == 1
            assert scene._saves.load(f"at {tick}") == list(scene._log[tick])


def test_a_count_that_is_loaded_and_saved_misses_no_press_and_repeats_none(table, written):
    class Counting(Saving):
        def keep(self):
            for player in self.players:
                if self.input.pressed(f"{player}_go"):
                    self._saves.save("presses", self._saves.load("presses", 0) + 1)

    for scene in played(table, Counting):
        assert scene._saves.load("presses") == written(scene, "presses") == scene._presses > 10


def test_a_tick_reads_what_it_has_yet_to_write(table):
    class Churning(Saving):
        def keep(self):
            saves, tick = self._saves, self.world.tick
            if tick < 100:
                assert saves.slots() == ([str(tick - 1)] if tick else [])
                saves.save(str(tick), tick)
                saves.delete(str(tick - 1))
                assert (saves.load(str(tick)), saves.load(str(tick - 1))) == (tick, None)

    for scene in played(table, Churning, 150):
        assert [path.name for path in scene._saves.folder.iterdir()] == ["99.json"]


def test_a_save_behind_a_flag_that_no_rollback_resets_is_not_lost(table, written):
    class Guarded(Saving):
        _next = 0

        def keep(self):
            if self._next <= self.world.tick < 300:
                self._saves.save(f"at {self._next}", 1)
                self._next += 10

    for scene in played(table, Guarded):
        assert [written(scene, f"at {tick}") for tick in range(0, 300, 10)] == [1] * 30


def test_ticks_that_ran_past_the_end_of_a_match_have_no_effects(table):
    started = []

    class Results(ge.Scene):
        def start(self):
            started.append(self.app)

    class Won(Saving):
        def keep(self):
            if self.world.tick >= 100:
                self._saves.save("wins", self._saves.load("wins", 0) + 1)
                self.app.switch(Results)

    scenes = played(table, Won, 150)
    assert [scene._saves.load("wins") for scene in scenes] == [1, 1]
    assert [started.count(scene.app) for scene in scenes] == [1, 1]


class Always(Saving):
    def keep(self):
        self._saves.save("tick", self.world.tick)


def test_closing_the_app_writes_what_was_waiting(table):
    room = table(2, delay=0.1)
    room.play(Always)
    room.run(50)
    scene = room.apps[0].scene
    path = scene._saves.folder / "tick.json"
    waiting = path.read_bytes()
    room.apps[0].close()
    assert path.read_bytes() != waiting and scene._saves.load("tick") == scene.world.tick - 1


def test_a_late_save_that_fails_warns(table):
    room = table(2, delay=0.1)
    room.play(Always)
    room.run(20)
    folder = room.apps[0].scene._saves.folder
    folder.rename(folder.with_name("moved"))
    folder.touch()
    with pytest.warns(RuntimeWarning, match="a save in an online match failed: .* cannot be made"):
        room.run(20)
    folder.unlink()


@dataclass
class Note:
    tick: int


def test_a_message_and_a_request_go_out_once(table, monkeypatch):
    requests, answered = [], []

    def start(work):
        work.close()
        requests.append(done := Future())
        done.set_result(("", "", (200, "http://127.0.0.1/", [], b"")))
        return done

    monkeypatch.setattr(http.loop, "start", start)
    link = ge.net.Link()
    with (
        ge.net.host("chat", via=link, messages=[Note]) as host,
        ge.net.join("chat", host.address, via=link, messages=[Note]) as guest,
    ):
        while not (host.peers and guest.peers):
            host.receive(), guest.receive()

        class Telling(Saving):
            def keep(self):
                if (tick := self.world.tick) % 10 == 0 and tick < 300 and self.app.seed == 10:
                    guest.send(Note(tick))
                    ge.net.fetch(f"http://127.0.0.1/{tick}", on_done=answered.append)

        scenes = played(table, Telling)
        notes = []
        for _ in range(100):
            guest.receive()
            notes += [each.message.tick for each in host.receive()]
    assert scenes[0]._runs > scenes[0].world.tick + 25
    assert notes == list(range(0, 300, 10)) and len(requests) == len(answered) == 30


def test_the_check_of_a_menu_over_a_match_leaves_the_matchs_sounds_alone(table, monkeypatch):
    started, start = [], ge.audio.Mixer._start
    monkeypatch.setattr(ge.audio.Mixer, "_start", lambda *a: started.append(a[0]) or start(*a))
    room = table(2, check=True, **BAD)
    room.play(Race)
    app, scene = room.apps[0], room.apps[0].scene
    app.push(ge.Scene)
    room.run(400, random=Random(1))
    room.run(60)
    assert started.count(app.audio) == scene._presses > 5


def test_the_sound_of_a_local_key_outlasts_a_rollback(table):
    class Honking(Race):
        def update(self, dt):
            if self.input.pressed("h"):
                self._voice = self.audio.play(BEEP)

    room = table(2, delay=0.1)
    room.play(Honking, delay=0)
    room.run(50)
    room.apps[1].input.press("space")
    room.run(3)
    room.apps[0].input.press("h")
    room.run(30)
    assert room.apps[0].scene._voice.active


def test_a_save_or_a_delete_from_a_wrong_prediction_is_never_made(table):
    class Auction(Saving):
        sold: bool = False

        def keep(self):
            self.sold |= self.input.pressed("p2_go")
            if self.world.tick == 100 and not self.sold:
                self._predicted = True
                self._saves.delete("stall")
                self._saves.save("unsold", True)

    room = table(2, delay=0.1)
    room.play(Auction, delay=0)
    scenes = [app.scene for app in room.apps]
    for scene in scenes:
        scene._saves.save("stall", 1)
    while scenes[1].world.tick < 99:
        room.run(1)
    room.apps[1].input.press("space")
    room.run(40)
    assert scenes[0]._predicted and [scene._saves.slots() for scene in scenes] == [["stall"]] * 2


def test_a_best_score_that_is_not_declared_is_saved(table):
    class Record(Saving):
        _best = 0

        def keep(self):
            if sum(self.places) > self._best:
                self._best = sum(self.places)
                self._saves.save("best", self._best)

    for scene in played(table, Record):
        assert scene._saves.load("best") == scene._best > 0
