"""glengine in the peers' physics benchmark: physics_scenes SCENE N [wall]."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

import glengine as ge
from benchmarks.peers import load_script
from benchmarks.table import cpu_time

SCALE = 20.0  # pixels to the metre
Points = list[list[float]]


class Moving(ge.Entity):
    body = "dynamic"


class Fixed(ge.Entity):
    body = "static"


class Bullet(ge.Entity):
    shape = ge.Box(4, 4)


class Target(ge.Entity):
    shape = ge.Box(32, 32)


class Bodies:
    latest: ClassVar[ge.World]

    def __init__(self, gravity: float, _: Namespace) -> None:
        self.world = Bodies.latest = ge.World(gravity=(0, -gravity * SCALE), sleep=False)
        self.bodies = self.world.all(Moving)
        self.step = self.world.step

    def add(
        self,
        x: float,
        y: float,
        size: float | tuple[float, float],
        v: tuple[float, float] = (0, 0),
        friction: float = 0.6,
        bounce: float = 0.0,
        static: bool = False,
        density: float = 1.0,
        bullet: bool = False,  # glengine has no such flag: every body is swept
    ) -> None:
        self.world.spawn(
            Fixed if static else Moving,
            position=(x * SCALE, y * SCALE),
            velocity=(v[0] * SCALE, v[1] * SCALE),
            shape=(
                ge.Box(size[0] * SCALE, size[1] * SCALE)
                if isinstance(size, tuple)
                else ge.Circle(size * SCALE)
            ),
            density=density,
            friction=friction,
            restitution=bounce,
        )

    def state(self) -> np.ndarray:
        bodies = self.bodies
        return np.column_stack(
            [bodies.position / SCALE, bodies.velocity / SCALE, np.radians(bodies.angle)]
        )


def overlap(
    shots: Points, targets: Points, _: str
) -> tuple[Callable[[Points], None], Callable[[], int]]:
    world = ge.World()
    world.spawn_many(Bullet, len(shots), position=shots)
    world.spawn_many(Target, len(targets), position=targets)

    def move(points: Points) -> None:
        world.all(Bullet).position = points

    return move, lambda: len(world.collisions(Bullet, Target))


def asleep(script: ModuleType, options: Namespace) -> dict[str, Any]:
    """The script's pyramid, left to fall asleep."""
    awake = script.pyramid(options)["ms_step_last100"]
    world = Bodies.latest
    world.sleep = True
    world.step(120)
    sleepers = sum(body.asleep for body in world.all(Moving))
    return {"awake": awake, "asleep": cpu_time(world.step, 2000), "sleepers": sleepers}


if __name__ == "__main__":
    script = load_script("physics")
    script.SCENES["asleep"] = partial(asleep, script)
    script.WORLDS["glengine"], script.OVERLAPS["glengine"] = Bodies, overlap
    options = Namespace(peer="glengine", scene=sys.argv[1], n=int(sys.argv[2]), seconds=60)
    if by_the_wall := sys.argv[3:] == ["wall"]:
        vars(script)["clock"] = time.perf_counter
    results = script.SCENES[sys.argv[1]](options)
    print(json.dumps(results | ({"checksum": Bodies.latest.checksum()} if by_the_wall else {})))
