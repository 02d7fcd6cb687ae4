"""The rigid-body scenes on glengine: bodies SCENE COUNT [wall]. SCENE can also be `asleep`."""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray

import glengine as ge
from benchmarks.scenes.bodies import SCALE, Body, Results, run
from benchmarks.table import cpu_time


class Moving(ge.Entity):
    body = "dynamic"


class Fixed(ge.Entity):
    body = "static"


class Bodies:
    """It ignores `bullet`, since glengine sweeps every body."""

    def __init__(self) -> None:
        self.world = ge.World(sleep=False)

    def set_gravity(self, down: float) -> None:
        self.world.gravity = (0, -down * SCALE)

    def add(self, body: Body) -> None:
        self.world.spawn(
            Fixed if body.static else Moving,
            position=(body.x * SCALE, body.y * SCALE),
            velocity=(body.velocity[0] * SCALE, body.velocity[1] * SCALE),
            shape=(
                ge.Box(body.size[0] * SCALE, body.size[1] * SCALE)
                if isinstance(body.size, tuple)
                else ge.Circle(body.size * SCALE)
            ),
            density=body.density,
            friction=body.friction,
            restitution=body.bounce,
        )

    def step(self) -> None:
        self.world.step()

    def state(self) -> NDArray[np.float64]:
        bodies = self.world.all(Moving)
        return np.column_stack(
            [bodies.position / SCALE, bodies.velocity / SCALE, np.radians(bodies.angle)]
        )


def asleep(engine: Bodies, base: int) -> Results:
    """The pyramid, left to fall asleep."""
    awake, world = run(engine, "pyramid", base)["ms_step_last100"], engine.world
    world.sleep = True
    world.step(120)
    sleepers = sum(body.asleep for body in world.all(Moving))
    return {"awake": awake, "asleep": cpu_time(world.step, 2000), "sleepers": sleepers}


if __name__ == "__main__":
    scene, count, engine = sys.argv[1], int(sys.argv[2]), Bodies()
    if scene == "asleep":
        results = asleep(engine, count)
    elif sys.argv[3:] == ["wall"]:
        cpu: list[float] = []

        def clock() -> float:
            cpu.append(time.process_time())
            return time.perf_counter()

        results = run(engine, scene, count, clock)
        results["ms_cpu"] = (cpu[-1] - cpu[0]) / (len(cpu) / 2) * 1e3  # of all threads
        results["checksum"] = engine.world.checksum()
    else:
        results = run(engine, scene, count)
    print(json.dumps(results))
