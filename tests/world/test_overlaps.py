"""Collision queries and events, against brute force."""

import itertools

import numpy as np
import pytest
from support import flat

import glengine as ge


class Thing(ge.Entity):
    pass


class Red(Thing):
    pass


class Blue(Thing):
    pass


def corners(entity):
    half = complex(entity.shape.width, entity.shape.height) / 2
    offsets = np.array([half, -half.conjugate(), -half, half.conjugate()])
    return complex(*entity.position) + offsets * np.exp(1j * np.radians(entity.angle))


def distance_to_box(point, box):
    """By its edges, which is not how the engine does it. Negative inside."""
    start = corners(box)
    edge = np.roll(start, -1) - start
    along = (point - start) / edge
    nearest = abs(point - start - along.real.clip(0, 1) * edge).min()
    return -nearest if (along.imag > 0).all() else nearest


def edges_cross(a, b):
    p, q = corners(a)[:, None], corners(b)[None, :]
    r, s = np.roll(p, -1, 0) - p, np.roll(q, -1, 1) - q
    apart = ((q - p) / r).imag * ((q + s - p) / r).imag < 0
    return (apart & (((p - q) / s).imag * ((p + r - q) / s).imag < 0)).any()


def touch(a, b):
    if isinstance(a.shape, ge.Circle):
        a, b = b, a
    if isinstance(a.shape, ge.Circle):
        return (a.position - b.position).length < a.shape.radius + b.shape.radius
    if isinstance(b.shape, ge.Circle):
        return distance_to_box(complex(*b.position), a) < b.shape.radius
    inside = distance_to_box(corners(a)[0], b) < 0 or distance_to_box(corners(b)[0], a) < 0
    return inside or edges_cross(a, b)


def scatter(world, random, count, origin=0):
    for _ in range(count):
        size = 10 ** random.uniform(0, 2.3 if random.random() < 0.2 else 1.3, 2)
        world.spawn(
            (Red, Blue, Thing)[random.integers(3)],
            position=origin + random.uniform(-100, 100, 2),
            angle=random.uniform(-360, 360) * random.integers(2),
            shape=ge.Circle(size[0] / 2) if random.integers(2) else ge.Box(*size),
        )


@pytest.mark.parametrize("seed", range(12))
def test_pairs_equal_brute_force(seed):
    world = ge.World()
    scatter(world, np.random.default_rng(seed), 70, origin=(0, 1e5, -1e8)[seed % 3])
    pairs = {frozenset(p) for p in itertools.combinations(world.all(Thing), 2) if touch(*p)}
    world.spawn(Red)  # with no shape, it touches nothing
    assert len(pairs) > 10
    for first, second in itertools.product((Red, Blue, Thing), repeat=2):
        found = world.collisions(first, second)
        expected = {
            pair
            for pair in pairs
            for a, b in itertools.permutations(pair)
            if isinstance(a, first) and isinstance(b, second)
        }
        assert len(found) == len(expected) and set(map(frozenset, found)) == expected
        by_row = [
            (world.all(first)[i], world.all(second)[j])
            for i, j in zip(found.first, found.second, strict=True)
        ]
        assert by_row == list(found)


@pytest.mark.parametrize("layout", ["even", "clusters", "line", "strays", "lattice"])
def test_large_scenes_equal_brute_force(layout):
    random, world, n = np.random.default_rng(5), ge.World(), 1500
    xy = random.uniform(0, 1500, (n, 2))
    radius = np.where(random.random(n) < 0.02, 300, 10 ** random.uniform(-1, 1.3, n))
    if layout == "clusters":
        xy = xy / 10 + random.integers(0, 4, (n, 2)) * 2**20
    elif layout == "line":
        xy *= (20, 0)
    elif layout == "strays":
        xy[::100] = random.uniform(-1e12, 1e12, (15, 2))
    elif layout == "lattice":  # many touch exactly, which is not overlapping
        xy, radius = random.integers(0, 40, (n, 2)) * 8.0, np.full(n, 4.0)
    world.spawn_many(Red, 1000, position=xy[:1000], shape=[ge.Circle(r) for r in radius[:1000]])
    world.spawn_many(Blue, 500, position=xy[1000:], shape=[ge.Circle(r) for r in radius[1000:]])
    near = np.linalg.norm(xy[:, None] - xy, axis=2) < radius[:, None] + radius
    for first, second, expected in (
        (Thing, Thing, np.triu(near, 1)),
        (Red, Blue, near[:1000, 1000:]),
        (Blue, Red, near[1000:, :1000]),
    ):
        found = world.collisions(first, second)
        assert np.array_equal(np.column_stack([found.first, found.second]), np.argwhere(expected))


@pytest.mark.parametrize("seed", range(4))
def test_a_contact_says_how_to_part_the_pair(seed):
    world = ge.World()
    scatter(world, np.random.default_rng(seed), 50)
    found = world.collisions(Thing, Thing)
    assert len(found) > 10 and np.allclose(np.hypot(*found.normal.T), 1)
    for (a, b), normal, depth in zip(found, found.normal, found.depth, strict=True):
        start = b.position
        b.position = start + normal * (depth + 1e-6)
        assert not touch(a, b)
        b.position = start + normal * (depth - 1e-3)
        shallow = world.collisions(Thing, Thing)
        point = complex(*shallow.point[list(shallow).index((a, b))])
        for entity in (a, b):  # so near to parting, the point is on both outlines
            if isinstance(entity.shape, ge.Circle):
                assert abs(abs(point - complex(*entity.position)) - entity.shape.radius) < 0.2
            else:
                assert abs(distance_to_box(point, entity)) < 0.2
        b.position = start


def test_a_crowd_on_one_spot():
    world = ge.World()
    world.spawn_many(Red, 100_000, shape=ge.Circle(3))
    world.spawn_many(Blue, 20, shape=ge.Circle(3), position=[(50 * i, 0) for i in range(20)])
    assert len(world.collisions(Red, Blue)) == 100_000
    with pytest.raises(ge.Error, match="more than 16,777,216 pairs"):
        world.collisions(Red, Red)
    assert len(world.collisions(Blue, Blue)) == 0


def listen(world, first, second):
    log = []
    world.listen(ge.on_collision(first, second)(lambda *call: log.append((world.tick, *call))))
    return log


def test_a_handler_runs_once_for_each_meeting():
    world = ge.World()
    red = world.spawn(Red, shape=ge.Circle(5), velocity=(60, 0))
    blue = world.spawn(Blue, shape=ge.Box(10, 10), position=(20.5, 0))
    log = listen(world, Red, Blue)
    world.step(40)
    assert log == [(10, red, blue, ge.Contact(ge.Vec2(15.75, 0), ge.Vec2(1, 0), 0.5))]
    red.velocity = (-60, 0)
    world.step(40)
    assert len(log) == 2 and log[1][3].normal == (-1, 0)


def test_a_destroyed_entity_is_in_no_more_pairs():
    world = ge.World()
    world.spawn(Red, shape=ge.Circle(5))
    world.spawn_many(Blue, 3, shape=ge.Circle(5))

    @ge.on_collision(Red, Blue)
    def hit(red, blue, contact):
        red.destroy()
        blue.destroy()

    world.listen(hit)
    world.step()
    assert len(world.all(Blue)) == 2
    with pytest.raises(ValueError, match="nothing marked"):
        world.listen(print)
    with pytest.raises(TypeError, match="first of a pair"):
        world.collisions(ge.Wall, Red)


def test_walls():
    world = ge.World(bounds=(0, 0, 100, 100))
    red = world.spawn(Red, shape=ge.Box(10, 10), position=(94, 6), angle=45)
    world.spawn(Red, shape=ge.Box(10, 10), position=(94, 6))
    found = world.collisions(Red, ge.Wall)
    assert list(found) == [(red, ge.Wall.RIGHT), (red, ge.Wall.TOP)]
    assert found.normal.tolist() == [[1, 0], [0, -1]] and np.allclose(found.depth, 50**0.5 - 6)


@pytest.mark.parametrize("seed", range(4))
def test_tiles_equal_boxes_in_their_place(seed):
    random, world = np.random.default_rng(seed), ge.World()
    cells = random.integers(0, 3, (9, 7))
    layer = ge.TileLayer(
        "t", ge.Tileset(flat(32, 12), (16, 12)), cells, solid=[2], position=(-50, -60)
    )
    world.add_tiles(layer)
    scatter(world, random, 40)
    layer[0, 0], cells[0, 0] = 2 | ge.TileLayer.FLIP_X, 2

    class Block(ge.Entity):
        shape = ge.Box(16, 12)

    for y, x in np.argwhere(cells == 2):
        world.spawn(Block, position=layer.center_of((x, y)))
    expected = {(a, layer.cell_at(b.position)) for a, b in world.collisions(Thing, Block)}
    assert expected and {(a, tile.cell) for a, tile in world.collisions(Thing, ge.Tile)} == expected


def test_breaking_a_tile_in_its_handler():
    world = ge.World()
    layer = ge.TileLayer("t", ge.Tileset(flat(8, 8), (8, 8)), [[0, 1, 1]], solid=True)
    world.add_tiles(layer)
    world.spawn_many(Red, 3, shape=ge.Circle(1), position=(0, 4), velocity=(60, 0))

    @ge.on_collision(Red, ge.Tile)
    def dig(red, tile, contact):
        red.destroy()
        tile.layer[tile.cell] = 0

    world.listen(dig)
    world.step(60)
    assert not layer.cells.any() and len(world.all(Red)) == 1
