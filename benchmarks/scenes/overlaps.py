"""Bullets of 4 x 4 px that move among 500 still targets of 32 x 32 px, for 30 frames."""

import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

SCREEN = (1920, 1080)
Points = list[list[float]]


class Engine(Protocol):
    def move(self, bullets: Points) -> None: ...
    def count_hits(self) -> int: ...


def measure(make: Callable[[Points, Points], Engine], count: int) -> dict[str, float]:
    """`make` is given the centres of the bullets and of the targets. Only the search is timed."""
    random = np.random.default_rng(1)
    bullets, velocity = random.random((count, 2)) * SCREEN, random.uniform(-5, 5, (count, 2))
    targets = random.random((500, 2)) * SCREEN
    engine, times = make(bullets.tolist(), targets.tolist()), []
    for _ in range(30):
        bullets = (bullets + velocity) % SCREEN
        engine.move(bullets.tolist())
        start = time.process_time()
        hits = engine.count_hits()
        times.append(time.process_time() - start)
    expected = int((abs(bullets[:, None] - targets) < 18).all(axis=2).sum())
    return {"ms_collide": float(np.mean(times)) * 1e3, "hits": hits, "hits_expected": expected}
