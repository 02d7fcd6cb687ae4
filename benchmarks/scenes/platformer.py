"""A platformer, written as a tutorial would write it.

A hero runs through a long level of tiles, jumps at walls, shoots, and collects coins. Each walker
has a Python `update`, which casts one ray for a wall and one for a ledge, and turns at either. Each
bat looks for the hero, and swoops or flutters. Lifts go up and down, and crates can be pushed. The
camera follows the hero. As in the dungeon, nothing is presented to a real screen.
"""

import random

from benchmarks.scenes.art import blob, tiles

VIEW, TILE, ROWS, GRAVITY, SIGHT, DT = (1280, 720), 32, 30, 1400, 250, 1 / 60
SKY = "#5c94fc"
GRASS, EARTH = 1, 2
TILES = tiles(TILE, (80, 180, 70), (140, 95, 55))
PICTURES = {
    "hero": blob(20, 28, (240, 60, 50), power=3),
    "walker": blob(24, 24, (150, 70, 190)),
    "bat": blob(24, 12, (40, 40, 60)),
    "coin": blob(12, 16, (255, 215, 0)),
    "crate": blob(24, 24, (215, 165, 95), power=12),
    "lift": blob(64, 12, (210, 210, 220), power=8),
    "shot": blob(8, 8, (255, 255, 255)),
}
Place = tuple[float, float]


class Level:
    """Stretches of ground, ten tiles long, each with a ledge above it."""

    def __init__(self, stretches: int) -> None:
        pick, self.columns = random.Random(1), 10 * stretches
        self.size = self.columns * TILE, ROWS * TILE
        self.cells = [[0] * self.columns for _ in range(ROWS)]
        self.walkers: list[Place] = []
        self.bats: list[Place] = []
        self.coins: list[Place] = []
        self.crates: list[Place] = []
        self.lifts: list[Place] = []
        ground = 24
        self.start = 48, (ground - 1) * TILE
        for left in range(0, self.columns, 10):
            ledge = ground - pick.randint(6, 9)
            for x in range(left, left + 10):
                for y in range(ground, ROWS):
                    self.cells[y][x] = GRASS if y == ground else EARTH
                self.coins.append(((x + 0.5) * TILE, (ground - 1.5) * TILE))
            for x in range(left + 1, left + 7):
                self.cells[ledge][x] = GRASS
                self.coins.append(((x + 0.5) * TILE, (ledge - 1.5) * TILE))
            self.walkers += [((left + 4) * TILE, y * TILE - 13) for y in (ground, ledge)]
            self.bats.append(((left + 5) * TILE, (ledge - 3) * TILE))
            self.crates.append(((left + 8) * TILE, (ground - 1) * TILE))
            if left % 30 == 0:
                self.lifts.append(((left + 9) * TILE, (ledge - 1) * TILE))
            ground = min(max(ground + pick.choice((-2, -1, 1, 2)), 20), 27)
