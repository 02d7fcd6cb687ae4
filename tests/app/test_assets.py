import re
import runpy
import threading
import time

import numpy as np
import pytest
from support import flat
from tones import sine, write

import glengine as ge
from glengine.app import assets


@pytest.fixture
def app(tmp_path, monkeypatch):
    (tmp_path / "art").mkdir()
    flat(4, 4).save(tmp_path / "art/ship.png")
    write(tmp_path / "shot.wav", sine(440))
    write(tmp_path / "theme.ogg", sine(440))
    (tmp_path / "level.tmx").write_text(
        '<map width="1" height="1" tilewidth="4" tileheight="4"><tileset firstgid="1" '
        'tilewidth="4" tileheight="4"><image source="art/ship.png"/></tileset><layer name="a">'
        '<data encoding="csv">1</data></layer></map>'
    )
    (tmp_path / "game.py").write_text("import glengine as ge\nclass Play(ge.Scene): pass")
    monkeypatch.chdir("/")
    with ge.App(runpy.run_path(str(tmp_path / "game.py"))["Play"], headless=True) as app:
        yield app


def test_each_file_is_found_beside_the_game_and_read_once(app, tmp_path):
    first = app.scene.assets
    app.push(type(app.scene))
    second = app.scene.assets
    assert first.image("art/ship.png") is second.image(r"art\..\ART\ship.png")
    assert first.sound("shot.wav") is second.sound(tmp_path / "shot.wav")
    assert first.music("theme.ogg") is second.music("theme.ogg")
    with pytest.raises(ge.FileError, match="did you mean 'shot.wav'"):
        first.preload(["shoot.wav"])
    with pytest.raises(ge.FileError, match="game.py cannot be preloaded"):
        first.preload(["game.py"])


def test_preloading_runs_beside_the_game_and_tells_its_progress(app, tmp_path, monkeypatch):
    go, read, scene = threading.Event(), assets.read_image, app.scene
    monkeypatch.setattr(assets, "read_image", lambda path: go.wait(120) and read(path))
    app._parts.assets.background = True
    loading = scene.assets.preload(["shot.wav", "art/ship.png", "level.tmx"], music=["theme.ogg"])
    while loading.progress == 0:
        app.step()
    assert 0.5 < loading.progress < 1 and not loading.done
    go.set()
    while not loading.done:
        time.sleep(0.001)
    for name in ("shot.wav", "art/ship.png", "level.tmx"):
        (tmp_path / name).write_bytes(b"gone")
    assert scene.assets.sound("shot.wav").duration == 0.5 and loading.progress == 1
    assert scene.assets.image("art/ship.png").size == scene.load_map("level.tmx").size == (4, 4)
    with pytest.raises(ge.FileError, match="level.tmx"):  # its tiles may have been changed
        scene.load_map("level.tmx")


def test_a_broken_file_raises_where_the_game_asks(app, tmp_path):
    (tmp_path / "shot.wav").write_bytes(b"")
    loading = app.scene.assets.preload(["art/ship.png", "shot.wav"])
    with pytest.raises(ge.FileError, match="shot.wav is empty"):
        loading.done  # noqa: B018


def test_a_plain_entitys_image_is_found_beside_its_scene(tmp_path):
    ge.Image(np.zeros((2, 2, 3), np.uint8)).save(tmp_path / "a.png")
    (tmp_path / "game.py").write_text("import glengine as ge\nclass A(ge.Scene): pass")
    with ge.App(runpy.run_path(str(tmp_path / "game.py"))["A"], headless=True) as app:
        assert app.scene.world.spawn(ge.Entity, image="a.png").alive
        with pytest.raises(ge.FileError, match=re.escape(f"{tmp_path / 'b.png'} does not exist")):
            app.scene.world.spawn(ge.Entity, image="b.png")
