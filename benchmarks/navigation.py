"""The targets for crowds and flow fields. `python -m benchmarks navigation.rest` runs a part."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from benchmarks.ordinary import faster, verdict
from benchmarks.ours.crowds import STYLES
from benchmarks.processes import run_ours, run_peer
from benchmarks.table import Row, duration, in_turns

SOLID = "Solid bodies that avoid"


@cache
def crowd(style: str) -> dict[str, float]:
    if style == "RVO2":
        return dict(run_peer("strategy", "crowds_rvo2"))
    return dict(run_ours("ours.crowds", style))


def corridor() -> Iterator[Row]:
    ours, theirs = (
        f"{crowd(style)['through_32']}, with {crowd(style)['overlaps_32']} deep overlaps"
        for style in (SOLID, "RVO2")
    )
    is_met = crowd(SOLID)["through_32"] >= 110 and not crowd(SOLID)["overlaps_32"]
    scene = "Of 120 solid units, those through a 32 px corridor head on, in 90 s"
    yield Row(scene, ours, f"RVO2 {theirs}", f"target 110, with none: {verdict(is_met)}")


def rest() -> Iterator[Row]:
    theirs = f"RVO2 still at {crowd('RVO2')['speed_at_goal']:.0f} px/s after 40 s"
    for style, title in ((SOLID, "solid units"), ("Separation of 2 radii", "with only separation")):
        ours = crowd(style)
        delay = max(ours["moving_until"] - ours["last_arrival"], 0)
        is_met = delay <= 5 and ours["arrivals"] == 200 and not ours["speed_at_goal"]
        scene = f"200 {title} at one goal: from the last arrival until all are at rest"
        yield Row(scene, f"{delay:.1f} s", theirs, f"target 5 s: {verdict(is_met)}")


def avoidance() -> Iterator[Row]:
    for count in (10_000, 100_000):
        ms = in_turns(
            ours=partial(run_ours, "ours.crowds", count),
            theirs=partial(run_peer, "strategy", "crowds_rvo2", count),
        )
        yield faster(
            f"Avoidance for {count:,} agents, per tick", ms["ours"], "RVO2", ms["theirs"], 3
        )


def buildings() -> Iterator[Row]:
    ms = run_ours("ours.buildings")
    scene = "A building under 20 flow fields of 256 x 256, in the median"
    yield faster(scene, ms["repair"], "afresh", ms["afresh"], 20)
    result = f"results equal to afresh: {verdict(ms['equal'])}"
    yield Row("The same, at worst", duration(ms["worst"]), "", result)


PARTS: dict[str, Callable[[], Iterator[Row]]] = {
    "corridor": corridor,
    "rest": rest,
    "avoidance": avoidance,
    "buildings": buildings,
}


def rows() -> Iterator[Row]:
    for part in PARTS.values():
        yield from part()


def details() -> Iterator[str]:
    if not crowd.cache_info().currsize:
        return
    yield "| Crowd | Speed at goal | Reversals | Deep overlaps | Through 64 px | Through 32 px |"
    yield "|---|---|---|---|---|---|"
    for style in (*STYLES, "RVO2"):
        yield (
            "| {style} | {speed_at_goal:.1f} px/s | {reversals:.0%} | {overlaps} | {through_64} | "
            "{through_32} |"
        ).format(style=style, **crowd(style))
