import json
import random
from itertools import product

import numpy as np
import pytest
from support import DATA, needs_data, noise

import glengine as ge
from glengine.maps.terrain_set import POINTS, flipped
from glengine.maps.tile_layer import data_of

SIDE = 9
CORNER = [(0, a, 0, b, 0, c, 0, d) for a, b, c, d in product((1, 2), repeat=4)]
EDGE = [(a, 0, b, 0, c, 0, d, 0) for a, b, c, d in product((1, 2), repeat=4)]
MIXED = list(product((1, 2), repeat=8))
ISLAND = [tuple(n % 2 for n in each) for each in CORNER[:-1]]  # grass, fading to nothing
BLOB = [
    each
    for each in product((1, 0), repeat=8)
    if any(each) and all(each[n - 1] and each[(n + 1) % 8] for n in (1, 3, 5, 7) if each[n])
]


def joined(values):
    return ",".join(map(str, values))


@pytest.fixture
def load(tmp_path):
    noise(32, 32).save(tmp_path / "tiles.png")
    about = {"name": "tiles", "tilewidth": 2, "tileheight": 2, "image": "tiles.png"}

    def open_layer(wang_ids=(), kind="corner", extra="", tree=None, fill=1, side=SIDE):
        tiles = (f'<wangtile tileid="{n}" wangid="{joined(w)}"/>' for n, w in enumerate(wang_ids))
        wang_set = (
            f'<wangsets><wangset name="Land" type="{kind}"><wangcolor name="grass"/>'
            f'<wangcolor name="dirt"/>{"".join(tiles)}</wangset></wangsets>'
        )
        (tmp_path / "tiles").write_text(
            json.dumps(about | tree)
            if tree
            else '<tileset name="tiles" tilewidth="2" tileheight="2"><image source="tiles.png"/>'
            f"{extra}{wang_set if wang_ids else ''}</tileset>"
        )
        (tmp_path / "map.tmx").write_text(
            f'<map width="{side}" height="{side}" tilewidth="2" tileheight="2">'
            '<tileset firstgid="1" source="tiles"/><layer name="ground">'
            f'<data encoding="csv">{joined([fill] * side**2)}</data></layer></map>'
        )
        return ge.Map.load(tmp_path / "map.tmx").layers["ground"]

    return open_layer


def mismatches(layer):
    """The places in the world where two tiles disagree about the terrain."""
    data, seen = data_of(layer), {}
    terrain_set = data.table.terrain_sets[0]
    width, height = layer.tile_size
    is_square = data.layout.orientation == "orthogonal"
    for (y, x), value in np.ndenumerate(layer.cells):
        wang_id = terrain_set.wang_ids.get(layer[x, y]) if value else (0,) * 8
        for n in terrain_set.points if wang_id else ():
            i, j = POINTS[n]
            i, j = (i, j) if is_square else ((i - j) / 2, (i + j) / 2)
            place = tuple(layer.center_of((x, y)) + ge.Vec2(i * width, j * height) / 2)
            seen.setdefault(place, set()).add(flipped(wang_id, int(value) >> 29)[n])
    return {place for place, terrains in seen.items() if len(terrains) > 1}


@pytest.mark.parametrize(
    ("wang_ids", "kind", "other"),
    [(CORNER, "corner", 2), (EDGE, "edge", 2), (MIXED, "mixed", 2), (ISLAND, "corner", 0)],
)
def test_painting_matches_a_grid_of_points(load, wang_ids, kind, other):
    layer, chance = load(wang_ids, kind), random.Random(1)
    points = np.ones((2 * SIDE + 1, 2 * SIDE + 1), int)
    tiles = {each: n for n, each in enumerate(wang_ids, 1)} | {(0,) * 8: 0}
    for _ in range(60):
        x, y, terrain = chance.randrange(SIDE), chance.randrange(SIDE), chance.choice((1, other))
        layer.paint_terrain((x, y), name := (None, "grass", "dirt")[terrain])
        assert layer.terrain_at((x, y)) == name
        points[2 * y : 2 * y + 3, 2 * x : 2 * x + 3] = terrain
        for x, y in product(range(SIDE), repeat=2):
            around = [points[2 * y + 1 + j, 2 * x + 1 + i] for i, j in POINTS]
            assert layer[x, y] == tiles[tuple(np.multiply(around, wang_ids[0]))]


def test_a_blob_set_is_dug_and_filled(load):
    layer, chance = load(BLOB, "mixed"), random.Random(2)
    layer.paint_terrain((4, 4), None)
    assert np.argwhere(layer.cells == 0).tolist() == [[4, 4]]
    for _ in range(100):
        cell = chance.randrange(SIDE), chance.randrange(SIDE)
        layer.paint_terrain(cell, chance.choice(("grass", None)))
        assert not mismatches(layer)


def test_a_missing_tile_is_named_and_nothing_changes(load):
    layer = load([each for each in CORNER if each != (0, 1, 0, 1, 0, 1, 0, 2)])
    with pytest.raises(ValueError, match=r"\"Land\" .* cell \(5, 5\).*'dirt' at the top left"):
        layer.paint_terrain((4, 4), "dirt")
    assert (layer.cells == 1).all()


def test_tiles_are_turned_where_the_tileset_allows(load):
    layer = load([CORNER[n] for n in (0, 1, 3, 15)], extra='<transformations rotate="1"/>')
    layer.paint_terrain((4, 4), "dirt")
    assert (layer.cells[3:6, 3:6] & 255).tolist() == [[2, 3, 2], [3, 4, 3], [2, 3, 2]]
    assert not mismatches(layer)
    # The dirt of tile 2 is at its top left.
    assert layer.cells[5, 3] == 2 | layer.FLIP_DIAGONAL | layer.FLIP_X


def test_variants_follow_their_probability_in_any_order(load):
    extra = '<tile id="16" probability="0.25"/><tile id="17" probability="0"/>'
    first, second = (load(CORNER + CORNER[-1:] * 2, extra=extra, side=30) for _ in range(2))
    for x, y in product(range(30), repeat=2):
        first.paint_terrain((x, y), "dirt")
        second.paint_terrain((29 - y, 29 - x), "dirt")
    assert (first.cells == second.cells).all()
    assert np.bincount(first.cells.flat)[16:].tolist() == pytest.approx([720, 180], abs=30)


def test_other_tiles_are_left_alone_and_a_snapshot_undoes_it(load):
    layer, world = load(CORNER), ge.World()
    layer[3, 3] = 99
    world.add_tiles(layer)
    before, saved = layer.cells.copy(), world.snapshot()
    layer.paint_terrain((4, 4), "dirt")
    assert (layer[3, 3], layer.terrain_at((3, 3)), (layer.cells != before).sum()) == (99, None, 8)
    world.restore(saved)
    assert (layer.cells == before).all()


def test_json_and_the_old_form_paint_the_same(load):
    names = [{"name": "grass"}, {"name": "dirt"}]
    wang_tiles = [{"tileid": n, "wangid": each} for n, each in enumerate(CORNER)]
    old = [{"id": n, "terrain": [w[i] - 1 for i in (7, 1, 5, 3)]} for n, w in enumerate(CORNER)]
    old_xml = '<terraintypes><terrain name="grass"/><terrain name="dirt"/></terraintypes>'
    old_xml += "".join(f'<tile id="{t["id"]}" terrain="{joined(t["terrain"])}"/>' for t in old)
    layers = [
        load(CORNER),
        load(tree={"wangsets": [{"name": "Land", "colors": names, "wangtiles": wang_tiles}]}),
        load(tree={"terrains": names, "tiles": old}),
        load(extra=old_xml),
    ]
    for layer in layers:
        layer.paint_terrain((4, 4), "dirt")
        assert (layer.cells == layers[0].cells).all()


@pytest.mark.parametrize("tile", [5, {"tileid": 0, "wangid": [9] * 8}, {"tileid": 0, "wangid": {}}])
def test_a_broken_set_fails_only_when_used(load, tile):
    layer = load(tree={"wangsets": [7, {"colors": [{"name": "dirt"}], "wangtiles": [tile]}]})
    with pytest.raises(ge.FileError, match=r"wangsets\[1\].wangtiles\[0\]"):
        layer.paint_terrain((0, 0), "dirt")


def test_bad_arguments_are_named(load):
    layer = load(CORNER)
    with pytest.raises(ValueError, match=r"no terrain 'dirty'.*dirt"):
        layer.paint_terrain((0, 0), "dirty")
    with pytest.raises(ValueError, match="no terrain set 'Sea'"):
        layer.terrain_at((0, 0), terrain_set="Sea")
    with pytest.raises(IndexError):
        layer.paint_terrain((-1, 0), "dirt")
    with pytest.raises(ValueError, match="no terrain sets"):
        load().paint_terrain((0, 0), "dirt")


@needs_data
@pytest.mark.parametrize(
    "name",
    [
        "desert",
        "orthogonal-outside",
        "isometric_grass_and_water",
        "isometric_staggered_grass_and_water",
    ],
)
def test_real_maps_stay_seamless(name):
    layer = next(iter(ge.Map.load(DATA / f"tiled/tiled/{name}.tmx").layers.values()))
    terrains, chance = data_of(layer).table.terrain_sets[0].terrains[1:], random.Random(3)
    filled = np.argwhere(layer.cells)[:, ::-1].tolist()
    before = mismatches(layer)
    for _ in range(150):
        cell, terrain = chance.choice(filled), chance.choice(terrains)
        old = layer.cells.copy()
        layer.paint_terrain(cell, terrain)
        assert layer.terrain_at(cell) == terrain
        assert (layer.cells != old).sum() < 50
    assert mismatches(layer) <= before
