"""What a strategy game needs: targets, fields of view, and crowds that get through a gap."""

from collections.abc import Iterator
from functools import cache

from benchmarks.ours.crowds import STYLES
from benchmarks.processes import run_in, run_ours, run_peer
from benchmarks.table import ROUNDS, Row, compared, duration, medians

ALONE = {
    "tick": "A tick of 1,000 units that march in 20 groups",
    "building": "The same, after a building is placed or removed",
    "snapshot": "A snapshot of that game",
    "restore": "Restoring it",
}


@cache
def crowd(style: str) -> dict[str, float]:
    if style == "RVO2":
        return dict(run_peer("strategy", "crowds_rvo2"))
    return dict(run_ours("ours.crowds", style))


def rows() -> Iterator[Row]:
    ms = medians(run_in("strategy", "ours.rts") for _ in range(ROUNDS))
    yield from (Row(title, duration(ms[key])) for key, title in ALONE.items())
    scene = "The nearest enemy for each of 1,000 units"
    yield compared(scene, ms["nearest"], "scipy's cKDTree", ms["nearest_peer"])
    scene = "A field of view of radius 8 for each of 1,000 units"
    yield compared(scene, ms["view"], "tcod", ms["view_peer"])
    yield Row(
        "Units of 120 that get through a 32 px corridor, head on, with solid bodies",
        str(crowd("Solid bodies")["through_32"]),
        f"RVO2 {crowd('RVO2')['through_32']}",
    )


def details() -> Iterator[str]:
    yield "| Crowd | Speed at goal | Reversals | Deep overlaps | Through 64 px | Through 32 px |"
    yield "|---|---|---|---|---|---|"
    for style in (*STYLES, "RVO2"):
        yield (
            "| {style} | {speed_at_goal:.1f} px/s | {reversals:.0%} | {overlaps} | {through_64} | "
            "{through_32} |"
        ).format(style=style, **crowd(style))
