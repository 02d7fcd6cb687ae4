"""Queries and overlaps of every kind of shape, against brute force."""

import itertools

import numpy as np
import pytest
from bodies import Block, tiled
from outlines import gap, parts_of, parts_of_entity, random_shape, star, to_shape
from support import flat, subsystem

import glengine as ge


class Thing(ge.Entity):
    pass


class Special(Thing):
    pass


@pytest.fixture(params=range(6))
def scene(request):
    """A world, a generator, the origin, and the outline of each entity and tile."""
    random, origin = np.random.default_rng(request.param), (0, 1e5)[request.param % 2]
    world = ge.World()
    for i in range(40):
        world.spawn(
            (Thing, Special)[i % 2],
            shape=random_shape(random, 25),
            position=origin + random.uniform(-200, 200, 2),
            angle=random.uniform(0, 360) * (i % 3 > 0),
        )
    outlines = {entity: parts_of_entity(entity) for entity in world.all(Thing)}
    shapes = {1: ge.Box(20, 14), 2: star(random, 7, 7), 3: random_shape(random, 16).at((4, 2))}
    ids = random.integers(1, 4, (20, 16)) * (random.random((20, 16)) < 0.08)
    flips = random.integers(0, 8, ids.shape)
    tileset = ge.Tileset(flat(60, 14), (20, 14), shapes={2: shapes[2], 3: shapes[3]})
    cells = (ids | flips << 29).astype(np.uint32)
    layer = ge.TileLayer("t", tileset, cells, solid=True, position=(origin - 160, origin - 140))
    world.add_tiles(layer)
    for y, x in np.argwhere(ids).tolist():
        flip, parts = flips[y, x] * (ids[y, x] > 1), []
        for points, radius in parts_of(shapes[ids[y, x]]):
            points = points.imag + 1j * points.real if flip & 1 else points
            points = points.real * (-1 if flip & 4 else 1) + points.imag * (-1j if flip & 2 else 1j)
            stood = (-3 - 3j) * (flip & 1)  # a turned picture still stands on its cell's corner
            parts.append((points + stood + complex(*layer.center_of((x, y))), radius))
        outlines[ge.Tile(layer, (x, y))] = parts
    return world, random, origin, outlines


BOTH = (Thing, ge.Tile)


def test_overlaps(scene):
    world, _, _, outlines = scene
    things = list(world.all(Thing))
    pairs = {
        frozenset((a, b))
        for a, b in itertools.combinations(outlines, 2)
        if a in things and gap(outlines[a], outlines[b]) <= 0
    }
    found = [*world.collisions(Thing, Thing), *world.collisions(Thing, ge.Tile)]
    assert len(pairs) > 10 and set(map(frozenset, found)) == pairs and len(found) == len(pairs)


def test_points_and_nearest(scene):
    world, random, origin, outlines = scene
    points = origin + random.uniform(-260, 260, (300, 2))
    targets = list(outlines)
    distances = np.array([to_shape(points @ (1, 1j), parts) for parts in outlines.values()]).T
    assert (distances <= 0).any(axis=1).sum() > 10
    for point, row in zip(points, distances.clip(0), strict=True):
        assert set(world.at_point(point, BOTH)) == {targets[i] for i in np.flatnonzero(row == 0)}
        hit = world.nearest(point, BOTH)
        assert [hit.distance, row[targets.index(hit.target)]] == pytest.approx(
            [row.min()] * 2, abs=1e-8
        )
        assert tuple(hit.point + hit.normal * hit.distance) == pytest.approx(point, abs=1e-8)
        assert (world.nearest(point, BOTH, within=9) is None) == (row.min() > 9)


def test_areas(scene):
    world, random, origin, outlines = scene
    for _ in range(12):
        shape, (x, y), angle = random_shape(random, 60), origin + random.uniform(-150, 150, 2), 77
        for found, area in (
            (
                world.in_shape(shape, (x, y), BOTH, angle=angle),
                parts_of(shape, complex(x, y), angle),
            ),
            (
                world.in_rect((x - 45, y - 20, 90, 40), BOTH),
                parts_of(ge.Box(90, 40), complex(x, y)),
            ),
        ):
            assert set(found) == {thing for thing in outlines if gap(area, outlines[thing]) <= 0}


def test_rays(scene):
    world, random, origin, outlines = scene
    starts, ends = origin + random.uniform(-260, 260, (2, 40, 2))
    ends[:5, 0], ends[5:10, 1] = starts[:5, 0], starts[5:10, 1]
    hits = world.cast_rays(starts, ends)
    assert 10 < hits.found.sum() < 40
    for start, end, hit, point in zip(starts, ends, hits, hits.point, strict=True):
        assert hit == world.cast_ray(start, end)
        a, b = complex(*start), complex(*point)
        inside = {thing for thing in outlines if to_shape(a, outlines[thing])[0] <= 0}
        if any(isinstance(thing, ge.Tile) for thing in inside):
            assert hit.distance == 0 and hit.target in inside
            continue
        clear = [(np.array([a, b + (a - b) / abs(a - b) * 1e-5]), 0)]
        assert all(gap(clear, outlines[thing]) > 0 for thing in outlines.keys() - inside)
        if hit is None:
            assert tuple(point) == pytest.approx(end)
        else:
            off = b + complex(*hit.normal) * 1e-4
            assert to_shape([b, off], outlines[hit.target]) == pytest.approx([0, 1e-4], abs=1e-7)
            assert hit.distance == pytest.approx(abs(b - a)) and hit.normal.dot(end - start) < 0


def test_shape_casts(scene):
    world, random, origin, outlines = scene
    struck = 0
    for _ in range(5):
        shape, way = random_shape(random, 12), np.exp(2j * np.pi * random.random())
        start = origin * (1 + 1j) - 330 * way
        end = start + 660 * way
        hit = world.cast_shape(shape, (start.real, start.imag), (end.real, end.imag), angle=20)
        # Step along by the gap to the nearest thing, which can never skip anything.
        gone = 0
        while gone < 660:
            here = parts_of(shape, start + gone * way, 20)
            near = [t for t in outlines if abs(outlines[t][0][0][0] - start - gone * way) < 140]
            room = min([gap(here, outlines[thing]) for thing in near], default=40)
            if room < 1e-6:
                break
            gone += min(room, 40)
        assert (hit is None) == (gone >= 660)
        if hit is not None:
            struck += 1
            assert hit.distance == pytest.approx(gone, abs=0.05)
            assert to_shape(complex(*hit.point), outlines[hit.target])[0] < 1e-6
            assert to_shape(complex(*hit.point), here)[0] < 0.5
    assert struck


def test_what_is_looked_among():
    world = tiled("#", gravity=(0, 0), position=(292, -8), bounds=(-50, -50, 450, 100))
    a = world.spawn(Thing, shape=ge.Circle(5), position=(100, 0), collision_bits=2)
    b = world.spawn(Special, shape=ge.Circle(5), position=(200, 0), collision_bits=4)

    def first(*among, **options):
        hit = world.cast_ray((0, 0), (999, 0), *among, **options)
        return hit and (hit.target, round(hit.distance, 6))

    assert first() == (a, 95) and first(ge.Wall) == (ge.Wall.RIGHT, 400)
    assert first(Special) == first(ignore=a) == first(mask=4) == (b, 195)
    assert (
        first(mask=1) == (ge.Tile(subsystem(world, "layers").colliding[0], (0, 0)), 292)
        and first(Block) is None
    )
    assert world.nearest((0, -45), ge.Wall).target is ge.Wall.TOP
    assert world.at_point((-60, 0), ge.Wall) == [ge.Wall.LEFT]
    hits = world.cast_rays((0, 0), [(150, 0), (0, 10)])
    a.destroy()
    assert hits.found.tolist() == [True, False] and list(hits) == [None, None]
    assert len(world.cast_rays(np.zeros((0, 2)), (0, 0))) == 0


def test_a_shape_is_cast_along_a_floor_of_tiles_to_the_wall():
    world = tiled(" " * 30 + "#", "#" * 31)
    hit = world.cast_shape(ge.Box(10, 10), (5, 11.02), (1e9, 11.02))
    assert (hit.target.cell, hit.normal, hit.distance) == ((30, 0), (-1, 0), pytest.approx(470))


def test_bad_queries_are_refused():
    world = ge.World()
    for call, error, message in [
        (lambda: world.cast_ray((0, np.nan), (1, 1)), ValueError, "start must be finite"),
        (lambda: world.cast_rays(np.zeros((3, 2)), np.zeros((2, 2))), ValueError, "3 starts but 2"),
        (lambda: world.cast_rays([(0, np.inf)], (0, 0)), ValueError, "starts must be finite"),
        (lambda: world.at_point((0, 0), "Thing"), TypeError, "among takes"),
        (lambda: world.in_shape(5, (0, 0)), TypeError, "shape must be a shape"),
        (lambda: world.nearest((0, 0), ignore=Thing), TypeError, "ignore must be an entity"),
    ]:
        with pytest.raises(error, match=message):
            call()
