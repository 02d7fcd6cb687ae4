"""Prints the most that a chain stretches in 10 s, as a part of its length: chains LINKS LOAD."""

import json
import sys

import glengine as ge

LINK = 16


def stretch(links: int, load: float) -> float:
    """It starts level, with a ball that weighs as much as `load` links on its end."""
    world, last = ge.World(gravity=(0, 900)), None
    for i in range(links + 1):
        shape, mass, half = (ge.Box(LINK, 4), 1.0, 8) if i < links else (ge.Circle(32), load, 32)
        body = world.spawn(
            ge.Entity, shape=shape, body="dynamic", mass=mass, position=(LINK * i + half, 0)
        )
        ge.physics.RevoluteJoint(last, body, (LINK * i, 0))
        last = body
    most = 0.0
    for _ in range(600):
        world.step()
        most = max(sum((a - b).length for a, b in (each.anchors for each in world.joints)), most)
    return most / (LINK * links)


if __name__ == "__main__":
    print(json.dumps(stretch(int(sys.argv[1]), float(sys.argv[2]))))
