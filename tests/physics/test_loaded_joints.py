"""Joints under loads far heavier than the bodies that they join."""

import math

import numpy as np
import pytest
from bodies import Ball, Block, Crate, G, trail

import glengine as ge
from glengine import physics

LINK = 16
JOINTS = {
    "hinge": lambda a, b, at: physics.RevoluteJoint(a, b, at),
    "limited hinge": lambda a, b, at: physics.RevoluteJoint(a, b, at, limits=(-20, 20)),
    "rusty hinge": lambda a, b, at: physics.RevoluteJoint(a, b, at, max_torque=1e5),
    "weld": lambda a, b, at: physics.WeldJoint(a, b, at),
    "springy weld": lambda a, b, at: physics.WeldJoint(a, b, at, frequency=10),
    "slider": lambda a, b, at: physics.PrismaticJoint(a, b, at, (1, 0), limits=(0, 0.01)),
    "axle": lambda a, b, at: physics.WheelJoint(a, b, at, (1, 0), limits=(0, 0.01)),
    "rod": lambda a, b, at: physics.DistanceJoint(a, b, a.position if a else at),
    "rope": lambda a, b, at: physics.DistanceJoint(
        a, b, start := a.position if a else at, limits=(0, (b.position - start).length)
    ),
}


def chain(links, load, kind="hinge", gravity=G, **options):
    """Held out level, with a ball on its end."""
    world, last = ge.World(gravity=(0, gravity), **options), None
    shape = ge.Circle(3) if kind in ("rod", "rope") else ge.Box(LINK, 4)
    for i in range(links):
        link = world.spawn(Crate, shape=shape, position=(LINK * (i + 0.5), 0), mass=1)
        JOINTS[kind](last, link, (LINK * i, 0))
        last = link
    ball = world.spawn(Ball, shape=ge.Circle(32), position=(LINK * links + 32, 0), mass=load)
    JOINTS[kind](last, ball, (LINK * links, 0))
    return world, ball


def gap(joint):
    if isinstance(joint, physics.DistanceJoint):
        return max(joint.distance - (joint.limits[1] if joint.limits else joint.length), 0)
    return (joint.anchors[0] - joint.anchors[1]).length


def stretches(world, ticks):
    joints = world.joints
    return [world.step(3) or sum(map(gap, joints)) for _ in range(ticks // 3)]


def bridge(world, first=None, last=None):
    planks = world.spawn_many(
        Crate, 30, shape=ge.Box(20, 6), position=[(10 + 20 * i, 0) for i in range(30)], mass=1
    )
    for i, pair in enumerate(zip([first, *planks], [*planks, last], strict=True)):
        physics.RevoluteJoint(*pair, (20 * i, 0))
    return planks


def ragdoll(world, at):
    def limb(parent, size, centre, hinge, limits):
        part = world.spawn(Crate, shape=ge.Capsule(*size), position=ge.Vec2(*at) + centre)
        physics.RevoluteJoint(parent, part, ge.Vec2(*at) + hinge, limits=limits)
        return part

    trunk = world.spawn(Crate, shape=ge.Box(16, 36), position=at)
    limb(trunk, (13, 14), (0, -25), (0, -18), (-30, 30))
    for side in (-1, 1):
        arm = limb(trunk, (18, 6), (17 * side, -14), (9 * side, -14), (-80, 80))
        hand = limb(arm, (18, 6), (33 * side, -14), (25 * side, -14), (-80, 80))
        thigh = limb(trunk, (7, 22), (4.5 * side, 28), (4.5 * side, 18), (-50, 50))
        foot = limb(thigh, (7, 22), (4.5 * side, 48), (4.5 * side, 38), (0, 90))
    return hand, foot


@pytest.mark.parametrize("kind", JOINTS)
@pytest.mark.parametrize(("links", "load"), [(20, 50), (50, 100)])
def test_a_swinging_chain_stretches_by_under_two_percent(kind, links, load):
    world, _ = chain(links, load, kind)
    assert max(stretches(world, 240)) < 0.02 * LINK * links


@pytest.mark.parametrize("kind", ["hinge", "rope"])
@pytest.mark.parametrize(
    ("load", "gravity", "tick_rate"), [(10_000, G, 60), (100, 3000, 30), (100, G, 144)]
)
def test_other_loads_and_rates_give_a_chain_no_energy(kind, load, gravity, tick_rate):
    world, ball = chain(20, load, kind, gravity, tick_rate=tick_rate)
    reach, height = trail(world, 5 * tick_rate, lambda: (ball.position.length, -ball.y)).T
    assert reach.max() < 352 * 1.02 and height.max() < 5


def test_a_heavy_ball_on_a_chain_swings_as_a_pendulum_and_loads_it_as_one():
    world, ball = chain(20, 2000)
    seen = trail(world, 90, lambda: (abs(ball.x), ball.velocity.length, world.joints[0].force))
    _, speed, force = seen[seen[:, 0].argmin()]
    assert speed == pytest.approx(math.sqrt(2 * G * 352), rel=0.02)
    assert force == pytest.approx(3 * 2000 * G, rel=0.08)


def test_a_welded_beam_stays_straight_and_sleeps():
    world, ball = chain(20, 50, "weld")
    world.step(180)
    assert (ball.position - (352, 0)).length < 3 and ball.asleep


@pytest.mark.parametrize(("torque", "holds"), [(1.1, True), (0.9, False)])
def test_motors_hold_a_heavy_load_with_the_torque_that_it_needs(torque, holds):
    world, ball = chain(3, 100)
    for joint in world.joints:
        joint.max_torque = 1e9
    world.joints[0].max_torque = torque * G * (100 * 80 + 8 + 24 + 40)
    world.step(60)
    assert (ball.y < 20 and ball.velocity.length < 1) == holds
    assert max(map(gap, world.joints)) < 0.5


@pytest.mark.parametrize(("load", "drop"), [(10, 0), (100, 0), (100, 200)])
def test_a_bridge_bears_a_heavy_crate_and_throws_it_no_higher(load, drop):
    world = ge.World(gravity=(0, G))
    bridge(world)
    crate = world.spawn(Crate, shape=ge.Box(50, 50), position=(290, -28 - drop), mass=load)
    y, stretch = trail(world, 600, lambda: (crate.y, sum(map(gap, world.joints)))).T
    assert -28.1 - drop < y.min() and y.max() < 40 and stretch.max() < 0.02 * 600 and crate.asleep


def test_a_bridge_that_is_pulled_too_far_stays_calm():
    world = ge.World(gravity=(0, G))
    winch = world.spawn(Block, shape=None, body="kinematic", velocity=(100, 0))
    bridge(world, last=winch)
    world.step(60)
    winch.velocity = (0, 0)
    world.step(120)
    planks = world.all(Crate)
    assert abs(planks.velocity).max() < 20 and abs(planks.position[:, 1]).max() < 10


def test_a_ragdoll_that_hangs_by_a_hand_holds_a_safe_by_its_foot():
    world = ge.World(gravity=(0, G))
    hand, foot = ragdoll(world, (0, 0))
    physics.RevoluteJoint(None, hand, (41, -14))
    safe = world.spawn(Crate, position=(4.5, 70), mass=100 * hand.mass)
    physics.RevoluteJoint(foot, safe, (4.5, 58))
    assert max(stretches(world, 300)) < 3


def test_a_pile_of_ragdolls_falls_asleep():
    world = ge.World(gravity=(0, G), bounds=(0, -2000, 400, 2400))
    for i in range(12):
        ragdoll(world, (60 + i % 3 * 120 + 7 * (i % 4), 320 - i // 3 * 110))
    world.step(480)
    assert all(part.asleep for part in world.all(Crate))


def test_ragdolls_on_one_spot_come_apart_with_hardly_any_speed():
    world = ge.World()
    for _ in range(4):
        ragdoll(world, (0, 0))
    world.step(400)
    pairs = world.collisions(Crate, Crate)
    assert (pairs.depth[pairs.first // 10 != pairs.second // 10] < 0.5).all()
    assert abs(world.all(Crate).velocity).max() < 1 and max(map(gap, world.joints)) < 0.05


def test_a_teleported_load_comes_back_and_is_not_flung():
    world, ball = chain(20, 50)
    world.step(60)
    ball.position += (400, 300)
    speeds = trail(world, 180, lambda: ball.velocity.length)
    assert speeds.max() < 1200 and sum(map(gap, world.joints)) < 10


def test_a_strained_chain_goes_on_the_same_from_a_snapshot():
    (world, _), copy = chain(20, 50, "limited hinge"), ge.World()
    world.step(50)
    copy.restore(world.snapshot())
    assert copy.checksum() == world.checksum()
    world.step(50)
    copy.step(50)
    assert copy.checksum() == world.checksum()


@pytest.mark.parametrize("seed", range(12))
def test_any_web_of_joints_gains_no_energy(seed):
    random, world = np.random.default_rng(seed), ge.World(gravity=(0, G))
    bodies = world.spawn_many(
        Crate,
        16,
        position=random.uniform(-80, 80, (16, 2)),
        density=10 ** random.uniform(-1, 1, 16),
        fixed_rotation=random.random(16) < 0.1,
        collision_mask=0,
    )
    for i in [*range(16), *random.integers(1, 16, seed % 4)]:
        other = bodies[int(random.integers(i))] if i else None
        at = bodies[int(i)].position + ge.Vec2(*random.uniform(-15, 15, 2))
        JOINTS[random.choice(list(JOINTS))](other, bodies[int(i)], at)
    group = world.all(Crate)

    def height():
        spin = group.inertia @ np.radians(group.angular_velocity) ** 2
        kinetic = (group.mass @ (group.velocity**2).sum(axis=1) + spin) / 2
        return (kinetic / G - group.mass @ group.position[:, 1]) / group.mass.sum()

    start = height()
    assert trail(world, 300, height).max() < start + 2
