"""A thousand labels whose text changes in every frame."""

from collections.abc import Iterator
from statistics import median

import glengine as ge
from benchmarks.processes import run_ours, run_peer
from benchmarks.table import Row, compared, cpu_time, in_turns


class Labels(ge.Scene):
    def draw(self, canvas: ge.Canvas) -> None:
        frame = self.world.tick
        for i in range(1000):  # 12 px is pyglet's 9 points
            canvas.text(f"HP {frame * 7 + i}", (10 + i % 20 * 63, 10 + i // 20 * 14), size=12)


def rows() -> Iterator[Row]:
    times = in_turns(
        ours=lambda: run_ours("labels", GALLIUM_NOOP="1"),
        theirs=lambda: run_peer("graphics", "labels_pyglet", GALLIUM_NOOP="1"),
    )
    scene = "1,000 labels that change, CPU per frame"
    yield compared(scene, times["ours"], "pyglet", times["theirs"])


if __name__ == "__main__":
    with ge.App(Labels, size=(1280, 720), vsync=False) as app:

        def frame() -> None:
            app.step()
            app.draw()

        print(median([cpu_time(frame) for _ in range(200)][5:]))
