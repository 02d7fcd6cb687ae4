"""Solid bodies, against closed forms."""

import numpy as np
import pytest
from support import flat

import glengine as ge


class Ball(ge.Entity):
    shape = ge.Circle(40)
    body = "dynamic"
    restitution = 1.0
    friction = 0.0


class Crate(ge.Entity):
    shape = ge.Box(14, 14)
    body = "dynamic"


def energy(world):
    balls = world.all(Ball)
    return (balls.mass * (balls.velocity**2).sum(axis=1)).sum() / 2


def deepest(world):
    return world.collisions(Ball, Ball).depth.max(initial=0)


@pytest.mark.parametrize("seed", range(40))
def test_oblique_collisions_match_the_closed_form(seed):
    random = np.random.default_rng(seed)
    mass, radius = 10 ** random.uniform(-2, 2, 2), random.uniform(20, 40, 2)
    bounce, meet = (1.0, 0.6, 0.0)[seed % 3], random.uniform(0.2, 0.4)
    normal = np.array(ge.Vec2.from_angle(random.uniform(0, 360)))
    tangent = normal[::-1] * (-1, 1)
    along = np.array([random.uniform(150, 400), random.uniform(-400, 0)])
    across = random.uniform(-200, 200, 2)
    before = np.outer(along, normal) + np.outer(across, tangent)
    touching = np.array([(0, 0), normal * radius.sum()])

    world = ge.World()
    world.spawn_many(
        Ball,
        2,
        position=touching - before * meet,
        velocity=before,
        mass=mass,
        shape=[ge.Circle(r) for r in radius],
        restitution=bounce,
    )
    world.step(60)

    along = (mass @ along + mass[::-1] * bounce * (along[::-1] - along)) / mass.sum()
    after = np.outer(along, normal) + np.outer(across, tangent)
    assert np.allclose(world.all(Ball).velocity, after, atol=1e-7)
    assert np.allclose(world.all(Ball).position, touching + after * (1 - meet), atol=1e-7)


def test_two_balls_keep_their_energy_for_a_million_ticks():
    world = ge.World(bounds=(0, 0, 800, 600), tick_rate=100)
    world.spawn_many(Ball, 2, position=[(100, 100), (500, 300)], velocity=[(700, 900), (600, 500)])
    start, speeds = energy(world), set()
    for _ in range(100):
        world.step(10_000)
        assert energy(world) == pytest.approx(start, rel=1e-9)
        assert (abs(world.all(Ball).position - (400, 300)) <= (360, 260)).all()
        speeds.add(world.all(Ball)[0].velocity.length)
    assert len(speeds) == 100  # they did keep meeting


def test_a_gas_of_mixed_sizes_keeps_its_energy_and_stays_apart():
    world = ge.World(bounds=(0, 0, 900, 900), seed=1)
    lattice = np.mgrid[15:900:30, 15:900:30].reshape(2, -1).T
    sizes = [ge.Circle(r) for r in world.random.uniform(2, 12, 900)]
    world.spawn_many(
        Ball, 900, position=lattice, shape=sizes, velocity=world.random.direction(900) * 100
    )
    start = energy(world)
    world.step(600)
    assert energy(world) == pytest.approx(start, rel=1e-9) and deepest(world) < 6


@pytest.mark.parametrize(("count", "ticks"), [(2, 5), (100, 60), (2000, 600)])
def test_balls_on_one_point_come_apart_without_gaining_speed(count, ticks):
    world = ge.World()
    world.spawn_many(Ball, count, shape=ge.Circle(5))
    world.step(ticks)
    assert deepest(world) < 0.5 and energy(world) == 0
    if count > 2:
        spread = world.all(Ball).position.std(axis=0)
        assert spread.min() > spread.max() / 2


def test_a_huge_crowd_costs_no_quadratic_time_or_memory():
    world = ge.World()
    world.spawn_many(Ball, 100_000, shape=ge.Circle(5))  # 5e9 pairs, if all were tried
    world.spawn_many(Ball, 100_000, shape=ge.Circle(30), body="static")
    world.step(2)
    assert (
        np.isfinite(world.all(Ball).position).all()
        and world.all(Ball).position[:100_000].any(axis=1).mean() > 0.99
    )


def test_no_speed_gets_through_the_bounds():
    world = ge.World(bounds=(0, 0, 200, 200))
    ball = world.spawn(Ball, position=(100, 100), velocity=(1e9, -3e8))
    for _ in range(50):
        world.step()
        assert 40 <= ball.x <= 160 and 40 <= ball.y <= 160
    giant = world.spawn(Ball, shape=ge.Circle(500))
    world.step()
    assert giant.position == (100, 100)


@pytest.mark.parametrize("bounce", [1.0, 0.8, 0.5])
def test_bounce_height(bounce):
    world = ge.World(gravity=(0, 900), bounds=(0, 0, 200, 440))
    ball = world.spawn(Ball, position=(100, 100), restitution=bounce)
    heights = []
    for _ in range(3000):
        rising = ball.velocity.y < 0
        world.step()
        if rising and ball.velocity.y >= 0:
            heights.append(400 - ball.y)
    assert heights[0] == pytest.approx(300 * bounce**2, abs=0.5)
    if bounce == 1:
        assert len(heights) > 20 and heights[-1] == pytest.approx(300, abs=1)
    else:
        assert (ball.y, ball.velocity.y) == pytest.approx((400, 0))


def test_sliding_stops_where_friction_says():
    world = ge.World(gravity=(0, 500), bounds=(0, 0, 2000, 100))
    crate = world.spawn(Crate, position=(10, 93), velocity=(300, 0), friction=0.4)
    world.step(200)
    assert crate.velocity == (0, 0) and crate.x - 10 == pytest.approx(
        300**2 / (2 * 0.4 * 500), rel=0.02
    )


def test_static_and_kinematic_bodies_push_and_are_not_pushed():
    world = ge.World()
    ramp = world.spawn(Crate, body="static", shape=ge.Box(400, 20), angle=45, position=(200, 0))
    paddle = world.spawn(Crate, body="kinematic", position=(-100, 0), velocity=(100, 0))
    ball = world.spawn(Ball, shape=ge.Circle(5), position=(-50, 0))
    world.step(150)
    assert tuple(ball.velocity) == pytest.approx((0, 200))
    assert ramp.position == (200, 0) and paddle.velocity == (100, 0)


def test_a_shape_alone_is_not_solid():
    world = ge.World()
    ghost, ball = world.spawn(Ball, body=None), world.spawn(Ball, position=(10, 0))
    world.step()
    assert (ghost.x, ball.x) == (0, 10)


def test_every_meeting_that_bounces_has_its_event():
    world = ge.World(bounds=(0, 0, 300, 300), seed=3)
    places = [(50 + 40 * i, 50 + 40 * (i % 3)) for i in range(6)]
    world.spawn_many(
        Ball, 6, position=places, shape=ge.Circle(9), velocity=world.random.direction(6) * 200
    )
    told, bounces, silent = set(), 0, 0

    @ge.on_collision(Ball, Ball)
    @ge.on_collision(Ball, ge.Wall)
    def note(first, second, contact):
        told.update((first, second))

    world.listen(note)
    for _ in range(2000):
        before = {ball: ball.velocity for ball in world.all(Ball)}
        told.clear()
        told.update(*world.collisions(Ball, Ball))  # they have met already
        world.step()
        bounced = {ball for ball in before if ball.velocity != before[ball]}
        bounces, silent = bounces + len(bounced), silent + len(bounced - told)
    assert bounces > 200 and silent == 0


@pytest.mark.parametrize("shape", [ge.Box(14, 14), ge.Circle(7)])
def test_a_body_slides_over_tiles_stops_at_a_wall_and_falls_through_a_new_hole(shape):
    cells = np.zeros((6, 60), int)
    cells[4:] = cells[:, -1] = 1
    layer = ge.TileLayer("ground", ge.Tileset(flat(16, 16), (16, 16)), cells, solid=True)
    world = ge.World(gravity=(0, 900))
    world.add_tiles(layer)
    crate = world.spawn(Crate, shape=shape, position=(20, 10), velocity=(97, 0), friction=0)
    world.step(500)
    assert (crate.y, *crate.velocity) == pytest.approx((57, 97, 0), abs=0.01)
    world.step(200)
    assert (crate.x, crate.y) == pytest.approx((59 * 16 - 7, 57), abs=0.01)
    assert (58, 4) in {tile.cell for _, tile in world.collisions(Crate, ge.Tile)}
    layer.cells[4:, 58] = 0
    world.step(60)
    assert crate.y > 200


def test_a_pile_settles_inside_its_bounds():
    world = ge.World(gravity=(0, 500), bounds=(0, 0, 300, 600), seed=2)
    places = world.random.uniform((10, 10), (290, 590), (150, 2))
    world.spawn_many(Ball, 150, position=places, shape=ge.Circle(10), restitution=0.2, friction=0.3)
    world.step(900)
    balls = world.all(Ball)
    assert deepest(world) < 3 and balls.position[:, 1].min() > 350
    assert np.hypot(*balls.velocity.T).mean() < 30
