import os

import numpy as np
import pytest
from support import BLUE, GREEN, RED, WHITE, flat

import glengine as ge
from glengine.app.tools import hot_reload
from glengine.cli import main

pytestmark = pytest.mark.gl

MAIN = """
import glengine as ge
from watched_rules import SPEED

SHEET = ge.SpriteSheet("sheet.png", (4, 4))

class Title(ge.Scene):
    def update(self, dt):
        self.app.switch(Play(7))

class Play(ge.Scene):
    def __init__(self, level):
        self.level, self.speed = level, SPEED

    def start(self):
        self.load_map("a.tmx")
        self.world.spawn(ge.Entity, image="a.png", position=(2, 2))
        self.world.spawn(ge.Entity, image=SHEET.animation([1]), position=(6, 2))
        self.add_layer(ge.Layer("top", shader=ge.Shader("a.frag")))

    def update(self, dt):
        pass

ge.run(Title, size=(16, 4))
"""
MAP = (
    '<map orientation="orthogonal" width="3" height="1" tilewidth="4" tileheight="4"><tileset '
    'firstgid="1" name="a" tilewidth="4" tileheight="4"><image source="tiles.png"/></tileset>'
    '<layer name="a" width="3" height="1"><data encoding="csv">0,0,1</data></layer></map>'
)
SHADER = "void main() {\n color = vec4(1, 0, 0, 1) * step(12.0, position.x); }"


def strip(*colors):
    return ge.Image(np.hstack([flat(4, 4, color).pixels for color in colors]))


class Session:
    def __init__(self, folder, app, watcher):
        self.folder, self.app, self.watcher, self.edits = folder, app, watcher, 0

    def save(self, name, content):
        path, self.edits = self.folder / name, self.edits + 1
        content.save(path) if isinstance(content, ge.Image) else path.write_text(content)
        os.utime(path, (1e9, 1e9 + self.edits / 100))
        for _ in range(3):
            self.watcher.look()

    def colors(self):
        return [tuple(pixel) for pixel in self.app.screenshot()[2, 2::4].tolist()]

    @property
    def problem(self):
        return self.app._parts.tools.problem


@pytest.fixture
def watch(tmp_path, monkeypatch):
    """Runs a function of a Session in the place of the game's loop."""
    texts = {"main.py": MAIN, "watched_rules.py": "SPEED = 1", "a.tmx": MAP, "a.frag": SHADER}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    for name in ("a", "sheet", "tiles"):
        (strip(RED) if name == "a" else strip(RED, BLUE if name == "tiles" else RED)).save(
            tmp_path / f"{name}.png"
        )
    monkeypatch.setattr(hot_reload, "PERIOD", 0)

    def run(body):
        def loop(app, frames):
            app.step(5)
            app.draw()
            try:
                body(Session(tmp_path, app, watcher := app._parts.tools.each_frame.__self__))
            finally:
                watcher._forget_code(set())

        monkeypatch.setattr(ge.App, "run", loop)
        assert main(["play", str(tmp_path / "main.py"), "--watch", "--headless"]) == 0

    return run


def test_images_maps_and_shaders_change_in_the_running_scene(watch):
    @watch
    def _(game):
        scene = game.app.scene
        assert game.colors() == [RED] * 4
        game.save("a.png", strip(GREEN))
        game.save("sheet.png", strip(RED, WHITE))
        game.save("a.tmx", MAP.replace("0,0,1", "0,0,2"))
        game.save("a.frag", SHADER.replace("1, 0, 0", "0, 1, 0"))
        assert game.colors() == [GREEN, WHITE, BLUE, GREEN]
        game.save("tiles.png", strip(RED, WHITE))
        assert game.colors()[2] == WHITE and game.app.scene is scene and not game.problem
        objects = '<objectgroup name="b"><object id="1" x="1" y="1"/></objectgroup></map>'
        game.save("a.tmx", MAP.replace("</map>", objects))
        assert game.app.scene is not scene and "b" in game.app.scene.layers


def test_an_image_layer_changes_and_a_save_restarts_nothing(watch):
    @watch
    def _(game):
        picture = '<imagelayer name="b" offsetx="8"><image source="a.png"/></imagelayer></map>'
        game.save("a.tmx", MAP.replace("</map>", picture))
        scene, saves = game.app.scene, ge.Saves("watched")
        assert game.colors()[2] == RED
        for score in (1, 1000):
            saves.save("slot", score)
            assert saves.load("slot", 0) == score
        saves.save("slot", 10**9)
        game.save("a.png", strip(GREEN))
        assert game.colors()[2] == GREEN and game.app.scene is scene


def test_changed_code_restarts_the_scene_that_was_running(watch):
    @watch
    def _(game):
        for speed in (2, 3):
            game.app.step(3)
            game.save("watched_rules.py", f"SPEED = {speed}")
            scene = game.app.scene
            assert (scene.speed, scene.level, scene.world.tick) == (speed, 7, 0)
        game.save(
            "main.py", MAIN.replace("Play", "Game").replace("(16, 4)", "(20, 8), tick_rate=30")
        )
        assert type(game.app.scene).__name__ == "Title" and game.app.size == (20, 8)
        assert game.app._parts.tools._notice[0] == "Reloaded main.py. Start again for tick_rate"


def test_a_broken_edit_is_shown_and_the_game_goes_on(watch):
    @watch
    def _(game):
        scene = game.app.scene
        for name, broken, mended, message in [
            ("a.frag", SHADER.replace("step", "stpe"), SHADER, "a.frag, line 2"),
            ("a.png", "no picture", strip(RED), "a.png is not an image"),
            ("a.tmx", MAP[:-9], MAP, "not valid XML"),
            (
                "watched_rules.py",
                "\nSPEED = (",
                "SPEED = 5",
                "watched_rules.py, line 2: SyntaxError",
            ),
        ]:
            game.save(name, broken)
            game.app.step()
            assert message in game.problem and game.colors() == [RED] * 4
            assert game.app.scene is scene
            game.save(name, mended)
            assert not game.problem
        assert game.app.scene.speed == 5


def test_in_a_window_a_game_that_raises_waits_for_its_mending(tmp_path, monkeypatch):
    if not os.environ.get("DISPLAY"):
        pytest.skip("there is no display")
    code = "import glengine as ge\nclass A(ge.Scene):\n def {}(self, *_):\n  {}\nge.run(A)"
    (path := tmp_path / "main.py").write_text(code.format("update", "1 / 0"))
    edits = [
        code.format("update", "self.app.quit()"),
        code.format("draw", "[][0]"),
        code.format("start", "{}[1]"),
    ]
    seen, show = [], hot_reload.Watcher._show_halted

    def show_and_edit(watcher):
        show(watcher)
        if watcher._tools.problem not in seen:
            seen.append(watcher._tools.problem)
            path.write_text(edits.pop())

    monkeypatch.setattr(hot_reload, "PERIOD", 0.01)
    monkeypatch.setattr(hot_reload.Watcher, "_show_halted", show_and_edit)
    assert main(["play", str(path), "--watch"]) == 0
    kinds = ("ZeroDivisionError", "KeyError", "IndexError")
    assert [text.rpartition(":")[0] for text in seen] == [
        f"main.py, line 4: {kind}" for kind in kinds
    ]
