"""Piles come to rest, and what is only slow does not."""

import math

import numpy as np
import pytest
from bodies import Ball, Block, Crate, G, on_ground, pyramid, trail
from outlines import random_shape

import glengine as ge

KINDS = {
    "boxes": lambda random: ge.Box(20, 20),
    "balls": lambda random: ge.Circle(10),
    "capsules": lambda random: ge.Capsule(28, 12),
    "anything": lambda random: random_shape(random, 14, 4),
    "sizes": lambda random: random.choice(
        [ge.Box(*random.uniform(6, 21, 2)), ge.Circle(random.uniform(4, 14))]
    ),
}


def pile(kind, count, gravity=G, tick_rate=60, **fields):
    random = np.random.default_rng(count)
    world = ge.World(gravity=(0, gravity), bounds=(0, -3000, 500, 3600), tick_rate=tick_rate)
    places = np.array([(25 + i % 15 * 31, 580 - i // 15 * 31) for i in range(count)])
    world.spawn_many(
        Crate,
        count,
        shape=[KINDS[kind](random) for _ in places],
        position=places + random.uniform(0, 2, (count, 2)),
        angle=random.uniform(0, 90, count),
        **fields,
    )
    return world


def share_asleep(world):
    return np.mean([crate.asleep for crate in world.all(Crate)])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("gravity", "tick_rate", "seconds"),
    [(G, 60, 7), (100, 60, 15), (3000, 60, 7), (G, 30, 7), (G, 144, 7)],
)
def test_a_pile_falls_asleep(kind, gravity, tick_rate, seconds):
    world = pile(kind, 200, gravity, tick_rate)
    world.step(seconds * tick_rate)
    assert share_asleep(world) > 0.95


def test_a_pile_of_mixed_masses_and_bounces_falls_asleep():
    densities = np.random.default_rng(0).permutation(np.logspace(-1, 1, 300))
    world = pile("boxes", 300, density=densities, restitution=np.arange(300) % 3 / 4)
    world.step(420)
    assert share_asleep(world) > 0.95


def test_a_pile_in_the_bounds_is_still_without_sleep_and_stays_inside():
    world = pile("boxes", 200)
    world.sleep = False
    world.step(600)
    crates = world.all(Crate)
    assert np.median(abs(crates.velocity)) < 0.01 and crates.position[:, 1].max() <= 590


def test_a_restored_pile_settles_the_same():
    world, copy = pile("sizes", 200, 3000), ge.World()
    for _ in range(12):
        world.step(13)
        copy.restore(world.snapshot())
        assert copy.checksum() == world.checksum()
        copy.step(5)
        world.step(5)
        assert copy.checksum() == world.checksum()


@pytest.mark.parametrize("start", [0, -3])
def test_a_ball_rolls_down_a_gentle_slope_from_rest_or_after_rolling_up(start):
    world, angle = ge.World(gravity=(0, 100)), 0.5
    world.spawn(Block, angle=angle)
    ball = world.spawn(
        Ball,
        position=ge.Vec2(0, -20).rotate(angle),
        velocity=ge.Vec2(start, 0).rotate(angle),
        angular_velocity=math.degrees(start / 10),
    )
    world.step(900)
    assert ball.velocity.x == pytest.approx(start + 1000 * math.sin(math.radians(angle)), rel=0.02)


def test_a_ball_rolls_down_a_plank_that_lies_on_a_pile():
    world = on_ground()
    world.spawn_many(Crate, 10, position=[(20 * i - 90, -10) for i in range(10)])
    world.spawn(
        Crate, shape=ge.Polygon([(-100, 0), (100, 0), (100, -10), (-100, -11)]), position=(0, -20)
    )
    ball = world.spawn(Ball, position=(0, -40.5), density=0.01)
    world.step(240)
    assert ball.velocity.x == pytest.approx(4 * G / 200 / 1.5, rel=0.1)


def test_a_domino_that_is_only_just_past_its_balance_topples():
    world = on_ground()
    angle = math.degrees(math.atan(20 / 400)) + 0.01
    centre = ge.Vec2(-10, -200).rotate(angle)
    domino = world.spawn(Crate, shape=ge.Box(20, 400), position=centre, angle=angle)
    world.step(900)
    assert domino.angle == pytest.approx(90, abs=1) and domino.asleep


def test_a_pendulum_falls_from_its_top():
    world = ge.World(gravity=(0, G))
    bob = world.spawn(Ball, position=(0.05, -300))
    ge.physics.DistanceJoint(None, bob, (0, 0))
    assert trail(world, 600, lambda: bob.y).max() > 299


def test_a_crate_slides_off_a_pile_as_it_would_without_sleep():
    def reach(sleep):
        world = on_ground(sleep=sleep)
        pyramid(world, 6)
        world.step(20)
        world.all(Crate)[-1].velocity = (250, 0)
        world.step(40)
        return world.all(Crate)[-1].position

    assert (reach(True) - reach(False)).length < 1
