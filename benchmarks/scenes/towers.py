"""A tower defence, written as a tutorial would write it.

Creeps follow a winding road, each with a Python `update`, and a timer sends in more. Each tower
finds the nearest creep, turns to it, and fires a missile that homes in and hurts all that are near
where it lands. Each creep has a health bar, and each tower a beam to its target. The whole field
is in view. As in the dungeon, nothing is presented to a real screen.
"""

import random
from itertools import pairwise

from benchmarks.scenes.art import blob, tiles

VIEW, TILE, RANGE, BLAST, HEALTH, WAVE, DT = (1280, 720), 40, 110, 24, 20, 0.1, 1 / 60
GRASS, ROAD = 1, 2
TILES = tiles(TILE, (70, 130, 70), (190, 170, 120))
PICTURES = {
    "creep": blob(16, 16, (200, 60, 160)),
    "tower": blob(32, 16, (190, 200, 220), power=4),
    "missile": blob(6, 6, (255, 240, 120)),
}
CORNERS = [(0, 1)]
for _lane, _row in enumerate(range(1, 17, 3)):
    CORNERS += [(1 if _lane % 2 else 30, min(_row + down, 17)) for down in (0, 3)]
WAYPOINTS = [((x + 0.5) * TILE, (y + 0.5) * TILE) for x, y in CORNERS]


class Level:
    """The battle is under way: `creeps` are places on the road, with the waypoint after each."""

    def __init__(self, creeps: int, towers: int) -> None:
        pick = random.Random(1)
        self.cells = [[GRASS] * (VIEW[0] // TILE) for _ in range(VIEW[1] // TILE)]
        road = []
        for goal, ((x0, y0), (x1, y1)) in enumerate(pairwise(CORNERS), 1):
            for y in range(y0, y1 + 1):
                for x in range(min(x0, x1), max(x0, x1) + 1):
                    self.cells[y][x] = ROAD
                    road.append((x + 0.5, y + 0.5, goal))
        self.creeps = [
            (((x + pick.uniform(-0.4, 0.4)) * TILE, (y + pick.uniform(-0.3, 0.3)) * TILE), goal)
            for x, y, goal in pick.choices(road, k=creeps)
        ]
        lawn = [
            ((x + 0.5) * TILE, (y + 0.5) * TILE)
            for y, row in enumerate(self.cells)
            for x, tile in enumerate(row)
            if tile == GRASS
        ]
        self.towers = [(place, pick.random()) for place in pick.sample(lawn, towers)]
