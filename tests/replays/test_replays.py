import re
import zlib
from contextlib import suppress
from pathlib import Path
from random import Random

import menagerie
import msgspec
import pytest
from support import glengine, python
from tampering import ROUNDS, damage_tree, damaged_bytes

import glengine as ge
from glengine.app.replay import file
from glengine.cli import main
from glengine.cli.games import samples
from glengine.events import Typed

FIXTURE = Path(__file__).parent / "format-1.replay"


class Diary(ge.Scene):
    """Writes down all that reaches it."""

    entries: list
    slip_at = None

    def start(self):
        self.entries = [ge.Saves("diary").load("page", "blank"), self.app.headless]

    def update(self, dt):
        keys = self.input
        if keys.direction() or keys.wheel or keys.pressed("mouse_left"):
            self.entries.append((self.world.tick, keys.direction(), keys.wheel, keys.pointer))
        if self.world.tick + 1 == self.slip_at:
            self.world.random.random()

    @ge.on(Typed)
    def typed(self, event):
        self.entries.append(event.text)
        ge.Saves("diary").save("page", event.text)

    def resize(self, size):
        self.entries.append(size)

    def pause(self):
        self.entries.append("paused")


def record_diary(path):
    with ge.App(Diary, headless=True, seed=-5, size=(90, 70), tick_rate=50, record=path) as app:
        keys = app.input
        for action in (
            lambda: keys.press("left"),
            lambda: keys.release("left"),
            lambda: keys.type("你好"),
            lambda: (setattr(keys, "pointer", (3, 4)), keys.press("mouse_left")),
            lambda: (keys.tilt("left_stick", (0.3, 0.9)), keys.scroll((0, 2))),
            lambda: (keys.tilt("left_stick", (0, 0)), app._main_loop.resize((120, 80))),
            lambda: (app.pause(), app.step(9), app.resume()),
        ):
            action()
            app.step(20)
        return app.scene.entries


def replay(path, scene=Diary):
    with ge.App(scene, headless=True, replay=path) as app:
        app.step(10_000)
        return app


def test_a_replay_has_all_that_reached_the_game_and_touches_no_save(tmp_path):
    saves = ge.Saves("diary")
    saves.save("page", "first")
    entries = record_diary(tmp_path / "运行.replay")
    saves.save("page", "since")
    app = replay(tmp_path / "运行.replay")
    assert app.scene.entries == entries and {"first", "你好", "paused", (120, 80)} < set(entries)
    assert (app.scene.world.tick, app.size, saves.load("page")) == (140, (120, 80), "since")


def test_format_1_plays_to_its_end():
    with menagerie.open_app(seed=8, replay=FIXTURE) as app:
        with pytest.warns(RuntimeWarning, match="older simulation") as caught:
            app.step(1000)  # its bees follow a flow field, which now leads at any angle
        assert (app.seed, app.scene.world.tick, len(caught)) == (1, 130, 1)


def test_the_first_tick_that_differs_is_reported(tmp_path, monkeypatch):
    record_diary(tmp_path / "a")
    monkeypatch.setattr(Diary, "slip_at", 77)
    with pytest.raises(ge.DesyncError, match=r"a: the replay first differs at tick 77\."):
        replay(tmp_path / "a")
    with pytest.raises(ge.FileError, match="starts with 'Diary', not 'Scene'"):
        replay(tmp_path / "a", ge.Scene)


def test_a_replay_from_an_older_simulation_plays_on_with_one_warning(tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("glengine.app.replay.file.SIMULATION", 1)
        entries = record_diary(tmp_path / "a")
    assert replay(tmp_path / "a").scene.entries == entries
    monkeypatch.setattr(Diary, "slip_at", 77)
    with pytest.warns(RuntimeWarning, match="older simulation.*differs at tick 77") as caught:
        app = replay(tmp_path / "a")
    assert len(caught) == 1 and (app.scene.world.tick, app.scene.entries) == (140, entries)
    monkeypatch.setattr(Diary, "resize", lambda self, size: self.app.quit())
    with pytest.warns(RuntimeWarning, match="older simulation") as caught:
        assert replay(tmp_path / "a").scene.world.tick == 100
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"PK" + data, "not a replay"),
        (lambda data: data[:8] + b"\x63" + data[9:], "format 99"),
        (lambda data: data[:20], "cut short before"),
        (lambda data: data[:-3], "cut short after tick 120"),
        (lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:], "corrupt"),
        (lambda data: data[:12] + chunk_of(bytes(200 << 20)), "over the limit"),
    ],
)
def test_a_broken_file_is_named(tmp_path, spoil, message):
    record_diary(path := tmp_path / "a.replay")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ge.FileError, match=rf"a\.replay.*{message}"):
        replay(path)


def chunk_of(content):
    data = zlib.compress(content, 1)
    return file.CHUNK.pack(len(data), zlib.crc32(data)) + data


def test_forged_replays_give_only_clear_errors(tmp_path):
    ge.Saves("diary").save("page", "first")
    record_diary(path := tmp_path / "a")
    good, random = path.read_bytes(), Random(2)
    pieces = [zlib.decompress(each) for each in file._split(path, memoryview(good)[12:])]
    for case in range(250 * ROUNDS):
        trees = [msgspec.msgpack.decode(each) for each in pieces]
        for page in (page for chunk in trees[1:] for page in chunk[1]):
            page[4] = None
        trees[1:] = [[n, [p for p in pages if any(p[1:])], last] for n, pages, last, _ in trees[1:]]
        damage_tree(trees, random)
        forged = good[:12] + b"".join(chunk_of(msgspec.msgpack.encode(each)) for each in trees)
        path.write_bytes(damaged_bytes(good, random) if case % 5 == 0 else forged)
        with suppress(ge.FileError, ge.DesyncError):
            assert replay(path).scene.world.tick <= 10_000


CRASHES = """
import os, glengine as ge

class Play(ge.Scene):
    def update(self, dt):
        if self.world.tick == 130:
            END

ge.run(Play)
"""


@pytest.mark.gl
def test_a_crash_leaves_a_replay_that_crashes_the_same_way(tmp_path):
    game = tmp_path / "game.py"
    game.write_text(CRASHES.replace("END", "raise KeyError(self.world.random.random())"))
    first = glengine("play", game, "--headless", "--seed", 44)
    again = glengine(
        "play", game, "--headless", "--replay", re.search("--replay (.*)", first.stderr)[1]
    )
    assert re.search("KeyError: .*", first.stderr)[0] == re.search("KeyError: .*", again.stderr)[0]


@pytest.mark.gl
def test_a_killed_game_leaves_all_but_its_last_second(tmp_path):
    game, path = tmp_path / "game.py", tmp_path / "a"
    game.write_text(CRASHES.replace("END", "os._exit(9)"))
    assert glengine("play", game, "--headless", "--record", path).returncode == 9
    done = glengine("play", game, "--headless", "--replay", path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "after tick 120" in done.stderr


PLAYER = """
import random, sys
from glengine.app.app import App

def run(app, frames=None):
    chance = random.Random(3)
    keys = ["left", "right", "up", "space", "mouse_left", "mouse_right", "tab"]
    for tick in range(int(arguments[2])):
        if chance.random() < 0.1 and "--replay" not in arguments:
            app.input.pointer = chance.uniform(0, 600), chance.uniform(40, 500)
            chance.choice([app.input.press, app.input.release])(chance.choice(keys))
        app.step()

App.run, arguments = run, sys.argv
from glengine.cli import main
sys.exit(main(["play", sys.argv[1], "--headless", *sys.argv[3:]]))
"""


@pytest.mark.parametrize("name", samples())
def test_each_sample_passes_the_check_and_replays_in_another_process(tmp_path, name):
    path, ticks = tmp_path / "run", {"shooter": 700, "versus": 500, "experiment": 30}.get(name, 150)
    first = python("-c", PLAYER, name, ticks, "--check", "--record", path, PYTHONHASHSEED="1")
    again = python("-c", PLAYER, name, ticks, "--replay", path, PYTHONHASHSEED="2")
    assert (first.returncode, again.returncode) == (0, 0), first.stderr + again.stderr
    outcome = rf" {ticks} ticks, to the checksum \w+"
    assert re.search(outcome, first.stdout)[0] == re.search(outcome, again.stdout)[0]


def test_a_recording_that_cannot_be_written_is_one_line(tmp_path, capsys):
    assert main(["play", "balls", "--headless", "--record", str(tmp_path / "no/a")]) == 1
    assert "cannot be written" in capsys.readouterr().err
