"""A tick in which nothing happens, with one sleeping ball among static rocks: idle COUNT."""

import json
import sys

import glengine as ge
from benchmarks.ours.queries import Rock
from benchmarks.scenes.queries import places
from benchmarks.table import cpu_time


class Ball(ge.Entity):
    shape = ge.Circle(4)
    body = "dynamic"


if __name__ == "__main__":
    count, world = int(sys.argv[1]), ge.World()
    world.spawn_many(Rock, count, position=places(count))
    world.spawn(Ball, position=(-100, -100))
    world.step(120)
    print(json.dumps(min(cpu_time(world.step, 100) for _ in range(5))))
