import pytest
from desktop import needs_desktop, until, xdotool
from player import Player
from support import flat

import glengine as ge
from glengine import ui


class Goblin(ge.Entity):
    health: int = 5
    angry: bool = False

    def on_spawn(self):
        self.name, self.loot = "Grub", [1, "key"]


class Cave(ge.Scene):
    def start(self):
        self.camera.zoom, self.camera.position = 2, (0, 0)
        self.goblin = self.world.spawn(
            Goblin, image=flat(60, 20), position=(-100, 0), velocity=(60, 0)
        )
        self.rock = self.world.spawn(ge.Entity, shape=ge.Circle(40), position=(-100, 30))
        self.heard = []

    def update(self, dt):
        self.heard += [key for key in ("a", "b", "escape", "mouse_left") if self.input.held(key)]


def inspect(app):
    app._main_loop.press_hotkey("shift+f3")
    return app._main_loop.inspector


def editor_of(inspector, name):
    fields = inspector.fields
    fields.scroll_to(index := fields.items.index(name))
    _ = fields.rect
    return fields._rows[index]._widget_node.children[0].widget.children[1]


def click(player, point):
    player.app._parts.inputs.add("pointer", "", ge.Vec2(*point))
    player.tap("mouse_left")


def enter(player, inspector, name, text):
    click(player, editor_of(inspector, name).rect.center)
    player.tap("ctrl+a")
    player.type(text)
    player.tap("enter")


@pytest.fixture
def cave():
    with ge.App(Cave, headless=True) as app:
        yield Player(app)


def test_it_holds_the_game_steps_it_and_passes_on_the_keys_that_are_held(cave):
    app, scene = cave.app, cave.app.scene
    cave.input.press("a")
    app.step()
    inspect(app)
    cave.tap("a", "b")
    click(cave, (5, 590))
    assert scene.world.tick == 1
    cave.input.press("b")
    cave.tap("period")
    assert scene.world.tick == 2 and scene.heard == ["a", "b"]
    cave.input.release("b")
    cave.tap("escape")
    app.step(3)
    assert scene.world.tick == 6 and scene.heard == ["a", "b"]


def test_it_picks_by_image_and_by_shape_through_the_camera(cave):
    inspector, scene, picked = inspect(cave.app), cave.app.scene, []
    for point in ((255, 285), (200, 420), (200, 300), (200, 300), (200, 300), (265, 285)):
        click(cave, point)
        picked.append(inspector.picked)
    goblin, rock = scene.goblin, scene.rock
    assert picked == [goblin, rock, goblin, rock, goblin, None]


@pytest.mark.gl
def test_it_edits_fields_and_refuses_what_they_cannot_hold(cave):
    inspector, goblin = inspect(cave.app), cave.app.scene.goblin
    click(cave, (255, 285))
    cave.app.draw()
    assert inspector.fields.items[:5] == ["health", "angry", "name", "loot", "position"]
    edits = {"health": "9", "name": "[x]", "loot": "[2]", "position": "1, 2.5", "color": "red"}
    for name, text in edits.items():
        enter(cave, inspector, name, text)
    click(cave, editor_of(inspector, "angry").rect.center)
    for name, text in {"health": "exit()", "position": "nan", "friction": "-1"}.items():
        enter(cave, inspector, name, text)
        assert name in inspector._note.text
    assert (goblin.health, goblin.name, goblin.loot, goblin.angry) == (9, "[x]", [2], True)
    assert (goblin.position, goblin.color[:3], goblin.friction) == ((1, 2.5), (255, 0, 0), 0.5)
    goblin.destroy()
    cave.app.draw()
    assert inspector.picked is None


def test_a_recording_is_not_spoiled_and_its_replay_can_be_stepped(tmp_path):
    with ge.App(Cave, headless=True, record=tmp_path / "run") as app:
        player, inspector = Player(app), inspect(app)
        click(player, (255, 285))
        enter(player, inspector, "health", "9")
        player.tap("period", "period")
        inspect(app)
        app.step(5)
        assert app.scene.goblin.health == 5
        checksum = app.scene.world.checksum()
    with ge.App(Cave, headless=True, replay=tmp_path / "run") as app:
        inspect(app)
        Player(app).tap("period")
        assert app.scene.world.tick == 1
        inspect(app)
        app.step(99)
        assert app.scene.world.checksum() == checksum


@pytest.mark.gl
@needs_desktop
def test_the_hotkey_and_the_clipboard_in_a_window(desktop):
    class Note(ge.Scene):
        def start(self):
            self.field = self.ui.add(ui.TextField())

    with ge.App(Note, size=(400, 200), title="Notiz", vsync=False) as app:
        xdotool(
            "windowactivate",
            "--sync",
            xdotool("search", "--sync", "--onlyvisible", "--name", "Notiz"),
        )
        xdotool("key", "h", "i", "ctrl+a", "ctrl+c", "End", "ctrl+v")
        until(app, lambda: app.scene.field.text == "hihi")
        for is_open in (True, False):
            xdotool("key", "shift+F3")
            until(app, lambda is_open=is_open: bool(app._main_loop.inspector) == is_open)
        assert app.clipboard == "hi"
