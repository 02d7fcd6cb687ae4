"""Python cannot crash the core."""

import contextlib
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import flat

import glengine as ge


class Ball(ge.Entity):
    shape = ge.Circle(5)
    body = "dynamic"
    heat: float


@pytest.mark.parametrize("name", ["position", "velocity", "angle", "density", "lifetime", "heat"])
@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_a_bad_number_in_a_column_stops_the_tick_before_it_starts(name, bad):
    world = ge.World()
    world.spawn_many(Ball, 3, velocity=(60, 0))
    column = getattr(world.all(Ball), name)
    good, before = column.copy(), world.checksum()
    column[1] = bad
    for call in (world.step, lambda: world.collisions(Ball, Ball)):
        with pytest.raises(ValueError, match=rf"Ball.{name}\[1\] must be finite"):
            call()
    column[:] = good
    assert world.checksum() == before
    world.step()


def test_a_value_that_destroys_its_entity_while_it_is_read():
    world = ge.World()
    ball = world.spawn(Ball)

    class Treacherous:
        def __float__(self):
            ball.destroy()
            world.spawn_many(Ball, 10_000)
            return 1.0

    with pytest.raises(ge.StaleEntityError):
        ball.heat = Treacherous()
    assert not world.all(Ball).heat.any()


def test_an_exception_in_a_callback_keeps_its_traceback_and_the_world():
    class Faulty(ge.Entity):
        def update(self, dt):
            self.world.step()

        def on_destroy(self):
            raise KeyError("mine")

    world = ge.World()
    faulty = world.spawn(Faulty)
    with pytest.raises(ge.Error, match="inside its own tick") as caught:
        world.step()
    assert "update" in [frame.name for frame in traceback.extract_tb(caught.tb)]
    with pytest.raises(KeyError, match="mine"):
        faulty.destroy()
    world.step()
    assert world.tick == 1 and not faulty.alive


def test_a_second_thread_is_refused_during_a_step_and_welcome_after():
    world = ge.World()
    ball = world.spawn(Ball)
    timer, tween = world.after(9, print), world.tween(ball, 9, alpha=0)
    tiles = ge.TileLayer("t", ge.Tileset(flat(8, 8), (8, 8)), [[0]])
    calls = [
        world.step,
        world.checksum,
        lambda: world.spawn(Ball),
        lambda: world.spawn_many(Ball, 2),
        lambda: world.collisions(Ball, Ball),
        lambda: world.all(Ball).angle,
        lambda: setattr(ball, "x", 1),
        lambda: setattr(world, "gravity", (0, 1)),
        lambda: setattr(world, "bounds", (0, 0, 99, 99)),
        lambda: setattr(world, "sleep", False),
        lambda: setattr(world, "substeps", 2),
        lambda: setattr(world, "time_scale", 2),
        world.random.random,
        lambda: world.random.uniform(0, 1, 3),
        lambda: world.after(1, print),
        lambda: world.every(1, print),
        timer.cancel,
        lambda: world.tween(ball, 1, angle=1),
        tween.cancel,
        lambda: world.steer(Ball, speed=1, seek=(0, 0)),
        lambda: world.stop_steering(Ball),
        lambda: world.add_tiles(tiles),
        lambda: world.remove_tiles(tiles),
        lambda: world.events.subscribe(ge.Event, print, owner=ball),
        lambda: world.events.post(ge.Event()),
        lambda: ge.physics.DistanceJoint(ball, None, None, (9, 9)),
        world.snapshot,
        ball.destroy,
    ]
    with ThreadPoolExecutor(1) as pool:
        errors = []

        class Meddler(ge.Entity):
            def update(self, dt):
                errors.extend(pool.submit(call).exception() for call in calls)
                self.destroy()

        world.spawn(Meddler)
        world.step()
        assert ["another thread" in str(error) for error in errors] == [True] * len(calls)
        assert [pool.submit(call).exception() for call in calls] == [None] * len(calls)


def test_a_thread_that_scribbles_during_steps():
    world = ge.World(bounds=(0, 0, 500, 500), gravity=(0, 99))
    world.add_tiles(
        ge.TileLayer("t", ge.Tileset(flat(8, 8), (8, 8)), np.eye(60, dtype=int), solid=True)
    )
    places = world.random.uniform(0, 500, (2000, 2))
    world.spawn_many(Ball, 2000, position=places)
    column, done = world.all(Ball).position[:], threading.Event()

    def scribble():
        while not done.is_set():
            for bad in (np.nan, np.inf, -1e300):
                column[::7] = bad
                column[:] = places

    thread = threading.Thread(target=scribble)
    thread.start()
    try:
        while world.tick < 30:
            with contextlib.suppress(ValueError):
                world.all(Ball).velocity = (0, 0)
                world.step()
    finally:
        done.set()
        thread.join()
    assert len(world.all(Ball)) == 2000


@pytest.mark.parametrize("seed", range(10))
def test_anything_goes_inside_callbacks(seed):
    world = ge.World(seed=seed, bounds=(0, 0, 80, 80))
    random, alive = world.random, set()

    def meddle():
        everyone, action = world.all(ge.Entity), random.randint(0, 30)
        if action < 3 and len(alive) < 60:
            world.spawn_many(
                random.choice((Wild, Wilder)), 3, position=random.uniform(0, 80, (3, 2))
            )
        elif action == 3 and everyone:
            random.choice(everyone).destroy()
        elif action == 4:
            everyone.velocity[:] = random.direction(len(everyone)) * 99
        elif action == 5:
            assert all(
                a in alive and b in alive
                for a, b in world.collisions(Wild, Wilder)
                if a.ready and b.ready
            )

    class Wild(Ball):
        lifetime = 0.5
        ready: bool

        def on_spawn(self):
            alive.add(self)
            self.ready = True

        def update(self, dt):
            meddle()

        def on_destroy(self):
            meddle()
            alive.remove(self)

    class Wilder(Wild):
        shape = ge.Box(9, 4)

    world.listen(ge.on_collision(Wild, Wild)(lambda *_: meddle()))
    for _ in range(100):
        world.spawn(Wild)
        world.step()
        assert set(world.all(Wild)) == alive and len(world.all(Wild)) == len(alive)
