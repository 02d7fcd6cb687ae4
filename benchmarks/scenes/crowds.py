"""Units at 60 px/s that share a goal, or pass each other in a corridor. Every tenth is large."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

CELL, SPEED, TICK_RATE = 16, 60, 30
COLUMNS, ROWS = 100, 40
Positions = NDArray[np.float64]


@dataclass(frozen=True)
class Layout:
    walls: list[tuple[int, int, int, int]]  # rectangles of cells
    starts: Positions
    goals: list[tuple[int, int]]

    @property
    def radii(self) -> NDArray[np.int64]:
        return np.where(np.arange(len(self.starts)) % 10 == 0, 14, 6)

    @property
    def walkable(self) -> NDArray[np.bool_]:
        cells = np.ones((ROWS, COLUMNS), bool)
        for x, y, width, height in self.walls:
            cells[y : y + height, x : x + width] = False
        return cells


Engine = Callable[[Layout], Iterator[Positions]]  # yields after each tick


def block(x: float, y: float, count: int, rows: int) -> Positions:
    return np.array([(x + i // rows * 30, y + i % rows * 30) for i in range(count)], float)


def corridor(cells: int) -> Layout:
    depth = (ROWS - cells) // 2
    walls = [(40, 0, 20, depth), (40, ROWS - depth, 20, depth)]
    starts = np.concatenate([block(300, 180, 60, 10), block(1150, 180, 60, 10)])
    return Layout(walls, starts, [(92, 20)] * 60 + [(8, 20)] * 60)


def track(engine: Engine, layout: Layout, seconds: int) -> Positions:
    return np.array([layout.starts, *islice(engine(layout), seconds * TICK_RATE)])


def deep_overlaps(places: Positions, layout: Layout) -> int:
    """The most pairs that overlap by over 40%, looking once a second."""
    i, j = np.triu_indices(len(layout.starts), 1)
    near = 0.6 * (layout.radii[i] + layout.radii[j])
    return max(int((np.hypot(*(now[i] - now[j]).T) < near).sum()) for now in places[::TICK_RATE])


def measure(engine: Engine) -> dict[str, float]:
    shared = Layout([], block(100, 100, 200, 14), [(60, 20)] * 200)
    places = track(engine, shared, 40)
    velocities = np.diff(places[-61:], axis=0) * TICK_RATE
    results = {
        "speed_at_goal": float(np.linalg.norm(velocities, axis=2).mean()),
        "reversals": float(((velocities[1:] * velocities[:-1]).sum(2) < -1).mean()),
        "overlaps": deep_overlaps(places, shared),
    }
    for cells in (4, 2):
        x = track(engine, corridor(cells), 90)[-1, :, 0]
        results[f"through_{cells * CELL}"] = int((x[:60] > 960).sum() + (x[60:] < 640).sum())
    return results
