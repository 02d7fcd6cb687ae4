"""Prints the milliseconds in a step of hinged flaps with motors and limits: hinges COUNT WIDTH.

At a WIDTH of 1 the joints are solved one by one. Nothing collides.
"""

import json
import sys

import glengine as ge
from benchmarks.table import cpu_time


def step_time(count: int, width: int) -> float:
    world = ge.World(gravity=(0, 600), sleep=False)
    for x in range(0, 40 * count, 40):
        flap = world.spawn(ge.Entity, shape=ge.Box(16, 4), body="dynamic", position=(x + 8, 0))
        ge.physics.RevoluteJoint(None, flap, (x, 0), limits=(-60, 60), max_torque=100)
    world._simulation.subsystems["joints"].get_solver().contact_solver.use_width(width)
    return cpu_time(world.step, 200)


if __name__ == "__main__":
    print(json.dumps(step_time(int(sys.argv[1]), int(sys.argv[2]))))
