"""Rigid bodies: stacks, piles, bullets, size, sleep, chains and hinges."""

from collections.abc import Iterator
from functools import partial

from benchmarks.ordinary import faster, verdict
from benchmarks.physics_runs import Runs
from benchmarks.processes import run_ours, run_peer
from benchmarks.table import ROUNDS, Row, compared, duration, figure, in_turns, medians

ENGINES = ("glengine", "pymunk", "pymunk-hash", "box2d")
BOX2D = "Box2D 3.1"
WALLS = {
    "bullets": "static wall",
    "bullets-dynamic": "heavy dynamic wall",
    "bullets-flagged": "heavy dynamic wall, with Box2D's bullet flag",
}
GROWTH = (
    ("pyramid", 50, 159, "A pyramid of 12,720"),
    ("pile", 1000, 10_000, "A pile of 10,000"),
    ("gas", 10_000, 100_000, "A gas of 100,000"),
)


def rows() -> Iterator[Row]:
    runs = Runs()
    yield from speeds(runs, "A pyramid of 1,275 boxes, per step", "pyramid", 50)
    ours, theirs = runs.last["glengine"], runs.last["box2d"]
    yield Row(
        "Its top box's drift after 600 steps, in boxes: sideways, down",
        f"{abs(ours['top_dx']):.4f}, {-ours['top_dy']:.3f}",
        f"{BOX2D} {abs(theirs['top_dx']):.4f}, {-theirs['top_dy']:.3f}",
    )
    yield from speeds(runs, "A pile of 4,000, per step", "pile", 4000)
    ours, theirs = runs.last["glengine"], runs.last["box2d"]
    yield Row(
        "Its deepest overlap, in boxes",
        f"{ours['worst_overlap']:.3f}",
        f"{BOX2D} {theirs['worst_overlap']:.3f}",
        f"{ours['escaped']} escaped",
    )
    for scene, wall in WALLS.items():
        mine, pymunk, box2d = (
            runs.measure(name, scene, 200, "tunnelled") for name in ("glengine", "pymunk", "box2d")
        )
        peers = f"pymunk {pymunk}, {BOX2D} {box2d}"
        yield Row(f"Bullets of 200 that pass through a thin {wall}", str(mine), peers)
    for scene, few, many, title in GROWTH:
        measure = partial(runs.measure, "glengine", scene, key="ms_step")
        times = in_turns(few=partial(measure, few), many=partial(measure, many))
        yield Row(
            f"{title}, per step",
            duration(times["many"]),
            f"a tenth of it: {duration(times['few'])}",
            f"{figure(times['many'] / times['few'])}x the time",
        )
    yield sleep()
    yield from settling()
    yield from chains()
    yield from hinges()


def settling() -> Iterator[Row]:
    ours = run_ours("ours.settling")
    is_met = None not in ours and max(ours) <= 7
    yield Row(
        "Piles of 200 and 500 boxes that fall asleep within 60 s",
        settled(ours),
        f"{BOX2D} {settled(run_peer('box2d', 'settling_box2d'))}",
        f"target all within 7 s: {verdict(is_met)}",
    )


def chains() -> Iterator[Row]:
    for links, load, most in ((20, 50, 0.03), (50, 100, 0.1)):
        stretch = run_ours("ours.chains", links, load)
        yield Row(
            f"The most that a swinging chain of {links} links stretches, with a load of {load}",
            f"{stretch:.1%}",
            "",
            f"target {most:.0%}: {verdict(stretch < most)}",
        )


def hinges() -> Iterator[Row]:
    for count in (1000, 10_000):
        step = partial(run_ours, "ours.hinges", count)
        ms = in_turns(batched=partial(step, 4), alone=partial(step, 1))
        scene = f"{count:,} hinges with motors and limits, per step"
        yield compared(scene, ms["batched"], "solved one by one", ms["alone"])


def speeds(runs: Runs, title: str, scene: str, count: int) -> Iterator[Row]:
    times = runs.compare(ENGINES, scene, count)
    best = min("pymunk", "pymunk-hash", key=times.__getitem__)
    yield compared(title, times["glengine"], best, times[best])
    yield faster(title, times["glengine"], BOX2D, times["box2d"], 1)


def sleep() -> Row:
    taken = medians(run_ours("ours.bodies", "asleep", 50) for _ in range(ROUNDS))
    return Row(
        f"The pyramid with {taken['sleepers']:,.0f} boxes asleep, per step",
        duration(taken["asleep"]),
        f"awake: {duration(taken['awake'])}",
        f"{taken['asleep'] / taken['awake']:.1%} of the time",
    )


def settled(seconds: list[int | None]) -> str:
    done = [each for each in seconds if each is not None]
    return f"{len(done)} of {len(seconds)}" + (f", within {max(done)} s" if done else "")
