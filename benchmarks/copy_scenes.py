"""Copies a scene of the peers' physics script once it has run: copy_scenes ENGINE SCENE N."""

import json
import sys
from argparse import Namespace
from typing import Any

from benchmarks.peers import load_script
from benchmarks.table import cpu_time, in_turns


def ours(world: Any) -> dict[str, float]:
    from glengine.world.snapshots.snapshot import forget

    def as_a_file() -> None:
        data = bytes(world.snapshot())
        forget()  # so that it is checked and built as a stranger's would be
        world.restore(data)

    return in_turns(
        own=lambda: cpu_time(lambda: world.restore(world.snapshot()), 20),
        file=lambda: cpu_time(as_a_file, 20),
        tick=lambda: cpu_time(world.step, 20),
    )


if __name__ == "__main__":
    engine, scene, count = sys.argv[1:]
    script = load_script("physics")
    made: list[Any] = []
    if engine == "glengine":
        from benchmarks.physics_scenes import Bodies

        script.WORLDS[engine] = Bodies
    kind = script.WORLDS[engine]

    def make(*arguments: object) -> Any:
        made.append(kind(*arguments))
        return made[0]

    script.WORLDS[engine] = make
    script.SCENES[scene](Namespace(peer=engine, n=int(count), seconds=120, iterations=None))
    if engine == "glengine":
        print(json.dumps(ours(made[0].world)))
    else:
        print(json.dumps({"copy": cpu_time(made[0].space.copy)}))
