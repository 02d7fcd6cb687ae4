"""Rigid bodies against what mechanics says."""

import math

import numpy as np
import pytest
from bodies import Ball, Block, Crate, G, listen, on_ground, trail
from outlines import parts_of, random_shape, to_shape

import glengine as ge


@pytest.mark.parametrize("tick_rate", [30, 60, 144])
def test_free_fall_is_a_parabola(tick_rate):
    world = ge.World(gravity=(0, G), tick_rate=tick_rate)
    stone = world.spawn(Crate, velocity=(30, -200), angular_velocity=45)
    balloon = world.spawn(Ball, position=(-99, 0), gravity_scale=-0.5)
    world.step(2 * tick_rate)
    assert (*stone.position, *stone.velocity, stone.angle) == pytest.approx(
        (60, -400 + 2 * G, 30, -200 + 2 * G, 90)
    )
    assert balloon.y == pytest.approx(-G)


def test_damping_decays_exponentially_to_a_terminal_speed():
    world = ge.World(gravity=(0, G))
    ball = world.spawn(Ball, velocity=(500, 0), angular_velocity=90, damping=3, angular_damping=2)
    world.step(60)
    assert tuple(ball.velocity) == pytest.approx((500 * math.exp(-3), G / 3 * (1 - math.exp(-3))))
    assert ball.angular_velocity == pytest.approx(90 * math.exp(-2))
    assert ball.x == pytest.approx(500 / 3 * (1 - math.exp(-3)), rel=1e-3)


def test_forces_torques_and_impulses():
    world = ge.World()
    crate = world.spawn(Crate, mass=4, inertia=50)
    stiff = world.spawn(Crate, position=(0, 500), mass=4, fixed_rotation=True)
    for _ in range(60):
        crate.apply_force((6, 0))
        crate.force += (2, 0)
        crate.torque = 100
        world.step()
    assert (crate.x, crate.velocity.x) == pytest.approx((1, 2))
    assert math.radians(crate.angular_velocity) == pytest.approx(2)
    world.step(5)
    assert crate.velocity.x == pytest.approx(2) and (crate.force, crate.torque) == ((0, 0), 0)
    for body in (crate, stiff):
        body.apply_impulse((0, 10), at=body.position + ge.Vec2(5, 0))
    assert (crate.velocity.y, math.radians(crate.angular_velocity)) == pytest.approx((2.5, 3))
    assert (stiff.velocity.y, stiff.angular_velocity) == (2.5, 0)


def test_a_class_default_force_acts_in_every_tick():
    class Rocket(Ball):
        mass = 2.0
        force = (0, -10)

    world = ge.World()
    rocket = world.spawn(Rocket)
    world.step(60)
    assert rocket.velocity.y == pytest.approx(-5)


@pytest.mark.parametrize("seed", range(12))
def test_mass_centre_and_inertia_equal_a_sum_over_a_fine_grid(seed):
    shape = random_shape(np.random.default_rng(seed), 20, 4).at((7, -3), angle=25)
    grid = (np.mgrid[-30:30:400j, -30:30:400j].T @ (1, 1j)).ravel()
    inside = grid[to_shape(grid, parts_of(shape)) <= 0]
    cell, centre = (60 / 399) ** 2, inside.mean()
    world = ge.World()
    body = world.spawn(Ball, shape=shape, density=2, angular_velocity=180)
    assert body.mass == pytest.approx(2 * cell * len(inside), rel=0.02)
    assert body.inertia == pytest.approx(2 * cell * (abs(inside - centre) ** 2).sum(), rel=0.03)
    world.step(60)  # half a turn about its centre of mass
    assert abs(complex(*body.position) - 2 * centre) < 0.2


@pytest.mark.parametrize("friction", [0.2, 0.5, 0.9])
@pytest.mark.parametrize("beyond", [-0.3, 0.3])
def test_a_box_starts_to_slide_at_the_arctangent_of_its_friction(friction, beyond):
    angle = math.degrees(math.atan(friction)) + beyond
    world = ge.World(gravity=(0, G), sleep=False)
    world.spawn(Block, angle=angle, friction=friction)
    start = ge.Vec2(0, -15).rotate(angle)
    box = world.spawn(Crate, shape=ge.Box(40, 10), position=start, angle=angle, friction=friction)
    world.step(180)
    if beyond < 0:
        assert (box.position - start).length < 0.05
    else:
        sine, cosine = math.sin(math.radians(angle)), math.cos(math.radians(angle))
        assert box.velocity.length == pytest.approx(3 * G * (sine - friction * cosine), rel=0.03)


def test_a_disc_rolls_down_a_slope_at_two_thirds_of_the_pace():
    world = ge.World(gravity=(0, G))
    world.spawn(Block, angle=20)
    disc = world.spawn(Ball, position=ge.Vec2(0, -20).rotate(20))
    world.step(120)
    assert disc.velocity.length == pytest.approx(2 * G * math.sin(math.radians(20)) / 1.5, rel=1e-3)
    assert math.radians(disc.angular_velocity) * 10 == pytest.approx(disc.velocity.length, rel=1e-3)


@pytest.mark.parametrize("shape", [ge.Circle(10), ge.Box(30, 20), ge.Capsule(50, 20)])
@pytest.mark.parametrize("bounce", [0.5, 0.8, 1.0])
def test_each_bounce_is_the_square_of_the_restitution_times_as_high(shape, bounce):
    world = on_ground()
    body = world.spawn(Ball, shape=shape, position=(0, -410), restitution=bounce)
    y, speed = trail(world, 360, lambda: (body.y, body.velocity.y)).T
    tops = np.flatnonzero((speed[:-1] < 0) & (speed[1:] >= 0))[:3]
    heights = -10 - y[tops] + speed[tops] ** 2 / (2 * G)
    assert heights == pytest.approx(400 * bounce ** (2 * np.arange(1, 4)), rel=1e-3)
    assert abs(body.angle) < 0.1


def test_a_ball_bounces_off_a_crate_that_rests_on_the_floor():
    world = on_ground()
    world.spawn(Crate, shape=ge.Box(60, 20), position=(0, -10))
    ball = world.spawn(Ball, position=(0, -230), restitution=0.8)
    heights = -30 - trail(world, 90, lambda: ball.y)
    assert heights[50:].max() == pytest.approx(200 * 0.64, rel=0.08)


def test_a_row_of_balls_passes_a_hit_along():
    world = ge.World()
    places = [(-100, 0)] + [(20 * i, 0) for i in range(5)]
    balls = world.spawn_many(Ball, 6, position=places, restitution=1, friction=0)
    balls[0].velocity = (300, 0)
    world.step(60)
    assert world.all(Ball).velocity[:, 0] == pytest.approx([0, 0, 0, 0, 0, 300], abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_momentum_is_conserved(seed):
    random, world = np.random.default_rng(seed), ge.World()
    places = np.mgrid[0:5, 0:5].reshape(2, -1).T * 60.0 - 120
    bodies = world.spawn_many(
        Crate,
        25,
        position=places,
        velocity=random.normal(0, 30, (25, 2)) - places,
        angular_velocity=random.normal(0, 200, 25),
        shape=[random_shape(random, 18, 3) for _ in range(25)],
        density=10 ** random.uniform(-1, 1, 25),
        restitution=random.uniform(0, 1, 25) * (random.random(25) < seed / 5),
    )
    ge.physics.DistanceJoint(bodies[0], bodies[1])
    ge.physics.RevoluteJoint(bodies[7], bodies[8], bodies[7].position)
    group, hits = world.all(Crate), listen(world, Crate, Crate)

    def momenta():
        linear = group.mass[:, None] * group.velocity
        orbit = group.position[:, 0] * linear[:, 1] - group.position[:, 1] * linear[:, 0]
        return linear, orbit + group.inertia * np.radians(group.angular_velocity)

    linear, angular = momenta()
    world.step(180)
    assert len(hits) > 30
    assert abs(momenta()[0].sum(axis=0) - linear.sum(axis=0)).max() < 1e-5 * abs(linear).sum()
    assert abs(momenta()[1].sum() - angular.sum()) < 0.02 * abs(angular).sum()


def test_spinning_shapes_without_friction_keep_their_energy():
    random, world = np.random.default_rng(1), ge.World(bounds=(0, 0, 500, 500))
    world.spawn_many(
        Crate,
        36,
        position=np.mgrid[50:500:80, 50:500:80].reshape(2, -1).T,
        velocity=random.normal(0, 100, (36, 2)),
        shape=[random_shape(random, 18, 4) for _ in range(36)],
        restitution=1,
        friction=0,
    )
    group = world.all(Crate)

    def energy():
        spin = group.inertia @ np.radians(group.angular_velocity) ** 2
        return group.mass @ (group.velocity**2).sum(axis=1), spin

    start = sum(energy())
    world.step(1200)
    assert sum(energy()) == pytest.approx(start, rel=1e-9) and energy()[1] > start / 10
