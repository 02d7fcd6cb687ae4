import json
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from support import DATA, needs_data, noise
from tampering import ROUNDS, damage_tree

import glengine as ge
from glengine.graphics.map_picture import render_map
from glengine.maps.tile_layer import data_of

ART = noise(8, 4)


def layer(kind, uid, **own):
    usual = {"__cWid": 2, "__cHei": 1, "__gridSize": 4, "__opacity": 1, "visible": True}
    offsets = {"__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "gridTiles": [], "autoLayerTiles": []}
    return {"__identifier": kind, "__type": kind, "layerDefUid": uid, **usual, **offsets, **own}


def level(name):
    fields = [
        ("Int", "health", 5),
        ("Array<Point>", "route", [{"cx": 1, "cy": 0}]),
        ("EntityRef", "mate", {"entityIid": name}),
    ]
    entity = {
        "__identifier": "Mob",
        "iid": name,
        "defUid": 1,
        "px": [4, 4],
        "__pivot": [0.5, 1],
        "width": 2,
        "height": 4,
        "fieldInstances": [{"__type": t, "__identifier": n, "__value": v} for t, n, v in fields],
    }
    tiles = [{"px": [0, 0], "src": [4, 0], "f": 1}, {"px": [2, 0], "src": [0, 0], "f": 0, "a": 0.5}]
    grid = layer("IntGrid", 2, intGridCsv=[0, 3], autoLayerTiles=tiles, __tilesetDefUid=9)
    layers = [layer("Entities", 1, entityInstances=[entity]), grid]
    return {
        "identifier": name,
        "pxWid": 8,
        "pxHei": 4,
        "__bgColor": "#102030",
        "layerInstances": layers,
    }


PROJECT = {
    "worldLayout": "LinearHorizontal",
    "defs": {
        "layers": [
            {"uid": 1},
            {"uid": 2, "intGridValues": [{"value": 3, "color": "#ff0000", "identifier": "wall"}]},
        ],
        "entities": [{"uid": 1}],
        "tilesets": [
            {"uid": 9, "relPath": "art.png", "tileGridSize": 4, "padding": 0, "spacing": 0}
        ],
    },
    "levels": [
        level("One"),
        level("Two") | {"layerInstances": None, "externalRelPath": "two.ldtkl"},
    ],
}


class Mob(ge.Entity):
    health: int
    route: list
    mate: object


@pytest.fixture
def path(tmp_path):
    ART.save(tmp_path / "art.png")
    (tmp_path / "two.ldtkl").write_text(json.dumps(level("Two")))
    (tmp_path / "game.ldtk").write_text(json.dumps(PROJECT))
    return tmp_path / "game.ldtk"


def test_levels_entities_and_int_grids(stage, path):
    scene = stage().scene
    assert scene.load_map(path, Mob).levels["Two"] == ge.Rect(8, 0, 8, 4)
    assert [(mob.position, mob.route, mob.mate is mob) for mob in scene.world.all(Mob)] == [
        ((4, 2), [(6, 2)], True),
        ((12, 2), [(14, 2)], True),
    ]
    walls = scene.load_map(path, Mob, level="Two").layers["IntGrid"]
    (mob,) = scene.world.all(Mob)
    assert (mob.x, mob.health, walls.cells.tolist(), walls.visible) == (4, 5, [[0, 3]], False)
    walls.solid = [3]
    assert walls.tileset.properties(3) == {"name": "wall"} and scene.world.collisions(Mob, ge.Tile)


@pytest.mark.gl
def test_piled_shifted_and_faded_tiles(path):
    expected = np.full((4, 8, 4), (16, 32, 48, 255), float)
    expected[:, :4] = ART.pixels[:, :3:-1]
    expected[:, 2:6] = (expected[:, 2:6] + ART.pixels[:, :4]) / 2
    assert abs(render_map(ge.Map.load(path, "One"), objects=False) - expected).max() <= 1.5


def changed(path, change):
    """The first level alone, after `change(project, entity, int_grid)`."""
    project = json.loads(json.dumps(PROJECT))
    things, grid = project["levels"][0]["layerInstances"]
    change(project, things["entityInstances"][0], grid)
    path.write_text(json.dumps(project))
    return ge.Map.load(path, "One")


@pytest.mark.parametrize("csv", [{}, {"intGridCsv": []}])
def test_a_project_from_before_1_0(path, csv):
    def age(project, entity, grid):
        del entity["iid"], grid["intGridCsv"]
        entity["__tile"] = {"tilesetUid": 9, "srcRect": [4, 0, 4, 4]}
        project["levels"][0]["layerInstances"][0]["entityInstances"].append(entity)
        project["defs"]["layers"][1]["intGridValues"] = [{"color": "#ff0000", "identifier": "wall"}]
        grid.update(csv, intGrid=[{"coordId": 1, "v": 0}])

    old = changed(path, age)
    assert [each.id for each in old.objects] == ["One/Entities/0", "One/Entities/1"]
    assert np.array_equal(old.objects[0].image.pixels, ART.pixels[:, 4:])
    walls = old.layers["IntGrid"]
    assert walls.cells.tolist() == [[0, 1]] and walls.tileset.properties(1) == {"name": "wall"}


@pytest.mark.parametrize(
    ("size", "padding", "spacing", "columns", "rows"),
    [((10, 10), 0, 0, 3, 3), ((13, 8), 1, 1, 3, 2), ((3, 2), 0, 0, 1, 1), ((8, 9), 0, 0, 2, 3)],
)
def test_every_tile_of_a_ragged_tileset_has_its_picture_and_data(
    path, size, padding, spacing, columns, rows
):
    (art := noise(*size)).save(path.with_name("art.png"))
    padded = np.pad(art.pixels, ((0, 9), (0, 9), (0, 0)))
    numbers = range(columns * rows)
    corners = [[padding + n * (4 + spacing) for n in divmod(t, columns)[::-1]] for t in numbers]

    def fill(project, entity, grid):
        data = [{"tileId": t, "data": str(t)} for t in numbers]
        project["defs"]["tilesets"][0].update(padding=padding, spacing=spacing, customData=data)
        tiles = [{"px": [4 * t, 0], "src": corners[t], "f": 0} for t in numbers]
        grid.update(__cWid=len(tiles), intGridCsv=[0] * len(tiles), autoLayerTiles=tiles)
        entity["__tile"] = dict(zip("xywh", [*corners[-1], 4, 4], strict=True), tilesetUid=9)

    level = changed(path, fill)
    tiles, whole = level.layers["IntGrid tiles"], []
    for t, (x, y) in enumerate(corners):
        assert np.array_equal(tiles.tileset.image(tiles[t, 0]).pixels, padded[y:, x:][:4, :4])
        assert tiles.tileset.properties(tiles[t, 0]) == {"data": str(t)}
        whole += [tiles[t, 0]] * (x + 4 <= size[0] and y + 4 <= size[1])
    assert np.array_equal(level.objects[0].image.pixels, padded[y:, x:][:4, :4])
    assert whole == list(range(1, len(whole) + 1))  # as in a ge.Tileset of that picture


def test_a_missing_picture_is_an_error_only_if_a_cell_shows_it(path):
    def unuse(project, entity, grid):
        grid["autoLayerTiles"] = []
        entity["__tile"] = {"tilesetUid": 9, "x": 0, "y": 0, "w": 4, "h": 4}
        project["levels"][0].update(bgRelPath="sky.png", __bgPos={"scale": [1, 1]})

    path.with_name("art.png").unlink()
    with pytest.raises(ge.FileError, match='layer "IntGrid": it needs art.png, but'):
        ge.Map.load(path)
    with pytest.warns(RuntimeWarning, match="game.ldtk needs (art|sky).png") as warned:
        level = changed(path, unuse)
    assert list(level.layers) == ["ground", "IntGrid", "IntGrid tiles", "Entities"]
    assert len(warned) == 3 and level.objects[0].image is None


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:opacity goes from 0 to 1")
def test_a_damaged_project_opens_or_raises_file_error(stage, path):
    random, scene, opened = Random(1), stage().scene, 0
    for _ in range(300 * ROUNDS):
        damage_tree(project := json.loads(json.dumps(PROJECT)), random)
        path.write_text(json.dumps(project, default=repr))
        with suppress(ge.FileError):
            scene.load_map(path, Mob)
            opened += 1
    assert 0.05 < opened / (300 * ROUNDS) < 0.9


@needs_data
@pytest.mark.gl
@pytest.mark.parametrize("project", sorted(DATA.glob("ldtk/*.ldtk")), ids=lambda path: path.stem)
def test_a_public_project_has_every_tile_and_entity(project):
    whole, levels = ge.Map.load(project), json.loads(project.read_bytes())["levels"]
    files = (
        project.parent / each["externalRelPath"] if each["externalRelPath"] else None
        for each in levels
    )
    levels = [
        json.loads(file.read_bytes()) if file else each
        for each, file in zip(levels, files, strict=True)
    ]
    instances = [each for level in levels for each in level["layerInstances"]]
    tiles = sum(
        len(e["gridTiles"] + e["autoLayerTiles"]) for e in instances if e["__tilesetRelPath"]
    )
    art = [
        e
        for e in whole.layers.values()
        if isinstance(e, ge.TileLayer) and data_of(e).table.ranges[0].sheet
    ]
    assert sum(np.count_nonzero(each.cells) + len(data_of(each).extras) for each in art) == tiles
    assert len(whole.objects) == sum(len(each["entityInstances"]) for each in instances)
    assert render_map(whole, objects=True)[..., :3].std() > 5


@pytest.mark.gl
def test_parallax_is_about_a_level_and_off_among_several(stage, path):
    project = json.loads(path.read_text())
    project["defs"]["layers"][1]["parallaxFactorX"] = 0.5
    path.write_text(json.dumps(project))
    assert all(layer.parallax == (1, 1) for layer in ge.Map.load(path).layers.values())
    app = stage(size=(32, 4), pixel_art=True)
    app.scene.load_map(path, level="One")
    for x, left in ((4, 12), (8, 10)):  # the middle, and four pixels to its right
        app.scene.camera.teleport((x, 2))
        assert np.array_equal(app.screenshot()[:, left], ART.pixels[:, 7])
