"""The crowd scenes on glengine: `crowds STYLE`, or `crowds COUNT` to time the plaza."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import glengine as ge
from benchmarks.scenes import crowds
from benchmarks.scenes.crowds import CELL, SPEED, TICK_RATE, Layout, Positions

STYLES: dict[str, dict[str, Any]] = {
    "Solid bodies that avoid": {"body": "dynamic", "avoid": True},
    "The same, with acceleration": {"body": "dynamic", "avoid": True, "acceleration": 300},
    "No bodies, that avoid": {"avoid": True},
    "Solid bodies alone": {"body": "dynamic"},
    "Separation of 2 radii": {"separation": 2},
    "Separation of 4 radii, with acceleration": {"separation": 4, "acceleration": 300},
}


class Unit(ge.Entity):
    fixed_rotation, friction = True, 0


def walk(
    layout: Layout,
    arrivals: list[float],
    *,
    body: str | None = None,
    separation: float = 0,
    **order: Any,
) -> Iterator[Positions]:
    """`separation` is in radii. The times of the arrivals in the open go into `arrivals`."""
    tileset = ge.Tileset(ge.Image(np.zeros((CELL, CELL, 3), np.uint8)), (CELL, CELL))
    walls = ge.TileLayer("walls", tileset, ~layout.walkable * 1, solid=True)
    grid, world = ge.ai.Grid.from_layer(walls), ge.World(tick_rate=TICK_RATE)
    world.add_tiles(walls)
    if not layout.walls:
        world.events.subscribe(ge.events.Arrived, lambda _: arrivals.append(world.time))
    wants = list(zip(layout.goals, layout.radii.tolist(), strict=True))
    fields = {(goal, radius): grid.flow_field(goal, radius=radius) for goal, radius in set(wants)}
    for start, (goal, radius) in zip(layout.starts, wants, strict=True):
        unit = world.spawn(Unit, position=start, shape=ge.Circle(radius), body=body)
        field = fields[goal, radius]
        world.steer(unit, speed=SPEED, follow=field, separation=separation * radius, **order)
    while True:
        world.step()
        yield world.all(Unit).position.copy()


def quality(style: str) -> dict[str, float]:
    arrivals: list[float] = []
    results = crowds.measure(partial(walk, arrivals=arrivals, **STYLES[style]))
    return results | {"arrivals": len(arrivals), "last_arrival": max(arrivals, default=0)}


def plaza(count: int) -> float:
    """A whole tick, in which each agent has an order of its own."""
    world, (starts, headings) = ge.World(tick_rate=TICK_RATE), crowds.plaza(count)
    for start, heading, radius in zip(
        starts, headings, crowds.radii_of(count).tolist(), strict=True
    ):
        unit = world.spawn(Unit, position=start, shape=ge.Circle(radius))
        world.steer(unit, speed=SPEED, seek=start + heading * 1e6, avoid=True)
    return crowds.time_ticks(world.step)


if __name__ == "__main__":
    print(json.dumps(plaza(int(sys.argv[1])) if sys.argv[1].isdigit() else quality(sys.argv[1])))
