"""The number of threads changes no bit."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from bodies import Ball, Crate, busy_world
from outlines import random_shape
from support import python, subsystem

import glengine as ge
from glengine._ext.core import task_pool


@pytest.fixture(autouse=True)
def allowed():
    before = task_pool.allow(2)
    yield
    task_pool.allow(before)


def pile():
    """Enough for every loop to be shared, with ghosts and bodies of their own builds."""
    random, world = np.random.default_rng(1), ge.World(gravity=(0, 900), bounds=(0, 0, 2100, 700))
    places = np.mgrid[15:2090:20.5, 200:690:20.2].reshape(2, -1).T
    places += random.uniform(-0.3, 0.3, places.shape)
    boxes, balls = places[::2], places[1::2]
    world.spawn_many(Crate, len(boxes), position=boxes, sensor=np.arange(len(boxes)) % 50 == 0)
    world.spawn_many(Ball, len(balls), position=balls, restitution=random.random(len(balls)) ** 4)
    world.listen(ge.on_collision(Ball, Crate)(lambda *_: None))
    return world


def gas():
    world = ge.World(bounds=(0, 0, 1500, 1500), seed=2)
    places = np.mgrid[15:1490:28, 15:1490:28].reshape(2, -1).T
    speeds = world.random.direction(len(places)) * 300
    world.spawn_many(Ball, len(places), position=places, velocity=speeds, restitution=1, friction=0)
    return world


def one_spot():
    """More contacts than a tick takes."""
    random, world = np.random.default_rng(4), ge.World()
    shapes = [random_shape(random, 15) for _ in range(600)]
    world.spawn_many(Ball, 600, position=random.uniform(0, 2, (600, 2)), shape=shapes)
    return world


def history(make, crowd, ticks):
    world = make()
    subsystem(world, "joints").get_solver().min_parallel_bodies = crowd
    return [world.step(ticks) or world.checksum() for _ in range(5)]


@pytest.mark.parametrize(("make", "ticks"), [(busy_world, 80), (pile, 8), (gas, 8), (one_spot, 1)])
def test_any_number_of_threads_agrees_with_one(make, ticks):
    histories = []
    for threads in (1, 2, 3, 4, 7):
        task_pool.allow(threads)
        histories.append(history(make, 0, ticks))
    assert histories == histories[:1] * 5 and len(set(histories[0])) == 5
    assert [thread.name for thread in threading.enumerate()].count("glengine physics") >= 6


def test_workers_sleep_between_ticks():
    task_pool.allow(4)
    history(gas, 0, 1)
    deadline = time.monotonic() + 60
    while len(set(counts := task_pool.sleeping())) > 1 and time.monotonic() < deadline:
        time.sleep(0.001)
    assert counts[0] == counts[1] >= 3


def test_worlds_on_several_threads_take_turns_with_the_pool():
    task_pool.allow(3)
    with ThreadPoolExecutor(3) as pool:
        histories = list(pool.map(history, [pile] * 3, [0] * 3, [3] * 3))
    assert histories == [history(pile, 10**9, 3)] * 3


PROGRAM = """
import os, threading, warnings, numpy as np, glengine as ge
class Ball(ge.Entity):
    shape, body = ge.Circle(5), "dynamic"
world = ge.World(gravity=(0, 900), bounds=(0, 0, 600, 600))
world.spawn_many(Ball, 2500, position=np.mgrid[50:550:10, 90:590:10].reshape(2, -1).T)
world.step(3)
print(threading.active_count(), flush=True)
warnings.simplefilter("ignore")
child = os.fork()
world.step(10)
os.write(1, b"%d " % world.checksum())
if child:
    assert os.wait()[1] == 0
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_child_goes_on_and_it_can_be_switched_off():
    threads, *sums = python("-c", PROGRAM, unset=["GLENGINE_THREADS"]).stdout.split()
    assert int(threads) == min(task_pool.cores, 2)
    assert python("-c", PROGRAM, GLENGINE_THREADS="1").stdout.split() == ["1", sums[1], sums[0]]
    assert sums[0] == sums[1]


COPIES = """
import threading, glengine as ge
class Ball(ge.Entity):
    shape, body = ge.Circle(5), "dynamic"
world = ge.World(gravity=(0, 900), bounds=(0, 0, 600, 600))
world.spawn(Ball, position=(300, 560))
world.replicate(2500)
for ticks in (5, 25):
    world.step(ticks)
    print(threading.active_count())
"""


def test_copies_get_a_second_thread_only_once_they_have_contacts():
    assert python("-c", COPIES, GLENGINE_THREADS="2").stdout.split() == ["1", "2"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_setting_that_is_no_number_warns():
    run = python("-c", PROGRAM, GLENGINE_THREADS="many")
    assert "GLENGINE_THREADS is ignored" in run.stderr
