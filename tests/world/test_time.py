"""Timers, tweens and the time scale."""

import math

import numpy as np
import pytest
from bodies import Crate, G, on_ground, pyramid, trail
from support import subsystem

import glengine as ge
from glengine._ext.core.easing import EASINGS


class Dot(ge.Entity):
    coins: int
    heat: float
    label = 0.0

    def ring(self, log):
        log.append(self)


class Spark(Dot):
    pass


@pytest.mark.parametrize("seed", range(5))
def test_timers_fire_in_their_tick_and_in_order(seed):
    random, world, log, expected = np.random.default_rng(seed), ge.World(), [], []
    for number in range(500):
        ticks = int(random.integers(1, 200))
        timer = world.after(ticks / 60, lambda n: log.append((world.tick, n)), number)
        if number % 3:
            expected.append((ticks, number))
        else:
            timer.cancel()
    world.step(200)
    assert log == sorted(expected)


def test_every_does_not_drift_and_can_be_cancelled_from_inside():
    world, calls, quick = ge.World(), [], []
    timer = world.every(0.07, lambda: calls.append(world.time))
    world.every(0.001, quick.append, None, times=40)
    own = world.every(0.1, lambda: own.cancel())
    world.step(2)
    assert len(quick) == 33 and timer.remaining == pytest.approx(0.07 - 2 / 60)
    world.step(41_998)
    assert len(calls) == 10_000 and len(quick) == 40 and timer.active and not own.active


def test_a_timer_ends_with_its_owner_and_one_that_renews_itself_cannot_hang_a_tick():
    world, log = ge.World(), []
    kept, gone = world.spawn_many(Dot, 2)
    timers = [world.after(1, dot.ring, log) for dot in (kept, gone)]
    world.every(0.5, log.append, "owned", owner=gone)
    gone.destroy()

    def again():
        log.append(world.tick)
        world.after(0, again)

    world.after(0, again)
    assert [timer.active for timer in timers] == [True, False]
    world.step(60)
    assert log == [*range(1, 61), kept]


def test_a_timer_that_raises_loses_no_others_and_cancelled_ones_do_not_pile_up():
    world, log = ge.World(), []
    world.after(0, lambda: 1 / 0)
    world.after(0, log.append, 1)
    with pytest.raises(ZeroDivisionError):
        world.step()
    for _ in range(10_000):
        world.after(999, print).cancel()
    world.step()
    assert log == [1] and len(world._simulation.timers) < 200


def bounce(t):
    for edge, centre, floor in (
        (1, 0, 0),
        (2, 1.5, 0.75),
        (2.5, 2.25, 0.9375),
        (9, 2.625, 63 / 64),
    ):
        if t < edge / 2.75:
            return 7.5625 * (t - centre / 2.75) ** 2 + floor


WAYS_IN = {
    "quad": lambda t: t**2,
    "cubic": lambda t: t**3,
    "quart": lambda t: t**4,
    "quint": lambda t: t**5,
    "sine": lambda t: 1 - math.cos(t * math.pi / 2),
    "expo": lambda t: 2 ** (10 * t - 10),
    "circ": lambda t: 1 - math.sqrt(1 - t * t),
    "back": lambda t: 2.70158 * t**3 - 1.70158 * t**2,
    "elastic": lambda t: -(2 ** (10 * t - 10)) * math.sin((10 * t - 10.75) * 2 * math.pi / 3),
    "bounce": lambda t: 1 - bounce(1 - t),
}


@pytest.mark.parametrize("name", EASINGS[1:])
def test_easings_are_the_usual_curves(name):
    family, way = name.split("_", 1)
    f = WAYS_IN[family]
    curve = {
        "in": f,
        "out": lambda t: 1 - f(1 - t),
        "in_out": lambda t: f(2 * t) / 2 if t < 0.5 else 1 - f(2 - 2 * t) / 2,
    }[way]
    world = ge.World()
    dot = world.spawn(Dot, heat=10)
    world.tween(dot, 1, heat=11, label=1, ease=name)
    seen = trail(world, 60, lambda: (dot.heat - 10, dot.label, ge.ease(name, world.time)))
    assert np.allclose(seen.T, [curve(i / 60) for i in range(1, 61)], atol=1.1e-3)
    assert (seen[-1] == 1).all() and ge.ease(name, -1) == 0


def test_numbers_vectors_and_colours_on_entities_and_other_things():
    world, layer = ge.World(), ge.Layer("a")
    dot = world.spawn(Dot, color=(0, 100, 200), position=(0, 7), shape=ge.Box(2, 1))
    layer.tint = "black"
    world.tween(dot, 1, x=40, scale=3, color=(100, 0, 0, 55), coins=7, mass=6, velocity=(0, 0))
    world.tween(layer, 1, opacity=0, position=(8, 4), tint="#c80000")
    world.step(15)
    assert (dot.position, dot.scale, dot.color) == ((10, 7), (1.5, 1.5), (25, 75, 150, 205))
    assert (dot.coins, dot.mass) == (2, 3)
    assert (layer.opacity, layer.position, layer.tint) == (0.75, (2, 1), (50, 0, 0, 255))
    world.step(99)
    assert (dot.x, dot.color, dot.coins, layer.opacity) == (40, (100, 0, 0, 55), 7, 0)
    assert len(subsystem(world, "tweens").tracks) == 0


def test_a_group_tweens_each_to_its_own_end_while_some_come_and_go():
    world = ge.World()
    dots = [*world.spawn_many(Dot, 300), *world.spawn_many(Spark, 300)]
    ends = np.arange(1200.0).reshape(-1, 2)
    world.tween(world.all(Dot), 1, position=ends)
    world.tween([dots[1], dots[-1]], 1, heat=[4, 8], restitution=1, ease="back_out")
    for tick in range(1, 61):
        dots[tick * 7].destroy()
        late = world.spawn(Dot)
        world.all(ge.Entity).position  # noqa: B018 (which moves the columns)
        world.step()
        assert all(
            np.allclose(d.position, e * tick / 60)
            for d, e in zip(dots[::13], ends[::13], strict=True)
            if d.alive
        )
        assert late.position == (0, 0) and dots[1].restitution <= 1
    assert (dots[1].heat, dots[-1].heat) == (4, 8)


def test_steps_in_sequence_and_together_lose_no_time():
    world, log = ge.World(), []
    a, b = world.spawn_many(Dot, 2)
    tween = (
        world.tween(a, 0.11, x=11)
        .also(b, 0.21, y=21, on_end=lambda: log.append(world.tick))
        .then(a, 0.001, x=100)
        .then(a, 1, x=200, delay=0.039)
    )
    world.step(6)
    assert (a.x, b.y) == pytest.approx((10, 10))
    world.step(39)
    assert a.x == pytest.approx(150) and log == [13] and tween.active
    world.step(30)
    assert a.x == 200 and not tween.active
    tween.then(b, 1, y=81)
    world.step(30)
    assert b.y == pytest.approx(51)


def test_a_tween_that_a_collision_starts_is_finished_before_its_end_is_told():
    world, log = ge.World(), []
    world.spawn_many(Dot, 2, shape=ge.Circle(1))

    @ge.on_collision(Dot, Dot)
    def hit(a, b, contact):
        world.tween(a, 1 / 60, heat=5, on_end=lambda: log.append((world.tick, a.heat)))

    world.listen(hit)
    world.step(5)
    assert log == [(2, 5)]


def test_repeats_cancelling_and_the_newest_winning():
    world = ge.World(tick_rate=4)
    a, b, c, d = world.spawn_many(Dot, 4)
    world.tween(a, 0.5, x=2, times=2)
    forever = world.tween(b, 0.5, x=2, times=math.inf, yoyo=True, label=2)
    world.tween(c, 0.5, x=2, times=2, yoyo=True)
    world.tween(d, 9, x=36)
    world.tween(d, 9, x=-36, delay=0.5)
    seen = trail(world, 5, lambda: (a.x, b.x, b.label, c.x)).T
    assert seen.tolist() == [[1, 2, 1, 2, 2], [1, 2, 1, 0, 1], [1, 2, 1, 0, 1], [1, 2, 1, 0, 0]]
    assert d.x < 0
    forever.cancel()
    world.tween(a, 1, x=9, on_end=pytest.fail).then(a, 1, y=9).cancel()
    world.tween(c, 1, x=9, label=9, on_end=pytest.fail)
    c.destroy()
    world.step(21)
    assert (b.x, b.label, a.position) == (1, 1, (2, 0))


def test_bad_tweens_and_timers_are_refused():
    world = ge.World()
    dot, gone = world.spawn_many(Dot, 2)
    gone.destroy()
    for call, error, message in [
        (lambda: world.tween(dot, 1, alpah=0), AttributeError, "did you mean 'alpha'"),
        (lambda: world.tween(dot, 1, x=1, ease="quadout"), ValueError, "did you mean 'quad_out'"),
        (lambda: world.tween(dot, 1, visible=False), TypeError, "cannot be tweened"),
        (lambda: world.tween(dot, 1, x=5, friction=-1), ValueError, "friction must be at least"),
        (lambda: world.tween(dot, 1, x=math.nan), ValueError, "x must be finite"),
        (lambda: world.tween(dot, -1, x=1), ValueError, "seconds"),
        (lambda: world.tween(dot, 0, x=1, times=math.inf), ValueError, "seconds"),
        (lambda: world.tween(gone, 1, x=1), ge.StaleEntityError, "destroyed Dot"),
        (lambda: ge.World().tween(dot, 1, x=1), ValueError, "its own entities"),
        (lambda: world.every(0, print), ValueError, "at least 0.0001"),
        (lambda: world.after(1, "ring"), TypeError, "a function"),
        (lambda: setattr(world, "time_scale", -1), ValueError, "time_scale"),
    ]:
        with pytest.raises(error, match=message):
            call()
    world.step(99)
    assert dot.x == 0


def test_the_time_scale_slows_everything_alike_and_at_zero_stops_it():
    world, log = ge.World(gravity=(0, G)), []
    stone, dot = world.spawn(Crate), world.spawn(Dot, velocity=(60, 0), lifetime=2)
    world.tween(dot, 1, y=60)
    world.after(0.5, lambda: log.append(world.tick))
    for scale, ticks in ((0.25, 60), (0, 100), (3, 10)):
        world.time_scale = scale
        world.step(ticks)
    assert (world.time, *dot.position, dot.lifetime) == pytest.approx((0.75, 45, 45, 1.25))
    assert stone.y == pytest.approx(G * 0.75**2 / 2) and log == [165]


def test_a_stack_does_not_jump_when_time_slows():
    world = on_ground(sleep=False)
    top = pyramid(world, 10)[-1]
    world.step(200)
    for scale in (0.05, 1, 2.6):
        world.time_scale = scale
        assert abs(trail(world, 30, lambda: top.velocity.y)).max() < 2


def test_a_covered_scenes_timers_and_tweens_wait(stage):
    app, log = stage(), []
    world = app.scene.world
    dot = world.spawn(Dot)
    world.tween(dot, 1, x=60, on_end=lambda: log.append("end"))
    app.step(30)
    app.push(ge.Scene)
    app.step(300)
    assert (dot.x, log) == (30, [])
    app.pop()
    app.step(30)
    assert (dot.x, log) == (60, ["end"])


def test_the_checksum_sees_timers_and_tweens():
    sums = set()
    for start in (
        lambda world, dot: None,
        lambda world, dot: world.after(1, print),
        lambda world, dot: world.after(2, print),
        lambda world, dot: world.tween(dot, 1, x=1, delay=1),
        lambda world, dot: world.tween(dot, 1, x=0),
        lambda world, dot: world.tween(dot, 1, label=0),
    ):
        world = ge.World()
        start(world, world.spawn(Dot))
        world.step()
        sums.add(world.checksum())
    assert len(sums) == 6


@pytest.mark.parametrize("seed", range(6))
def test_timers_are_called_in_the_order_that_a_sorted_list_gives(seed):
    """With callbacks that add and cancel others, enough of them to make the queue prune itself."""

    def play(add, cancel, step):
        random, log, timers = np.random.default_rng(seed), [], []

        def start():
            number, delay = len(timers), int(random.integers(0, 40)) / 128
            timers.append(add(delay, int(random.integers(1, 4)) if delay else 1, call, number))

        def call(number):
            log.append(number)
            for _ in range(
                random.choice([0, 1, 90], p=[0.75, 0.245, 0.005]) * (len(timers) < 2000)
            ):
                start()
            cancel(timers[random.integers(len(timers))])

        for _ in range(60):
            start(), start(), start(), step(), log.append("tick")
        return log

    now, waiting = [0.0], []

    def add_slowly(delay, times, call, number):
        waiting.append(timer := [now[0] + delay, number, delay, times, call])
        return timer

    def step_slowly():
        now[0] += 1 / 64
        older = list(waiting)
        while due := [each for each in older if each[3] and each[0] <= now[0]]:
            timer = min(due)
            timer[0], timer[3] = timer[0] + timer[2], timer[3] - 1
            timer[4](timer[1])

    def add(delay, times, call, number):
        if times == 1:
            return world.after(delay, call, number)
        return world.every(delay, call, number, times=times)

    world = ge.World(tick_rate=64)
    expected = play(add_slowly, lambda timer: timer.__setitem__(3, 0), step_slowly)
    assert play(add, ge.Timer.cancel, world.step) == expected and len(expected) > 200
