"""Prints the seconds after which each pile is nine tenths asleep on glengine, or null for never."""

import json

import glengine as ge
from benchmarks.scenes.settling import FRICTION, GRAVITY, ROOM, SIDE, TICKS, Pile, piles


class Crate(ge.Entity):
    shape = ge.Box(SIDE, SIDE)
    body = "dynamic"
    friction = FRICTION


def settle(pile: Pile) -> int | None:
    places, angles = pile
    world = ge.World(gravity=(0, GRAVITY), bounds=ROOM)
    world.spawn_many(Crate, len(places), position=places, angle=angles)
    for second in range(1, TICKS // 60 + 1):
        world.step(60)
        if sum(crate.asleep for crate in world.all(Crate)) >= 0.9 * len(places):
            return second
    return None


if __name__ == "__main__":
    print(json.dumps([settle(pile) for pile in piles()]))
