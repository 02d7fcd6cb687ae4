"""The rigid-body scenes on Box2D 3.1: bodies_box2d SCENE COUNT."""

import json
import sys

import box2d
import numpy as np
from numpy.typing import NDArray

from benchmarks.scenes.bodies import DT, Body, run

SUBSTEPS = 4


class Box2D:
    def __init__(self) -> None:
        self.world = box2d.World(gravity=(0, 0))
        self.world.enable_sleep = False
        self.world.restitution_threshold = 0.0
        self.bodies: list[box2d.Body] = []

    def set_gravity(self, down: float) -> None:
        self.world.gravity = (0, -down)

    def add(self, body: Body) -> None:
        builder = self.world.new_body().position(body.x, body.y)
        if not body.static:
            builder.dynamic().linear_velocity(*body.velocity).bullet(body.bullet)
        material = {"density": body.density, "friction": body.friction, "restitution": body.bounce}
        if isinstance(body.size, tuple):
            builder.box(*body.size, **material)
        else:
            builder.circle(body.size, **material)
        made = builder.build()
        if not body.static:
            self.bodies.append(made)

    def step(self) -> None:
        self.world.step(DT, SUBSTEPS)

    def state(self) -> NDArray[np.float64]:
        return np.array([(*b.position, *b.linear_velocity, b.rotation) for b in self.bodies])


if __name__ == "__main__":
    print(json.dumps(run(Box2D(), sys.argv[1], int(sys.argv[2]))))
