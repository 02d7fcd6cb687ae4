"""The map. One quarter is described, and turned four times, so no player has a better corner."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

CELL, CELLS = 24, 96
SIDE = CELL * CELLS
Mask = NDArray[np.bool_]
Points = NDArray[np.float64]
Y, X = np.mgrid[:CELLS, :CELLS]


def disc(x: int, y: int, radius: float) -> Mask:
    return np.asarray((X + 0.5 - x) ** 2 + (Y + 0.5 - y) ** 2 < radius**2)


def block(x: int, y: int, width: int, height: int) -> Mask:
    return np.asarray((x <= X) & (x + width > X) & (y <= Y) & (y + height > Y))


def all_round(mask: Mask) -> Mask:
    return np.asarray(np.any([np.rot90(mask, turn) for turn in range(4)], axis=0))


def turned(points: Any, team: int) -> Points:
    """Points of the first player's corner, in that team's. The teams go clockwise."""
    result = np.array(points, float)
    for _ in range(team):
        result = np.stack([SIDE - result[..., 1], result[..., 0]], axis=-1)
    return result


def cells_of(points: Any) -> NDArray[np.int64]:
    return np.array(np.clip(np.asarray(points) / CELL, 0, CELLS - 1), np.int64)


RIVER = (abs(X - 46 - abs(Y % 16 - 8) // 3 + 0.5) < 2) & (Y < 33) & ~disc(48, 10, 5)
MOAT = disc(48, 48, 17) & ~disc(48, 48, 13)
WATER = all_round(RIVER | MOAT | disc(33, 17, 3) | disc(35, 20, 2.5))
# A tank is wider than a cell, so it cannot use the footbridges.
UPWARDS, SIDEWAYS = block(39, 29, 4, 12) | block(53, 29, 1, 9), block(42, 20, 12, 8) & (Y % 7 == 6)
BRIDGES = WATER & all_round(UPWARDS | SIDEWAYS)
GROVES = (15, 35, 3), (18, 37, 2.5), (30, 2, 3.5), (0, 0, 4.5), (2, 27, 3), (58, 23, 2)
WOODS = all_round(np.asarray(np.any([disc(*grove) for grove in GROVES], axis=0)))
WALKABLE = ~(WATER | WOODS) | BRIDGES

WELLS = np.vstack(
    [
        [(SIDE / 2, SIDE / 2)],
        *(turned(np.array([(48, 10), (29, 30)]) * CELL, team) for team in range(4)),
    ]
)
WELL_SIDES = np.any([disc(x, y, 2.5) for x, y in cells_of(WELLS)], axis=0)
BUILDABLE = ~(WATER | WOODS | WELL_SIDES)
