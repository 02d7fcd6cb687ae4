"""A thousand labels whose text changes in every frame."""

from collections.abc import Iterator
from statistics import median

import glengine as ge
from benchmarks.peers import ROOT, output_of, python_for, run_ours
from benchmarks.table import Row, cpu_time, faster, in_turns


class Labels(ge.Scene):
    def draw(self, canvas: ge.Canvas) -> None:
        frame = self.world.tick
        for i in range(1000):  # 12 px is pyglet's 9 points
            canvas.text(f"HP {frame * 7 + i}", (10 + i % 20 * 63, 10 + i // 20 * 14), size=12)


def rows() -> Iterator[Row]:
    peer = python_for("graphics"), ROOT / "benchmarks/peer_labels.py"
    times = in_turns(
        ours=lambda: run_ours("labels", GALLIUM_NOOP="1"),
        theirs=lambda: float(output_of(*peer, GALLIUM_NOOP="1")),
    )
    scene = "1,000 labels that change, CPU per frame"
    yield faster(scene, times["ours"], "pyglet", times["theirs"], 20)


if __name__ == "__main__":
    with ge.App(Labels, size=(1280, 720), vsync=False) as app:

        def frame() -> None:
            app.step()
            app.draw()

        print(median([cpu_time(frame) for _ in range(200)][5:]))
