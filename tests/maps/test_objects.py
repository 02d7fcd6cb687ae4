import json
from contextlib import suppress
from copy import deepcopy
from random import Random

import numpy as np
import pytest
from support import BLUE, RED, flat, noise
from tampering import ROUNDS, damage_tree

import glengine as ge
from glengine.world.snapshots.snapshot import forget

TILESET = {
    "name": "t", "tilewidth": 8, "tileheight": 8, "image": "art\\Tiles.PNG",
    "tiles": [
        {
            "id": 1, "type": "Guard", "properties": [{"name": "health", "type": "int", "value": 4}],
            "objectgroup": {"objects": [{"x": 0, "y": 0, "width": 2, "height": 8}]},
            "animation": [{"tileid": 2, "duration": 100}, {"tileid": 3, "duration": 50}],
        }
    ],
}  # fmt: skip
TEMPLATE = (
    '<template><tileset firstgid="7" source="tiles.tsj"/><object name="模板" gid="8" width="16" '
    'height="8"><properties><property name="speed" type="float" value="2.5"/></properties></object>'
    "</template>"
)
EVERY_TYPE = [
    {"name": "target", "type": "object", "value": 2},
    {"name": "color", "type": "color", "value": "#80ff0000"},
    {"name": "home", "type": "class", "value": {"x": 3, "y": 4.5}},
    {"name": "sound", "type": "file", "value": "sounds\\a.wav"},
    {
        "name": "route",
        "type": "list",
        "value": [{"type": "object", "value": 1}, {"type": "bool", "value": True}],
    },
    {"name": "note", "value": "two\nlines"},
]
POINTS = [{"x": 0, "y": 0}, {"x": 10, "y": 0}, {"x": 0, "y": 20}]
LEVEL = {
    "type": "map", "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8,
    "tilesets": [{"firstgid": 1, "source": "tiles.tsj"}],
    "layers": [
        {"type": "tilelayer", "name": "ground", "data": [2, 0]},
        {"type": "imagelayer", "name": "sky", "image": "art/tiles.png", "repeatx": True},
        {"type": "group", "offsetx": 100, "layers": [{"type": "objectgroup", "name": "main",
                                                      "objects": [
            {"id": 1, "template": "guard.tx", "x": 0, "y": 50, "properties": EVERY_TYPE},
            {"id": 2, "template": "guard.tx", "gid": 2 | 1 << 31, "x": 40, "y": 60},
            {"id": 3, "name": "ramp", "x": 0, "y": 100, "rotation": 90, "polygon": POINTS,
             "properties": [{"name": "solid", "type": "bool", "value": True}]},
            {"id": 4, "x": 50, "y": 110, "width": 20, "height": 10, "ellipse": True},
            {"id": 5, "x": 9, "y": 120, "point": True, "name": "start"},
            {"id": 6, "x": 0, "y": 130, "width": 9, "height": 9, "text": {"text": "你好"}},
        ]}]},
    ],
}  # fmt: skip


class Guard(ge.Entity):
    health: int = 1
    speed: float
    home: ge.Vec2
    name: str = ""
    sound: object = None
    target: "Guard | None" = None
    route: list


@pytest.fixture
def write(tmp_path):
    (tmp_path / "art").mkdir()
    noise(16, 16).save(tmp_path / "art/tiles.png")
    (tmp_path / "tiles.tsj").write_text(json.dumps(TILESET), "utf-8-sig")
    (tmp_path / "guard.tx").write_text(TEMPLATE, "utf-8")

    def write_level(level=LEVEL, name="关卡.tmj"):
        (tmp_path / name).write_text(json.dumps(level))
        return tmp_path / name

    return write_level


def test_objects_become_entities(stage, write, tmp_path):
    scene = stage().scene
    level = scene.load_map(write(), Guard)
    first, second = scene.world.all(Guard)
    assert (first.name, first.health, first.speed, first.home) == ("模板", 4, 2.5, (3, 4.5))
    assert (first.target, first.route, first.color) == (second, [first, True], (255, 0, 0, 128))
    assert first.sound == tmp_path / "sounds/a.wav" and first.layer == "main (map)"
    assert (first.position, first.scale, second.flip_x) == ((108, 46), (2, 1), True)
    at = scene.world.at_point
    # The tile's shape is its left quarter, stretched with it and flipped with it.
    assert [at((x, y)) for x, y in ((103, 46), (105, 46), (153, 56), (151, 56))] == [
        [first],
        [],
        [second],
        [],
    ]
    (ramp,), (pond,) = at((98, 102)), at((168, 115))
    assert (ramp.name, ramp.body, ramp.visible, pond.body) == ("ramp", "static", False, None)
    assert not at((102, 102)) and not at((169, 111))
    *_, slope, _, start, sign = level.objects
    assert slope.points == ((100, 100), (100, 110), (80, 100))
    assert (start.position, start.shape, sign.text) == ((109, 120), None, "你好")
    assert level.objects[0].properties["note"] == "two\nlines"
    assert level.layers["ground"].tileset.properties(2) == {"health": 4}

    data, checksum = bytes(scene.world.snapshot()), scene.world.checksum()
    forget()
    scene.load_map(write())
    assert not first.alive and len(scene.world.all(ge.Prop)) == 4
    scene.world.restore(data)
    assert scene.world.checksum() == checksum and first.target is second


def test_a_property_that_does_not_fit_leaves_the_scene_as_it_was(stage, write):
    scene, level = stage().scene, deepcopy(LEVEL)
    scene.load_map(write(), Guard)
    before = scene.world.checksum()
    level["layers"][2]["layers"][0]["objects"][1]["properties"] = [{"name": "health", "value": "9"}]
    with pytest.raises(
        ge.FileError, match=r"bad.tmj, layers\[2\].layers\[0\].objects\[1\].*Guard.health"
    ):
        scene.load_map(write(level, "bad.tmj"), Guard)
    assert scene.world.checksum() == before


@pytest.mark.gl
def test_animated_tiles_follow_game_time(stage, write):
    app = stage(pixel_art=True)
    level = app.scene.load_map(write())
    level.layers["sky"].visible, tileset = False, level.layers["ground"].tileset
    for ticks, tile in ((5, 3), (1, 4), (2, 4), (1, 3)):
        app.step(ticks)
        assert (app.screenshot()[:8, :8] == tileset.image(tile).pixels).all()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ('<template><object template="guard.tx"/></template>', "cycle.*guard.tx > guard.tx"),
        ('<template><object gid="3"/></template>', r"objects\[0\]: object 1: there is no tile 3"),
        ("<template/>", "guard.tx, line 1: a template needs an <object>"),
        pytest.param(
            '{"type": "template", "object":' * 9999 + "{}" + "}" * 9999,
            "guard.tx.* nested more than 64",
            id="deep",
        ),
    ],
)
def test_a_bad_template_is_refused(write, tmp_path, template, message):
    (tmp_path / "guard.tx").write_text(template)
    with pytest.raises(ge.FileError, match=message):
        ge.Map.load(write())


def test_a_world_places_its_maps_and_keeps_their_objects_apart(stage, write):
    for name in ("a.tmj", "m2-3.tmj"):
        write(name=name)
    pattern = {"regexp": r"m(\d+)-(\d+)\.tmj", "multiplierX": 16, "multiplierY": 8, "offsetY": 1}
    world = {"maps": [{"fileName": "a.tmj", "x": -16, "y": 0}], "patterns": [pattern]}
    scene = stage().scene
    whole = scene.load_map(path := write(world, "all.world"), Guard)
    assert whole.levels == {"a": ge.Rect(-16, 0, 16, 8), "m2-3": ge.Rect(32, 25, 16, 8)}
    assert [guard.target.x for guard in scene.world.all(Guard) if guard.target] == [132, 180]
    assert list(ge.Map.load(path, "m2-3").layers) == ["ground", "sky", "main"]
    with pytest.raises(ge.FileError, match="no level 'm2-4' .did you mean 'm2-3'"):
        ge.Map.load(path, "m2-4")
    with pytest.raises(ge.FileError, match="repeats a group"):
        ge.Map.load(write({"patterns": [{"regexp": r"(\w+)+(x)"}]}, "slow.world"))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_damaged_json_opens_or_raises_file_error(stage, write):
    random, scene, opened = Random(1), stage().scene, 0
    for _ in range(250 * ROUNDS):
        level, tileset = deepcopy(LEVEL), deepcopy(TILESET)
        both = json.loads(json.dumps([level, tileset]))
        damage_tree(random.choice([both[0], both[0], both[1]]), random)
        level, tileset = json.loads(json.dumps(both, default=repr))
        write(tileset, "tiles.tsj")
        with suppress(ge.FileError):
            scene.load_map(write(level), Guard)
            opened += 1
    assert 0.1 < opened / (250 * ROUNDS) < 0.9


@pytest.mark.gl
def test_text_animated_tiles_and_parents(stage, tmp_path):
    class Lamp(ge.Entity):
        pass

    ge.Image(np.hstack([flat(4, 4, c).pixels for c in (RED, BLUE)])).save(tmp_path / "a.png")
    (tmp_path / "a.tmx").write_text(
        '<map orientation="orthogonal" width="32" height="16" tilewidth="4" tileheight="4">'
        '<tileset firstgid="1" name="a" tilewidth="4" tileheight="4"><image source="a.png"/>'
        '<tile id="0"><animation><frame tileid="0" duration="100"/><frame tileid="1" '
        'duration="100"/></animation></tile></tileset><objectgroup name="things">'
        '<object id="1" type="Lamp" gid="1" x="0" y="4"><properties><property name="parent" '
        'type="object" value="2"/></properties></object>'
        '<object id="2" type="Lamp" x="9" y="9" rotation="30"><point/></object>'
        '<object id="3" x="20" y="10" width="60" height="50"><text wrap="1" color="#00ff00" '
        'halign="right" valign="bottom">HHH HHH</text></object></objectgroup></map>'
    )
    app = stage((128, 64))
    app.scene.load_map(tmp_path / "a.tmx", Lamp)
    ys, xs = np.nonzero(app.screenshot()[..., 1])
    assert (xs.min(), xs.max(), ys.min(), ys.max()) == pytest.approx((48, 78, 24, 55), abs=2)
    assert tuple(app.screenshot()[1, 1]) == RED
    lamp = app.scene.world.all(Lamp)[0]
    lamp.parent.x += 8
    app.step(6)
    assert tuple(app.screenshot()[1, 9]) == BLUE
