"""Against bare loops with no engine around them, and with a second core."""

import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.peers import ROOT, SCRIPTS, output_of, run_ours
from benchmarks.sprites import submit
from benchmarks.table import ROUNDS, Row, faster, figure, in_turns, within

FLOOR = ROOT / "build/peers/floor"
WORLDS = (
    ("pile", 10_000, "A pile of 10,000"),
    ("pyramid", 159, "A pyramid of 12,720"),
    ("gas", 100_000, "A gas of 100,000"),
)


def bare_loops() -> dict[str, float]:
    """Milliseconds, by such names as "20000 move"."""
    if not FLOOR.exists():
        shutil.copytree(SCRIPTS / "floor", FLOOR, copy_function=shutil.copyfile)
    output_of(sys.executable, "-m", "Cython.Build.Cythonize", "-i", FLOOR / "kernels.pyx")
    lines = re.findall(
        r"(?m)^(\d+ \w+)\S* ms ([\d.]+)", output_of(sys.executable, FLOOR / "run.py")
    )
    return {name: float(ms) for name, ms in lines}


def floors() -> Iterator[Row]:
    rounds = [
        bare_loops()
        | {f"{n} ours": submit("native", n)["main_cpu_ms"] for n in (20_000, 1_000_000)}
        | {"still": submit("still", 1_000_000)["main_cpu_ms"]}
        | {"gas": run_ours("physics_scenes", "gas", 100_000)["ms_step"]}
        for _ in range(ROUNDS)
    ]
    ms = {name: median(taken[name] for taken in rounds) for name in rounds[0]}
    for n in (20_000, 1_000_000):
        scene = f"{n:,} moving sprites, CPU per frame"
        yield within(scene, ms[f"{n} ours"], "a bare loop", ms[f"{n} move"], 2)
    part = ms["still"] / ms["1000000 ours"]
    yield Row(
        "The same, standing still",
        f"{figure(ms['still'])} ms",
        f"moving: {figure(ms['1000000 ours'])} ms",
        f"{100 * part:.1f}%",
        "nothing packed, so under 5%",
        part < 0.05,
    )
    yield within("Gas of 100,000 balls, per step", ms["gas"], "a bare loop", ms["100000 gas"], 3)


def second_core(scene: str, count: int, title: str) -> Row:
    checksums = set()

    def step(threads: str) -> float:
        results = run_ours("physics_scenes", scene, count, "wall", GLENGINE_THREADS=threads)
        checksums.add(results["checksum"])
        return float(results["ms_step"])

    ms = in_turns(one=partial(step, "1"), two=partial(step, "2"))
    if len(checksums) > 1:
        sys.exit(f"{title} came out differently from run to run")
    return faster(f"{title} on two cores, to the same bits", ms["two"], "on one", ms["one"], 1.5)


def rows() -> Iterator[Row]:
    yield from floors()
    for world in WORLDS:
        yield second_core(*world)
