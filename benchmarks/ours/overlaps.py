"""Bullets against targets on glengine: overlaps COUNT."""

import json
import sys

import glengine as ge
from benchmarks.scenes.overlaps import Points, measure


class Bullet(ge.Entity):
    shape = ge.Box(4, 4)


class Target(ge.Entity):
    shape = ge.Box(32, 32)


class Overlaps:
    def __init__(self, bullets: Points, targets: Points) -> None:
        self.world = ge.World()
        self.world.spawn_many(Bullet, len(bullets), position=bullets)
        self.world.spawn_many(Target, len(targets), position=targets)

    def move(self, bullets: Points) -> None:
        self.world.all(Bullet).position = bullets

    def count_hits(self) -> int:
        return len(self.world.collisions(Bullet, Target))


if __name__ == "__main__":
    print(json.dumps(measure(Overlaps, int(sys.argv[1]))))
