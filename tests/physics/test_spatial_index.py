"""The spatial index, against asking each entity in turn."""

import numpy as np
import pytest
from outlines import random_shape
from scribbler import Pillar, Scribbler, Stone, Thing
from tampering import ROUNDS

import glengine as ge
from glengine._ext.geometry.hilbert import order_of


class Rock(ge.Entity):
    shape, body = ge.Circle(4), "static"


class Dart(ge.Entity):
    shape = ge.Circle(2)


def alone(entity):
    """A new world with only a copy of it, where there is nothing for an index to get wrong."""
    world = ge.World()
    names = "shape", "position", "angle", "sensor", "collision_bits"
    world.spawn(
        ge.Entity, body=entity.body and "static", **{name: getattr(entity, name) for name in names}
    )
    return world


def first_of(hits):
    """The earliest entity wins a tie."""
    found = [(hit, entity) for entity, hit in hits if hit is not None]
    hit, entity = min(found, key=lambda each: each[0].distance, default=(None, None))
    return hit and ge.Hit(entity, hit.point, hit.normal, hit.distance)


def compare_queries(world, random):
    among = [ge.Entity, Stone, (Pillar, Stone), Thing][random.integers(4)]
    classes = among if isinstance(among, tuple) else (among,)
    members = list(dict.fromkeys(entity for cls in classes for entity in world.all(cls)))
    options = {"sensors": random.random() < 0.7, "mask": int(random.choice([-1, -1, 1, 2]))}
    worlds = [(entity, alone(entity)) for entity in members]
    starts, ends = random.uniform((-220, -90), (220, 20), (2, 3, 2))
    shape, within = random_shape(random, 30), [None, 15][random.integers(2)]
    rects = np.hstack([starts, abs(ends) / 2])
    nearest = world.nearest_many(starts, among, within=within, **options)
    rays = world.cast_rays(starts, ends, among, **options)
    in_shapes = world.in_shapes(shape, starts, among, angle=20, **options)
    in_rects = world.in_rects(rects, among, **options)
    count = 0
    for i, (start, end, rect) in enumerate(zip(starts, ends, rects, strict=True)):
        for name, arguments, more, many in (
            ("at_point", [start], {}, None),
            ("in_rect", [rect], {}, in_rects),
            ("in_shape", [shape, start], {"angle": 20}, in_shapes),
        ):
            wanted = [e for e, own in worlds if getattr(own, name)(*arguments, **more, **options)]
            assert getattr(world, name)(*arguments, among, **more, **options) == wanted
            assert many is None or [members[row] for row in many[1][many[0] == i]] == wanted
            count += len(wanted)
        for name, arguments, more, many in (
            ("nearest", [start], {"within": within}, nearest),
            ("cast_ray", [start, end], {}, rays),
            ("cast_shape", [shape, start, end], {}, None),
        ):
            hits = [(e, getattr(own, name)(*arguments, **more, **options)) for e, own in worlds]
            wanted = first_of(hits)
            assert getattr(world, name)(*arguments, among, **more, **options) == wanted
            if many is not None:
                assert many[i] == wanted
                assert many.row[i] == (-1 if wanted is None else members.index(wanted.target))
            count += wanted is not None
    return count


@pytest.mark.filterwarnings("ignore:a write to")
@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_every_query_after_writes_by_every_route(seed):
    game, found = Scribbler(seed), 0
    world, random = game.world, game.random
    places = random.integers((-20, -6), (20, 0), (40, 2)) * 10  # so that some are on one spot
    world.spawn_many(Stone, 40, position=places, sensor=random.random(40) < 0.3)
    world.spawn(Stone, shape=random_shape(random, 40), collision_bits=2)
    game.snapshot = world.snapshot()
    for _ in range(60):
        for _ in range(random.integers(1, 4)):
            game.act()
        if random.random() < 0.3:
            world.step()
        found += compare_queries(world, random)
    assert found > 200


def field_of(count, cls=Rock):
    world, places = ge.World(), np.random.default_rng(1).uniform(0, 30 * count**0.5, (count, 2))
    return world, list(world.spawn_many(cls, count, position=places))


def loaded(world, cls):
    return world._simulation.spatial_index.by_class[cls].loaded


def test_a_query_reloads_only_what_has_changed():
    world, rocks = field_of(5000)
    world.step(3)
    assert not world._simulation.spatial_index.by_class
    world.nearest((0, 0))
    rocks[7].x, rocks[8].alpha = -50, 0.5
    rocks[9].destroy()
    added = world.spawn(Rock, position=(-50, -500))
    world.step(3)
    assert world.nearest((-50, -600)).target is added and world.at_point(rocks[7].position)
    assert loaded(world, Rock) <= 5000 + 3


def test_an_array_that_is_held_is_compared_and_not_reloaded():
    world, rocks = field_of(5000)
    world.all(Rock).shape = ge.Box(40, 2)
    places, angles = world.all(Rock).position, world.all(Rock).angle
    world.nearest((0, 0)), world.nearest((0, 0))
    before = loaded(world, Rock)
    for row in range(0, 5000, 100):
        places[row] = -100, row
        assert world.at_point((-85, row)) == [rocks[row]] and not world.at_point((-100, row + 15))
        angles[row] = 90
        assert world.at_point((-100, row + 15)) == [rocks[row]]
    assert loaded(world, Rock) == before + 100
    places += 10_000
    assert world.at_point((9900, 10_000)) == [rocks[0]]


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_a_large_tree_under_spawns_and_moves(seed):
    (world, darts), random = field_of(1500, Dart), np.random.default_rng(seed)
    for turn in range(60):
        for _ in range(random.integers(90)):
            place = random.uniform(0, 1200, 2)
            match random.integers(4):
                case 0:
                    darts.append(world.spawn(Dart, position=place))
                case 1:
                    darts.pop(random.integers(len(darts))).destroy()
                case 2:
                    darts[random.integers(len(darts))].position = place
                case _:
                    world.spawn(Rock).destroy()  # which takes a slot that a dart had
        if turn % 20 == 19:
            world.all(Dart).position = random.uniform(0, 1200, (len(darts), 2))
        points, places = random.uniform(0, 1200, (30, 2)), np.array([d.position for d in darts])
        gaps = np.linalg.norm(points[:, None] - places, axis=2) - 2
        assert [world.nearest(point, Dart).target for point in points] == [
            darts[row] for row in gaps.clip(0).argmin(axis=1)
        ]
        assert np.array_equal(world.nearest_many(points, Dart).row, gaps.clip(0).argmin(axis=1))
        assert np.array_equal(world.in_shapes(ge.Circle(40), points, Dart), np.nonzero(gaps <= 40))


@pytest.mark.parametrize("strays", [[], [(1e12, 0), (-1e6, 3e6)]])
def test_the_order_of_a_trees_leaves_keeps_neighbours_together(strays):
    points = np.random.default_rng(0).uniform(0, 100, (10_000, 2))
    order = np.array(order_of([*points.tolist(), *strays]))
    assert sorted(order) == list(range(len(order)))
    steps = np.linalg.norm(np.diff(points[order[order < 10_000]], axis=0), axis=1)
    assert steps.mean() < 1.1 and steps.max() < 9  # at random, they would be 52 and 140


def test_a_heap_a_giant_and_a_stray():
    world = ge.World()
    heap = world.spawn_many(Dart, 10_000, position=(5, 5))
    stray = world.spawn(Dart, position=(1e12, -1e12))
    giant = world.spawn(Dart, position=(0, 1e11 + 100), shape=ge.Box(1e12, 2e11))
    for _ in range(12):
        assert world.at_point((5, 5)) == list(heap) and world.at_point((1e12, -1e12)) == [stray]
        assert world.nearest((0, 0)).target is heap[0] is world.cast_ray((-9, 5), (9, 5)).target
        assert world.nearest((0, 0), ignore=heap[0]).target is heap[1]
        assert world.cast_ray((50, 0), (50, 1e12)).target is giant
    world.all(Dart).position[3] = np.nan
    with pytest.raises(ValueError, match=r"Dart.position\[3\] must be finite"):
        world.nearest((0, 0))


def test_a_group_looks_past_its_own_members():
    world = ge.World(bounds=(-50, -50, 900, 900))
    world.spawn_many(Dart, 3, position=[(0, 0), (10, 0), (100, 0)])
    darts = world.all(Dart)
    hits = world.nearest_many(darts, Dart, within=50)
    assert (hits.row.tolist(), hits.distance.tolist()) == ([1, 0, -1], [8, 8, np.inf])
    assert np.array_equal(world.in_shapes(ge.Circle(20), darts, Dart), [[0, 1], [1, 0]])
    assert world.cast_rays(darts, (50, 0), Dart)[:2].row.tolist() == [1, -1]
    assert world.nearest((0, 0), sensors=False, within=np.inf) is None  # since they have no bodies
    rays = world.cast_rays((50, 0), [(200, 0), (50, -99), (50, 9)])
    assert (rays.row.tolist(), rays.is_wall.tolist()) == ([2, -1, -1], [False, True, False])
    assert not rays.is_tile.any() and len(world.nearest_many([])) == len(world.in_rects([])[0]) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.in_rects([(0, 0, 1)]), r"an \(n, 4\) array"),
        (lambda w: w.in_rects([(0, 0, -1, 1)]), "negative width"),
        (lambda w: w.in_rects([(0, np.nan, 1, 1)]), "rects must be finite"),
        (lambda w: w.nearest_many([(0, np.inf)]), "points must be finite"),
        (lambda w: w.nearest_many([w.spawn(Dart)]), "or a group from world.all, not <Dart"),
        (lambda w: w.nearest_many([(0, 0)], within=-1), "within must not be negative"),
        (lambda w: w.in_shapes(ge.Circle(1), [(0, 0)], ge.Tile), "only entity classes"),
        (lambda w: w.at_point((0, 0), [Dart, {}]), "among takes subclasses"),
        (lambda w: w.at_point((0, 0), mask=2**63), "mask must be from"),
        (lambda w: ge.World.__new__(ge.World).nearest((0, 0)), "not set up"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(ge.World())


@pytest.mark.parametrize("speed", [0, 40, 3000])
@pytest.mark.parametrize("swapped", [False, True])
def test_handlers_hear_the_same_with_the_index_as_without(speed, swapped):
    class Hunter(ge.Entity):
        shape = ge.Box(30, 30)

    def heard(with_crowd):
        (world, _), log, random = field_of(2000, Dart), [], np.random.default_rng(2)
        world.all(Dart).velocity = random.uniform(-1, 1, (2000, 2)) * speed
        places, ways = random.uniform(300, 1000, (6, 2)), random.uniform(-2000, 2000, (6, 2))
        world.spawn_many(Hunter, 6, position=places, velocity=ways)
        world.spawn_many(Hunter, 200 * with_crowd, position=(1e6, 0))  # too many for the index

        def note(first, second, contact):
            log.append((first.position, second.position, contact))
            assert world.nearest(first.position, type(first)).distance == 0

        pair = (Dart, Hunter) if swapped else (Hunter, Dart)
        world.listen(ge.on_separation(*pair)(ge.on_collision(*pair)(note)))
        world.step(15)
        return log

    assert heard(False) == heard(True) and len(heard(False)) > 20


def test_characters_walk_the_same_with_the_index_as_without():
    class Walker(ge.Character):
        shape = ge.Box(10, 10)

        def update(self, dt):
            self.velocity = (90, 40)

    def walked(with_crowd):
        world, _ = field_of(3000)
        walkers = world.spawn_many(Walker, 5, position=[(50, 100 * n) for n in range(5)])
        far = [(1e6 + 50 * n, 0) for n in range(300 * with_crowd)]  # too many for the index
        world.spawn_many(Walker, len(far), position=np.reshape(far, (-1, 2)))
        world.step(200)
        assert (Rock in world._simulation.spatial_index.by_class) != with_crowd
        return [walker.position for walker in walkers]

    assert walked(False) == walked(True) and min(place.x for place in walked(False)) < 340
