"""What the tools draw over a frame, in the window's own pixels."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from glengine._ext.vec2 import Vec2
from glengine.app.tools.profile import LIVE_FRAMES, Profile, rows_of
from glengine.assets.image import read_image
from glengine.graphics.camera import Camera
from glengine.graphics.canvas import Canvas

if TYPE_CHECKING:
    from glengine.graphics.renderer import Renderer

Drawing = Callable[[Canvas, tuple[float, float]], None]  # on a canvas of that size

INK, PAPER, GOLD, MUTED, RED = "#0e111cf4", "#f4f7ff", "#ffd166", "#aab2c8", "#ff6b6b"
REFRESH = 20  # frames for which the figures hold still, to be readable
MOST_PHASES, ROW, WIDTH, GRAPH = 12, 17, 380, 64


class Panel:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._age = profile, 0
        self._columns: list[str] = []

    def draw(self, canvas: Canvas) -> None:
        if self._age % REFRESH == 0 or self._age < REFRESH:
            summary = self._profile.summary(LIVE_FRAMES)
            summary["phases"] = dict(list(summary["phases"].items())[:MOST_PHASES])
            self._columns = [
                "\n".join(c[:24] for c in column) for column in zip(*rows_of(summary), strict=True)
            ]
        self._age += 1
        top = 28 + ROW * (self._columns[0].count("\n") + 1)
        canvas.rect((8, 8, WIDTH, top + GRAPH + 4), color=INK, radius=8)
        canvas.rect((8, 14, WIDTH, ROW + 1), color="#ffffff20")
        canvas.text(self._columns[0], (20, 15), size=ROW / 1.25, color=MUTED)
        for n, column in enumerate(self._columns[1:]):
            canvas.text(
                column, (WIDTH - 172 + 56 * n, 15), size=ROW / 1.25, anchor="top_right", color=PAPER
            )
        frames = self._profile.frames
        times = np.array(
            [frames[-n].milliseconds for n in range(1, min(len(frames), LIVE_FRAMES) + 1)]
        )
        floor, xs = top + GRAPH, WIDTH - 4 - np.arange(len(times)) * (WIDTH - 24) / LIVE_FRAMES
        tops = floor - np.minimum(times * 30 / 1000, 1) * GRAPH
        for slow, color in ((False, "#80ed99"), (True, RED)):
            picked = (times > 17.5) == slow
            feet = np.column_stack([xs[picked], np.full(picked.sum(), floor)])
            canvas.line(feet, np.column_stack([xs[picked], tops[picked]]), color=color, width=1.5)
        canvas.line((20, floor - GRAPH / 2), (WIDTH - 4, floor - GRAPH / 2), color=GOLD)
        canvas.text(
            "16.7 ms", (20, floor - GRAPH / 2), size=12, anchor="bottom_left", color=GOLD, outline=1
        )


def draw(
    renderer: "Renderer",
    panel: Panel | None,
    more: Drawing | None,
    notice: str,
    problem: str,
    is_filming: bool,
) -> None:
    if not (panel or more or notice or problem or is_filming):
        return
    from glengine.text.measure import measure_text

    scale = max(round(renderer.target.area[3] / 800), 1)
    renderer.set_logical_size(Vec2(*renderer.target.area[2:]) / scale)
    width, height = renderer.target.size
    canvas = Canvas(
        renderer, Camera((1, 1)), 0, lambda name: read_image(Path(name)), Path, lambda *_: None
    )
    if panel is not None:
        panel.draw(canvas)
    if more is not None:
        more(canvas, (width, height))
    if is_filming:
        canvas.circle((width - 20, 20), 8, color=RED)
    if text := problem or notice:
        box = measure_text(text, size=16, width=max(width - 32, 1))
        canvas.rect(
            (0, height - box.y - 24, width, box.y + 24), color="#5c1a24f4" if problem else INK
        )
        canvas.text(
            text, (16, height - 12), size=16, anchor="bottom_left", width=max(width - 32, 1)
        )
    renderer.batch.flush()
