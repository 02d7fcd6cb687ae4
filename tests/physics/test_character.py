"""A character never snags, sinks or climbs."""

import numpy as np
import pytest
from bodies import Block, Crate, G, listen, on_ground, tiled, tiles

import glengine as ge

SHAPES = [ge.Box(12, 24), ge.Box(16, 16), ge.Capsule(14, 24)]


class Hero(ge.Character):
    shape = ge.Box(12, 24)


class Lift(Block):
    shape = ge.Box(80, 10)
    body = "kinematic"


@pytest.fixture(params=SHAPES, ids=repr)
def shape(request):
    return request.param


def stand(world, x, floor, shape=Hero.shape, **values):
    hero = world.spawn(Hero, shape=shape, position=(x, floor - shape.height / 2), **values)
    world.step()
    assert hero.on_floor
    return hero


def feet(hero):
    return hero.y + hero.shape.height / 2


def run(hero, speed, ticks):
    """Rows of x, the height of the feet, on_floor and on_wall."""
    seen = []
    for _ in range(ticks):
        hero.velocity = (speed, hero.velocity.y)
        hero.world.step()
        seen.append((hero.x, feet(hero), hero.on_floor, hero.on_wall))
    return np.array(seen).T


@pytest.mark.parametrize("origin", [0, 100_000])
@pytest.mark.parametrize("mark", "#-_")
def test_it_runs_over_500_tiles_at_an_even_pace(shape, mark, origin):
    world = tiled(mark * 500, position=(origin, origin - 8 * (mark == "_")))
    x, y, on_floor, on_wall = run(stand(world, origin + 16, origin, shape), 480, 980)
    assert np.allclose(np.diff(x), 8, 0, 1e-6) and np.allclose(y, origin, 0, 1e-6)
    assert on_floor.all() and not on_wall.any()


@pytest.mark.parametrize("drop", [0.3, 50, 3000, 1e6])
def test_it_lands_without_sinking_in(shape, drop):
    world = tiled("####")
    hero = world.spawn(Hero, shape=shape, position=(32, -drop - 12), velocity=(0, drop * 5))
    landings = listen(world, Hero, ge.Tile)
    _, y, on_floor, _ = run(hero, 0, 90)
    assert y.max() < 1e-6 and ((abs(y) < 1e-6) == on_floor).all() and on_floor[-1]
    assert (hero.velocity, hero.floor_normal) == ((0, 0), (0, -1))
    assert len(landings) == 1 and landings[0][3].impulse > 0


@pytest.mark.parametrize("push", [1, 240, 5000])
@pytest.mark.parametrize("start", [0, -400])
def test_pressed_against_a_wall_it_flies_freely_and_never_climbs(shape, push, start):
    world = tiled(*["  #"] * 80, position=(0, -160))
    hero = world.spawn(Hero, shape=shape, position=(32 - shape.width / 2, 8), velocity=(0, start))
    top = feet(hero)
    x, y, on_floor, on_wall = run(hero, push, 80)
    time = np.arange(1, 81) / 60
    assert np.allclose(y - top, start * time + G * time**2 / 2, 0, 1e-6)
    assert np.ptp(x) < 1e-6 and on_wall.all() and not on_floor.any() and hero.wall_normal == (-1, 0)


def test_it_stays_down_in_a_corner_and_jumps_out_of_it_to_the_ceiling(shape):
    world = tiled("####", "   #", "   #", "   #", "   #", "####")
    hero = stand(world, 16, 80, shape)
    x, y, on_floor, on_wall = run(hero, 300, 60)
    assert x[-1] == pytest.approx(48 - shape.width / 2) and np.allclose(y, 80)
    assert on_floor.all() and on_wall[-1]
    hero.velocity = (300, -600)
    while not hero.on_ceiling:
        assert hero.velocity.y < 0
        run(hero, 300, 1)
    assert (feet(hero) - shape.height, hero.velocity.y) == pytest.approx((16, 0), abs=1e-6)


@pytest.mark.parametrize("speed", [20, 200, -200, 700])
def test_it_keeps_to_the_ground_over_a_hill(shape, speed):
    world = tiled("", "", "       /##\\", "      /####\\", "     /######\\", "#" * 18)
    hero = stand(world, 24 if speed > 0 else 264, 80, shape)
    x, y, on_floor, on_wall = run(hero, speed, 240 * 60 // abs(speed))
    assert on_floor.all() and not on_wall.any() and y.min() == pytest.approx(32)
    assert np.allclose(np.diff(x), speed / 60, 0, 1e-6) and y[-1] == pytest.approx(80)


@pytest.mark.parametrize("degrees", [20, 49, 52, 80])
def test_it_stands_on_a_slope_or_slides_down_it(shape, degrees):
    world = on_ground()
    top = ge.Vec2.from_angle(-degrees, 400)
    world.spawn(Block, shape=ge.Polygon([(0, 0), top, (top.x, 0)]))
    hero = stand(world, -30, 0, shape)
    _, y, *_ = run(hero, 120, 45)
    assert (y.min() < -15) if degrees < 50 else (y.min() > -1e-6 and hero.on_wall)
    hero.position = top / 2 - (0, 60)
    x, y, *_ = run(hero, 0, 120)
    assert hero.on_floor
    assert np.ptp(x) < 1e-6 if degrees < 50 else y[-1] == pytest.approx(0, abs=1e-6)


def test_jumping_at_steep_tiles_gains_no_height(shape):
    world = tiled("       /", "      /#", "     /##", "    /###", "   /####", "########")
    hero, highest = stand(world, 16, 80, shape, max_slope=30), 80
    for _ in range(400):
        hero.velocity = (240, -180 if hero.on_floor else hero.velocity.y)
        world.step()
        highest = min(feet(hero), highest)
    assert 80 - highest == pytest.approx(180**2 / (2 * G), abs=0.1)


def test_it_can_jump_out_of_a_steep_valley(shape):
    world = ge.World(gravity=(0, G))
    for side in (-1, 1):
        world.spawn(Block, shape=ge.Segment((0, 0), (40 * side, -150)))
    hero = world.spawn(Hero, shape=shape, position=(15, -200))
    _, y, on_floor, _ = run(hero, 0, 120)
    assert on_floor[60:].all() and np.ptp(y[60:]) < 1e-3 and hero.velocity.y == 0


@pytest.mark.parametrize("speed", [30, 300])
@pytest.mark.parametrize("rise", [3.9, 6])
def test_it_walks_up_and_down_only_low_steps(shape, speed, rise):
    world = on_ground()
    for i in range(1, 4):
        world.spawn(Block, shape=ge.Box(160 - 40 * i, 2 * rise * i), position=(100, 0))
    _, y, on_floor, _ = run(stand(world, 0, 0, shape), speed, 200 * 60 // speed)
    assert on_floor.all() and y.min() == pytest.approx(-3 * rise * (rise < 4), abs=1e-6)
    assert y[-1] == pytest.approx(0, abs=1e-6)


def test_it_falls_off_a_ledge_and_fits_a_gap_of_its_own_size():
    world = tiled("    ####", "", "########", "", "############")
    hero = stand(world, 16, 32, ge.Box(16, 16))
    x, y, on_floor, _ = run(hero, 120, 80)
    assert np.allclose(np.diff(x), 2) and y[-1] == pytest.approx(64) and (on_floor == 0).sum() > 10


@pytest.mark.parametrize("kind", ["tiles", "entity"])
def test_it_passes_a_one_way_platform_from_below_and_the_side_and_stands_on_it(shape, kind):
    world = tiled("", "", "", "", "", "#" * 20)
    if kind == "tiles":
        world.add_tiles(tiles("----", position=(64, 48)))
        world.add_tiles(tiles("--", position=(200, 66)))
    else:
        world.spawn(Block, shape=ge.Box(64, 4), position=(96, 50), one_way=True)
        world.spawn(Block, shape=ge.Box(32, 4), position=(216, 68), one_way=True)
    hero = stand(world, 280, 80, shape)
    x, y, *_ = run(hero, -120, 92)
    assert np.allclose(np.diff(x), -2) and np.allclose(y, 80)
    for jump, lands in ((-200, 80), (-300, 48)):
        hero.velocity = (0, jump)
        _, y, *_ = run(hero, 0, 60)
        assert (80 - y.min(), y[-1]) == pytest.approx((jump**2 / (2 * G), lands), abs=0.1)
    hero.drop_through = True
    run(hero, 0, 3)
    hero.drop_through = False
    assert run(hero, 0, 40)[1, -1] == pytest.approx(80)


@pytest.mark.parametrize("velocity", [(0, -90), (0, 900), (150, 0), (-400, -700)])
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("by_hand", [False, True])
def test_it_rides_a_platform_without_sliding_or_sticking(shape, velocity, one_way, by_hand):
    world = ge.World(gravity=(0, G))
    lift = world.spawn(Lift, position=(0, 5), one_way=one_way)
    hero = stand(world, 7, 0, shape)
    for tick in range(120):
        step = ge.Vec2(*velocity) * (1 if tick < 80 else -1)
        if by_hand:
            lift.position += step / 60
        else:
            lift.velocity = step
        hero.velocity = (-30 if 40 <= tick < 60 else 0, hero.velocity.y)
        world.step()
        walked = np.clip(tick - 39, 0, 20) / 2
        assert (hero.x - lift.x, feet(hero) - lift.y) == pytest.approx((7 - walked, -5), abs=1e-6)
        assert hero.on_floor
    hero.velocity = (0, -300)
    world.step(5)
    assert not hero.on_floor and feet(hero) < lift.y - 15


@pytest.mark.parametrize("one_way", [False, True])
def test_a_rising_platform_catches_it_and_a_turning_one_carries_it_round(shape, one_way):
    world = ge.World(gravity=(0, G))
    lift = world.spawn(Lift, position=(0, 200), velocity=(0, -300), one_way=one_way)
    hero = world.spawn(Hero, shape=shape, position=(25, 0))
    world.step(60)
    assert hero.on_floor and feet(hero) == pytest.approx(lift.y - 5)
    lift.velocity, lift.angular_velocity = (0, 0), -20
    assert run(hero, 0, 60)[2].all() and feet(hero) < lift.y - 12


def test_a_piston_pushes_it_but_not_through_a_wall(shape):
    world = on_ground()
    world.spawn(Block, shape=ge.Segment((100, -500), (100, 0)))
    world.spawn(Lift, shape=ge.Box(80, 80), position=(-60, -40), velocity=(120, 0))
    x, y, *_ = run(stand(world, 0, 0, shape), 0, 120)
    assert x[40] == pytest.approx(64 + shape.width / 2) and x.max() <= 100 - shape.width / 2 + 1e-6
    assert y.max() < 1e-6


def test_it_pushes_a_light_crate_but_not_a_heavy_one_or_one_against_a_wall(shape):
    world = on_ground()
    world.spawn(Block, shape=ge.Box(20, 200), position=(210, 0))
    light, heavy = world.spawn_many(Crate, 2, position=[(40, -10), (-40, -10)], density=[1, 50])
    hero = stand(world, 0, 0, shape)
    run(hero, -100, 90)
    assert heavy.x == pytest.approx(-40, abs=0.1) and hero.on_wall
    x, y, *_ = run(hero, 100, 240)
    assert np.diff(x[60:110]).min() > 85 / 60 and np.allclose(y, 0, atol=1e-6)
    assert (light.x, light.y, light.angle) == pytest.approx((190, -10, 0), abs=0.5)


def test_it_stands_on_crates_tips_a_seesaw_and_stops_what_falls_on_it():
    world = on_ground()
    crate = world.spawn(Crate, position=(-200, -10))
    plank = world.spawn(Crate, shape=ge.Box(160, 6), position=(0, -20))
    ge.physics.RevoluteJoint(None, plank, plank.position)
    hat = world.spawn(Crate, position=(200, -200))
    heroes = world.spawn_many(Hero, 3, position=[(-200, -60), (60, -60), (200, -12)])
    world.step(240)
    assert all(hero.on_floor for hero in heroes) and crate.asleep and plank.angle > 10
    assert (feet(heroes[0]), hat.y, heroes[2].x) == pytest.approx((-20, -34, 200), abs=0.1)


def test_top_down_it_slides_along_walls_and_stops_in_corners_and_at_others():
    world = tiled("#########", "#       #", "#       #", "#       #", "#########", gravity=(0, 0))
    hero = world.spawn(Hero, shape=ge.Circle(6), position=(30, 40))
    for tick in range(1, 90):
        hero.velocity = (120, -120)
        world.step()
        assert tuple(hero.position) == pytest.approx(
            (min(30 + 2 * tick, 122), max(40 - 2 * tick, 22)), abs=1e-3
        )
    assert hero.on_wall and not hero.on_floor and hero.velocity == (0, 0)
    other = world.spawn(Hero, position=(40, 28), velocity=(500, 0))
    hero.velocity = (-500, 0)
    world.step(30)
    assert hero.x - other.x == pytest.approx(12, abs=1e-3)


def test_it_gets_out_of_the_floor_keeps_in_bounds_and_walks_on_the_ceiling(shape):
    world = tiled("", "", "", "######", "######", bounds=(0, 0, 96, 200))
    hero = world.spawn(Hero, shape=shape, position=(32, 46))
    x, y, *_ = run(hero, 200, 60)
    assert np.allclose(y[1:], 48) and x[-1] == pytest.approx(96 - shape.width / 2)
    hero.gravity_scale = -1
    run(hero, -20, 60)
    assert (
        hero.on_floor and hero.floor_normal == (0, 1) and hero.y == pytest.approx(shape.height / 2)
    )


@pytest.mark.parametrize("seed", range(6))
def test_whatever_it_does_in_a_random_level_it_is_never_inside_anything(shape, seed):
    random = np.random.default_rng(seed)
    rows = ["".join(random.choice(list(" " * 16 + "###/\\_"), 20)) for _ in range(12)]
    rows[0] = rows[1] = ""
    world = tiled(*rows, bounds=(0, 0, 320, 192))
    heroes = world.spawn_many(Hero, 8, shape=shape, position=[(20 + 40 * i, 14) for i in range(8)])
    group, gone = world.all(Hero), 0
    for tick in range(400):
        if tick % 20 == 0:
            speeds = random.choice([-900, -240, -60, 0, 60, 240, 900], 8)
        group.velocity[:, 0] = speeds
        group.velocity[group.on_floor & (random.random(8) < 0.1), 1] = -330
        before = group.position.copy()
        world.step()
        gone += abs(group.position - before).sum()
        for second in (ge.Tile, Hero, ge.Wall):
            assert world.collisions(Hero, second).depth.max(initial=0) < 1e-3
    assert gone > 2000 and len(heroes) == 8


def test_only_a_character_can_have_its_kind_of_body():
    with pytest.raises(ValueError, match="must be one of"):
        ge.World().spawn(Crate, body="character")
