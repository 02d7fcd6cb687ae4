"""The nearest enemy for each unit, on glengine."""

import json
from typing import Any

import glengine as ge
from benchmarks.scenes.armies import RADIUS, SIZE, Places, measure


class Red(ge.Entity):
    shape = ge.Circle(RADIUS)


class Blue(ge.Entity):
    shape = ge.Circle(RADIUS)


def move(red: Places, blue: Places) -> None:
    reds.position, blues.position = red, blue


def aim() -> Any:
    return world.nearest_many(reds, Blue).row, world.nearest_many(blues, Red).row


if __name__ == "__main__":
    world = ge.World()
    world.spawn_many(Red, SIZE)
    world.spawn_many(Blue, SIZE)
    reds, blues = world.all(Red), world.all(Blue)
    print(json.dumps(measure(move, aim)))
