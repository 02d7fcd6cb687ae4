"""The map of the strategy game."""

import numpy as np
from numpy.typing import NDArray

CELL, SIDE = 16, 256


def terrain() -> NDArray[np.bool_]:
    """Long walls, with narrow and wide gates in turn."""
    walkable = np.ones((SIDE, SIDE), bool)
    for x in range(32, SIDE, 32):
        walkable[:, x : x + 4] = False
        for gate, y in enumerate(range(12, SIDE, 24)):
            walkable[y : y + (1, 4)[gate % 2], x : x + 4] = True
    return walkable


def goal_of(team: int, band: int) -> tuple[int, int]:
    """Where one of the ten groups of a team is sent."""
    return 176 - 96 * team, 20 + 22 * band
