"""Fans of rays, against single rays and against a formula."""

import numpy as np
import pytest
from outlines import random_shape

import glengine as ge
from glengine._ext.collision import fans


class Eye(ge.Entity):
    pass


class Keen(Eye):
    pass


class Rock(ge.Entity):
    body = "static"


@pytest.mark.parametrize("seed", range(8))
def test_a_fan_is_its_single_rays(seed):
    random, world = np.random.default_rng(seed), ge.World(bounds=(-300, -300, 600, 600))
    for i in range(60):
        thing = world.spawn(
            (Eye, Keen, Rock)[i % 3],
            shape=random_shape(random, 25),
            position=random.uniform(-250, 250, 2),
            angle=random.uniform(-720, 720),
            collision_bits=int(random.integers(1, 4)),
        )
        if random.random() < 0.2:
            thing.destroy()
    angles, lengths = random.uniform(-180, 180, 9), random.uniform(0, 400, 9)
    among = [(ge.Entity, ge.Wall), Rock, Keen, (Eye, Rock)][seed % 4]
    options = {"mask": (-1, 1, 2)[seed % 3], "sensors": seed != 4}
    for _ in range(2):
        seen = world.cast_fans(world.all(Eye), angles, lengths, among, **options)
        assert seen.shape == (len(world.all(Eye)), 9) and 0 < (seen == lengths).mean() < 1
        for eye, distances in zip(world.all(Eye), seen, strict=True):
            for angle, length, distance in zip(angles, lengths, distances, strict=True):
                turn = np.radians(eye.angle + angle)
                end = eye.position + ge.Vec2(np.cos(turn), np.sin(turn)) * length
                hit = world.cast_ray(eye.position, end, among, ignore=eye, **options)
                assert distance == (pytest.approx(hit.distance, abs=1e-6) if hit else length)
        world.all(Keen).angle += 40
        world.all(Eye)[0].destroy()


@pytest.fixture(params=[4, 8])
def width(request):
    fans.use_width(request.param)
    yield
    fans.use_width(8)


@pytest.mark.parametrize("count", [0, 3, 40, 600])  # the last are too many for one list of nodes
@pytest.mark.parametrize("seed", range(6))
def test_rays_together_and_one_by_one_agree_to_the_bit(seed, count, width):
    """On a lattice, so that rays run along sides, through corners, and from inside shapes."""
    random, world = np.random.default_rng(seed), ge.World()
    for _ in range(count):
        x, y = 10 * random.integers(1, 5, 2)
        shapes = ge.Segment((0, 0), (x, y - 20)), ge.Box(x, y), ge.Capsule(x, y), ge.Circle(x / 2)
        world.spawn(
            Rock,
            shape=random.choice([*shapes, shapes[0], random_shape(random, 25)]),
            position=10 * random.integers(-3 - count // 40 - 9 * (seed % 2), 16, 2),
            angle=random.choice([0, 0, 45, 90, random.uniform(0, 360)]),
        )
    eyes = world.spawn_many(Eye, 90, angle=[*range(0, 360, 15), *random.uniform(0, 360, 66)])
    angles = np.array([0, 1e-7, -1e-4, 0.01, 45, 90, -90, 180, 30, -20, 5])
    lengths = np.array([200, 200, 200, 200, 300, 50, 100, 10, 0, 1e6, 1e-3])
    for eye, seen in zip(eyes, world.cast_fans(world.all(Eye), angles, lengths, Rock), strict=True):
        hits = world.cast_rays(
            (0, 0), ge.directions_of(eye.angle + angles) * lengths[:, None], Rock
        )
        assert (seen == np.where(hits.found, np.minimum(hits.distance, lengths), lengths)).all()


def test_distances_to_the_walls_of_a_square():
    world, angles = ge.World(bounds=(-50, -50, 100, 100)), np.arange(0, 360, 7.0)
    world.spawn(Eye, angle=11, shape=ge.Circle(5))
    turns = np.radians(angles + 11)
    expected = 50 / np.maximum(abs(np.cos(turns)), abs(np.sin(turns)))
    assert np.allclose(world.cast_fans(world.all(Eye), angles, 99), expected)


def test_no_entities_and_no_rays():
    world = ge.World()
    assert world.cast_fans(world.all(Eye), [0, 1], 5).shape == (0, 2)
    world.spawn(Eye)
    assert world.cast_fans(world.all(Eye), [], 5).shape == (1, 0)


def test_bad_input_is_named():
    world = ge.World()
    eyes = world.all(Eye)
    for arguments, error, message in [
        ((Eye, [0], 5), TypeError, "group from world.all"),
        ((ge.World().all(Eye), [0], 5), ValueError, "another world"),
        ((eyes, 0, 5), ValueError, "angles must be a list"),
        ((eyes, ["left"], 5), ValueError, "must be numbers"),
        ((eyes, [0, 1], [5, 6, 7]), ValueError, "2 angles"),
        ((eyes, [np.nan], 5), ValueError, "finite angle"),
        ((eyes, [0], -1), ValueError, "length from 0"),
    ]:
        with pytest.raises(error, match=message):
            world.cast_fans(*arguments)
