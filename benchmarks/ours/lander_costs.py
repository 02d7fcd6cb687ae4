"""Prints one measure of our landers: `fork`, `scale`, `memory`, or `wall COUNT START`."""

import json
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

import glengine as ge
from benchmarks.ours.landers import GROUND, HEIGHT, LIFETIME, PAD, Ground, Landers, make_world
from benchmarks.table import cpu_time, in_turns

MANY = 1024
SETTLING = 200  # steps, after which the episodes no longer end together
FALL = 60  # ticks, in which a lander stays in the air


def stepper(environments: Any, count: int) -> Callable[[], object]:
    """Each call takes a step with random actions."""
    choices = np.random.default_rng(0).integers(4, size=count + 5003)
    actions = (choices[first : first + count] for first in cycle(range(5003)))
    environments.reset(seed=0)
    for _ in range(SETTLING):
        environments.step(next(actions))
    return lambda: environments.step(next(actions))


def our_stepper(count: int, **options: Any) -> Callable[[], object]:
    return stepper(ge.gym.VectorEnv(Landers(count), 4, max_ticks=LIFETIME, **options), count)


def fork_times() -> dict[str, float]:
    """In milliseconds. A fork's includes freeing it."""
    world, outline = make_world(), GROUND.copy()
    outline[:11, 1] = [
        PAD + (HEIGHT - PAD) * each for each in (0.5, -0.3, 0.2, 0, 0, 0, 0, 0, 0.4, -0.5, 0)
    ]
    world.all(Ground)[0].shape = ge.Polygon(outline)
    world.step()

    def tick() -> float:
        forks = iter([each for each in [world.fork() for _ in range(100)] for _ in range(FALL)])
        return cpu_time(lambda: next(forks).step(), 100 * FALL)

    step, spare = our_stepper(1), world.fork()
    return in_turns(
        fork=lambda: cpu_time(world.fork, 3000),
        reuse=lambda: cpu_time(lambda: world.fork(reuse=spare), 3000),
        snapshot=lambda: cpu_time(lambda: ge.World().restore(world.snapshot()), 100),
        tick=tick,
        step=lambda: cpu_time(step, 1000),
    )


def step_times() -> dict[str, float]:
    few, many = our_stepper(MANY), our_stepper(10 * MANY)
    return in_turns(few=lambda: cpu_time(few, 200), many=lambda: cpu_time(many, 20))


def bytes_each() -> float:
    """By the growth of resident memory, once all the code has been loaded."""
    our_stepper(16)
    before, step = _resident(), our_stepper(10 * MANY)
    step()
    return (_resident() - before) / (10 * MANY)


def wall_rate(count: int, start: float) -> float:
    """Steps a second by the wall clock. Processes that run together are given the same `start`."""
    step, steps = our_stepper(count), 0
    time.sleep(max(start - time.time(), 0))
    began = time.perf_counter()
    while (taken := time.perf_counter() - began) < 1.5:
        step()
        steps += count
    return steps / taken


def _resident() -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmRSS:")[2].split()[0])


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    measures: dict[str, Callable[[], object]] = {
        "fork": fork_times,
        "scale": step_times,
        "memory": bytes_each,
        "wall": lambda: wall_rate(int(arguments[0]), float(arguments[1])),
    }
    print(json.dumps(measures[name]()))
