"""Rigid bodies: stacks, piles, bullets, size and sleep."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.physics_runs import Runs
from benchmarks.table import ROUNDS, Row, faster, figure, in_turns

ENGINES = ("glengine", "pymunk", "pymunk-hash", "box2d3")
BOX2D = "Box2D 3.1"
GROWTH = (
    ("pyramid", 50, 159, "A pyramid of 12,720"),
    ("pile", 1000, 10_000, "A pile of 10,000"),
    ("gas", 10_000, 100_000, "A gas of 100,000"),
)


def rows() -> Iterator[Row]:
    runs = Runs()
    yield from speeds(runs, "Pyramid of 1,275 boxes, per step", "pyramid", 50, 2)
    ours, theirs = runs.last["glengine"], runs.last["box2d3"]
    across, down = abs(ours["top_dx"]), -ours["top_dy"]
    yield Row(
        "Its top box after 600 steps: sideways, down",
        f"{across:.4f}, {down:.3f}",
        f"{BOX2D} {abs(theirs['top_dx']):.4f}, {-theirs['top_dy']:.3f}",
        "in boxes",
        "under 0.02, 0.25",
        across < 0.02 and abs(down) < 0.25,
    )
    yield from speeds(runs, "Pile of 4,000, per step", "pile", 4000, 2.5)
    ours, theirs = runs.last["glengine"], runs.last["box2d3"]
    yield Row(
        "Its deepest overlap, in boxes",
        f"{ours['worst_overlap']:.3f}",
        f"{BOX2D} {theirs['worst_overlap']:.3f}",
        f"{ours['escaped']} escaped",
        "at most 0.08, none escapes",
        ours["worst_overlap"] <= 0.08 and ours["escaped"] == 0,
    )
    for scene, wall in (("bullets", "static"), ("bullets-dynamic", "heavy dynamic")):
        mine, pymunk, box2d = (
            int(runs.measure(name, scene, 200, "tunnelled"))
            for name in ("glengine", "pymunk", "box2d3")
        )
        peers = f"pymunk {pymunk}, {BOX2D} {box2d}"
        yield Row(f"200 bullets through a thin {wall} wall", str(mine), peers, "", "none", not mine)
    for scene, few, many, title in GROWTH:
        measure = partial(runs.measure, "glengine", scene, key="ms_step")
        times = in_turns(few=partial(measure, few), many=partial(measure, many))
        ratio = times["many"] / times["few"]
        yield Row(
            f"{title}, per step",
            f"{figure(times['many'])} ms",
            f"itself at a tenth: {figure(times['few'])} ms",
            f"{figure(ratio)}x the time",
            "at most 13x",
            ratio <= 13,
        )
    yield sleep(runs)


def speeds(runs: Runs, title: str, scene: str, count: int, factor: float) -> Iterator[Row]:
    times = runs.compare(ENGINES, scene, count, "ms_step")
    best = min("pymunk", "pymunk-hash", key=times.__getitem__)
    yield faster(title, times["glengine"], best, times[best], factor)
    yield faster(title, times["glengine"], BOX2D, times["box2d3"], 1)


def sleep(runs: Runs) -> Row:
    taken = [
        (runs.measure("glengine", "asleep", 50, "asleep"), runs.last["glengine"]["awake"])
        for _ in range(ROUNDS)
    ]
    asleep, awake = (median(column) for column in zip(*taken, strict=True))
    return Row(
        "The pyramid of 1,275 asleep, per step",
        f"{figure(asleep)} ms",
        f"itself awake: {figure(awake)} ms",
        f"{100 * asleep / awake:.1f}%",
        "under 5%",
        asleep < 0.05 * awake and runs.last["glengine"]["sleepers"] == 1275,
    )
