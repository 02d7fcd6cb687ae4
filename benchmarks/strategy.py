"""A whole strategy game: its tick, buildings, targets, fields of view and snapshots."""

from collections.abc import Iterator

from benchmarks.ordinary import faster
from benchmarks.processes import run_in
from benchmarks.table import ROUNDS, Row, compared, duration, medians

ALONE = {
    "tick": "A tick of 1,000 units that march in 20 groups",
    "building": "The same, after a building is placed or removed",
    "snapshot": "A snapshot of that game",
    "restore": "Restoring it",
}


def rows() -> Iterator[Row]:
    ms = medians(run_in("strategy", "ours.rts") for _ in range(ROUNDS))
    yield from (Row(title, duration(ms[key])) for key, title in ALONE.items())
    scene = "The nearest enemy for each of 1,000 units"
    yield compared(scene, ms["nearest"], "scipy's cKDTree", ms["nearest_peer"])
    scene = "A field of view of radius 8 for each of 1,000 units"
    yield faster(scene, ms["view"], "tcod", ms["view_peer"], 5)
