"""An ordinary game, written as a tutorial would write it.

Each foe has a Python `update`. It looks for the nearest hero and casts a ray to it. If nothing is
in the way it chases and shoots, and otherwise it wanders. Shots stop at trees and hurt heroes. All
that is in view is drawn in order of depth, with a health bar over each foe. Nothing is presented
to a real screen, so pygame pays for its blits and glengine for its OpenGL calls.
"""

import random
from collections.abc import Callable

from benchmarks.table import cpu_time

VIEW, SIGHT, DT = (1280, 720), 400, 1 / 60


class Level:
    def __init__(self, foes: int, trees: int) -> None:
        self.side: float = 90 * trees**0.5
        self.random = random.Random(1)
        self.trees, self.foes, self.heroes = map(self._scatter, (trees, foes, trees // 100))

    def _scatter(self, count: int) -> list[tuple[float, float]]:
        pick = self.random.uniform
        return [(pick(0, self.side), pick(0, self.side)) for _ in range(count)]


def measure(frame: Callable[[], object]) -> float:
    """Milliseconds of CPU for a tick and a frame, after a second to warm up."""
    cpu_time(frame, 60)
    return cpu_time(frame, 300)
