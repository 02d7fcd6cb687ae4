"""Bunnymark: bouncing sprites in a window. It needs Linux and a display.

A program that uses `main` takes STYLE COUNT PASS. Times are medians, in milliseconds.

submit   The main thread's CPU time for a frame, with the cost of rasterising taken out: by
         GALLIUM_NOOP=1, or by a 1 x 1 clip for a software blitter. Also the memory for a sprite.
8x8      A whole frame, presented and finished, with sprites of that size.
26x37    The same with sprites the size of the bunny.
startup  The moment at which the first frame is finished.
"""

import ctypes
import json
import os
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

WIDTH, HEIGHT = 1280, 720
SECONDS = 1.0
Size = tuple[int, int]


class Engine(Protocol):
    uses_opengl: bool

    def spawn(self, count: int) -> None: ...
    def update(self) -> None: ...
    def draw(self) -> None: ...


class Body:
    """A game's own state for one sprite, and the object through which a peer draws it."""

    __slots__ = ("view", "vx", "vy", "x", "y")

    def __init__(self, x: float, y: float, vx: float, vy: float, view: Any = None) -> None:
        self.x, self.y, self.vx, self.vy, self.view = x, y, vx, vy, view


def disc(width: int, height: int) -> bytes:
    """RGBA bytes of a soft-edged ellipse, so that blending has work to do."""
    pixels = bytearray()
    for y in range(height):
        for x in range(width):
            r = ((2 * x + 1) / width - 1) ** 2 + ((2 * y + 1) / height - 1) ** 2
            pixels += bytes((240, 200, 160, int(255 * min(1, max(0, 4 * (1 - r))))))
    return bytes(pixels)


def starts(count: int) -> Iterator[tuple[float, float, float, float]]:
    """The same (x, y, vx, vy) for every engine."""
    pick = random.Random(1).uniform
    return ((pick(0, WIDTH), pick(0, HEIGHT), pick(-4, 4), pick(-4, 4)) for _ in range(count))


def resident_bytes() -> int:
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def measure(engine: Engine, count: int, *, first_frame_only: bool) -> dict[str, float]:
    finish = ctypes.CDLL("libGL.so.1").glFinish if engine.uses_opengl else lambda: None

    def frame() -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.thread_time()
        engine.update()
        engine.draw()
        finish()
        return time.thread_time() - cpu, time.perf_counter() - wall

    before = resident_bytes()
    engine.spawn(count)
    frame()
    if first_frame_only:
        return {"done_at": time.monotonic()}
    growth = resident_bytes() - before
    frames: list[tuple[float, float]] = []
    deadline = time.perf_counter() + SECONDS
    while len(frames) < 3 or time.perf_counter() < deadline:
        frames.append(frame())
    cpu, wall = (1e3 * statistics.median(times) for times in zip(*frames, strict=True))
    return {"main_cpu_ms": cpu, "wall_ms": wall, "bytes_per_sprite": round(growth / count)}


def main(styles: Mapping[str, Callable[[Size, bool], Engine]]) -> None:
    """Each style is given the sprites' size, and whether it has to rasterise them."""
    style, count, which = sys.argv[1:]
    engine = styles[style]((8, 8) if which == "8x8" else (26, 37), which != "submit")
    print(json.dumps(measure(engine, int(count), first_frame_only=which == "startup")), flush=True)
    os._exit(0)  # tearing down 100,000 sprites takes a peer longer than the pass
