"""Overlap queries, and a gas of bouncing balls."""

from collections.abc import Iterator

from benchmarks.physics_runs import Runs
from benchmarks.table import Row, faster


def rows() -> Iterator[Row]:
    runs = Runs()
    compare, last = runs.compare, runs.last
    times = compare(("glengine", "pygame-rects"), "overlap", 5000, "ms_collide")
    scene = "5,000 bullets against 500 targets"
    yield faster(scene, times["glengine"], "pygame-ce `collidelistall`", times["pygame-rects"], 100)
    ours, theirs = last["glengine"]["hits"], last["pygame-rects"]["hits"]
    same = ours == theirs == last["glengine"]["hits_expected"]
    yield Row("Its hits", f"{ours:,}", f"{theirs:,}", "same" if same else "differ", "same", same)

    times = compare(("glengine", "pymunk", "pymunk-hash"), "gas", 10_000, "ms_step")
    best = min("pymunk", "pymunk-hash", key=times.__getitem__)
    yield faster("Gas of 10,000 balls, per step", times["glengine"], best, times[best], 4)
    drift, escaped = last["glengine"]["energy_drift_pct"], last["glengine"]["escaped"]
    yield Row(
        "Its energy after 600 steps",
        f"{drift:+.1g}%",
        f"{last[best]['energy_drift_pct']:+.2g}%",
        f"{escaped} escaped",
        "within 0.1%, none escapes",
        abs(drift) <= 0.1 and escaped == 0,
    )
