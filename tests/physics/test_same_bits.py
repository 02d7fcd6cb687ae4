"""Every width of vector gives the same simulation."""

import platform

import numpy as np
from bodies import Ball, Crate, pyramid, tiled
from outlines import random_shape

import glengine as ge
from glengine._ext.soft_step import widths


def busy_world():
    random = np.random.default_rng(3)
    world = tiled("/" + "#" * 60 + "\\", position=(-300, 0), bounds=(-300, -900, 990, 999))
    boxes = pyramid(world, 9)
    world.spawn(Crate, shape=ge.Box(450, 9), position=(450, -5))  # with more contacts than colours
    world.spawn_many(
        Ball, 40, shape=ge.Circle(5), position=[(240 + 11 * i, -15) for i in range(40)]
    )
    places = np.mgrid[-200:300:50, -500:-250:50].reshape(2, -1).T
    shapes = [random_shape(random, 15) for _ in places]
    world.spawn_many(Ball, 50, position=places, shape=shapes, restitution=np.arange(50) % 3 / 3)
    world.spawn(
        Crate, body="kinematic", position=(-100, -10), velocity=(40, 0), angular_velocity=30
    )
    ge.physics.DistanceJoint(boxes[0], boxes[-1], frequency=3)
    return world


def test_scalar_and_vector_solvers_agree_to_the_bit():
    assert widths()[:2] == [1, 4] or platform.machine() not in ("x86_64", "aarch64", "arm64")
    histories = set()
    for width in widths():
        world = busy_world()
        world._get_solver().soft_step.use_width(width)
        histories.add(tuple(world.step(30) or world.checksum() for _ in range(10)))
    assert len(histories) == 1 and len(set(*histories)) == 10


def test_looking_and_listening_change_nothing():
    watched, alone = busy_world(), busy_world()
    watched.listen(ge.on_collision(ge.Entity, ge.Entity)(lambda *_: None))
    for _ in range(40):
        for name in ge.Entity._schema.fields:
            getattr(watched.all(ge.Entity), name)
        watched.cast_ray((-300, -20), (600, -20))
        watched.step(10)
        alone.step(10)
    assert (watched.all(ge.Entity).position == alone.all(ge.Entity).position).all()


def test_the_checksum_sees_joints_and_the_solvers_settings():
    changes = [
        lambda world: None,
        lambda world: world.joints[0].destroy(),
        lambda world: setattr(world.joints[0], "length", 5),
        lambda world: setattr(world, "substeps", 5),
        lambda world: setattr(world, "sleep", False),
        lambda world: setattr(world._tile_layers[0], "one_way", True),
        lambda world: setattr(world.all(Crate)[0], "shape", ge.Box(20, 20).at((0, 1e-9))),
    ]
    sums = set()
    for change in changes:
        world = busy_world()
        change(world)
        sums.add(world.checksum())
    assert len(sums) == len(changes)
