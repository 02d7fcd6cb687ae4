"""Units at 60 px/s that share a goal, or pass each other in a corridor or in the open.

Every tenth is large.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from benchmarks.table import cpu_time

CELL, SPEED, TICK_RATE = 16, 60, 30
COLUMNS, ROWS = 100, 40
Positions = NDArray[np.float64]


def radii_of(count: int) -> NDArray[np.int64]:
    return np.where(np.arange(count) % 10 == 0, 14, 6)


@dataclass(frozen=True)
class Layout:
    walls: list[tuple[int, int, int, int]]  # rectangles of cells
    starts: Positions
    goals: list[tuple[int, int]]

    @property
    def radii(self) -> NDArray[np.int64]:
        return radii_of(len(self.starts))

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
    velocities = np.diff(places, axis=0) * TICK_RATE
    speeds, last = np.linalg.norm(velocities, axis=2), velocities[-60:]
    results = {
        "speed_at_goal": float(speeds[-60:].mean()),
        "reversals": float(((last[1:] * last[:-1]).sum(2) < -1).mean()),
        "overlaps": deep_overlaps(places, shared),
        "moving_until": float(np.flatnonzero(speeds.max(axis=1) > 1)[-1] + 1) / TICK_RATE,
    }
    for cells in (4, 2):
        places = track(engine, corridor(cells), 90)
        x = places[-1, :, 0]
        results[f"through_{cells * CELL}"] = int((x[:60] > 960).sum() + (x[60:] < 640).sum())
        results[f"overlaps_{cells * CELL}"] = deep_overlaps(places, corridor(cells))
    return results


def plaza(count: int) -> tuple[Positions, Positions]:
    """Places 30 px apart in a square, and for each a heading at random."""
    headings = np.random.default_rng(0).normal(size=(count, 2))
    return block(0, 0, count, round(count**0.5)), headings / np.hypot(*headings.T)[:, None]


def time_ticks(tick: Callable[[], object]) -> float:
    """Mean milliseconds over five seconds of the plaza."""
    return cpu_time(tick, 5 * TICK_RATE)
