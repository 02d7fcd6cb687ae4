"""A seeded storm of calls, with extreme values. `make sanitize` runs it for longer."""

import contextlib
import gc
import os
from pathlib import Path

import numpy as np
import pytest
from bodies import tiles
from outlines import random_shape
from support import subsystem

import glengine as ge
from glengine import physics
from glengine._ext.physics import solver
from glengine._ext.render import debug_draw

SANITIZING = bool(os.environ.get("GLENGINE_SANITIZE"))
NUMBERS = [
    "angle", "angular_velocity", "density", "mass", "inertia", "friction", "restitution",
    "gravity_scale", "damping", "angular_damping", "torque", "lifetime", "max_slope",
    "step_height", "push_strength", "rolling_resistance",
]  # fmt: skip
FLAGS = ["sensor", "one_way", "fixed_rotation", "drop_through", "on_floor", "pushed_by_bodies"]
OPT_IN = {"surface_velocity": (0, 0), "rolling_resistance": 0, "pushed_by_bodies": False}
SETTINGS = ["frequency", "damping_ratio", "motor_speed", "max_force", "max_torque", "length"]


class Thing(ge.Entity, **OPT_IN):
    pass


class Walker(ge.Character, **OPT_IN):
    pass


class Storm:
    def __init__(self, seed):
        self.random, self.wild = np.random.default_rng(seed), (0, 0.02, 0.2)[seed % 3]
        self.world = ge.World(gravity=(0, 900), tick_rate=self.pick([20, 60, 60, 500]))
        rows = ["".join(self.random.choice(list(" " * 30 + "##-/\\_"), 16)) for _ in range(16)]
        self.layer = tiles(*rows, "#" * 16, position=(-128, -128))
        self.things, self.joints = [], []
        for marker in (ge.on_collision, ge.on_separation):
            for second in (ge.Entity, ge.Tile, ge.Wall):
                self.world.listen(marker(ge.Entity, second)(lambda *_: self.meddle()))

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def number(self, usual=100.0):
        if self.random.random() >= self.wild:
            return self.random.uniform(-0.3, 1) * usual
        return self.pick([0, 1, 1e-300, 1e-9, 1e-3, 1e6, -1e6, 1e12, -1e12, np.inf, np.nan])

    def vector(self, usual=100.0):
        return self.number(usual), self.number(usual)

    def shape(self):
        size = min(abs(self.number(25)), 1e12) + 1e-5
        return None if self.random.random() < 0.05 else random_shape(self.random, size)

    def thing(self):
        return self.pick(self.things[-40:] or [None])

    def spawn(self):
        kind = self.pick(["dynamic"] * 5 + ["static", "kinematic", "character", None])
        values = {"body": kind, "position": self.vector(), "velocity": self.vector(300)}
        self.things += self.world.spawn_many(
            Walker if kind == "character" else Thing, self.pick([1, 1, 3]), shape=self.shape(),
            restitution=self.pick([0, 0, 0.5, 1]), **values,
        )  # fmt: skip

    def change(self):
        name, value = self.pick([
            (self.pick(NUMBERS), self.number(self.pick([1, 100]))),
            (self.pick(["position", "velocity", "force", "floor_normal"]), self.vector()),
            ("surface_velocity", self.vector()),
            (self.pick(FLAGS), self.random.random() < 0.4),
            ("shape", self.shape()),
            ("body", self.pick(["dynamic", "dynamic", "kinematic", "static", None])),
            ("at_bounds", self.pick([None, "wrap", "bounce", "destroy", "pass"])),
            (self.pick(["collision_bits", "collision_mask"]), self.pick([0, 1, 2, -1])),
        ])  # fmt: skip
        whole = self.random.random() < 0.05
        setattr(self.world.all(self.pick([Thing, Walker])) if whole else self.thing(), name, value)

    def shift(self):
        thing = self.thing()
        way = self.pick([self.vector(10), self.vector()])
        if self.random.random() < 0.2:
            thing.teleport(thing.position + way)
        elif self.random.random() < 0.2:
            thing.parent = self.pick([None, self.thing()])
        else:
            self.world.tween(thing, 0.2, position=thing.position + way, angle=self.number())

    def push(self):
        thing, amount, at = self.thing(), self.vector(1e5), self.pick([None, self.vector()])
        self.pick([thing.apply_force, thing.apply_impulse])(amount, at=at)

    def join(self):
        a, b, at = self.pick([None, self.thing()]), self.thing(), self.vector()
        kind, arguments = self.pick([
            (physics.DistanceJoint, (a, b, at)), (physics.RevoluteJoint, (a, b, at)),
            (physics.WeldJoint, (a, b, at)), (physics.MouseJoint, (b, at)),
            (physics.PrismaticJoint, (a, b, at, self.vector())), (physics.WheelJoint, (a, b, at)),
        ])  # fmt: skip
        self.joints.append(kind(*arguments))

    def tune(self):
        name, value = self.pick([
            (self.pick(SETTINGS), self.number()), ("limits", self.pick([None, self.vector()])),
            ("target", self.vector()), ("collide", True),
        ])  # fmt: skip
        setattr(self.pick(self.joints[-9:] or [None]), name, value)

    def destroy(self):
        self.pick([self.thing(), self.pick(self.joints or [None])]).destroy()

    def rearrange(self):
        world, x, y = self.world, *self.random.integers(0, 16, 2)
        self.pick([
            lambda: self.layer.cells.__setitem__((y, x), y % 8 << 29 | x % 6),
            lambda: setattr(self.layer, "position", self.vector(-100)),
            lambda: world.add_tiles(self.layer),
            lambda: world.add_tiles(self.layer),
            lambda: world.remove_tiles(self.layer),
            lambda: setattr(world, "gravity", self.pick([(0, 0), (0, 900), self.vector(900)])),
            lambda: setattr(world, "bounds", self.pick([None, (-99, -99, *self.vector(400))])),
            lambda: setattr(world, "sleep", x > 3),
            lambda: setattr(world, "substeps", x),
        ])()  # fmt: skip

    def ask(self):
        world, a, b, among = self.world, self.vector(), self.vector(), (ge.Entity, ge.Tile, ge.Wall)
        self.pick([
            lambda: world.at_point(a, among),
            lambda: world.in_rect((*a, *b), among),
            lambda: world.in_shape(self.shape() or ge.Circle(1), a, among, angle=self.number()),
            lambda: world.nearest(a, among, ignore=self.thing()),
            lambda: world.cast_shape(self.shape() or ge.Circle(1), a, b),
            lambda: list(world.cast_rays(a, [self.vector() for _ in range(self.pick([1, 20]))])),
            lambda: world.cast_fans(world.all(ge.Entity), [0, self.number()], self.number()),
            lambda: list(world.collisions(ge.Entity, self.pick(among))),
            lambda: world.all(ge.Entity).velocity,
            lambda: debug_draw.wireframe(
                world._store,
                world._simulation.environment,
                subsystem(world, "joints").solver,
                (*a, 99, 99),
                0,
            ),
            world.checksum,
        ])()  # fmt: skip

    def meddle(self):
        if self.random.random() < 0.05:
            self.act()

    def act(self):
        crowded = len(self.world.all(ge.Entity)) > 60
        actions = [self.destroy if crowded else self.spawn, self.change, self.join, self.ask] * 2
        action = self.pick(
            [*actions, self.push, self.shift, self.tune, self.destroy, self.rearrange]
        )
        # AttributeError is for what it picks blindly: a setting that a joint lacks, or None.
        with contextlib.suppress(ValueError, AttributeError, ge.StaleEntityError):
            action()

    def run(self):
        for _ in range(150):
            for _ in range(self.random.integers(6)):
                self.act()
            self.world.step(self.pick([1] * 9 + [40]))
            everyone = self.world.all(ge.Entity)
            for name in ("position", "velocity", "angle", "angular_velocity"):
                assert all(np.isfinite(np.array(getattr(thing, name))).all() for thing in everyone)
        return self.world.checksum()


@pytest.mark.parametrize("seed", range(int(os.environ.get("STORMS", 60 if SANITIZING else 18))))
def test_any_calls_leave_a_finite_world_that_repeats(seed):
    assert Storm(seed).run() == Storm(seed).run()
    gc.collect()


@pytest.mark.skipif(not SANITIZING, reason="only under `make sanitize`")
def test_the_build_is_the_sanitized_one():
    code = Path(solver.__file__).read_bytes()
    assert b"__asan_report" in code and b"__ubsan_handle" in code
