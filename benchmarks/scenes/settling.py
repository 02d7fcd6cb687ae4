"""Boxes of 20 px, dropped at random angles into a room 800 px wide, under a gravity of 900."""

import numpy as np
from numpy.typing import NDArray

ROOM = (0, -3000, 800, 3600)  # y points down
SIDE, GRAVITY, FRICTION, TICKS = 20, 900, 0.5, 3600
Pile = tuple[NDArray[np.float64], NDArray[np.float64]]


def piles() -> list[Pile]:
    """The positions, and angles in degrees, of five piles of 200 boxes and five of 500."""
    made = []
    for count in (200, 500):
        places = np.array([(25 + i % 25 * 31, 580 - i // 25 * 31) for i in range(count)])
        for seed in range(5):
            random = np.random.default_rng(seed)
            angles = random.uniform(0, 90, count)
            made.append((places + random.uniform(0, 2, (count, 2)), angles))
    return made
