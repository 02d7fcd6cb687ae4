"""Joints, against closed forms."""

import math

import numpy as np
import pytest
from bodies import Ball, Block, Crate, G, on_ground, trail

import glengine as ge
from glengine import physics


def period(values):
    """In seconds, between the first and last upward crossings of 0."""
    up = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = up + values[up] / (values[up] - values[up + 1])
    return np.diff(times).mean() / 60


def mean(a, b):
    """The arithmetic-geometric one, which gives a pendulum's period at any amplitude."""
    for _ in range(8):
        a, b = (a + b) / 2, math.sqrt(a * b)
    return a


@pytest.mark.parametrize("amplitude", [5, 45])
@pytest.mark.parametrize("hinged", [False, True])
def test_a_pendulums_period(amplitude, hinged):
    world = ge.World(gravity=(0, G))
    bob = world.spawn(Ball, shape=ge.Circle(40), position=ge.Vec2(0, 200).rotate(amplitude))
    if hinged:
        physics.RevoluteJoint(None, bob, (0, 0))
    else:
        physics.DistanceJoint(None, bob, (0, 0))
    x, length = trail(world, 600, lambda: (bob.x, bob.position.length)).T
    effective = 200 + hinged * 40**2 / 2 / 200  # a hinged bob also has to turn
    exact = 2 * math.pi * math.sqrt(effective / G) / mean(1, math.cos(math.radians(amplitude / 2)))
    assert period(x) == pytest.approx(exact, rel=3e-3)
    assert abs(length - 200).max() < 0.05 and abs(x[-200:]).max() > 0.97 * abs(x).max()


@pytest.mark.parametrize("kind", ["distance", "prismatic", "wheel", "revolute", "weld"])
def test_a_spring_has_its_frequency_whatever_the_mass(kind):
    world = ge.World()
    body, spring = world.spawn(Crate, mass=7), {"frequency": 1.5, "damping_ratio": 0}
    if kind == "distance":
        physics.DistanceJoint(None, body, (-100, 0), **spring)
    elif kind in ("prismatic", "wheel"):
        getattr(physics, f"{kind.title()}Joint")(None, body, (0, 0), (1, 0), **spring)
    else:
        getattr(physics, f"{kind.title()}Joint")(None, body, (0, 0), **spring)
    turns = kind in ("revolute", "weld")
    body.velocity, body.angular_velocity = (0 if turns else 200, 0), 200 * turns
    swing = trail(world, 240, lambda: body.angle if turns else body.x)
    assert period(swing) == pytest.approx(1 / 1.5, rel=5e-3)
    assert swing.max() == pytest.approx(200 / (3 * math.pi), rel=0.06)


def test_a_spring_sags_by_hookes_law_and_reports_the_weight():
    world = ge.World(gravity=(0, G))
    load = world.spawn(Crate, position=(0, 100), mass=3)
    spring = physics.DistanceJoint(None, load, (0, 0), frequency=2, damping_ratio=1)
    world.step(240)
    assert spring.distance - 100 == pytest.approx(G / (4 * math.pi) ** 2, rel=0.01)
    assert spring.force == pytest.approx(3 * G, rel=0.01)


def test_a_rope_is_slack_until_its_limit_and_a_winch_winds_it_in():
    world = ge.World(gravity=(0, G))
    load = world.spawn(Crate, position=(0, 50), mass=1)
    rope = physics.DistanceJoint(None, load, (0, 0), limits=(20, 200))
    fall = trail(world, 120, lambda: load.y)
    assert fall[19] == pytest.approx(50 + G / 18, abs=1) and fall.max() == pytest.approx(
        200, abs=0.1
    )
    rope.motor_speed, rope.max_force = -50, 5 * G
    world.step(60)
    assert load.velocity.y == pytest.approx(-50, abs=0.01)
    world.step(240)
    assert load.y == pytest.approx(20, abs=0.1)


def test_a_hinges_motor_has_only_its_torque_and_stops_at_the_limits():
    world = ge.World()
    door = world.spawn(Crate, inertia=1000, angle=30)
    hinge = physics.RevoluteJoint(None, door, (0, 0), motor_speed=90, max_torque=500)
    world.step(60)
    assert math.radians(door.angular_velocity) == pytest.approx(0.5, rel=1e-4)
    world.step(300)
    assert door.angular_velocity == pytest.approx(90) and hinge.angle > 360
    door.angle, hinge.limits, hinge.max_torque = 30, (-20, 45), 1e5
    assert trail(world, 60, lambda: hinge.angle).max() == pytest.approx(45, abs=0.1)
    hinge.motor_speed = -90
    world.step(90)
    assert (hinge.angle, door.angle) == pytest.approx((-20, 10), abs=0.1)


def test_a_rail_lets_a_body_slide_only_along_it():
    world = ge.World(gravity=(0, G))
    cart = world.spawn(Crate, position=(0, 30), mass=2, angular_velocity=500)
    axis = ge.Vec2.from_angle(30)
    rail = physics.PrismaticJoint(None, cart, (0, 0), axis, limits=(-50, 300))
    world.step(60)
    assert cart.velocity.dot(axis) == pytest.approx(G / 2, rel=1e-3) and abs(cart.angle) < 0.1
    world.step(60)
    assert tuple(cart.position) == pytest.approx(tuple(axis * 300 + (0, 30)), abs=0.1)
    rail.motor_speed, rail.max_force = -400, 0.95 * G  # its weight along the rail is G
    world.step(60)
    assert rail.translation == pytest.approx(300, abs=0.1)
    rail.max_force = 3 * G
    world.step(120)
    assert rail.translation == pytest.approx(-50, abs=0.1)


def test_welded_bodies_move_as_one():
    world = ge.World()
    a, b = world.spawn_many(Crate, 2, position=[(-20, 0), (20, 0)])
    physics.WeldJoint(a, b, (5, 9))
    a.apply_impulse((0, 20_000))
    world.step(90)
    inertia = 2 * (a.inertia + a.mass * 20**2)
    assert math.radians(b.angular_velocity) == pytest.approx(-20 * 20_000 / inertia, rel=0.01)
    assert a.angle == pytest.approx(b.angle, abs=0.01)
    assert tuple((b.position - a.position).rotate(-a.angle)) == pytest.approx((40, 0), abs=0.01)


def test_a_car_drives_at_the_speed_of_its_wheels():
    world = on_ground()
    car = world.spawn(Crate, shape=ge.Box(80, 16), position=(0, -24))
    for x in (-30, 30):
        wheel = world.spawn(Ball, position=(x, -10), friction=1)
        axle = physics.WheelJoint(car, wheel, wheel.position, motor_speed=720, max_torque=1e7)
    world.step(240)
    assert car.velocity.x == pytest.approx(4 * math.pi * 10, rel=0.01)
    assert -4 < axle.translation < -0.3 and abs(car.angle) < 0.5


def test_the_mouse_drags_a_body_but_not_through_the_floor():
    world = on_ground()
    crate = world.spawn(Crate, position=(0, -10))
    world.step(60)
    grip = physics.MouseJoint(crate, (5, -15))
    grip.target = (200, -300)
    world.step(180)
    assert (grip.anchors[1] - grip.target).length < 0.5
    grip.target = (200, 500)
    assert trail(world, 120, lambda: crate.y).max() < -8
    grip.destroy()
    assert world.joints == [] and not grip.alive


@pytest.mark.parametrize("origin", [0, 100_000])
def test_a_chain_holds_a_heavy_load(origin):
    world, last = ge.World(gravity=(0, G)), None
    for i in range(20):
        link = world.spawn(Crate, shape=ge.Capsule(24, 6), position=(origin + 20 * i + 10, 0))
        physics.RevoluteJoint(last, link, (origin + 20 * i, 0))
        last = link
    last.mass *= 20
    gaps = trail(
        world, 300, lambda: max((a - b).length for a, b in (j.anchors for j in world.joints))
    )
    assert gaps.max() < 2.5 and np.median(gaps) < 0.5


def test_joined_bodies_collide_only_if_asked():
    world = ge.World()
    a, b = world.spawn_many(Crate, 2, position=[(0, 0), (10, 0)])
    rope = physics.DistanceJoint(a, b, limits=(0, 100))
    world.step(60)
    assert b.x - a.x == 10
    rope.collide = True
    world.step(60)
    assert b.x - a.x > 19.8


def test_a_joint_follows_a_kinematic_body_and_one_that_is_moved_by_hand():
    world = ge.World(gravity=(0, G))
    crane = world.spawn(Block, shape=None, body="kinematic")
    load = world.spawn(Crate, position=(0, 100), damping=3)
    physics.DistanceJoint(crane, load)
    world.step(120)
    assert load.asleep
    crane.velocity = (0, -30)
    world.step(60)
    assert load.y == pytest.approx(70, abs=0.1)
    crane.body = "static"
    world.step(120)
    crane.y -= 10
    world.step(120)
    assert load.y == pytest.approx(60, abs=0.1)


def test_bad_joints_are_refused():
    world = on_ground()
    a, b, gone = world.spawn_many(Crate, 3)
    gone.destroy()
    stranger, fixed = ge.World().spawn(Crate), world.all(Block)[0]
    for first, second, options, error, message in [
        (a, gone, {}, ge.StaleEntityError, "destroyed Crate"),
        (a, stranger, {}, ValueError, "another world"),
        (a, a, {}, ValueError, "to itself"),
        (None, None, {}, ValueError, "to itself"),
        (None, fixed, {}, ValueError, "needs a dynamic body"),
        (a, world.spawn(ge.Entity), {}, ValueError, "needs bodies"),
        (a, "wall", {}, TypeError, "joins entities"),
        (a, b, {"limits": (5, -5)}, ValueError, r"limits must be \(lowest, highest\)"),
        (a, b, {"frequency": -1}, ValueError, "RevoluteJoint.frequency"),
        (a, b, {"max_torque": math.nan}, ValueError, "RevoluteJoint.max_torque"),
    ]:
        with pytest.raises(error, match=message):
            physics.RevoluteJoint(first, second, (0, 0), **options)
    with pytest.raises(ValueError, match="axis must have a direction"):
        physics.PrismaticJoint(a, b, (0, 0), (0, 0))
    with pytest.raises(ValueError, match="point that it is fixed to"):
        physics.DistanceJoint(None, a)
    assert world.joints == []
    hinge = physics.RevoluteJoint(a, b, (0, 0))
    with pytest.raises(AttributeError):
        hinge.motor_sped = 1
    b.destroy()
    with pytest.raises(ge.StaleEntityError, match="RevoluteJoint or one of its bodies"):
        hinge.motor_speed = 1
