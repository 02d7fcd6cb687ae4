"""Buildings of 4 x 4 cells, placed at random on the strategy game's map under 20 flow fields.

Half of the fields are for large units. Each time includes reading every field's `distance`.
"""

import json
from functools import partial
from statistics import median

import numpy as np

import glengine as ge
from benchmarks.scenes.battlefield import CELL, SIDE, goal_of, terrain
from benchmarks.table import cpu_time

BUILDINGS = 41


def measure() -> dict[str, float]:
    grid, random = ge.ai.Grid(terrain(), cell_size=CELL), ge.Random(1)
    wants = [(goal_of(team, band), (6, 14)[band % 2]) for team, band in np.ndindex(2, 10)]
    live = [grid.flow_field(goal, radius=radius) for goal, radius in wants]

    def place(x: int, y: int) -> None:
        grid[x : x + 4, y : y + 4] = False
        for field in live:
            assert field.distance.size

    def start_afresh() -> None:
        for goal, radius in wants:
            assert grid.flow_field(goal, radius=radius).distance.size

    place(0, 0)
    repairs, searches, equal = [], [], True
    for x, y in random.randint(0, SIDE - 4, (BUILDINGS, 2)).tolist():
        repairs.append(cpu_time(partial(place, x, y)))
        searches.append(cpu_time(start_afresh))
        for field, (goal, radius) in zip(live, wants, strict=True):
            equal &= np.array_equal(field.distance, grid.flow_field(goal, radius=radius).distance)
    return {
        "repair": median(repairs),
        "worst": max(repairs),
        "afresh": median(searches),
        "equal": equal,
    }


if __name__ == "__main__":
    print(json.dumps(measure()))
