"""Runs the rigid-body scenes on glengine and on its peers."""

from functools import partial

from benchmarks.processes import run_ours, run_peer
from benchmarks.table import in_turns


class Runs:
    def __init__(self) -> None:
        self.last: dict[str, dict[str, float]] = {}  # all that each engine's latest run printed

    def measure(self, name: str, scene: str, count: int, key: str) -> float:
        if name == "glengine":
            self.last[name] = run_ours("ours.bodies", scene, count)
        elif name == "box2d":
            self.last[name] = run_peer("box2d", "bodies_box2d", scene, count)
        else:
            self.last[name] = run_peer("physics", "bodies_pymunk", name, scene, count)
        return self.last[name][key]

    def compare(self, names: tuple[str, ...], scene: str, count: int) -> dict[str, float]:
        """Each engine's milliseconds for a step."""
        measures = {name: partial(self.measure, name, scene, count, "ms_step") for name in names}
        return in_turns(**measures)
