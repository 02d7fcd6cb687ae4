import numpy as np
import pytest
from support import subsystem

import glengine as ge
from glengine.physics import DistanceJoint, RevoluteJoint
from glengine.world.snapshots.snapshot import forget


class Floor(ge.Entity):
    body = "static"


class Ledge(ge.Entity):
    body = "static"


class Lift(ge.Entity):
    body, shape = "kinematic", ge.Box(40, 6)


class Junk(ge.Entity):
    body = "dynamic"


class Walker(ge.Character):
    shape = ge.Box(10, 16)


class Shot(ge.Entity):
    body, shape, lifetime = "dynamic", ge.Circle(2), 0.5


class Spark(Shot):
    pass


class Coin(ge.Entity):
    shape = ge.Circle(6)
    worth: int = 1
    friends: list


ELL = ge.Polygon([(0, 0), (20, 0), (20, 6), (6, 6), (6, 20), (0, 20)])
SHAPES = [ge.Circle(7), ge.Box(14, 10), ge.Capsule(20, 8), ELL]


def yard(seed):
    """Something of all that the solver and the characters do."""
    world, chance = ge.World(gravity=(0, 600), bounds=(0, -300, 200, 520)), ge.Random(seed)
    world.spawn(Floor, shape=ge.Box(400, 20), position=(100, 210))
    world.spawn(Ledge, shape=ge.Box(50, 8), position=(50, 150), angle=10)
    world.spawn(Lift, position=(160, 190))
    junk = [
        world.spawn(
            Junk, shape=chance.choice(SHAPES), position=(20 + n % 7 * 25, 100 - n // 7 * 30)
        )
        for n in range(chance.choice([4, 9, 21]))
    ]
    RevoluteJoint(junk[0], junk[1], junk[0].position, limits=(-40, 40), max_torque=1e6)
    DistanceJoint(junk[2], junk[3])
    world.spawn(Walker, position=(100, 190))
    return world


def stir(world, draw, tick):
    """`draw(low, high, size)` has a row for each copy. Each is wild or calm in its own way."""
    junk, walkers, lifts = map(world.all, (Junk, Walker, Lift))
    each = len(junk) // len(walkers)
    if tick == 0:
        mood = np.repeat(draw(0, 1, 3), each, 0)
        junk.position += draw(-14, 14, (each, 2)).reshape(-1, 2) * (mood[:, :1] > 0.5)
        junk.restitution = draw(0, 1, each).ravel() * (mood[:, 1] > 0.5)
        junk.velocity = draw(-900, 900, (each, 2)).reshape(-1, 2) * (mood[:, 2:] > 0.7)
        world.all(Ledge).position += draw(-20, 20, 2)
    if tick % 40 == 0 and tick < 130:
        walkers.velocity = draw(-80, 80, 2) * (1, 0)
        lifts.velocity = draw(-20, 5, 2) * (0, tick < 120)
    if tick == 400:
        world.all(Ledge).position += draw(-9, 9, 2).round() * (draw(0, 1, 1) > 0.5)


def state(world, count):
    parts = [
        getattr(world.all(cls), name).reshape(count, -1)
        for cls in (Junk, Walker)
        for name in ("position", "velocity", "angle", "angular_velocity")
    ]
    asleep = np.reshape([each.asleep for each in world.all(Junk)], (count, -1))
    return np.hstack([*parts, asleep])


def run(world, draw, count, ticks=450):
    states = []
    for tick in range(ticks):
        stir(world, draw, tick)
        world.step()
        if tick % 50 == 49:
            states.append(state(world, count))
    return np.stack(states, 1)


def copies_of(seed, seeds):
    world = yard(seed)
    return world, world.replicate(len(seeds), shared=Floor, spawns=[Shot, Spark], seed=seeds)


@pytest.mark.parametrize("seed", range(6))
def test_a_copy_gives_the_bits_of_a_plain_world(seed):
    world, copies = copies_of(seed, range(12))
    together = run(world, copies.uniform, 12)
    for number in range(12):
        chance = ge.Random(number)

        def draw(low, high, size, chance=chance):
            return low + (high - low) * chance.random(size)[None]

        assert np.array_equal(run(yard(seed), draw, 1)[0], together[number]), number
    assert len({each.tobytes() for each in together}) == 12


def test_threads_change_nothing():
    states = []
    for least in (10**9, 1):
        world, copies = copies_of(1, range(40))
        subsystem(world, "joints").get_solver().min_parallel_bodies = least
        states.append(run(world, copies.uniform, 40, 100))
    assert np.array_equal(*states)


@pytest.mark.parametrize("seed", range(3))
def test_a_reset_copy_starts_afresh_and_leaves_the_others_alone(seed):
    world, copies = copies_of(seed, range(6))
    run(world, copies.uniform, 6, 420)
    copies.joints[0].destroy()
    copies.joints[3].max_torque = 5
    copies.spawn(Shot, [1, 1, 4], position=(100, 0))
    world.all(Junk)[-1].destroy()
    copies.reset(seed=100)
    assert not world.all(Shot) and len(copies.joints) == 12 and not copies.tick.any()
    fresh, its_copies = copies_of(seed, range(100, 106))
    assert np.array_equal(run(world, copies.uniform, 6), run(fresh, its_copies.uniform, 6))
    for _ in range(20):
        copies.reset([0, 3])
        world.step(7)
        fresh.step(7)
    others = [1, 2, 4, 5]
    assert np.array_equal(state(world, 6)[others], state(fresh, 6)[others])
    assert copies.tick.tolist() == [7, 590, 590, 7, 590, 590]


def shooting(seeds, ticks=300):
    """Spawns, destroys and resets of its own give each copy other ids than it would have alone."""
    world, copies = copies_of(2, seeds)
    trace = [[] for _ in seeds]
    for _ in range(ticks):
        luck = copies.uniform(0, 1, 3)
        for cls, fires in ((Shot, luck[:, 0] < 0.1), (Spark, luck[:, 1] < 0.1)):
            velocity = copies.normal(0, 300, 2, which=fires)
            copies.spawn(cls, fires, position=(100, 120), velocity=velocity)
        world.step()
        world.all(Junk).destroy(world.collisions(Junk, Spark).first)
        copies.reset(luck[:, 2] < 0.01)
        for cls in (Junk, Shot):
            for copy, position in zip(
                copies.of(cls), world.all(cls).position.tolist(), strict=True
            ):
                trace[copy].append(position)
    return trace


def test_spawns_and_resets_in_one_copy_do_not_reach_another():
    together = shooting(range(8))
    for number in range(8):
        assert shooting([number])[0] == together[number], number


@pytest.mark.parametrize("is_stranger", [False, True])
def test_a_snapshot_holds_them(is_stranger):
    def go_on(world, copies):
        for _ in range(60):
            copies.reset(copies.uniform(0, 1) < 0.02)
            world.step()
        return world.checksum()

    world, copies = copies_of(1, range(5))
    run(world, copies.uniform, 5, 350)
    world.all(Ledge)[2].destroy()
    data = world.snapshot()
    future = go_on(world, copies)
    if is_stranger:
        data, (world, copies) = bytes(data), copies_of(0, [7])
        forget()
    world.restore(data)
    assert len(copies) == 5 and go_on(world, copies) == future


def test_queries_and_collisions_stay_in_their_copy():
    world = ge.World()
    world.spawn(Floor, shape=ge.Box(10, 100), position=(105, 0))
    world.spawn(Ledge, shape=ge.Box(10, 100), position=(55, 0))
    world.spawn(Coin, position=(0, 0))
    _copies, coins = world.replicate(300, shared=Floor), world.all(Coin)
    ahead = np.arange(300) / 2 + 1
    world.all(Ledge).position[:, 0] = ahead + 5
    seen = np.minimum(ahead, 100)
    assert world.cast_fans(coins, [0], 500)[:, 0] == pytest.approx(seen)
    assert world.cast_rays(coins, (500, 0)).distance == pytest.approx(seen)
    assert world.nearest_many(coins).distance == pytest.approx(seen)
    assert world.cast_ray((0, 0), (500, 0), ignore=coins[40]).distance == pytest.approx(21)
    near = np.flatnonzero(ahead < 6).tolist()
    found, pairs = world.in_shapes(ge.Circle(6), coins, Ledge), world.collisions(Coin, Ledge)
    assert [each.tolist() for each in (*found, pairs.first, pairs.second)] == [near] * 4
    assert len(world.collisions(ge.Entity, ge.Entity)) == len(near) + np.sum(abs(ahead - 100) < 10)
    assert len(world.at_point((0, 0))) == 300  # which is asked for no entity


def test_attributes_and_parents_refer_to_their_own_copy():
    world = ge.World()
    floor, first = world.spawn(Floor), world.spawn(Coin, worth=5, position=(1, 2))
    world.spawn(Coin, parent=first, local_position=(10, 0), friends=[first, floor, []])
    copies = world.replicate(3, shared=[Floor])
    for _ in range(2):
        first, second = world.all(Coin)[2], world.all(Coin)[3]
        assert (first.worth, second.parent, second.friends) == (5, first, [first, floor, []])
        assert (copies.of(second), copies.of(floor), second.position) == (1, -1, (11, 2))
        second.friends[2].append(1)
        copies.reset(1)
        assert not first.alive and floor.alive


def test_a_nan_names_its_copy_and_harms_no_other():
    (world, copies), (clean, _) = copies_of(0, range(4)), copies_of(0, range(4))
    world.all(Walker).velocity[2] = np.nan
    with pytest.raises(ValueError, match=r"Walker.velocity\[2\] must be finite.*copy 2"):
        world.step()
    copies.reset(2)
    for each in (world, clean):
        each.step(30)
    assert np.array_equal(state(world, 4), state(clean, 4))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w, c: yard(0).replicate(10**9), ValueError, "count must be from 1 to 1,048,576"),
        (lambda w, c: yard(0).replicate(0), ValueError, "count"),
        (lambda w, c: yard(0).replicate(2, shared=Junk), ValueError, "cannot be shared"),
        (lambda w, c: yard(0).replicate(2, seed=[1]), ValueError, "one integer, or 2"),
        (lambda w, c: w.replicate(2), ge.Error, "has its copies already"),
        (lambda w, c: c.reset([3]), ValueError, "no copy 3 among 3"),
        (lambda w, c: c.reset(-1), ValueError, "no copy -1"),
        (lambda w, c: c.reset([1, 1]), ValueError, "twice"),
        (lambda w, c: c.reset([True, False]), ValueError, "a bool for each of 3"),
        (lambda w, c: c.reset(seed=1.5), TypeError, "seed must be an integer"),
        (lambda w, c: c.spawn(Coin), ValueError, "list it in replicate's `spawns`"),
        (lambda w, c: c.uniform(0, 1, 10**9), ValueError, "at most"),
        (lambda w, c: c.of(yard(0).all(Junk)), ValueError, "of its world"),
        (lambda w, c: w.steer(Junk, speed=1, separation=5), ValueError, "let the copies"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(call, error, message):
    world, copies = copies_of(0, range(3))
    before = world.checksum()
    with pytest.raises(error, match=message):
        call(world, copies)
    assert world.checksum() == before


def test_directions_and_angles_of_arrays_are_those_of_vectors():
    angles = ge.Random(1).uniform(-1000, 1000, (5, 7))
    directions = ge.directions_of(angles)
    assert directions.reshape(-1, 2).tolist() == [list(ge.Vec2.from_angle(a)) for a in angles.flat]
    assert ge.angles_of(directions[::2]) == pytest.approx((angles[::2] + 180) % 360 - 180)
    assert ge.directions_of(90).tolist() == [0, 1] and ge.angles_of((0, 2)) == 90
    with pytest.raises(ValueError, match="last axis of 2"):
        ge.angles_of(5)


def test_joints_that_are_not_exact_stretch_more_and_a_snapshot_keeps_that():
    def stretch(is_exact):
        world, other = ge.World(gravity=(0, 900)), ge.World()
        world.exact_joints, last = is_exact, None
        for n in range(1, 9):
            link = world.spawn(Junk, shape=ge.Circle(3), position=(0, 10 * n), density=n**3)
            RevoluteJoint(last, last := link, (0, 10 * n - 5))
        other.restore(bytes(world.snapshot()))
        other.step(60)
        assert other.exact_joints is is_exact
        return other.all(Junk)[-1].y - 80

    assert stretch(False) > 2 * stretch(True) > 0


def four_copies():
    world = ge.World()
    world.spawn(Coin)
    copies = world.replicate(4)
    world.step(3)
    return copies


@pytest.mark.parametrize(
    ("which", "ticks"),
    [
        (slice(None), [0, 0, 0, 0]),
        (slice(None, None, -2), [3, 0, 3, 0]),
        (slice(9, None), [3, 3, 3, 3]),
        (np.where([True, False, False, True]), [0, 3, 3, 0]),
        (np.where([False] * 4), [3, 3, 3, 3]),
        ((2,), [3, 3, 0, 3]),
    ],
)
def test_a_slice_or_the_result_of_where_picks_copies(which, ticks):
    copies = four_copies()
    copies.reset(which)
    assert copies.tick.tolist() == ticks


def test_a_mask_of_numbers_gets_a_hint():
    with pytest.raises(ValueError, match="a mask must be bools"):
        four_copies().reset([1, 0, 0, 1])
    with pytest.raises(ValueError, match=r"listed twice$"):
        four_copies().reset([3, 3])


def test_bounds_that_do_not_fit_name_the_size_and_draw_nothing():
    copies = four_copies()
    with pytest.raises(ValueError, match=r"low has the shape \(2,\).*size=\(2,\)"):
        copies.uniform((0, 0), (1, 100))
    with pytest.raises(ValueError, match="deviation has the shape"):
        copies.normal(0, np.ones((4, 1)))
    assert (copies.uniform((0, 0), (1, 100), 2) == four_copies().uniform(0, (1, 100), 2)).all()
    assert copies.uniform(np.zeros((4, 1)), 1, 3).shape == (4, 3)


def test_the_ticks_of_copies_are_read_only():
    with pytest.raises(ValueError, match="read-only"):
        four_copies().tick[0] = 5
