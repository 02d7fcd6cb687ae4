"""Bodies that start inside each other come apart, and are then at rest."""

import numpy as np
import pytest
from bodies import Block, Crate, G, on_ground, trail
from outlines import random_shape

import glengine as ge

ELL = ge.Polygon([(-10, -10), (10, -10), (10, -2), (-2, -2), (-2, 10), (-10, 10)])
SHAPES = {"box": ge.Box(20, 20), "ball": ge.Circle(10), "pill": ge.Capsule(28, 12), "ell": ELL}


def heap(world, kind, count, scatter=0, **fields):
    random = np.random.default_rng(count)
    shape = SHAPES.get(kind) or [random_shape(random, 14, 4) for _ in range(count)]
    places = random.uniform(0, scatter, (count, 2)) - (0, 15 + scatter)
    world.spawn_many(Crate, count, shape=shape, position=places, **fields)
    return world.all(Crate)


def deepest(world):
    return world.collisions(Crate, ge.Entity).depth.max(initial=0)


@pytest.mark.parametrize("kind", [*SHAPES, "mixed"])
@pytest.mark.parametrize(("count", "scatter"), [(2, 0), (5, 0), (100, 0), (100, 20)])
@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_heap_in_space_parts_at_a_bounded_speed_and_sleeps(kind, count, scatter, restitution):
    world = ge.World()
    crates = heap(world, kind, count, scatter, restitution=restitution)
    moves = np.diff(trail(world, 240, lambda: crates.position.copy()), axis=0)
    assert np.linalg.norm(moves, axis=2).max() * 60 < (121 if kind in ("box", "ball") else 240)
    assert abs(crates.velocity).max() < 1e-3 and abs(crates.angular_velocity).max() < 1e-2
    assert deepest(world) < 0.1 and all(crate.asleep for crate in crates)


def test_light_bodies_get_out_from_between_heavy_ones():
    world = ge.World()
    crates = heap(world, "box", 100, 20, density=np.logspace(-2, 2, 100))
    world.step(240)
    assert deepest(world) < 0.1 and not crates.velocity.any()


def test_a_pebble_leaves_a_boulder_where_it_is():
    world = ge.World()
    boulder = world.spawn(Crate, shape=ge.Circle(100))
    pebble = world.spawn(Crate, shape=ge.Circle(3), position=(60, 0))
    world.step(60)
    assert pebble.x == pytest.approx(103, abs=0.1) and boulder.position.length < 0.1


def test_a_falling_heap_falls_as_its_bodies_would_alone():
    world = ge.World(gravity=(0, G))
    crates = heap(world, "box", 100, velocity=(50, 0))
    world.step(180)
    assert abs(crates.velocity - (50, 3 * G)).max() < 0.05 and deepest(world) < 0.1


def test_a_heap_on_the_floor_makes_a_pile_and_no_fountain():
    world = on_ground()
    crates = heap(world, "box", 100)
    rising = trail(world, 400, lambda: -crates.velocity[:, 1].min())
    assert rising.max() < 150 and abs(crates.position).max() < 500
    assert deepest(world) < 1 and all(crate.asleep for crate in crates)


def test_an_obstacle_pushes_a_row_out_and_leaves_it_at_rest():
    world = ge.World()
    world.spawn(Block, shape=ge.Box(40, 200), position=(-12, 0))
    row = world.spawn_many(Crate, 5, position=[(10 + 20 * i, 0) for i in range(5)])
    world.step(120)
    assert [crate.x for crate in row] == pytest.approx([18, 38, 58, 78, 98], abs=0.5)
    assert not world.all(Crate).velocity.any()
