"""What is buried comes out by the nearest way, at a bounded speed."""

import numpy as np
import pytest
from support import flat

import glengine as ge

TILESET = ge.Tileset(flat(16, 16), (16, 16))
SHAPES = [
    ge.Box(12, 24),
    ge.Circle(3),
    ge.Capsule(12, 24),
    ge.Box(60, 40),
    ge.Polygon([(-10, 10), (10, 10), (10, -10), (0, 0), (-10, -10)]),
]


def spawn(world, kind, shape, position, **fields):
    if kind == "character":
        return world.spawn(ge.Character, shape=shape, position=position, **fields)
    return world.spawn(
        ge.Entity, body="dynamic", fixed_rotation=True, shape=shape, position=position, **fields
    )


def fill(world, how):
    """The square from (0, 0) to (320, 320)."""
    if how == "tiles":
        world.add_tiles(ge.TileLayer("rock", TILESET, np.ones((20, 20), int), solid=True))
    elif how == "blocks":
        places = [(16 + 32 * x, 16 + 32 * y) for x, y in np.ndindex(10, 10)]
        world.spawn_many(ge.Entity, 100, body="static", shape=ge.Box(32, 32), position=places)
    else:  # with notches in two corners, so that it has several parts
        points = [
            (0, 0),
            (320, 0),
            (320, 310),
            (310, 310),
            (310, 320),
            (10, 320),
            (10, 310),
            (0, 310),
        ]
        world.spawn(ge.Entity, body="static", shape=ge.Polygon(points))


def run(world, thing, ticks):
    """Returns its longest move in a tick."""
    longest = 0
    for _ in range(ticks):
        before = thing.position
        world.step()
        longest = max((thing.position - before).length, longest)
    return longest


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", ["character", "body"])
@pytest.mark.parametrize("how", ["tiles", "blocks", "polygon"])
@pytest.mark.parametrize(
    ("start", "way"),
    [((163, 70), (0, -1)), ((250, 150), (1, 0)), ((150, 270), (0, 1)), ((5, 99), (-1, 0))],
)
def test_it_leaves_by_the_nearest_side(start, way, how, kind, shape):
    world = ge.World()
    fill(world, how)
    thing = spawn(world, kind, shape, start)
    assert run(world, thing, 90) <= 8.01
    moved = thing.position - start
    assert abs(moved.cross(way)) < 1
    assert moved.dot(way) > 0
    assert thing.velocity.length < 2
    others = [
        each
        for among in (ge.Tile, ge.Entity)
        for each in world.in_shape(shape, thing.position + ge.Vec2(*way) * 0.2, among, ignore=thing)
    ]
    assert not others
    assert world.in_shape(shape, thing.position - ge.Vec2(*way), ignore=thing) or how == "tiles"


@pytest.mark.parametrize("kind", ["character", "body"])
@pytest.mark.parametrize("how", ["tiles", "blocks", "polygon"])
@pytest.mark.parametrize("depth", [-6, 0, 8, 13, 40, 150])
def test_under_gravity_it_ends_on_top(depth, how, kind):
    world = ge.World(gravity=(0, 900))
    fill(world, how)
    thing = spawn(world, kind, ge.Box(12, 24), (163, depth))
    assert run(world, thing, 120) <= 8.01
    assert tuple(thing.position) == pytest.approx((163, -12), abs=0.1)


@pytest.mark.parametrize("kind", ["character", "body"])
def test_it_finds_a_cave_and_leaves_a_slope_at_right_angles(kind):
    world, cells = ge.World(), np.ones((40, 40), int)
    cells[19:22, 24:27] = 0
    world.add_tiles(ge.TileLayer("rock", TILESET, cells, solid=True))
    corners = [(1000, 0), (1600, 200), (1600, 600), (1300, 590), (1000, 600)]
    world.spawn(ge.Entity, body="static", shape=ge.Polygon(corners))
    in_rock, in_hill = (spawn(world, kind, ge.Circle(8), at) for at in ((300, 328), (1300, 200)))
    world.step(90)
    assert tuple(in_rock.position) == pytest.approx((392, 328), abs=0.2)
    normal = ge.Vec2(1, -3) / 10**0.5
    assert (in_hill.position - (1300, 200) - normal * (8 - 100 * normal.y)).length < 0.3


@pytest.mark.parametrize("kind", ["character", "body"])
def test_it_leaves_a_slot_along_it_and_not_through_a_thin_side(kind):
    world, cells = ge.World(), np.zeros((3, 20), int)
    cells[0] = cells[2] = 1
    world.add_tiles(ge.TileLayer("slot", TILESET, cells, solid=True))
    thing = spawn(world, kind, ge.Box(24, 24), (100, 24))
    world.step(90)
    assert thing.x < -9
    assert abs(thing.y - 24) < 5


@pytest.mark.parametrize("kind", ["character", "body"])
def test_with_no_way_out_it_waits_until_there_is_one(kind):
    world = ge.World(gravity=(0, 900), bounds=(0, 0, 320, 320))
    world.add_tiles(rock := ge.TileLayer("rock", TILESET, np.ones((20, 20), int), solid=True))
    thing = spawn(world, kind, ge.Box(12, 12), (30, 200))
    world.step(120)
    assert thing.position == (30, 200)
    rock.cells[:] = 0
    world.step(120)
    assert thing.y == pytest.approx(314, abs=0.1)


def test_a_shot_from_inside_a_wall_keeps_its_speed():
    world = ge.World()
    fill(world, "tiles")
    shot = spawn(world, "body", ge.Circle(2), (310, 100), velocity=(500, 40))
    world.step(30)
    assert shot.velocity == (500, 40)
    assert shot.x > 500


def test_a_buried_crate_lifts_what_stands_over_it():
    world = ge.World(gravity=(0, 900))
    fill(world, "tiles")
    crate = spawn(world, "body", ge.Box(20, 20), (160, 40))
    load = spawn(world, "body", ge.Box(20, 20), (160, -10), density=10)
    world.step(120)
    assert (crate.y, load.y) == pytest.approx((-10, -30), abs=0.3)


def test_a_crowd_that_is_buried_all_comes_out():
    world = ge.World(gravity=(0, 900))
    world.add_tiles(ge.TileLayer("rock", TILESET, np.ones((20, 1300), int), solid=True))
    places = [(400 + 20 * i, 60) for i in range(1000)]
    crates = world.spawn_many(
        ge.Entity, 1000, body="dynamic", shape=ge.Box(12, 12), position=places
    )
    world.step(200)
    assert max(crate.y for crate in crates) == pytest.approx(-6, abs=0.1)


@pytest.mark.parametrize("gravity", [0, 900])
@pytest.mark.parametrize("shape", [ge.Box(20, 20), ge.Circle(10)])
def test_characters_on_one_spot_come_apart(shape, gravity):
    world = ge.World(gravity=(0, gravity), bounds=(-500, -500, 1000, 510))
    crowd = [spawn(world, "character", shape, (0, 0)) for _ in range(12)]
    world.step(240)
    smaller = ge.Box(19.8, 19.8) if isinstance(shape, ge.Box) else ge.Circle(9.9)
    assert not any(world.in_shape(smaller, each.position, ge.Entity, ignore=each) for each in crowd)


@pytest.mark.parametrize("kind", ["character", "body"])
def test_it_comes_out_on_top_of_a_fast_lift_and_is_not_crushed(kind):
    world, heard = ge.World(gravity=(0, 900)), []
    lift = world.spawn(ge.Entity, body="kinematic", shape=ge.Box(200, 100), velocity=(0, -400))
    thing = spawn(world, kind, ge.Box(20, 20), (10, -20))
    world.events.subscribe(ge.events.Crushed, heard.append, owner=thing)
    world.step(120)
    assert thing.y - lift.y == pytest.approx(-60, abs=0.1)
    assert not heard


def test_bodies_that_are_joined_leave_by_the_same_side():
    world = ge.World(gravity=(0, 900))
    fill(world, "tiles")
    upper, lower = (spawn(world, "body", ge.Box(20, 20), (160, y)) for y in (145, 175))
    ge.physics.WeldJoint(upper, lower, (160, 160))
    world.step(180)
    assert (upper.y, lower.y) == pytest.approx((-40, -10), abs=0.5)


def test_a_crate_that_is_flush_with_the_floor_leaves_a_slot_that_is_too_low():
    world = ge.World(gravity=(0, 900))
    for y in (8, -22.5):
        world.spawn(ge.Entity, shape=ge.Box(64, 16), body="kinematic", position=(0, y))
    world.spawn(ge.Entity, shape=ge.Box(600, 16), body="static", position=(0, 24))
    crate = world.spawn(ge.Entity, shape=ge.Box(10, 18), body="dynamic", position=(10, -9))
    world.step(60)
    assert crate.x > 36.9


@pytest.mark.parametrize("shape", SHAPES[:4])
@pytest.mark.parametrize("floor", ["tiles", "body"])
@pytest.mark.parametrize(("speed", "is_assigned"), [(100, False), (400, True), (2000, True)])
def test_a_press_squeezes_a_body_out_along_a_one_way_floor(shape, floor, speed, is_assigned):
    world = ge.World(gravity=(0, 900))
    if floor == "tiles":
        world.add_tiles(ge.TileLayer("ledge", TILESET, [[1] * 50], solid=True, one_way=True))
    else:
        world.spawn(ge.Entity, shape=ge.Box(800, 8), body="static", position=(400, 4), one_way=True)
    crate = world.spawn(ge.Entity, shape=shape, body="dynamic", position=(403, -21))
    press = world.spawn(ge.Entity, shape=ge.Box(100, 100), body="kinematic", position=(400, -130))
    press.velocity = (0, 0 if is_assigned else speed)
    for _ in range(150):
        press.y += speed / 60 * is_assigned
        world.step()
        assert crate.y < 0 or not 0 < crate.x < 800


@pytest.mark.parametrize("above", ["character", "body"])
def test_a_character_gets_right_out_with_something_on_its_head(above):
    world = ge.World(gravity=(0, 900))
    world.spawn(ge.Entity, shape=ge.Box(900, 320), body="static", position=(0, 160))
    hero = spawn(world, "character", ge.Box(16, 28), (0, 120))
    spawn(world, above, ge.Box(16, 28), (0, 80))
    world.step(120)
    assert hero.y == pytest.approx(-14, abs=0.01)


def test_a_crate_leaves_a_press_at_the_side_and_not_through_it():
    world = ge.World(gravity=(0, 900))
    world.spawn(ge.Entity, shape=ge.Box(900, 20), body="static", position=(0, 10))
    press = world.spawn(ge.Entity, shape=ge.Box(96, 32), body="kinematic", position=(0, -100))
    crate = world.spawn(ge.Entity, shape=ge.Box(24, 24), body="dynamic", position=(20, -12))
    press.velocity = (0, 40)
    world.step(120)
    press.velocity = (0, 0)
    world.step(60)
    assert crate.x > 59.9 and crate.y == pytest.approx(-12, abs=0.1)
