"""Begin and end events, sensors, filters and swept bullets."""

import math

import numpy as np
import pytest
from bodies import Ball, Block, Crate, G, listen, on_ground, tiled
from support import subsystem

import glengine as ge


class Shot(ge.Entity):
    shape = ge.Box(4, 4)


class Target(ge.Entity):
    shape = ge.Box(1, 100)


@pytest.mark.parametrize("bounce", [0, 0.5])
@pytest.mark.parametrize("floor", [Block, ge.Tile, ge.Wall])
def test_a_landing_tells_its_point_normal_and_impulse(floor, bounce):
    world = tiled("#####", position=(-40, 0)) if floor is ge.Tile else on_ground()
    if floor is ge.Wall:
        world = ge.World(gravity=(0, G), bounds=(-99, -999, 198, 999))
    ball = world.spawn(Ball, position=(3, -210), mass=2, restitution=bounce)
    begins, ends = listen(world, Ball, floor), listen(world, Ball, floor, ge.on_separation)
    world.step(45)
    ((tick, first, _, contact),) = begins
    assert tick in (39, 40) and first is ball and len(ends) == (bounce > 0)
    assert (*contact.point, *contact.normal) == pytest.approx((3, 0, 0, 1), abs=0.01)
    assert contact.impulse == pytest.approx(2 * (1 + bounce) * math.sqrt(2 * G * 200), rel=0.04)
    world.step(300)
    assert len(begins) == len(ends) + 1 and len(world.collisions(Ball, floor)) == 1
    ball.velocity = (0, -200)
    world.step(2)
    assert len(begins) == len(ends) and ends[-1][3].normal == (0, 1)


def test_the_order_of_the_classes_sets_the_order_of_the_pair():
    world = on_ground()
    crate = world.spawn(Crate, position=(0, -12))
    log = listen(world, Block, Crate)
    world.step(200)
    assert [(b, contact.normal) for _, _, b, contact in log] == [(crate, (0, -1))]


@pytest.mark.parametrize("options", [{"body": None}, {"sensor": True}])
def test_a_sensor_reports_a_body_going_in_and_out_and_does_not_stop_it(options):
    world = ge.World()
    world.spawn(Block, shape=ge.Box(100, 100), **options)
    ball = world.spawn(Ball, position=(-70.5, 0), velocity=(60, 0))
    begins, ends = listen(world, Ball, Block), listen(world, Ball, Block, ge.on_separation)
    world.step(200)
    assert [event[0] for event in begins + ends] == [10, 130] and begins[0][3].impulse == 0
    assert ball.velocity == (60, 0)


def test_a_dynamic_sensor_falls_through_everything():
    world = tiled("#####", position=(-40, 50), bounds=(-99, -99, 198, 198))
    world.spawn(Block)
    ghost = world.spawn(Ball, position=(0, -50), sensor=True)
    logs = [listen(world, Ball, second) for second in (Block, ge.Tile, ge.Wall)]
    world.step(60)
    assert ghost.y == pytest.approx(400) and all(logs)


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_collides_only_if_each_ones_mask_has_a_bit_of_the_other(seed):
    bits, world = np.random.default_rng(seed).integers(0, 8, (40, 4)), ge.World()
    places = np.column_stack([np.zeros(40), np.arange(40) * 50])
    world.spawn_many(
        Ball, 40, position=places - (50, 0), velocity=(99, 0), collision_bits=bits[:, 0],
        collision_mask=bits[:, 1],
    )  # fmt: skip
    world.spawn_many(
        Crate, 40, position=places, collision_bits=bits[:, 2], collision_mask=bits[:, 3]
    )
    log = listen(world, Ball, Crate)
    world.step(60)
    expected = (bits[:, 0] & bits[:, 3] != 0) & (bits[:, 1] & bits[:, 2] != 0)
    assert ((world.all(Crate).velocity[:, 0] > 0) == expected).all()
    assert {round(ball.y / 50) for _, ball, *_ in log} == set(np.flatnonzero(expected))


def test_tiles_are_the_first_bit():
    world = tiled("", "", "#####")
    held, ghost = world.spawn_many(Ball, 2, position=[(16, 0), (64, 0)], collision_mask=[1, ~1])
    log = listen(world, Ball, ge.Tile)
    world.step(60)
    assert held.y < 32 < ghost.y and {event[1] for event in log} == {held}


@pytest.mark.parametrize("shape", [ge.Box(4, 4), ge.Circle(2), ge.Capsule(4, 2)], ids=repr)
@pytest.mark.parametrize("options", [{}, {"body": "dynamic", "sensor": True}, {"body": "dynamic"}])
def test_a_fast_bullet_reports_the_thin_target_that_it_crossed(shape, options):
    world = ge.World()
    target = world.spawn(Target, position=(1250, 0))
    shot, _ = world.spawn_many(
        Shot, 2, shape=shape, position=[(0, 20), (0, 53)], velocity=(30_000, 0), **options
    )
    begins, ends = listen(world, Shot, Target), listen(world, Shot, Target, ge.on_separation)
    world.step(6)
    ((tick, first, second, contact),) = begins
    assert (tick, first, second, contact.normal) == (2, shot, target, (1, 0))
    assert tuple(contact.point) == pytest.approx((1249.5, 20), abs=2.001)
    assert [event[0] for event in ends] == [3] and shot.x == pytest.approx(3000)


def test_a_bullet_meets_things_in_the_order_in_which_it_reached_them():
    world = tiled("#", gravity=(0, 0), position=(300, -8))
    behind, near, middle = world.spawn_many(Target, 3, position=[(400, 0), (100, 0), (200, 0)])
    world.spawn(Shot, velocity=(30_000, 0))
    log = []

    @ge.on_collision(Shot, Target)
    @ge.on_collision(Shot, ge.Tile)
    def hit(shot, other, contact):
        log.append(other)
        if isinstance(other, ge.Tile):
            shot.destroy()

    world.listen(hit)
    world.step()
    assert (
        log == [near, middle, ge.Tile(subsystem(world, "layers").colliding[0], (0, 0))]
        and behind.alive
    )


def test_a_fast_target_counts_but_a_teleport_or_a_wrap_does_not():
    world = ge.World(bounds=(-500, -500, 1000, 1000))
    target = world.spawn(Target)
    jumper = world.spawn(Shot, position=(-99, 0))
    world.spawn(Shot, position=(490, 20), velocity=(1200, 0), at_bounds="wrap")
    log = listen(world, Shot, Target)
    world.step()
    jumper.x = 99
    world.step()
    assert log == []
    target.velocity = (20_000, 0)
    world.step()
    assert [event[1] for event in log] == [jumper]


def test_a_body_that_goes_with_its_parent_after_touching_is_not_reported():
    world, heard = ge.World(gravity=(0, 900)), []
    world.spawn(ge.Entity, shape=ge.Box(100, 20), body="static", position=(0, 10))
    parent = world.spawn(ge.Entity, position=(0, -10))
    child = world.spawn(ge.Entity, shape=ge.Box(20, 20), body="dynamic", parent=parent)
    world.listen(ge.on_collision(ge.Entity, ge.Entity)(lambda *pair: heard.append(pair)))
    parent.destroy()
    world.step()
    assert not child.alive
    assert not heard
