"""Simulations for reinforcement learning and neuroevolution."""

from collections.abc import Iterator

from benchmarks.processes import run_ours, run_peer
from benchmarks.table import Row, figure, speedup

RATES = {
    "step": "Lander steps a second",
    "reset": "Lander resets a second",
    "many": "Lander steps a second, in 256 independent environments",
    "pixels": "Lander steps a second, each drawn at 84 x 84",
}


def rows() -> Iterator[Row]:
    peers = run_peer("learning", "landers")
    ours = peers.pop("glengine")
    for key, title in RATES.items():
        for name, theirs in peers.items():
            if key in theirs:
                peer = f"{name} {figure(theirs[key])}"
                yield Row(title, figure(ours[key]), peer, speedup(ours[key] / theirs[key]))
    yield Row("Lander steps a second, with 256 in one world", figure(ours["one_world"]))
    yield Row("Car-steps a second, evolving 200 cars", figure(run_ours("ours.cars")))
    yield Row("Walker-steps a second, evolving 100 bipeds", figure(run_ours("ours.walkers")))
