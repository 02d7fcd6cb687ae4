"""Overlap queries, and a gas of bouncing balls."""

from collections.abc import Iterator

from benchmarks.physics_runs import Runs
from benchmarks.processes import run_ours, run_peer
from benchmarks.table import ROUNDS, Row, compared, medians


def rows() -> Iterator[Row]:
    rounds = [
        (run_ours("ours.overlaps", 5000), run_peer("graphics", "overlaps_pygame", 5000))
        for _ in range(ROUNDS)
    ]
    ours, theirs = map(medians, zip(*rounds, strict=True))
    scene, peer = "5,000 bullets against 500 targets", "pygame-ce `collidelistall`"
    yield compared(scene, ours["ms_collide"], peer, theirs["ms_collide"])
    same = "same" if ours["hits"] == theirs["hits"] == ours["hits_expected"] else "differ"
    yield Row("The hits that it finds", f"{ours['hits']:,.0f}", f"{theirs['hits']:,.0f}", same)

    runs = Runs()
    times = runs.compare(("glengine", "pymunk", "pymunk-hash"), "gas", 10_000)
    best = min("pymunk", "pymunk-hash", key=times.__getitem__)
    yield compared("A gas of 10,000 balls, per step", times["glengine"], best, times[best])
    ours, theirs = runs.last["glengine"], runs.last[best]
    yield Row(
        "Its change in energy after 600 steps",
        f"{ours['energy_drift_pct']:+.1g}%",
        f"{best} {theirs['energy_drift_pct']:+.2g}%",
        f"{ours['escaped']} escaped",
    )
