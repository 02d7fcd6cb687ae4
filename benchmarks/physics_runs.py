"""Runs the scenes of the peers' physics script, on glengine and on them."""

from functools import partial
from typing import Any

from benchmarks.peers import run_ours, run_peer
from benchmarks.table import in_turns

ENVIRONMENT_OF = {"pygame-rects": "graphics", "box2d3": "box2d"}  # the rest are in "physics"


class Runs:
    def __init__(self) -> None:
        self.last: dict[str, Any] = {}  # all that each engine's latest run printed

    def measure(self, name: str, scene: str, count: int, key: str) -> float:
        if name == "glengine":
            self.last[name] = run_ours("physics_scenes", scene, count)
        else:
            environment = ENVIRONMENT_OF.get(name, "physics")
            self.last[name] = run_peer(environment, "physics.py", name, scene, count)
        return float(self.last[name][key])

    def compare(self, names: tuple[str, ...], scene: str, count: int, key: str) -> dict[str, float]:
        return in_turns(**{name: partial(self.measure, name, scene, count, key) for name in names})
