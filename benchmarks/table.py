"""Rows of the results table."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

ROUNDS = 5


@dataclass(frozen=True)
class Row:
    scene: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool

    def __str__(self) -> str:
        cells = (self.scene, self.ours, self.peer, self.result, self.target)
        return f"| {' | '.join(cells)} | {'met' if self.met else '**missed**'} |"


HEADER = "| Scene | glengine | Peer | Result | Target | |\n|---|---|---|---|---|---|"


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def cpu_time(work: Callable[[], object], repeats: int = 1) -> float:
    """Mean milliseconds of this process's CPU time."""
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats * 1e3


def in_turns(**measures: Callable[[], float]) -> dict[str, float]:
    """Each measure's median. They take turns, so that a busy spell does not hit only one."""
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
    return {name: median(taken[name] for taken in rounds) for name in measures}


def faster(scene: str, ours: float, peer_name: str, peer: float, factor: float) -> Row:
    """A row for two times in milliseconds, where ours should be `factor` times as fast."""
    return Row(
        scene,
        f"{figure(ours)} ms",
        f"{peer_name} {figure(peer)} ms",
        f"{figure(peer / ours)}x",
        f"{factor:g}x",
        peer / ours >= factor,
    )


def within(scene: str, ours: float, peer_name: str, peer: float, factor: float) -> Row:
    """As `faster`, where ours may take up to `factor` times as long."""
    return Row(
        scene,
        f"{figure(ours)} ms",
        f"{peer_name} {figure(peer)} ms",
        f"{figure(ours / peer)}x the time",
        f"at most {factor:g}x",
        ours / peer <= factor,
    )
