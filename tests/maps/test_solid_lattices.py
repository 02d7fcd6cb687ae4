"""Solid tiles on maps that are not orthogonal, against `cell_at` and against plain bodies."""

import json

import numpy as np
import pytest
from support import flat

import glengine as ge

HEADS = [
    'orientation="isometric"',
    'orientation="oblique" skewx="6" skewy="-3"',
    *(
        f'{kind} staggeraxis="{axis}" staggerindex="{index}"'
        for kind in ('orientation="staggered"', 'orientation="hexagonal" hexsidelength="10"')
        for axis in "xy"
        for index in ("odd", "even")
    ),
]
SQUARE = (
    '<tile id="0"><objectgroup><object x="{}" y="{}" width="{}" height="{}"/></objectgroup></tile>'
)


def load(folder, head, cells, tileset="", height=24):
    flat(32, height).save(folder / "t.png")
    rows, columns = np.shape(cells)
    (folder / "m.tmx").write_text(
        f'<map {head} width="{columns}" height="{rows}" tilewidth="32" tileheight="24">'
        f'<tileset firstgid="1" name="t" tilewidth="32" tileheight="{height}">'
        f'<image source="t.png"/>{tileset}</tileset>'
        f'<layer name="walls" width="{columns}" height="{rows}" offsetx="7" offsety="-5">'
        '<properties><property name="solid" type="bool" value="true"/></properties>'
        f'<data encoding="csv">{",".join(map(str, np.ravel(cells)))}</data></layer></map>'
    )
    layer, world = ge.Map.load(folder / "m.tmx").layers["walls"], ge.World()
    world.add_tiles(layer)
    return layer, world


def is_solid_at(world, point):
    return bool(world.at_point(point, ge.Tile))


@pytest.mark.parametrize("head", HEADS)
def test_a_point_is_in_a_tile_where_its_cell_is_solid(tmp_path, head):
    rng = np.random.default_rng(1)
    layer, world = load(tmp_path, head, (rng.random((9, 11)) < 0.5).astype(int), height=60)
    found = 0
    for point in rng.uniform(-80, 420, (1500, 2)).tolist():
        cell = layer.cell_at(point)
        expected = [cell] if cell and layer[cell] else []
        assert [tile.cell for tile in world.at_point(point, ge.Tile)] == expected
        found += len(expected)
    assert found > 50


@pytest.mark.parametrize("head", HEADS)
def test_a_ray_stops_at_the_first_solid_cell(tmp_path, head):
    rng = np.random.default_rng(2)
    layer, world = load(tmp_path, head, (rng.random((20, 20)) < 0.08).astype(int))
    hits = 0
    for ends in rng.uniform(-50, 600, (40, 2, 2)).tolist():
        start, end = ge.Vec2(*ends[0]), ge.Vec2(*ends[1])
        if is_solid_at(world, start):
            continue
        way, hit = (end - start) / (end - start).length, world.cast_ray(start, end)
        for distance in np.arange(0, hit.distance if hit else (end - start).length, 3):
            cell = layer.cell_at(start + way * float(distance))
            assert not (cell and layer[cell])
        if hit:
            hits += 1
            assert layer[layer.cell_at(hit.point - hit.normal * 1e-6)]
    assert hits > 5


@pytest.mark.parametrize("head", HEADS)
def test_balls_and_characters_stay_in_a_room(tmp_path, head):
    cells = np.ones((16, 16), int)
    cells[4:12, 4:12] = 0
    layer, world = load(tmp_path, head, cells)
    movers = [
        world.spawn(
            ge.Character if i % 2 else ge.Entity,
            body="character" if i % 2 else "dynamic",
            shape=ge.Circle(4),
            restitution=1,
            friction=0,
            position=layer.center_of((5 + i, 8)),
        )
        for i in range(6)
    ]
    for tick in range(400):
        for mover in movers if tick % 40 == 0 else ():
            mover.velocity = world.random.direction() * 900
        world.step()
        for mover in movers:
            # A ball that bounces twice in a tick may sink in as far as its core.
            clear = 3.99 if isinstance(mover, ge.Character) else 1.9
            assert not world.in_shape(ge.Circle(clear), mover.position, ge.Tile)
            assert layer[layer.cell_at(mover.position)] == 0


def test_a_character_slides_along_an_isometric_wall_without_catching(tmp_path):
    cells = np.zeros((3, 30), int)
    cells[2] = 1
    layer, world = load(tmp_path, HEADS[0], cells)
    hero = world.spawn(ge.Character, shape=ge.Circle(5), position=layer.center_of((1, 1)))
    for tick in range(120):
        before, hero.velocity = hero.position, (0, 200)
        world.step()
        if tick > 5:  # the wall runs along (0.8, 0.6)
            assert tuple(hero.position - before) == pytest.approx((1.6, 1.2))


def test_a_shape_is_where_it_was_drawn_on_a_tall_picture(tmp_path):
    layer, world = load(tmp_path, HEADS[0], [[0, 1]], SQUARE.format(2, 4, 6, 8), height=60)
    corner = layer.center_of((1, 0)) + ge.Vec2(-16, 12 - 60)
    assert is_solid_at(world, corner + ge.Vec2(2.1, 4.1))
    assert is_solid_at(world, corner + ge.Vec2(7.9, 11.9))
    assert not is_solid_at(world, corner + ge.Vec2(8.1, 11.9))
    assert not is_solid_at(world, layer.center_of((1, 0)))


def test_a_square_on_an_isometric_tileset_is_the_cell_itself(tmp_path):
    grid = '<grid orientation="isometric" width="32" height="24"/>' + SQUARE.format(0, 0, 24, 24)
    layer, world = load(tmp_path, HEADS[0], [[0, 1], [1, 0]], grid, height=60)
    for point in np.random.default_rng(3).uniform(-20, 80, (500, 2)).tolist():
        assert is_solid_at(world, point) == (layer.cell_at(point) in ((1, 0), (0, 1)))


def test_json_has_the_tilesets_grid_too(tmp_path):
    flat(32, 24).save(tmp_path / "t.png")
    square = {"objects": [{"x": 0, "y": 0, "width": 24, "height": 24}]}
    size = {"tilewidth": 32, "tileheight": 24, "width": 1, "height": 1}
    tileset = {
        **size,
        "firstgid": 1,
        "image": "t.png",
        "grid": {"orientation": "isometric", "width": 32, "height": 24},
        "tiles": [{"id": 0, "objectgroup": square}],
    }
    layers = [{"type": "tilelayer", "name": "walls", "width": 1, "height": 1, "data": [1]}]
    tree = {**size, "orientation": "isometric", "tilesets": [tileset], "layers": layers}
    (tmp_path / "m.tmj").write_text(json.dumps(tree))
    world = ge.World()
    world.add_tiles(ge.Map.load(tmp_path / "m.tmj").layers["walls"])
    assert is_solid_at(world, (31, 12))
    assert not is_solid_at(world, (2, 2))


@pytest.mark.parametrize(("flags", "angle"), [(0, 0), (2, 60), (1, 120), (3, 180)])
def test_a_shape_turns_with_its_hexagon(tmp_path, flags, angle):
    layer, world = load(tmp_path, HEADS[-1], [[1 | flags << 28]], SQUARE.format(22, 10, 4, 4))
    for turn in range(0, 360, 60):
        point = layer.center_of((0, 0)) + ge.Vec2.from_angle(turn, 8)
        assert is_solid_at(world, point) == (turn == angle)
