"""Snapshots, restores and forks a rigid-body scene once it has run: snapshots SCENE COUNT."""

import json
import sys

import glengine as ge
from benchmarks.ours.bodies import Bodies
from benchmarks.scenes.bodies import run
from benchmarks.table import cpu_time, in_turns


def measure(world: ge.World) -> dict[str, float]:
    from glengine.world.snapshots.snapshot import forget

    def as_a_file() -> None:
        data = bytes(world.snapshot())
        forget()  # so that it is checked and built as a stranger's would be
        world.restore(data)

    spare = world.fork()
    return in_turns(
        fork=lambda: cpu_time(world.fork, 20),
        reuse=lambda: cpu_time(lambda: world.fork(reuse=spare), 20),
        own=lambda: cpu_time(lambda: world.restore(world.snapshot()), 20),
        file=lambda: cpu_time(as_a_file, 20),
        tick=lambda: cpu_time(world.step, 20),
    )


if __name__ == "__main__":
    engine = Bodies()
    run(engine, sys.argv[1], int(sys.argv[2]))
    print(json.dumps(measure(engine.world)))
