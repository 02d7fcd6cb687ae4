"""glengine against bare Cython loops that have no engine around them."""

import shutil
import sys
from collections.abc import Iterator
from functools import cache

from benchmarks.processes import ROOT, output_of, run_ours
from benchmarks.sprites import submit
from benchmarks.table import ROUNDS, Row, compared, duration, medians

BUILD = ROOT / "build/peers/kernels"
COUNTS = (20_000, 1_000_000)


@cache
def build() -> None:
    BUILD.mkdir(parents=True, exist_ok=True)
    source = shutil.copy2(ROOT / "benchmarks/peers/kernels.pyx", BUILD)
    output_of(sys.executable, "-m", "Cython.Build.Cythonize", "-i", source)


def bare(loop: str, count: int) -> float:
    build()
    return float(run_ours("peers.bare_loops", loop, count, PYTHONPATH=str(BUILD)))


def rows() -> Iterator[Row]:
    ms = medians(
        {f"{count} sprites": bare("sprites", count) for count in COUNTS}
        | {"gas": bare("gas", 100_000)}
        | {f"{count} ours": submit("native", count)["main_cpu_ms"] for count in COUNTS}
        | {"still": submit("still", 1_000_000)["main_cpu_ms"]}
        | {"our gas": run_ours("ours.bodies", "gas", 100_000)["ms_step"]}
        for _ in range(ROUNDS)
    )
    for count in COUNTS:
        scene = f"{count:,} moving sprites, CPU per frame"
        yield compared(scene, ms[f"{count} ours"], "a bare loop", ms[f"{count} sprites"])
    still, moving = ms["still"], ms["1000000 ours"]
    yield Row(
        "1,000,000 still sprites, CPU per frame",
        duration(still),
        f"moving: {duration(moving)}",
        f"{still / moving:.1%} of the time",
    )
    yield compared("A gas of 100,000 balls, per step", ms["our gas"], "a bare loop", ms["gas"])
