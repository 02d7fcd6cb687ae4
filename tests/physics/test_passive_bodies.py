"""What the solver keeps about static and sleeping bodies, against a world that has kept nothing."""

import numpy as np
import pytest
from bodies import tiles
from support import subsystem

import glengine as ge


class Peg(ge.Entity):
    shape = ge.Box(10, 10)
    body = "static"


class Pebble(ge.Entity):
    shape = ge.Circle(5)
    body = "dynamic"
    damping = angular_damping = 6


class Cart(ge.Entity):
    shape = ge.Box(30, 6)
    body = "kinematic"


class Ghost(ge.Entity):
    shape = ge.Circle(7)


CLASSES = (Peg, Pebble, Cart, Ghost)


def yard(seed):
    random = np.random.default_rng(seed)
    world = ge.World(gravity=(0, 300 * (seed % 2)), bounds=(0, 0, 600, 600))
    for cls, count in zip(CLASSES, (400, 300, 3, 40), strict=True):
        world.spawn_many(cls, count, position=random.uniform(20, 580, (count, 2)))
    world.spawn(Peg, shape=ge.Box(500, 4), position=(300, 300))
    if seed % 3 == 2:
        world.add_tiles(tiles("#" * 9, position=(100, 400)))
    world.all(Cart).velocity = (9, 0)
    return world


def meddle(world, seed):
    """One of the ways in which a game can change which bodies there are, and where."""
    random = np.random.default_rng(seed)
    cls = CLASSES[random.integers(4)]
    group, place = world.all(cls), tuple(random.uniform(20, 580, 2))
    one = group[random.integers(len(group))] if len(group) else world.spawn(cls, position=place)
    match random.integers(24):
        case 0 | 1:
            one.position = place
        case 2 | 3:
            one.body = (None, "static", "dynamic", "kinematic")[random.integers(4)]
        case 4 | 5:
            one.destroy()
        case 6 | 7:  # into the same slot
            one.destroy()
            world.spawn(CLASSES[random.integers(4)], position=place)
        case 8:
            world.spawn_many(cls, 70, position=random.uniform(20, 580, (70, 2)))
        case 9:
            group.destroy(random.random(len(group)) < 0.2)
        case 10:
            group.position[0] = place
        case 11 | 12:
            one.velocity = tuple(random.uniform(-900, 900, 2))
        case 13:
            world.all(Ghost).body = (None, "static")[random.integers(2)]


@pytest.mark.parametrize("seed", range(6))
def test_a_world_that_is_restored_in_every_tick_goes_the_same_way(seed):
    kept, afresh, slept = yard(seed), yard(seed), 0
    for tick in range(260):
        for world in (kept, afresh):
            if tick > 60 and tick % 2:
                meddle(world, [seed, tick])
            world.step()
        data = afresh.snapshot()
        assert kept.checksum() == afresh.checksum(), tick
        afresh.restore(data)
        slept += tick % 20 == 0 and any(pebble.asleep for pebble in kept.all(Pebble))
    assert slept


def test_a_crowd_on_one_spot_is_thinned_the_same_way():
    def crowd():
        world, random = ge.World(), np.random.default_rng(1)
        world.spawn_many(Peg, 900, position=random.uniform(0, 4, (900, 2)))
        world.spawn(Pebble, position=(500, 0), velocity=(900, 0), damping=0)
        world.step(5)
        for row in range(0, 300, 10):
            world.all(Peg)[row].x += 1
        world.spawn_many(Pebble, 200, position=random.uniform(0, 4, (200, 2)))
        world.step()
        return world

    kept, afresh = crowd(), crowd()
    afresh.restore(afresh.snapshot())
    for world in (kept, afresh):
        world.step(2)
    assert kept.checksum() == afresh.checksum()


@pytest.mark.parametrize("cls", [Peg, Pebble])
@pytest.mark.parametrize("same_class", [False, True])
def test_a_tick_reads_only_what_moves_or_was_written_to(cls, same_class):
    world = ge.World()
    crowd = world.spawn_many(cls, 2500, position=np.mgrid[0:2000:40, 0:2000:40].reshape(2, -1).T)
    for y in (20, 60, 100):
        mover = cls if same_class else Ghost
        world.spawn(mover, body="dynamic", position=(0, y), velocity=(50, 0), damping=0)
    world.step(60)
    bodies = subsystem(world, "joints").get_solver().body_set
    before = bodies.passives.searched
    world.step(10)
    assert (bodies.visited, bodies.passives.searched) == (3, before)
    crowd[2000].x += 1
    world.step()
    assert bodies.visited == 4 and bodies.passives.searched - before < 9
