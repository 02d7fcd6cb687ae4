"""The API reference in docs/ is current, and names all that a game can reach."""

import re
import sys
from functools import cache

import numpy as np
from support import ROOT

import glengine as ge
from scripts import declarations, reference


@cache
def committed():
    paths = [ROOT / "docs/reference.md", *ROOT.glob("docs/reference/*")]
    return {path.name: path.read_text("utf-8") for path in paths}


def test_it_is_current():
    now = {path.name: text for path, text in reference.pages().items()}
    stale = [name for name in now | committed() if now.get(name) != committed().get(name)]
    assert not stale, "run `python -m scripts.reference`"


def live_objects(app, folder):
    scene, world, ui = app.scene, app.scene.world, ge.ui
    ball = world.spawn(ge.Entity, shape=ge.Circle(5), body="dynamic")
    hero = world.spawn(ge.Character, shape=ge.Capsule(4, 9), position=(50, 0))
    image = ge.Image(np.zeros((16, 16, 4), np.uint8))
    tileset, sheet = ge.Tileset(image, (8, 8)), ge.SpriteSheet(image, (8, 8))
    grid, link = ge.ai.Grid([[True, True]]), ge.net.Link()
    sound, mixer = ge.audio.Sound(np.zeros(99), 48000), ge.audio.Mixer(offline=True)
    (folder / "map.tmx").write_text(
        '<map width="1" height="1" tilewidth="8" tileheight="8"><objectgroup name="things">'
        '<object id="1" x="1" y="1" width="4" height="4"/></objectgroup></map>'
    )
    lights = scene.add_layer(ge.LightLayer())
    level = scene.load_map(folder / "map.tmx")
    return [
        app, scene, world, ball, hero, image, tileset, sheet, grid, link, sound, mixer, level,
        app.input, app.events, app.monitors[0], scene.assets, scene.camera, scene.ui,
        scene.ui.theme, scene.layers["main"], scene.assets.preload([]), level.objects[0],
        level.layers["things"], world.all(ge.Prop)[0], world.random, world.all(ge.Entity),
        world.spawn(ge.Light), world.spawn_many(ge.Entity, 2), world.after(1, print),
        world.tween(ball, 1, x=1), world.collisions(ge.Entity, ge.Entity), ball.color,
        world.cast_ray((-50, 0), (0, 0)), world.cast_rays([(-50, 0)], [(0, 0)]),
        ball.shape, hero.shape, ge.Box(1, 1), ge.Segment((0, 0), (1, 1)), ge.Compound(ball.shape),
        ge.Polygon([(0, 0), (1, 0), (0, 1)]), ge.Vec2(), ge.Rect(0, 0, 1, 1),
        ge.Contact(ge.Vec2(), ge.Vec2(), 0), ge.TileLayer("t", tileset, [[1]]),
        ge.ImageLayer("i", image), lights, ge.ParticleLayer("p"), sheet.animation(),
        ge.RenderTarget((4, 4)), ge.Saves("game", folder=folder), ge.TouchStick((0, 0)),
        ge.TouchButton("jump", (0, 0)), app.events.subscribe(ge.Event, print),
        ge.events.Pressed("a", ()), ge.events.Swipe(*[ge.Vec2()] * 3, "left"),
        ge.events.PadChanged(1, True), ge.physics.RevoluteJoint(None, ball, (0, 0)),
        ge.physics.DistanceJoint(ball, hero), ge.physics.MouseJoint(ball, (0, 0)),
        ge.physics.WheelJoint(None, ball, (0, 0)), grid.find_path((0, 0), (1, 0)),
        grid.flow_field((0, 0)), ge.ai.Pilot(speed=1, radius=1, bounds=(0, 0, 9, 9)),
        ge.ai.StateMachine(ball, [ge.ai.State("idle")]), ge.ai.Variable("v", 0, 1),
        ge.ai.Evolution("shubert", [(0, 1)] * 2), ge.ai.minimize("shubert", [(0, 1)] * 2),
        mixer.master, mixer.play(sound), mixer.playlist([sound]), ge.net.host("game", via=link),
        ge.net.find("game", via=link), ge.net.Lan(), ge.net.Bluetooth(), ge.net.Received(1, ""),
        ge.net.Response(200, "", {}, b""), ui.Button(""), ui.Label(), ui.Slider(), ui.Toggle(),
        ui.TextField(), ui.Picture(image), ui.ProgressBar(), ui.Row(), ui.Panel(),
    ]  # fmt: skip


def test_it_names_every_attribute_of_live_objects(tmp_path):
    listed = set(re.findall(r"(?m)^- `(\w+\.\w+)", "".join(committed().values())))
    missing = []
    with ge.App(ge.Scene, headless=True) as app:
        for thing in live_objects(app, tmp_path):
            lineage = type(thing).__mro__
            pythons = {
                n for c in lineage if not c.__module__.startswith("glengine") for n in dir(c)
            }
            missing += [
                f"{type(thing).__name__}.{name}"
                for name in sorted(set(dir(thing)) - pythons)
                if name[0] != "_" and not any(f"{c.__name__}.{name}" in listed for c in lineage)
            ]
    assert missing == []


def test_it_gives_types():
    text = "".join(committed().values())
    for entry in (
        "`Hit.point: Vec2`",  # of a dataclass
        "`Color.a: int = 255`",  # of a named tuple
        "`Rect.width: float`",  # from a stub
        "`Entity.position: Vec2`",  # a built-in field
        "`App.title: str`",  # made by a decorator
        "`WheelJoint.frequency: float`",  # a descriptor
        "`Grid.line_of_sight(start: Cell, end: Cell) -> bool`",
    ):
        assert entry in text


def test_descriptions_come_from_docstrings_and_comments(tmp_path, monkeypatch):
    (tmp_path / "described.py").write_text(
        "class Ship:\n"
        "    speed: float = 2\n"
        '    """Pixels a second."""\n'
        "    crew: int  # how many are aboard\n"
        "    flag: str  # type: ignore[misc]\n"
        "    def __init__(self, name: str):\n"
        "        self.name = name  # as painted on it\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "described", raising=False)
    found = declarations.declarations_in(__import__("described").Ship)
    assert [(d.name, d.type, d.default, d.doc) for d in found if not d.function] == [
        ("speed", "float", "2", "Pixels a second."),
        ("crew", "int", "", "How many are aboard."),
        ("flag", "str", "", ""),
        ("name", "str", "", "As painted on it."),
    ]
