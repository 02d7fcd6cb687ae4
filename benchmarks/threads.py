"""Large worlds with and without the second thread, by the wall clock."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.processes import run_ours
from benchmarks.table import Row, compared, in_turns

WORLDS = (
    ("pile", 10_000, "A pile of 10,000"),
    ("pyramid", 159, "A pyramid of 12,720"),
    ("gas", 100_000, "A gas of 100,000"),
)


def second_core(scene: str, count: int, title: str) -> Row:
    checksums = set()

    def step(threads: str) -> float:
        results = run_ours("ours.bodies", scene, count, "wall", GLENGINE_THREADS=threads)
        checksums.add(results["checksum"])
        return float(results["ms_step"])

    ms = in_turns(one=partial(step, "1"), two=partial(step, "2"))
    if len(checksums) > 1:
        sys.exit(f"{title} came out differently from run to run")
    return compared(f"{title} on two cores, per step", ms["two"], "on one:", ms["one"])


def rows() -> Iterator[Row]:
    for world in WORLDS:
        yield second_core(*world)
