"""Rigid-body scenes, in metres with y up. Each engine runs at 60 Hz with sleep off."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from benchmarks.scenes.penetration import deepest_overlap

DT = 1 / 60
SCALE = 20.0  # pixels to the metre, at which pymunk's default slop of 0.1 px equals Box2D's 5 mm
Results = dict[str, float]
Clock = Callable[[], float]


@dataclass(frozen=True)
class Body:
    x: float
    y: float
    size: float | tuple[float, float]  # a circle's radius, or a box's width and height
    velocity: tuple[float, float] = (0, 0)
    friction: float = 0.6
    bounce: float = 0.0
    density: float = 1.0
    static: bool = False
    bullet: bool = False  # asks for continuous collision detection, where that is optional


class Engine(Protocol):
    def set_gravity(self, down: float) -> None: ...
    def add(self, body: Body) -> None: ...
    def step(self) -> None: ...

    def state(self) -> NDArray[np.float64]:
        """A row of x, y, vx, vy and the angle in radians for each dynamic body."""


def simulate(engine: Engine, steps: int, clock: Clock) -> Results:
    times = []
    for _ in range(steps):
        start = clock()
        engine.step()
        times.append((clock() - start) * 1e3)
    return {"ms_step": float(np.mean(times)), "ms_step_last100": float(np.mean(times[-100:]))}


def add_bin(
    engine: Engine, width: float, height: float, *, lid: bool, friction: float, bounce: float
) -> None:
    """Static walls, 2 thick, around the rectangle from the origin to (width, height)."""
    wall = partial(Body, static=True, friction=friction, bounce=bounce)
    for y in (-1, height + 1)[: 1 + lid]:
        engine.add(wall(width / 2, y, (width + 4, 2)))
    for x in (-1, width + 1):
        engine.add(wall(x, height / 2, (2, height + 4)))


def gas(engine: Engine, count: int, clock: Clock) -> Results:
    """Elastic balls at 10 m/s, which start on a lattice in a square that is 30% full."""
    side, columns = math.sqrt(count * math.pi * 0.25 / 0.30), math.ceil(math.sqrt(count))
    index, angle = np.arange(count), np.random.default_rng(1).uniform(0, 2 * math.pi, count)
    places = (np.stack([index % columns, index // columns], axis=1) + 0.5) * side / columns
    start = np.column_stack([places, 10 * np.cos(angle), 10 * np.sin(angle)])
    add_bin(engine, side, side, lid=True, friction=0, bounce=1)
    for x, y, vx, vy in start.tolist():
        engine.add(Body(x, y, 0.5, (vx, vy), friction=0, bounce=1))
    times, end = simulate(engine, 600, clock), engine.state()
    return times | {
        "energy_drift_pct": 100 * float((end[:, 2:4] ** 2).sum() / (start[:, 2:] ** 2).sum() - 1),
        "escaped": int((~((end[:, :2] >= 0) & (end[:, :2] <= side)).all(axis=1)).sum()),
    }


def pyramid(engine: Engine, base: int, clock: Clock) -> Results:
    """Touching boxes of side 1, with that many in the bottom row."""
    engine.set_gravity(10)
    engine.add(Body(base / 2, -1, (4.0 * base, 2), static=True))
    for row in range(base):
        for column in range(base - row):
            engine.add(Body(0.5 + column + row / 2, 0.5 + row, (1, 1)))
    start, times = engine.state(), simulate(engine, 600, clock)
    across, up = (engine.state() - start)[-1, :2].tolist()
    return times | {"top_dx": across, "top_dy": up}


def pile(engine: Engine, count: int, clock: Clock) -> Results:
    """Circles and boxes in turn, dropped from 100 columns into a bin."""
    engine.set_gravity(10)
    add_bin(engine, 122, 20 + count / 50, lid=False, friction=0.6, bounce=0)
    index = np.arange(count)
    is_box = (index + index // 100) % 2 == 1
    jitter = np.random.default_rng(1).uniform(-0.05, 0.05, count).tolist()
    for i in range(count):
        x, y = 1.6 + i % 100 * 1.2 + jitter[i], 1 + i // 100 * 1.2
        engine.add(Body(x, y, (1, 1) if is_box[i] else 0.5))
    times, end = simulate(engine, 600, clock), engine.state()
    return times | {
        "worst_overlap": deepest_overlap(end, is_box),
        "escaped": int(((end[:, 1] < 0) | (end[:, 0] < 0) | (end[:, 0] > 122)).sum()),
    }


def bullets(engine: Engine, count: int, clock: Clock, *, static: bool, flagged: bool) -> Results:
    """Small circles at 50 to 110 m/s, each in its own lane, against a wall that is 0.1 thick."""
    random = np.random.default_rng(1)
    for i in range(count):
        x, speed = random.uniform(-10, -8), random.uniform(50, 110)
        engine.add(Body(x, 0.3 * i, 0.05, (speed, 0), friction=0, bullet=flagged))
    size = (0.1, 0.3 * count + 2)
    engine.add(Body(0, 0.15 * count, size, friction=0, density=1e4, static=static))
    times = simulate(engine, 30, clock)
    return times | {"tunnelled": int((engine.state()[:count, 0] > 0.1).sum())}


def handful(engine: Engine, count: int, clock: Clock) -> Results:
    """A few boxes that rest side by side on a floor, to show the fixed cost of a step."""
    engine.set_gravity(10)
    engine.add(Body(count, -1, (4.0 * count, 2), static=True))
    for i in range(count):
        engine.add(Body(2 * i, 0.5, (1, 1)))
    start = clock()
    for _ in range(20_000):  # reading the clock for each would take as long as the step
        engine.step()
    return {"ms_step": (clock() - start) / 20}


SCENES: dict[str, Callable[[Engine, int, Clock], Results]] = {
    "gas": gas,
    "pyramid": pyramid,
    "pile": pile,
    "bullets": partial(bullets, static=True, flagged=False),
    "bullets-dynamic": partial(bullets, static=False, flagged=False),
    "bullets-flagged": partial(bullets, static=False, flagged=True),
    "handful": handful,
}


def run(engine: Engine, scene: str, count: int, clock: Clock = time.process_time) -> Results:
    return SCENES[scene](engine, count, clock)
