"""The canvas's shapes whose outlines are worked out on the CPU in each frame."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import glengine as ge
from benchmarks.processes import run_ours
from benchmarks.table import Row, cpu_time, duration, figure, in_turns

SIZE = (1280, 720)
RANDOM = np.random.default_rng(1)
Drawing = Callable[[ge.Canvas], object]


def stars(count: int) -> Drawing:
    star = ge.directions_of(np.arange(10) * 36.0) * np.tile([[20], [8]], (5, 1))
    outlines = [star + place for place in RANDOM.uniform(0, SIZE, (count, 2))]
    return lambda canvas: list(map(canvas.polygon, outlines))


def trails(count: int) -> Drawing:
    wave = ge.directions_of(np.arange(30) * 15.0) * (0, 20) + np.arange(30)[:, None] * (8, 0)
    lines = [wave + place for place in RANDOM.uniform(0, SIZE, (count, 2))]
    return lambda canvas: list(map(canvas.trail, lines))


def polyline(count: int) -> Drawing:
    x = np.linspace(0, SIZE[0], count)
    points = np.column_stack([x, 360 + 200 * ge.directions_of(x)[:, 1]])
    return lambda canvas: canvas.polyline(points, width=2)


def triangles(count: int) -> Drawing:
    corners = RANDOM.uniform(0, SIZE, (count, 1, 2)) + RANDOM.uniform(-20, 20, (count, 3, 2))
    return lambda canvas: canvas.triangles(corners.reshape(-1, 2))


SCENES = {
    "100 stars, 40 px wide": (stars, 100),
    "10 trails of 30 points": (trails, 10),
    "A polyline of 200 points across the screen": (polyline, 200),
    "1,000 triangles in one call": (triangles, 1000),
}


def frame(drawing: Drawing) -> float:
    """Milliseconds of CPU."""

    class Sketch(ge.Scene):
        def draw(self, canvas: ge.Canvas) -> None:
            drawing(canvas)

    with ge.App(Sketch, size=SIZE, headless=True) as app:
        cpu_time(app.draw, 5)
        return cpu_time(app.draw, 40)


def rows() -> Iterator[Row]:
    for title in SCENES:
        measure = partial(run_ours, "shapes", title, GALLIUM_NOOP="1")
        ms = in_turns(usual=partial(measure, 1), more=partial(measure, 10))
        more, ratio = f"ten times as many: {duration(ms['more'])}", ms["more"] / ms["usual"]
        yield Row(title, duration(ms["usual"]), more, f"{figure(ratio)}x the time")


if __name__ == "__main__":
    make, count = SCENES[sys.argv[1]]
    print(json.dumps(frame(make(count * int(sys.argv[2])))))
