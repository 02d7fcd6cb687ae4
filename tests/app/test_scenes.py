from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BLUE, RED, flat

import glengine as ge


class Logged(ge.Scene):
    def __init__(self, log, name, on_update=None):
        self.note = lambda call: log.append(f"{name}.{call}")
        self.on_update = on_update

    def start(self):
        self.note("start")

    def update(self, dt):
        if self.on_update:
            self.on_update(self.app)
        self.note("update")

    def pause(self):
        self.note("pause")

    def resume(self):
        self.note("resume")

    def exit(self):
        self.note("exit")


def test_the_life_cycle():
    log = []
    c = Logged(log, "c", lambda app: app.pop())
    b = Logged(log, "b", lambda app: app.switch(c))
    with ge.App(Logged(log, "a"), headless=True) as app:
        app.step()
        app.push(b)
        app.step(3)
        app.pause()
        app.pause()
        app.step(5)
        app.resume()
        assert app.scene.world.tick == 2
        app.push(Logged(log, "d"))
    assert " ".join(log) == (
        "a.start a.update a.pause b.start b.update b.exit c.start c.update c.exit a.resume "
        "a.update a.pause a.resume a.pause d.start d.exit a.exit"
    )
    with pytest.raises(ge.Error, match="closed"):
        app.step()


@pytest.mark.parametrize("leave", [ge.App.quit, ge.App.pop])
def test_quitting_ends_the_ticks(leave):
    log = []
    with ge.App(Logged(log, "a", leave), headless=True) as app:
        app.step(10)
    assert log == ["a.start", "a.update", "a.exit"]


def test_an_exception_still_ends_every_scene():
    log = []
    with pytest.raises(ZeroDivisionError), ge.App(Logged(log, "a"), headless=True) as app:
        app.push(Logged(log, "b", lambda app: 1 / 0))
        app.step()
    assert log[-2:] == ["b.exit", "a.exit"]


def test_misuse_is_refused(monkeypatch):
    monkeypatch.setattr("glengine.app.stack.MAX_CHANGES", 5)  # each third collects garbage

    class Loop(ge.Scene):
        def start(self):
            self.app.switch(Loop)

    with pytest.raises(ge.Error, match="start each other"):
        ge.App(Loop, headless=True)
    with pytest.raises(TypeError, match="subclass of ge.Scene"):
        ge.App(int, headless=True)
    with pytest.raises(ValueError, match="size's height"):
        ge.App(ge.Scene, size=(8, 0), headless=True)
    with pytest.raises(AttributeError, match="before start"):
        ge.Scene().world  # noqa: B018
    with ge.App(Logged([], "a", ge.App.step), headless=True) as app, ThreadPoolExecutor(1) as pool:
        with pytest.raises(ge.Error, match="inside a scene"):
            app.step()
        with pytest.raises(ValueError, match="already on the stack"):
            app.push(app.scene)
        with pytest.raises(ge.Error, match="thread"):
            pool.submit(app.screenshot).result()


def test_seeds():
    def draws(seed):
        with ge.App(ge.Scene, headless=True, seed=seed) as app:
            first = app.scene.world.random.random()
            app.switch(ge.Scene)
            return first, app.scene.world.random.random()

    assert draws(4) == draws(4) and len({*draws(4), *draws(5)}) == 4
    assert draws(4)[0] == ge.Random(4).random()


@pytest.mark.gl
def test_an_overlay_shows_the_scene_beneath(stage):
    class Menu(ge.Scene):
        overlay = True

        def draw(self, canvas):
            canvas.rect((0, 0, 8, 8), color=BLUE)

    app = stage(draw=lambda canvas: canvas.rect((0, 0, 16, 16), color=RED))
    app.push(Menu)
    assert [tuple(p) for p in app.screenshot()[4, (4, 12)]] == [BLUE, RED]
    app.scene.overlay = False
    assert tuple(app.screenshot()[4, 12]) == (16, 18, 27, 255)


def test_a_missing_image_or_map_leaves_the_scene_as_it_was(stage):
    class Ship(ge.Entity):
        image = "shpi.png"

    scene = stage().scene
    before = scene.world.checksum()
    with pytest.raises(ge.FileError, match="Ship.image: .*tests.app.shpi.png does not exist"):
        scene.world.spawn(Ship)
    with pytest.raises(ge.FileError, match="level.tmx does not exist"):
        scene.load_map("level.tmx")
    assert scene.world.checksum() == before and list(scene.layers) == ["main"]


def test_a_new_map_replaces_the_last(stage, tmp_path):
    flat(8, 8).save(tmp_path / "t.png")
    for name in ("one", "main"):
        (tmp_path / f"{name}.tmx").write_text(
            '<map width="1" height="1" tilewidth="8" tileheight="8" backgroundcolor="#102030">'
            '<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="t.png"/></tileset>'
            f'<layer name="{name}"><data encoding="csv">1</data></layer></map>'
        )
    scene = stage().scene
    scene.load_map(tmp_path / "one.tmx").layers["one"].solid = True
    scene.world.spawn(ge.Entity, shape=ge.Circle(1))
    assert len(scene.world.collisions(ge.Entity, ge.Tile)) == 1
    scene.load_map(tmp_path / "main.tmx")
    assert list(scene.layers) == ["main (map)", "main"] and scene.background == (16, 32, 48, 255)
    assert len(scene.world.collisions(ge.Entity, ge.Tile)) == 0
