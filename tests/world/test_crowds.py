"""Avoidance, coming to rest, and the news of arrivals."""

from random import Random

import numpy as np
import pytest
from lattices import layer_of
from tampering import damage_tree, opened, sealed

import glengine as ge
from glengine.ai import Grid
from glengine.world.snapshots.snapshot import forget


class Unit(ge.Entity):
    fixed_rotation, friction = True, 0


def block(x, y, count, rows, step=30):
    return np.array([(x + i // rows * step, y + i % rows * step) for i in range(count)], float)


def radii_of(count):
    return np.where(np.arange(count) % 10 == 0, 14, 6)


def populate(world, places, radii, body=None):
    return [
        world.spawn(Unit, position=place, shape=ge.Circle(float(radius)), body=body)
        for place, radius in zip(places, radii, strict=True)
    ]


def deepest(world, radii):
    """The worst overlap, as a part of the smaller radius."""
    i, j = np.triu_indices(len(radii), 1)
    places = world.all(Unit).position
    gaps = np.hypot(*(places[i] - places[j]).T) - radii[i] - radii[j]
    return (-gaps / np.minimum(radii[i], radii[j])).max()


def listen(world):
    heard = []
    world.events.subscribe(ge.events.Arrived, lambda event: heard.append((event, world.time)))
    return heard


@pytest.mark.parametrize("acceleration", [None, 100])
@pytest.mark.parametrize("radii", [(8, 8), (3, 60), (60, 3)])
def test_two_that_meet_head_on_pass_without_stopping(radii, acceleration):
    world, ends = ge.World(), [(0, 0), (600, 0)]
    units = populate(world, ends, radii)
    for unit, goal in zip(units, ends[::-1], strict=True):
        world.steer(unit, speed=60, acceleration=acceleration, arrive=goal, avoid=True)
    for tick in range(720):
        world.step()
        assert deepest(world, np.array(radii)) < 0.03
        assert not 60 < tick < 500 or min(unit.velocity.length for unit in units) > 25
    assert np.allclose(world.all(Unit).position, ends[::-1])


@pytest.mark.parametrize("body", [None, "dynamic"])
@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_sizes_swaps_places_with_no_overlap(seed, body):
    random, world = np.random.default_rng(seed), ge.World(tick_rate=30)
    turns = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    starts, radii = np.c_[np.cos(turns), np.sin(turns)] * 300, random.uniform(3, 20, 40)
    goals, heard = random.permutation(starts) if seed % 2 else -starts, listen(world)
    for unit, goal in zip(populate(world, starts, radii, body), goals, strict=True):
        world.steer(unit, speed=random.uniform(40, 120), arrive=goal, avoid=True)
    for _ in range(1500):
        world.step()
        assert deepest(world, radii) < (0.25 if body else 0.03)
    assert np.allclose(world.all(Unit).position, goals, atol=0.1) and len(heard) == 40


@pytest.mark.parametrize("body", [None, "dynamic"])
@pytest.mark.parametrize("is_bent", [False, True])
def test_two_crowds_get_through_one_corridor(is_bent, body):
    layer, world = layer_of(np.zeros((40, 100))), ge.World(tick_rate=30)
    layer.cells[:, 40:60], layer.cells[19:21, 40:51] = 1, 0
    layer.cells[19 : 21 + 5 * is_bent, 49:51] = layer.cells[19 + 5 * is_bent :][:2, 49:60] = 0
    world.add_tiles(layer)
    grid, radii = Grid.from_layer(layer), radii_of(120)
    units = populate(world, np.r_[block(300, 180, 60, 10), block(1150, 180, 60, 10)], radii, body)
    for side, goal in ((units[:60], (92, 20)), (units[60:], (8, 20))):
        for radius in (6, 14):
            field = grid.flow_field(goal, radius=radius)
            world.steer(
                [u for u in side if u.shape.radius == radius], speed=60, follow=field, avoid=True
            )
    for _ in range(270):
        world.step(10)
        assert deepest(world, radii) < 0.4
    x = world.all(Unit).position[:, 0]
    assert (x[:60] > 960).all() and (x[60:] < 640).all()


@pytest.mark.parametrize(
    ("body", "order"),
    [
        (None, {"separation": 12}),
        (None, {"separation": 24, "acceleration": 300}),
        (None, {"avoid": True}),
        ("dynamic", {}),
        ("dynamic", {"avoid": True, "acceleration": 100}),
    ],
    ids=str,
)
@pytest.mark.parametrize("goal", [(40, 20), (59, 0), "point"], ids=str)
def test_a_crowd_comes_to_rest_around_its_goal_and_each_is_heard_once(goal, body, order):
    grid, world = Grid(np.ones((40, 60), bool), cell_size=16), ge.World(tick_rate=30)
    units, heard = populate(world, block(30, 100, 200, 14), radii_of(200), body), listen(world)
    way = {"arrive": (600, 300)} if goal == "point" else {"follow": grid.flow_field(goal)}
    world.steer(Unit, speed=60, **way, **order)
    point, moved = (600, 300) if goal == "point" else grid.center_of(goal), 0
    for _ in range(1500):
        before = world.all(Unit).position.copy()
        world.step()
        moved = world.time if abs(world.all(Unit).position - before).max() > 0.03 else moved
    assert sorted(id(event.sender) for event, _ in heard) == sorted(map(id, units))
    assert moved < heard[-1][1] + 5 and {event.goal for event, _ in heard} == {point}
    offsets = world.all(Unit).position - point
    assert np.hypot(*offsets.T).min() < 7
    assert goal == (59, 0) or np.hypot(*offsets.mean(axis=0)) < np.hypot(*offsets.T).max() / 4


@pytest.mark.parametrize("order", [{"separation": 14}, {"avoid": 7}], ids=str)
def test_a_crowd_closes_up_when_those_at_the_goal_go(order):
    world = ge.World(tick_rate=30)
    world.spawn_many(Unit, 60, position=block(100, 0, 60, 8))
    world.steer(Unit, speed=60, arrive=(0, 0), **order)
    world.step(400)
    units = world.all(Unit)
    assert not units.velocity.any()
    for _ in range(1500):
        units.destroy(np.hypot(*units.position.T) < 1)
        world.step()
    assert len(units) == 0


def test_those_on_one_spot_part_and_idlers_make_way():
    world, radii = ge.World(), np.full(81, 6.0)
    *idlers, runner = populate(world, [(0, 0)] * 80 + [(-400, 0)], radii)
    world.steer(idlers, speed=60, avoid=True)
    world.step(400)
    assert deepest(world, radii) < 0.03 and not world.all(Unit).velocity.any()
    world.steer(runner, speed=60, arrive=(0, 0), avoid=True)
    world.step(900)
    assert runner.position.length < 1e-9 and deepest(world, radii) < 0.03


def test_an_arrival_is_heard_once_for_each_journey():
    grid, world = Grid(np.ones((9, 9), bool), cell_size=16), ge.World()
    unit, heard, field = world.spawn(Unit, position=(8, 8)), listen(world), grid.flow_field((4, 4))
    places = []
    world.events.subscribe(ge.events.Arrived, lambda event: places.append(event.sender.position))

    def count_after(action):
        action()
        world.step(200)
        return len(heard)

    assert count_after(lambda: world.steer(unit, speed=60, follow=field)) == 1
    assert count_after(lambda: world.steer(unit, speed=90, follow=field)) == 1
    assert count_after(lambda: unit.teleport((8, 8))) == 2
    assert count_after(lambda: setattr(field, "goal", (5, 4))) == 3
    assert count_after(lambda: world.steer(unit, speed=90, follow=grid.flow_field((5, 4)))) == 4
    assert count_after(lambda: world.steer(unit, speed=90, seek=(0, 0))) == 4
    assert count_after(lambda: world.steer(unit, speed=90, acceleration=200, arrive=(50, 0))) == 5
    assert np.allclose(places, [event.goal for event, _ in heard], atol=0.1)


def test_a_handler_may_destroy_whoever_arrives():
    world = ge.World()
    world.spawn_many(Unit, 5, position=(30, 0))
    world.events.subscribe(ge.events.Arrived, lambda _: world.all(Unit).destroy())
    heard = listen(world)
    world.steer(Unit, speed=60, arrive=(0, 0))
    world.step(60)
    assert len(heard) == 1 and len(world.all(Unit)) == 0


def test_a_group_or_a_list_is_steered_as_it_is_now():
    world = ge.World()
    spawned = world.spawn_many(Unit, 4)
    world.steer(world.all(Unit), speed=1, seek=(99, 0))
    world.spawn(Unit)
    world.steer(spawned[2:], speed=2, seek=(99, 0))
    world.steer((unit for unit in spawned[3:]), speed=3, seek=(99, 0))
    world.steer([], speed=9)
    world.step()
    assert world.all(Unit).velocity[:, 0].tolist() == [1, 1, 2, 3, 0]
    world.stop_steering([spawned[0], spawned[3]])
    world.all(Unit).velocity = (0, 0)
    world.step()
    assert world.all(Unit).velocity[:, 0].tolist() == [0, 1, 2, 0, 0]


def town(layout="square"):
    world, layer = ge.World(tick_rate=30), layer_of(np.zeros((20, 30)), layout)
    layer.cells[:14, 15] = 1
    world.add_tiles(layer)
    grid, units = (
        Grid.from_layer(layer, costs={2: 3}),
        populate(world, block(60, 60, 40, 6), radii_of(40)),
    )
    world.steer(
        units[:20], speed=90, follow=grid.flow_field((22, 8), radius=14, nearest=True), avoid=True
    )
    world.steer(units[20:39], speed=90, follow=grid.flow_field((5, 15)), separation=15)
    world.steer(units[39], speed=90, follow=grid.find_path((9, 8), (25, 4), radius=12), avoid=9)
    return world, layer


def future(world, layer):
    heard, checksums = [], []
    listening = world.events.subscribe(ge.events.Arrived, lambda event: heard.append(world.tick))
    for tick in range(150):
        layer[8 + tick // 20, 12] = tick // 10 % 3
        world.step()
        checksums.append(world.checksum())
    listening.cancel()
    return heard, checksums


@pytest.mark.parametrize("start", [1, 70, 130, 200])
def test_the_same_future_follows_a_restore_here_or_elsewhere(start):
    (world, layer), (other, its_layer) = town(), town()
    world.step(start)
    data = world.snapshot()
    expected = future(world, layer)
    world.restore(data)
    assert future(world, layer) == expected and expected[0]
    forget()
    other.restore(bytes(data))
    assert future(other, its_layer) == expected


@pytest.mark.parametrize("layout", ["square", "hexagonal y odd"])
def test_a_forged_crowd_is_refused_or_runs(layout):
    (world, _), random = town(layout), Random(layout)
    world.step(130)
    good, checksum, refused = world.snapshot(), world.checksum(), 0
    for case in range(500):
        tree = opened(good)
        ours = [each for each in tree["things"] if each[0] in ("grid", "flow", "path")]
        if case % 4:
            damage_tree([random.choice(ours)[2]], random)
        else:
            damage_tree(arrivals := {"arrivals": tree["natives"].pop("arrivals")}, random)
            tree["natives"] |= arrivals
        try:
            world.restore(sealed(tree))
        except ge.SnapshotError:
            refused += 1
            assert world.checksum() == checksum
            continue
        world.step(3)
        world.restore(good)
    assert 100 < refused < 480


def test_no_one_in_a_throng_goes_faster_than_its_speed():
    world = ge.World()
    for left, goal in ((0, 600), (500, -100)):
        places = [(left + i // 10 * 15, i % 10 * 15) for i in range(100)]
        units = world.spawn_many(ge.Entity, 100, shape=ge.Circle(6), position=places)
        world.steer(units, speed=100, arrive=(goal, 70), avoid=True)
    for _ in range(600):
        world.step()
        assert np.hypot(*world.all(ge.Entity).velocity.T).max() < 100.001


@pytest.mark.parametrize("body", [None, "dynamic"])
@pytest.mark.parametrize(("apart", "radius", "count"), [(4, 5, 30), (4, 18, 3), (12, 5, 30)])
def test_two_crowds_whose_goals_are_close_both_come_to_rest(body, apart, radius, count):
    world, heard = ge.World(), []
    world.events.subscribe(ge.events.Arrived, lambda event: heard.append(event.sender))
    for top, size, many, goal in ((0, 5, 30, (400, 100)), (250, radius, count, (400 + apart, 100))):
        places = [(i % 6 * 40, top + i // 6 * 40) for i in range(many)]
        units = world.spawn_many(ge.Entity, many, shape=ge.Circle(size), body=body, position=places)
        world.steer(units, speed=90, arrive=goal, avoid=True)
    world.step(1500)
    assert len(heard) == len(set(heard)) == 30 + count
    assert abs(world.all(ge.Entity).velocity).max() < 0.01


def test_a_crowd_stands_before_one_that_fills_the_dead_end_with_its_goal():
    grid, world, heard = ge.ai.Grid(np.ones((9, 20), bool), cell_size=32), ge.World(), []
    grid[16:, :4] = grid[16:, 5:] = False
    world.events.subscribe(ge.events.Arrived, lambda event: heard.append(event.sender))
    for goal, radius, count in (((19, 4), 15, 4), ((18, 4), 5, 20)):
        places = [(40 + i % 4 * 40, 40 + i // 4 * 40) for i in range(count)]
        units = world.spawn_many(ge.Entity, count, shape=ge.Circle(radius), position=places)
        world.steer(units, speed=90, follow=grid.flow_field(goal, radius=radius), avoid=True)
        world.step(1200)
    assert len(set(heard)) == 24 and abs(world.all(ge.Entity).velocity).max() < 0.01


@pytest.mark.parametrize("count", [10, 30, 60])
def test_a_crowd_leaves_a_building_that_is_put_on_its_goal(count):
    grid, world = ge.ai.Grid(np.ones((12, 30), bool), cell_size=28), ge.World()
    places = [grid.center_of((18 + i % 10, 1 + i // 10)) for i in range(count)]
    units = world.spawn_many(ge.Entity, count, shape=ge.Circle(5), position=places)
    field = grid.flow_field((25, 6), radius=5, nearest=True)
    world.steer(units, speed=90, avoid=True, follow=field)
    world.step(600)
    grid[25, 6] = False
    world.step(600)
    assert all(grid[grid.cell_at(unit.position)] for unit in units)
