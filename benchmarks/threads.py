"""Large worlds with and without the second thread, by the wall clock."""

import sys
from collections.abc import Iterator

from benchmarks.processes import run_ours
from benchmarks.table import ROUNDS, Row, compared, medians

WORLDS = (
    ("pile", 10_000, "A pile of 10,000"),
    ("pyramid", 159, "A pyramid of 12,720"),
    ("gas", 100_000, "A gas of 100,000"),
)


def measure(scene: str, count: int, title: str) -> tuple[dict[str, float], dict[str, float]]:
    """A step's milliseconds of "wall" and "cpu" time, on one thread and on two."""
    checksums = set()

    def step(threads: str) -> dict[str, float]:
        results = run_ours("ours.bodies", scene, count, "wall", GLENGINE_THREADS=threads)
        checksums.add(results["checksum"])
        return {"wall": results["ms_step"], "cpu": results["ms_cpu"]}

    one, two = map(medians, zip(*[(step("1"), step("2")) for _ in range(ROUNDS)], strict=True))
    if len(checksums) > 1:
        sys.exit(f"{title} came out differently from run to run")
    return one, two


def rows() -> Iterator[Row]:
    for scene, count, title in WORLDS:
        one, two = measure(scene, count, title)
        yield compared(f"{title} on two cores, per step", two["wall"], "on one:", one["wall"])
