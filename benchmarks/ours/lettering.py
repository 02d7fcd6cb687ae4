"""Scenes of text and widgets, by name. Each prints its figures as JSON."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any

import glengine as ge
from benchmarks.scenes.scripts import DEJAVU
from benchmarks.table import cpu_time
from glengine.app.app import parts_of

SWING = 251  # frames, for the zoom to go to and fro
HOUR = 60 * 60 * 60
KINDS: dict[str, tuple[str, Any]] = {
    "default": ("HP", None),
    "ligature": ("Buff", DEJAVU),
    "arabic": ("صحة", DEJAVU),
}


def frame_times(scene: type[ge.Scene], frames: int, **options: Any) -> list[float]:
    with ge.App(scene, size=(1280, 720), vsync=False, **options) as app:

        def frame() -> None:
            app.step()
            app.draw()

        return [cpu_time(frame) for _ in range(frames)]


def drawing(draw: Callable[[ge.Scene, ge.Canvas], None]) -> type[ge.Scene]:
    return type("Lettering", (ge.Scene,), {"draw": draw})


def labels(count: str, stride: str, kind: str) -> float:
    """A label's number grows by `stride` in each frame. One as large as `count` never repeats."""
    (word, font), step = KINDS[kind], int(stride)

    def draw(scene: ge.Scene, canvas: ge.Canvas) -> None:
        first = scene.world.tick * step
        for i in range(int(count)):  # 12 px is pyglet's 9 points
            at = 10 + i % 20 * 63, 10 + i // 20 % 50 * 14
            canvas.text(f"{word} {first + i}", at, size=12, font=font)

    return median(frame_times(drawing(draw), 200_000 // int(count))[5:])


def zooming(swing: str) -> dict[str, float]:
    def draw(scene: ge.Scene, canvas: ge.Canvas) -> None:
        with canvas.in_world():
            for i in range(30):
                size = (14, 18, 24)[i % 3]
                canvas.text(f"Goblin warrior {i}", (600, 210 + i * 10), size=size, outline=1)

    class Zooming(drawing(draw)):  # type: ignore[misc]
        def update(self, dt: float) -> None:
            self.camera.zoom = 2 + float(swing) * math.sin(self.world.tick / 40)

    times = frame_times(Zooming, 3 * SWING + 1)[1:]
    return {"first": mean(times[:SWING]), "later": mean(times[SWING:]), "worst": max(times)}


def sizes(count: str) -> float:
    def draw(_: ge.Scene, canvas: ge.Canvas) -> None:
        for i in range(140):
            canvas.text("Damage 120", (i % 4 * 200, i * 4), size=8 + i % int(count))

    return median(frame_times(drawing(draw), 100))


def rows(count: str, check: str = "") -> float:
    def row(number: int) -> ge.ui.Widget:
        return ge.ui.Row(ge.ui.Label(f"Item {number}", grow=True), ge.ui.Button("Buy"))

    class Shop(ge.Scene):
        def start(self) -> None:
            self.ui.add(ge.ui.ListView(list(range(int(count))), row, height=600))

    return median(frame_times(Shop, 500, check=bool(check)))


def hour() -> dict[str, float]:
    """Numbers, wrapped prose and Chinese, in ever new sizes."""
    random, atlas, resident = Random(1), 0, []

    def draw(scene: ge.Scene, canvas: ge.Canvas) -> None:
        tick = scene.world.tick
        size = 12 + tick // 120 * 7 % 60
        canvas.text(f"Score {tick}", (10, 10), size=size, outline=2)
        canvas.text(f"The fifth fleet reaches sector {tick} at dawn", (10, 99), width=200)
        canvas.text(f"{chr(0x4E00 + random.randrange(20_000))} {tick}", (10, 300), size=size)

    with ge.App(drawing(draw), headless=True) as app:
        for frame in range(1, HOUR + 1):
            app.run(1)
            if frame % 60 == 0:
                pages = parts_of(app).screen.open_display().renderer.atlas.pages
                atlas = max(atlas, sum(4 * math.prod(page.size) for page in pages))
                resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * 4096)
    half, whole = (max(each) - resident[0] for each in (resident[: len(resident) // 2], resident))
    return {"half": half / 2**20, "whole": whole / 2**20, "atlas": atlas / 2**20}


if __name__ == "__main__":
    scenes: list[Callable[..., object]] = [labels, zooming, sizes, rows, hour]
    print(json.dumps({each.__name__: each for each in scenes}[sys.argv[1]](*sys.argv[2:])))
