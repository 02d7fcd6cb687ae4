"""The crowd scenes on RVO2. Its preferred velocities come from glengine's flow fields.

`crowds_rvo2 COUNT` times the plaza, in which they never change.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyrvo

import glengine as ge
from benchmarks.scenes import crowds
from benchmarks.scenes.crowds import CELL, SPEED, Layout, Positions


def populate(starts: Positions) -> Any:
    # Neighbours within 60 px, at most 10; horizons of 0.5 s for agents and 0.3 s for walls.
    simulator = pyrvo.RVOSimulator(1 / crowds.TICK_RATE, 60, 10, 0.5, 0.3, 6, SPEED)
    for start, radius in zip(starts, crowds.radii_of(len(starts)), strict=True):
        simulator.set_agent_radius(simulator.add_agent(tuple(start)), radius)
    return simulator


def plaza(count: int) -> float:
    starts, headings = crowds.plaza(count)
    simulator = populate(starts)
    for agent, heading in enumerate(headings):
        simulator.set_agent_pref_velocity(agent, tuple(heading * SPEED))
    return crowds.time_ticks(simulator.do_step)


def walk(layout: Layout) -> Iterator[Positions]:
    grid = ge.ai.Grid(layout.walkable, cell_size=CELL)
    directions = {goal: grid.flow_field(goal).direction for goal in set(layout.goals)}
    simulator = populate(layout.starts)
    for x, y, width, height in np.array(layout.walls).reshape(-1, 4) * CELL:
        simulator.add_obstacle([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])
    simulator.process_obstacles()
    places, random = layout.starts, np.random.default_rng(0)
    while True:
        cells = np.clip(places // CELL, 0, (crowds.COLUMNS - 1, crowds.ROWS - 1)).astype(int)
        noise = random.normal(size=places.shape)  # breaks the symmetry of a head-on approach
        for agent, (goal, (x, y)) in enumerate(zip(layout.goals, cells, strict=True)):
            velocity = directions[goal][y, x] * SPEED + noise[agent]
            simulator.set_agent_pref_velocity(agent, tuple(velocity))
        simulator.do_step()
        points = map(simulator.get_agent_position, range(len(places)))
        places = np.array([(point.x, point.y) for point in points])
        yield places


if __name__ == "__main__":
    print(json.dumps(plaza(int(sys.argv[1])) if sys.argv[1:] else crowds.measure(walk)))
