"""Changes a world by every route that a game has."""

import numpy as np
from bodies import on_ground
from support import noise

import glengine as ge

BLINK = ge.Animation([noise(4, 4, seed) for seed in range(3)], fps=20, times=1)


class Thing(ge.Entity):
    health: float = 3


class Stone(Thing):
    shape = ge.Box(20, 20)
    body = "dynamic"


class Pillar(Thing):
    shape = ge.Box(10, 40)
    body = "static"


class Walker(ge.Character):
    shape = ge.Box(8, 16)


class Scribbler:
    def __init__(self, seed):
        self.random, self.world = np.random.default_rng(seed), on_ground()
        self.world.bounds = (-300, -300, 600, 320)
        self.kept, self.snapshot = None, self.world.snapshot()
        for cls in (Thing, Stone, Stone, Pillar):
            self.world.spawn(cls, position=self.place())

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def place(self):
        return self.random.uniform(-200, 200), self.random.uniform(-60, -10)

    def value(self):
        return self.pick([
            ("position", self.place()), ("velocity", self.place()), ("velocity", (0, 0)),
            ("angle", 30), ("angular_velocity", 90), ("force", (1e5, 0)), ("torque", 1e5),
            ("friction", self.random.random()), ("alpha", self.random.random()), ("health", 1),
            ("color", (9, 9, 9)), ("scale", (2, 1)), ("local_position", self.place()),
            ("image", BLINK), ("shape", ge.Circle(6)), ("lifetime", 0.5), ("sensor", False),
            ("body", self.pick(["static", "kinematic", "dynamic", None])), ("visible", False),
            ("at_bounds", self.pick(["wrap", "stop", "bounce", "destroy"])),
        ])  # fmt: skip

    def act(self):
        world, group = self.world, self.world.all(self.pick([Thing, Stone, Pillar]))
        one = self.pick(group) if group else world.spawn(Stone, position=self.place())
        name, value = self.value()
        is_number = name not in ("image", "shape", "body", "at_bounds", "sensor", "visible")
        match self.random.integers(25):
            case 0 | 1 | 2:
                setattr(one, name, value)
            case 3:
                setattr(one, name, getattr(one, name)) if name != "lifetime" else None
            case 4:
                setattr(one, self.pick("xy"), -20)
            case 5:
                one.teleport(self.place())
            case 6:
                setattr(group, name, self.pick([value, [value] * len(group)]))
            case 7:
                group.position[:, 1] -= 1
            case 8:
                self.kept = self.pick(
                    [group.angle[:], group.position[:, 0], memoryview(group.friction), None]
                )
            case 9 if self.kept is not None and len(self.kept):
                self.kept[0] = self.random.random()
            case 10 if is_number and name != "lifetime":
                world.tween(self.pick([one, group]), 0.1, **{name: value})
            case 11:
                world.spawn(self.pick([Thing, Stone, Pillar]), **{name: value})
            case 12:
                world.spawn_many(Pillar, 2, position=[self.place(), self.place()])
            case 13:
                one.destroy()
            case 14:
                world.spawn(Thing, parent=one, local_position=(5, 0))
            case 15 if one.body == "dynamic":
                self.pick([one.apply_force, one.apply_impulse])((900, -900), at=self.place())
            case 16:
                world.steer(self.pick([one, Pillar]), speed=40, seek=self.place())
                world.after(0.1, world.stop_steering, one)
            case 17:
                world.spawn(Walker, position=one.position - (9, 15), velocity=(60, 0), lifetime=1)
            case 18:
                self.snapshot = world.snapshot()
            case 19 if self.random.random() < 0.3:
                world.restore(self.snapshot)
            case 20:  # about as many writes as the log holds
                for _ in range(self.random.integers(55, 75)):
                    one.alpha = self.random.random()
                setattr(self.pick([one, *group]), name, value)
            case _:
                world.step(self.pick([1, 1, 1, 40]))
