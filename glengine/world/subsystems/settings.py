"""A world's clock, its settings and its random number generator."""

import math
from typing import NamedTuple

from glengine._core.kinds import expect, expect_number
from glengine._core.validation import whole_number
from glengine._ext.core.rng import Random, get_state, set_state
from glengine._ext.rect import Rect, as_rect
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.geometry.types import RectLike, VecLike
from glengine.world.clock import check_tick_rate, check_time_scale
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Document, Subsystem, Values

SUBSTEP_RATE = 240  # a second, at least, by default
LONGEST_TICK = 101  # seconds, at the lowest tick rate and the highest time scale


class Stored(NamedTuple):
    tick_rate: float
    tick: int
    now: float
    tweened: float
    time_scale: float
    epoch: tuple[int, float, float]
    substeps: int
    sleep: bool
    gravity: Vec2
    bounds: Rect | None
    exact_joints: bool = True  # left out while it is, as in format 1


class Settings(Subsystem):
    name = "settings"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        simulation.clock.substeps = math.ceil(SUBSTEP_RATE / simulation.clock.tick_rate)
        self.sleep, self.exact_joints, self.gravity = True, True, Vec2()
        self.bounds: Rect | None = None

    def set_gravity(self, value: VecLike) -> None:
        self.gravity = finite_vector(value, "gravity")
        self.simulation.environment.set_gravity(*self.gravity)

    def set_bounds(self, value: RectLike | None) -> None:
        self.bounds = _check_bounds(value)
        self.simulation.environment.set_bounds(self.bounds)

    def set_exact_joints(self, value: bool) -> None:
        self.exact_joints = bool(value)
        self.simulation.environment.set_exact_joints(self.exact_joints)

    def save(self) -> Values:
        clock, timers = self.simulation.clock, self.simulation.timers
        time = clock.tick_rate, clock.tick, timers.now, timers.tweened, clock.time_scale
        rest = self.gravity, self.bounds, *(() if self.exact_joints else (False,))
        return *time, clock.epoch, clock.substeps, bool(self.sleep), *rest

    def validate(self, values: Values, document: Document) -> None:
        given, simulation = Stored(*values), self.simulation
        if simulation.link is not None and given.tick_rate != simulation.clock.tick_rate:
            raise ValueError(f"its tick rate is {given.tick_rate}, and not this app's")
        check_tick_rate(given.tick_rate)
        check_substeps(expect(int, given.substeps))
        finite_vector(given.gravity, "gravity")
        _check_bounds(expect(Rect | None, given.bounds))
        since, then, scale = given.epoch
        ticks = expect_number(expect(int, given.tick)) - expect_number(expect(int, since))
        expected = expect_number(then) + ticks * expect_number(scale, 0, 100) / given.tick_rate
        is_scale = check_time_scale(expect(float, given.time_scale)) == given.time_scale
        if abs(expected - expect_number(given.now, 0, 1e11)) > 1 or not is_scale:
            raise ValueError("its clock is impossible")
        expect_number(given.tweened, given.now, given.now + LONGEST_TICK)

    def restore(self, values: Values) -> None:
        clock, timers = self.simulation.clock, self.simulation.timers
        clock.tick_rate, clock.tick, timers.now, timers.tweened, clock.time_scale = values[:5]
        clock.epoch, clock.substeps, self.sleep, gravity, bounds = values[5:10]
        self.set_exact_joints(len(values) == 10)
        if gravity is not self.gravity:
            self.set_gravity(gravity)
        if bounds is not self.bounds:
            self.set_bounds(bounds)


class Generator(Subsystem):
    name = "generator"

    def save(self) -> Values:
        return get_state(self.simulation.random)

    def validate(self, values: Values, document: Document) -> None:
        set_state(Random(), values)

    def restore(self, values: Values) -> None:
        set_state(self.simulation.random, values)


def check_substeps(value: int) -> int:
    return whole_number(value, "substeps", 1, 1000)


def _check_bounds(value: RectLike | None) -> Rect | None:
    bounds = None if value is None else as_rect(value, "bounds")
    if bounds is not None and min(bounds.size) < 1e-6:
        raise ValueError(f"bounds must have a width and a height, not be {value!r}")
    return bounds
