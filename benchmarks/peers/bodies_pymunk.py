"""The rigid-body scenes on pymunk: bodies_pymunk pymunk|pymunk-hash SCENE COUNT [copy]."""

import json
import math
import sys

import numpy as np
import pymunk
from numpy.typing import NDArray

from benchmarks.scenes.bodies import DT, SCALE, Body, run
from benchmarks.table import cpu_time


class Pymunk:
    """With its default ten iterations."""

    def __init__(self) -> None:
        self.space = pymunk.Space()
        self.bodies: list[pymunk.Body] = []

    def set_gravity(self, down: float) -> None:
        self.space.gravity = (0, -down * SCALE)

    def add(self, body: Body) -> None:
        made = pymunk.Body(body_type=pymunk.Body.STATIC if body.static else pymunk.Body.DYNAMIC)
        made.position = (body.x * SCALE, body.y * SCALE)
        if isinstance(body.size, tuple):
            shape = pymunk.Poly.create_box(made, (body.size[0] * SCALE, body.size[1] * SCALE))
        else:
            shape = pymunk.Circle(made, body.size * SCALE)
        shape.friction = math.sqrt(body.friction)  # pymunk multiplies the pair's values
        shape.elasticity = math.sqrt(body.bounce)
        if not body.static:
            shape.density = body.density / SCALE**2
            made.velocity = (body.velocity[0] * SCALE, body.velocity[1] * SCALE)
            self.bodies.append(made)
        self.space.add(made, shape)

    def step(self) -> None:
        self.space.step(DT)

    def state(self) -> NDArray[np.float64]:
        rows = np.array([(*body.position, *body.velocity, body.angle) for body in self.bodies])
        rows[:, :4] /= SCALE
        return rows


if __name__ == "__main__":
    broad_phase, scene, count, *then = sys.argv[1:]
    engine = Pymunk()
    if broad_phase == "pymunk-hash":  # in place of its tree
        engine.space.use_spatial_hash(SCALE, max(1000, 10 * int(count)))
    results = run(engine, scene, int(count))
    if then == ["copy"]:
        results["ms_copy"] = cpu_time(engine.space.copy)
    print(json.dumps(results))
