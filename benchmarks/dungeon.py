"""An ordinary game, with a Python `update` and single queries for each enemy."""

from collections.abc import Iterator
from functools import partial

from benchmarks.processes import run_ours, run_peer
from benchmarks.table import Row, compared, in_turns


def ours(foes: int) -> float:
    return float(run_ours("ours.dungeon", foes, 5 * foes, GALLIUM_NOOP="1")["ms_frame"])


def theirs(foes: int) -> float:
    return float(run_peer("physics", "dungeon_pygame", foes, 5 * foes)["ms_frame"])


def rows() -> Iterator[Row]:
    for foes in (400, 4000):
        times = in_turns(ours=partial(ours, foes), theirs=partial(theirs, foes))
        scene = f"An ordinary game with {foes:,} enemies, CPU per frame"
        yield compared(scene, times["ours"], "pygame-ce with pymunk", times["theirs"])
