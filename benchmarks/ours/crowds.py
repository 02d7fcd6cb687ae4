"""The crowd scenes on glengine: crowds STYLE."""

import json
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

import glengine as ge
from benchmarks.scenes.crowds import CELL, SPEED, TICK_RATE, Layout, Positions, measure


class Unit(ge.Entity):
    fixed_rotation, friction = True, 0


def walk(
    layout: Layout, *, body: str | None = None, separation: float = 0, gradual: bool = False
) -> Iterator[Positions]:
    """`separation` is in radii."""
    grid, world = ge.ai.Grid(layout.walkable, cell_size=CELL), ge.World(tick_rate=TICK_RATE)
    tileset = ge.Tileset(ge.Image(np.zeros((CELL, CELL, 3), np.uint8)), (CELL, CELL))
    world.add_tiles(ge.TileLayer("walls", tileset, ~layout.walkable * 1, solid=True))
    fields = {goal: grid.flow_field(goal) for goal in set(layout.goals)}
    for start, radius, goal in zip(layout.starts, layout.radii.tolist(), layout.goals, strict=True):
        world.steer(
            world.spawn(Unit, position=start, shape=ge.Circle(radius), body=body),
            speed=SPEED,
            follow=fields[goal],
            separation=separation * radius,
            acceleration=300 if gradual else None,
        )
    while True:
        world.step()
        yield world.all(Unit).position.copy()


STYLES = {
    "Solid bodies": partial(walk, body="dynamic"),
    "Solid bodies, acceleration, separation of 3 radii": partial(
        walk, body="dynamic", separation=3, gradual=True
    ),
    "Separation of 2 radii": partial(walk, separation=2),
    "Separation of 4 radii": partial(walk, separation=4),
    "Acceleration, separation of 4 radii": partial(walk, separation=4, gradual=True),
}

if __name__ == "__main__":
    print(json.dumps(measure(STYLES[sys.argv[1]])))
