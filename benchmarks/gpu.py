"""Whole frames with no window, through EGL, beside the peers that can do without one."""

from collections.abc import Iterator
from functools import partial

from benchmarks import sprites
from benchmarks.processes import run_ours
from benchmarks.table import Row, compared, in_turns

PEERS = ("arcade-numpy", "arcade", "pyglet")
NO_WINDOW = {"ARCADE_HEADLESS": "True", "PYGLET_HEADLESS": "True"}
PASS = "26x37"


def peer(name: str, count: int) -> float:
    return float(sprites.peer(name, PASS, count, **NO_WINDOW)["wall_ms"])


def ours(count: int) -> float:
    return float(run_ours("ours.sprites", "offscreen", count, PASS)["wall_ms"])


def rows() -> Iterator[Row]:
    for count, names in ((20_000, PEERS), (200_000, PEERS[:1])):
        peers = {name: partial(peer, name, count) for name in names}
        times = in_turns(ours=partial(ours, count), **peers)
        for name in names:
            scene = f"{count:,} moving sprites, whole frame"
            yield compared(scene, times["ours"], name, times[name])
