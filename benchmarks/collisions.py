"""Overlap queries, and a gas of bouncing balls."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.peers import run_ours, run_peer
from benchmarks.table import Row, faster, in_turns


def rows() -> Iterator[Row]:
    last: dict[str, Any] = {}

    def measure(name: str, scene: str, count: int, key: str) -> float:
        if name == "glengine":
            last[name] = run_ours("physics_scenes", scene, count)
        else:
            environment = "graphics" if scene == "overlap" else "physics"
            last[name] = run_peer(environment, "physics.py", name, scene, count)
        return float(last[name][key])

    def compare(names: tuple[str, ...], scene: str, count: int, key: str) -> dict[str, float]:
        return in_turns(**{name: partial(measure, name, scene, count, key) for name in names})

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
