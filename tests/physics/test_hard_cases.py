"""What troubles other engines: seams, speed, weight, distance and crowds."""

import numpy as np
import pytest
from bodies import TILE, Ball, Block, Crate, G, listen, on_ground, pyramid, tiled, trail
from outlines import random_shape

import glengine as ge

SLIDERS = [ge.Box(14, 14), ge.Box(16, 16), ge.Box(50, 10), ge.Circle(7), ge.Capsule(30, 10)]


def floor_of(kind, origin):
    """500 tiles long, with its top at y = origin."""
    if kind in "#-":
        return tiled(kind * 500, position=(origin, origin))
    if kind == "_":
        return tiled(kind * 500, position=(origin, origin - 8))
    world = ge.World(gravity=(0, G))
    if kind == "bodies":
        places = [(origin + TILE * i + 8, origin + 8) for i in range(500)]
        world.spawn_many(Block, 500, shape=ge.Box(TILE, TILE), position=places)
    else:  # a saw's teeth under a flat top, with a cut up to the top from each
        teeth = [(TILE * i, 10 + 9 * (i % 2)) for i in range(501)]
        top = [(TILE * i, 1e-7 * (i % 2)) for i in range(500, -1, -1)]
        world.spawn(Block, shape=ge.Polygon(teeth + top), position=(origin, origin))
    return world


@pytest.mark.parametrize("kind", ["#", "-", "_", "bodies", "polygon"])
@pytest.mark.parametrize("shape", SLIDERS, ids=repr)
@pytest.mark.parametrize(("speed", "origin"), [(240, 0), (1531, 100_000)])
def test_a_body_slides_over_500_tiles_and_never_catches(kind, shape, speed, origin):
    world = floor_of(kind, origin)
    half = shape.radius if isinstance(shape, ge.Circle) else shape.height / 2
    body = world.spawn(
        Crate, shape=shape, position=(origin + 30, origin - half), velocity=(speed, 0), friction=0
    )
    ticks = int(495 * TILE / speed * 60)
    seen = trail(
        world, ticks, lambda: (body.y - origin + half, body.angle, body.velocity.x - speed)
    )
    assert (abs(seen).max(axis=0) < (0.03, 0.1, 0.02)).all()


def test_a_box_slides_down_a_wall_and_a_ball_rolls_over_a_hill_of_tiles():
    world = tiled(*["  #"] * 100, gravity=(300, G))
    box = world.spawn(Crate, position=(22, 10), friction=0)
    world.step(90)
    assert box.velocity.y == pytest.approx(1.5 * G, rel=1e-4) and abs(box.angle) < 0.1

    world = tiled("", "", "      /###\\", "     /#####\\", "#" * 30, sleep=False)
    ball = world.spawn(Ball, shape=ge.Circle(5), position=(8, 59), friction=0)
    for _ in range(400):
        ball.velocity = (60, ball.velocity.y)
        world.step()
        ground = np.interp(ball.x, (80, 112, 160, 192), (64, 32, 32, 64))
        assert ball.y < ground - 4.8
    assert ball.x > 250


def test_a_one_way_platform_holds_only_what_comes_from_above():
    world = tiled("", "", "", "    ----", "", "", "#" * 30)
    world.spawn(Block, shape=ge.Box(64, 6), position=(300, 51), one_way=True)
    risers = world.spawn_many(Crate, 2, position=[(96, 86), (300, 86)], velocity=(0, -400))
    world.step(120)
    assert [riser.y for riser in risers] == pytest.approx([38, 38], abs=0.05)
    sideways = world.spawn(Ball, position=(20, 62), velocity=(600, 0), gravity_scale=0)
    world.step(40)
    assert sideways.velocity == (600, 0)


@pytest.mark.parametrize("wall", ["static", "kinematic", "dynamic", "segment", "tiles"])
@pytest.mark.parametrize("speed", [2200, 50_000, 1e7])
def test_no_bullet_gets_through_a_thin_wall(wall, speed):
    random, world = np.random.default_rng(1), ge.World()
    if wall == "tiles":
        world = tiled(*["#"] * 400, gravity=(0, 0), position=(0, -1200))
    else:
        shape = ge.Segment((0, -9e3), (0, 9e3)) if wall == "segment" else ge.Box(2, 18e3)
        world.spawn(Block, shape=shape, body="static" if wall == "segment" else wall, mass=1e12)
    world.spawn_many(
        Ball,
        200,
        position=np.column_stack([random.uniform(-200, -160, 200), np.arange(200) * 20]),
        velocity=np.outer(random.uniform(0.5, 1, 200), (speed, 0)),
        angular_velocity=random.normal(0, 900, 200),
        shape=[random_shape(random, 2) for _ in range(200)],
        restitution=random.integers(0, 3, 200) / 2,
    )
    hits = listen(world, Ball, ge.Tile if wall == "tiles" else Block)
    x, y = trail(world, 30, lambda: world.all(Ball).position.copy()).T
    beside = np.cumprod((y > -1200) & (y < 5200), axis=1) > 0  # some fly off round the wall's end
    assert x[beside].max() < 3
    assert len({bullet for _, bullet, *_ in hits}) > 195


def test_a_ricochet_stays_in_a_thin_box():
    world = ge.World(seed=1)
    corners = [(-50, -50), (50, -50), (70, 50), (-50, 50), (-50, -50)]
    world.spawn(Block, shape=ge.Compound(*map(ge.Segment, corners, corners[1:])))
    speeds = world.random.direction(30) * 40_000
    places = world.random.uniform(-40, 40, (30, 2))
    world.spawn_many(Ball, 30, shape=ge.Circle(2), position=places, velocity=speeds, restitution=1)
    assert trail(world, 300, lambda: abs(world.all(Ball).position).max()).max() < 70


def test_fast_bodies_hit_each_other_but_not_what_they_only_pass():
    world = ge.World()
    world.spawn(Block, shape=ge.Box(40, 40), position=(300, 0), angle=45)
    passer = world.spawn(Ball, position=(0, 39.5), velocity=(40_000, 0))
    a, b = world.spawn_many(
        Crate, 2, position=[(-500, 500), (500, 500)], velocity=[(9e4, 0), (-9e4, 0)]
    )
    world.step(3)
    assert passer.velocity == (40_000, 0) and b.x - a.x > 19


@pytest.mark.parametrize("pusher", ["heavy", "kinematic", "fast"])
@pytest.mark.parametrize("floor", ["segment", "tiles", "one-way", "lift"])
def test_one_body_cannot_push_another_through_the_floor(pusher, floor):
    if floor in ("tiles", "one-way"):
        world = tiled(("#" if floor == "tiles" else "-") * 100, position=(-800, 0))
    else:
        world = ge.World(gravity=(0, G))
        kind = "kinematic" if floor == "lift" else "static"
        lift = world.spawn(
            Block, shape=ge.Segment((-9e3, 0), (9e3, 0)), body=kind, velocity=(0, -20)
        )
    victim = world.spawn(Crate, shape=ge.Box(10, 10), position=(0, -5))
    world.spawn(
        Crate,
        shape=ge.Box(100, 100),
        position=(0, -100),
        density=1e4,
        body="kinematic" if pusher == "kinematic" else "dynamic",
        velocity=(0, 5000 if pusher == "fast" else 100),
    )
    depth = trail(world, 180, lambda: victim.y - (lift.y if floor == "lift" else 0))
    assert abs(victim.x) > 800 or depth.max() < -2


@pytest.mark.parametrize("size", [20, 40, 200])
def test_a_box_rests_on_one_a_hundredth_of_its_mass(size):
    world = on_ground(sleep=False)
    light = world.spawn(Crate, shape=ge.Box(20, 20), position=(0, -10), mass=1)
    heavy = world.spawn(Crate, shape=ge.Box(size, size), position=(0, -20 - size / 2), mass=100)
    world.step(600)
    assert abs(light.y + 10) < 0.5 and abs(heavy.y + 20 + size / 2) < 2.1
    assert max(abs(light.x), abs(heavy.x)) < 0.5 and abs(heavy.angle) < 0.5
    assert heavy.velocity.length < 0.5


def test_a_pyramid_stands_as_still_far_from_the_origin_as_at_it():
    def moves(origin):
        world = on_ground((origin, origin), sleep=False)
        pyramid(world, 20, (origin, origin))
        start = world.all(Crate).position.copy()
        world.step(600)
        assert abs(world.all(Crate).velocity).max() < 0.01
        return world.all(Crate).position - start

    near, far = moves(0), moves(100_000)
    assert abs(near[-1, 0]) < 0.4 and 0 < near[-1, 1] < 5 and abs(near - far).max() < 0.2


def test_a_tower_stands_and_a_plank_carries_more_balls_than_there_are_colours():
    world = on_ground()
    tower = world.spawn_many(Crate, 10, position=[(-900, -10 - 20 * i) for i in range(10)])
    world.spawn(Crate, shape=ge.Box(1600, 20), position=(0, -10))
    balls = world.spawn_many(Ball, 70, position=[(22 * i - 760, -30) for i in range(70)])
    world.step(300)
    assert abs(tower[-1].x + 900) < 1 and tower[-1].asleep
    assert [ball.y for ball in balls] == pytest.approx([-30] * 70, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_a_heap_of_all_shapes_settles_in_a_concave_bowl(seed):
    random, world = np.random.default_rng(seed), ge.World(gravity=(0, G))
    rim = [(-220, -900), (-200, -900), (-200, -100), (0, 0), (200, -100), (200, -900), (220, -900)]
    world.spawn(Block, shape=ge.Polygon([*rim, (220, 20), (-220, 20)]))
    places = np.mgrid[-150:151:50, -750:-150:50].reshape(2, -1).T
    shapes = [random_shape(random, 20, 4) for _ in places]
    world.spawn_many(Crate, len(places), position=places, shape=shapes, angular_damping=1)
    world.step(900)
    assert world.collisions(Crate, ge.Entity).depth.max() < 1.5
    assert world.all(Crate).position[:, 1].max() < 0 and abs(world.all(Crate).velocity).max() < 5


def test_destroying_bodies_in_their_own_handler_and_under_joints_is_safe():
    world = on_ground()
    chain = world.spawn_many(Crate, 6, position=[(0, -50 - 25 * i) for i in range(6)])
    joints = [ge.physics.DistanceJoint(chain[i], chain[i + 1]) for i in range(5)]

    @ge.on_collision(Crate, Block)
    def shatter(crate, floor, contact):
        crate.destroy()
        world.spawn(Ball, position=(500 + 30 * world.tick, -10))  # which takes its place in memory

    world.listen(shatter)
    world.step(300)
    assert len(world.all(Crate)) == 0 and len(world.all(Ball)) == 6
    assert world.joints == [] and not any(joint.alive for joint in joints)
    assert not world.all(Ball).velocity[:, 0].any()


@pytest.mark.parametrize("kind", range(4))
def test_ten_thousand_bodies_on_one_point_spread_out(kind):
    star = ge.Polygon([ge.Vec2.from_angle(36 * i, 4 + 6 * (i % 2)) for i in range(10)])
    world = on_ground()
    shape = (ge.Circle(5), ge.Box(10, 10), ge.Capsule(20, 8), star)[kind]
    world.spawn_many(Crate, 10_000, shape=shape, position=(0, -20))
    world.step(6)
    group = world.all(Crate)
    assert group.position.std(axis=0).min() > 0.3 and abs(group.velocity).max() < 2000


@pytest.mark.parametrize("name", ["mass", "density", "inertia"])
@pytest.mark.parametrize("value", [0, -1, np.array([1.0, 0.0])])
def test_a_mass_of_zero_or_less_is_refused(name, value):
    world = ge.World()
    with pytest.raises(ValueError, match=f"Crate.{name}.* must be"):
        world.spawn_many(Crate, 2, **{name: value})
    assert len(world.all(Crate)) == 0
    with pytest.raises(ValueError, match="only a dynamic body can be pushed"):
        world.spawn(Block).apply_force((1, 0))
