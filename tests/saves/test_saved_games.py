import errno
import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import noise, tap

import glengine as ge
from glengine.saves import game_file
from glengine.scripts import wait

FIXTURE = Path(__file__).with_name("game-format-1")


class Ping(ge.Event):
    pass


class Ball(ge.Entity):
    shape = ge.Circle(10)
    color = "red"


class Play(ge.Scene):
    background = "blue"
    gold: int = 0
    pings: int = 0
    saves = None

    def start(self):
        self._log = ["start"]
        self.ball = self.world.spawn(Ball, position=(32, 24), velocity=(1, 0))
        self.world.every(0.1, self.earn)

    def earn(self):
        self.gold += self.world.random.randint(1, 9)

    def update(self, dt):
        if self.input.pressed("s"):
            self.app.save_game(self.saves, "quick", done=self._log.append)
        if self.input.pressed("l"):
            self.app.load_game(self.saves, "quick")

    @ge.on(Ping)
    def hear(self, event):
        self.pings += 1

    async def tale(self):
        self.gold += 100
        self.app.save_game(self.saves, "quick")
        await wait(1)
        self.gold += 1000

    def after_load(self):
        self._log.append("after_load")

    def exit(self):
        self._log.append("exit")


class Menu(ge.Scene):
    overlay = True

    def draw(self, canvas):
        canvas.rect((0, 0, 64, 48), color="white")


@pytest.fixture
def saves(tmp_path, monkeypatch):
    monkeypatch.setattr(Play, "saves", ge.Saves("game", folder=tmp_path / "saves"))
    return Play.saves


@pytest.fixture
def app(saves):
    with ge.App(Play, size=(64, 48), headless=True) as app:
        yield app


def test_a_loaded_game_goes_on_as_the_saved_one_did(app, saves):
    app.step(20)
    tap(app, "s")
    old = app.scene
    app.step(50)
    checksum = old.world.checksum()
    app.push(Menu)
    app.load_game(saves, "quick")
    assert old._log == ["start", None, "exit"] and app.scene._log == ["start", "after_load"]
    app.step(50)
    assert app.scene.world.checksum() == checksum and app.scene.ball.alive
    app.events.send(Ping())
    assert (old.pings, app.scene.pings) == (0, 1)


def test_a_script_can_save_itself(app, saves):
    app.scene.world.after(0.01, app.scene.world.run_script, app.scene.tale())
    app.step(2)
    app.load_game(saves, "quick")
    app.step(70)
    assert 1100 < app.scene.gold < 1300


def test_a_scene_can_save_as_it_leaves(saves, monkeypatch):
    monkeypatch.setattr(Play, "exit", lambda self: self.app.save_game(saves, "last"))
    with ge.App(Play, headless=True):
        pass
    assert [each.slot for each in saves.games()] == ["last"]


def test_the_list_has_thumbnails_without_the_menu(app, saves):
    app.save_game(saves, "blind")
    app.push(Menu)
    app.draw()
    app.save_game(saves, "seen", info={"place": ge.Vec2(1, 2)})
    games = {each.slot: each for each in saves.games()}
    assert games["blind"].thumbnail is None and games["seen"].time >= games["blind"].time
    assert games["seen"].info == {"place": [1, 2]} and games["seen"].thumbnail.size == (160, 120)
    pixels = games["seen"].thumbnail.pixels
    assert pixels[60, 80].tolist() == [255, 0, 0, 255] and pixels[2, 2].tolist() == [0, 0, 255, 255]
    saves.delete("seen")
    assert [each.slot for each in saves.games()] == ["blind"] and saves.slots() == []


def test_it_is_compressed(app, saves):
    app.scene.world.spawn_many(Ball, 10_000, position=np.arange(20_000).reshape(-1, 2))
    app.save_game(saves, "big")
    assert (saves.folder / "big.game").stat().st_size < len(app.scene.world.snapshot()) / 2


@pytest.mark.parametrize("check", [False, True])
def test_a_replay_needs_no_file_and_writes_none(saves, tmp_path, check):
    with ge.App(Play, headless=True, record=tmp_path / "run.replay", check=check) as app:
        for key in "sllsl":
            app.step(13)
            tap(app, key)
        app.step(9)
        checksum = app.scene.world.checksum()
    shutil.rmtree(saves.folder)
    with ge.App(Play, headless=True, replay=tmp_path / "run.replay") as app:
        app.step(100)
        assert app.scene.world.checksum() == checksum and not saves.folder.exists()


def fails(old):
    raise KeyError("sword")


@pytest.mark.parametrize(
    ("version", "migration", "cause"),
    [
        (1, None, r"newer version of the game \(2, and this is 1\)"),
        (3, None, "of version 2, and no migration takes that"),
        (3, fails, r"migration from version 2 raised KeyError\('sword'\)"),
        (3, lambda old: old.then(fails), r"migration's fails raised KeyError\('sword'\)"),
        (3, lambda old: old.convert_field("Play", "gold", fails), "converting Play.gold from 0"),
        (3, lambda old: old.rename("Ball", "Bell"), "needs the class Bell"),
        (3, lambda old: old.rename("Play", "Ball"), "which is not a scene"),
        (3, lambda old: old.rename_field("Ball", "alpha", "a"), "field of every entity"),
    ],
)
def test_a_save_that_cannot_load_leaves_all_as_it_was(app, saves, version, migration, cause):
    app.save_game(ge.Saves("game", version=2, folder=saves.folder), "quick")
    before, scene = (saves.folder / "quick.game").read_bytes(), app.scene
    app.step(7)
    checksum, migrations = scene.world.checksum(), {2: migration} if migration else {}
    today = ge.Saves("game", version=version, folder=saves.folder, game_migrations=migrations)
    with pytest.raises(ge.FileError, match=rf"quick\.game.*{cause}"):
        app.load_game(today, "quick")
    assert app.scene is scene and scene.world.checksum() == checksum and scene._log == ["start"]
    assert [each.read_bytes() for each in saves.folder.iterdir()] == [before]
    app.events.send(Ping())
    assert scene.pings == 1


def test_an_older_game_does_not_write_over_a_newer_save(app, saves):
    app.save_game(ge.Saves("game", version=2, folder=saves.folder), "quick")
    with pytest.raises(ge.FileError, match="newer version"):
        app.save_game(saves, "quick")
    assert [each.version for each in saves.games()] == [2]


def test_a_step_of_one_kind_of_save_lets_the_other_through(app, saves):
    saves.save("settings", [1])
    app.save_game(saves, "quick")
    today = ge.Saves(
        "game", version=3, folder=saves.folder,
        migrations={1: lambda data: [*data, 2]},
        game_migrations={2: lambda old: old.convert_field(Play, "gold", lambda gold: gold + 5)},
    )  # fmt: skip
    app.load_game(today, "quick")
    assert today.load("settings") == [1, 2] and app.scene.gold == 5


def test_a_full_disk_keeps_the_old_save(app, saves, monkeypatch):
    app.save_game(saves, "quick")
    before = (saves.folder / "quick.game").read_bytes()

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr("glengine._core.files._sync", full)
    tap(app, "s")
    assert "No space left" in str(app.scene._log[-1])
    app.scene.world.after(0, app.save_game, saves, "quick")
    with pytest.warns(RuntimeWarning, match="not saved: .*No space left"):
        app.step()
    assert [each.read_bytes() for each in saves.folder.iterdir()] == [before]


def test_a_corrupt_save_gives_way_to_the_last_good_one(app, saves):
    for app.scene.gold in (1, 2):
        app.save_game(saves, "quick")
    file = saves.folder / "quick.game"
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.warns(RuntimeWarning, match="last good copy"):
        app.load_game(saves, "quick")
    assert app.scene.gold == 1
    with pytest.raises(ge.FileError, match="no saved game called 'other'"):
        app.load_game(saves, "other")


@pytest.mark.filterwarnings("ignore")
def test_a_file_that_is_forged_anywhere_loads_or_is_refused(app, saves):
    app.draw()
    app.save_game(saves, "quick")
    body, chance = (saves.folder / "quick.game").read_bytes()[16:], random.Random(1)
    refused = 0
    for _ in range(300):
        data = bytearray(body)
        data[chance.randrange(len(data) if chance.random() < 0.5 else 120)] = chance.randrange(256)
        header = game_file.HEADER.pack(game_file.MAGIC, 1, game_file.zlib.crc32(data))
        (saves.folder / "quick.game").write_bytes(header + data)
        try:
            saves.games()
            app.load_game(saves, "quick")
        except ge.FileError:
            refused += 1
    assert 50 < refused < 300


def test_an_attribute_that_is_not_saved_says_so(app, saves):
    app.scene.keys = 1
    with pytest.warns(UserWarning, match="Play.keys has changed since `start`"):
        app.save_game(saves, "quick")


def test_format_1_opens(app, tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "old", copy_function=shutil.copyfile)
    saves = ge.Saves("game", folder=folder)
    (game,) = saves.games()
    assert game.info == "fixture" and game.thumbnail.size == (160, 120)
    app.load_game(saves, "first")
    assert (app.scene.world.tick, app.scene.pings, app.scene.ball.x) == (60, 4, pytest.approx(33))


@pytest.mark.parametrize(("new_width", "expected"), [(16, 2), (24, 1)])
def test_a_frame_of_a_sheet_shows_the_new_art(app, saves, tmp_path, new_width, expected):
    noise(16, 8, 1).save(file := tmp_path / "sheet.png")
    app.scene.ball.image = ge.Image.load(file).crop(8, 0, 8, 8).crop(1, 1, 4, 4)
    app.save_game(saves, "quick")
    noise(new_width, 8, 2).save(file)
    app.load_game(saves, "quick")
    assert np.array_equal(app.scene.ball.image.pixels, noise(16, 8, expected).pixels[1:5, 9:13])


def test_a_line_goes_when_its_speaker_is_destroyed(app):
    talk, ended = ge.scripts.Dialogue(), []

    async def speak():
        try:
            await talk.say("Hello")
        finally:
            ended.append(True)

    app.scene.world.run_script(speak(), owner=app.scene.ball)
    app.step(5)
    assert talk.line.text == "Hello"
    app.scene.ball.destroy()
    app.step(2)
    assert talk.line is None and ended


def test_a_script_that_is_run_between_ticks_can_save_itself(app, saves):
    app.scene.world.run_script(app.scene.tale())
    app.step()
    app.load_game(saves, "quick")
    app.step(70)
    assert 1100 < app.scene.gold < 1300
