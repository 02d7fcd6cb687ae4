"""Conveyor belts and rolling resistance, against closed forms."""

import math

import pytest
from bodies import Ball, Block, Crate, G, on_ground, tiled

import glengine as ge


def belt_world(speed=100, **fields):
    world = ge.World(gravity=(0, G))
    return world, world.spawn(Block, surface_velocity=(speed, 0), **fields)


@pytest.mark.parametrize("angle", [0, 15, -15])
@pytest.mark.parametrize("body", ["static", "kinematic"])
def test_friction_brings_a_crate_up_to_the_speed_of_a_belt(angle, body):
    world, belt = belt_world(angle=angle, body=body)
    crate = world.spawn(Crate, position=ge.Vec2(0, -20).rotate(angle), angle=angle)
    along = ge.Vec2.from_angle(angle)
    world.step(6)
    assert crate.velocity.dot(along) == pytest.approx(G * (0.5 * along.x + along.y) / 10, rel=0.03)
    world.step(120)
    assert tuple(crate.velocity) == pytest.approx(tuple(along * 100), abs=0.01)
    assert belt.position == (0, 0)


def test_a_ball_on_a_belt_rolls_along_at_a_third_of_its_speed():
    world, _ = belt_world(90)
    ball = world.spawn(Ball, position=(0, -20))
    world.step(60)
    assert (ball.velocity.x, math.radians(ball.angular_velocity)) == pytest.approx((30, -6), 1e-3)


def test_a_belt_throws_a_bouncing_ball_forward():
    world, _ = belt_world(90)
    ball = world.spawn(Ball, position=(0, -120), restitution=0.9)
    world.step(40)
    assert ball.velocity.y < 0 and ball.velocity.x == pytest.approx(30)


def test_a_dynamic_belt_drives_itself_and_a_belt_with_no_friction_does_nothing():
    world = on_ground()
    tank = world.spawn(Crate, position=(0, -10), surface_velocity=(-60, 0))
    skate = world.spawn(Crate, position=(-99, -10), surface_velocity=(-60, 0), friction=0)
    world.step(120)
    assert tank.velocity.x == pytest.approx(60, rel=1e-3) and skate.asleep and skate.x == -99


@pytest.mark.parametrize("speed", [0.2, 100])
def test_starting_a_belt_wakes_its_load_which_sleeps_only_once_it_stops(speed):
    world, belt = belt_world(0)
    crates = world.spawn_many(Crate, 2, position=[(0, -20), (0, -40)], shape=ge.Box(60, 20))
    world.spawn(Block, shape=ge.Box(20, 200), position=(41, 0))
    world.step(60)
    assert all(crate.asleep for crate in crates)
    belt.surface_velocity = (speed, 0)
    world.step(420)
    assert crates[0].x == pytest.approx(1, abs=0.1) and not any(crate.asleep for crate in crates)
    belt.surface_velocity = (0, 0)
    world.step(90)
    assert all(crate.asleep for crate in crates)


@pytest.mark.parametrize("radius", [5, 40])
@pytest.mark.parametrize("given_to", ["ball", "floor", "ball on tiles"])
def test_a_rolling_disc_stops_after_the_distance_that_its_resistance_gives(radius, given_to):
    world = tiled("#" * 99, position=(-99, 0)) if "tiles" in given_to else on_ground()
    ball = world.spawn(
        Ball,
        shape=ge.Circle(radius),
        position=(0, -radius),
        velocity=(200, 0),
        angular_velocity=math.degrees(200 / radius),
    )
    world.all(Block if given_to == "floor" else Ball).rolling_resistance = 0.1
    world.step(60)
    assert ball.velocity.x == pytest.approx(200 - 0.1 * G / 1.5, rel=0.005)
    world.step(200)
    assert ball.x == pytest.approx(200**2 / (2 * 0.1 * G / 1.5), rel=0.005) and ball.asleep


@pytest.mark.parametrize("slope", [0.09, 0.11])
def test_a_disc_starts_to_roll_on_a_slope_as_steep_as_its_resistance(slope):
    angle = math.degrees(math.atan(slope))
    world = ge.World(gravity=(0, G), sleep=False)
    world.spawn(Block, angle=angle)
    ball = world.spawn(Ball, position=ge.Vec2(0, -20).rotate(angle), rolling_resistance=0.1)
    world.step(180)
    speed = 3 * G * max(slope - 0.1, 0) * math.cos(math.atan(slope)) / 1.5
    assert ball.velocity.length == pytest.approx(speed, rel=0.02, abs=0.002)


def test_a_snapshot_keeps_what_holds_a_disc_on_a_slope():
    world, copy = ge.World(gravity=(0, G), sleep=False), ge.World()
    world.spawn(Block, angle=3, surface_velocity=(5, 0))
    world.spawn(Ball, position=(0, -20), rolling_resistance=0.1)
    world.step(30)
    copy.restore(world.snapshot())
    world.step(30)
    copy.step(30)
    assert copy.checksum() == world.checksum()


def test_a_negative_resistance_is_refused():
    with pytest.raises(ValueError, match="rolling_resistance"):
        ge.World().spawn(Ball, rolling_resistance=-1)
