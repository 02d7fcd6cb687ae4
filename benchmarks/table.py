"""Stopwatches, and rows of the results table."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass
from statistics import median

ROUNDS = int(os.environ.get("ROUNDS", "5"))
HEADER = "| Scene | glengine | Compared with | Result |\n|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    scene: str
    ours: str
    peer: str = ""
    result: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(astuple(self))} |"


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(ms: float) -> str:
    return f"{figure(ms * 1e3)} µs" if ms < 0.02 else f"{figure(ms)} ms"


def cpu_time(work: Callable[[], object], repeats: int = 1) -> float:
    """Mean milliseconds of this process's CPU time."""
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats * 1e3


def medians(rounds: Iterable[Mapping[str, float]]) -> dict[str, float]:
    taken = list(rounds)
    return {name: median(each[name] for each in taken) for name in taken[0]}


def in_turns(**measures: Callable[[], float]) -> dict[str, float]:
    """Each measure's median. They take turns, so that a busy spell does not hit only one."""
    return medians({name: measure() for name, measure in measures.items()} for _ in range(ROUNDS))


def speedup(factor: float) -> str:
    return f"{figure(factor)}x faster" if factor >= 1 else f"{figure(1 / factor)}x slower"


def compared(scene: str, ours: float, peer_name: str, peer: float) -> Row:
    """A row for two times in milliseconds."""
    return Row(scene, duration(ours), f"{peer_name} {duration(peer)}", speedup(peer / ours))
