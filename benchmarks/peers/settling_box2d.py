"""Prints the seconds after which each pile is nine tenths asleep on Box2D, or null for never."""

import json
import math

import box2d

from benchmarks.scenes.bodies import DT, SCALE
from benchmarks.scenes.settling import FRICTION, GRAVITY, ROOM, SIDE, TICKS, Pile, piles


def settle(pile: Pile) -> int | None:
    world = box2d.World(gravity=(0, GRAVITY / SCALE))
    _, top, width, height = (pixels / SCALE for pixels in ROOM)
    walls = [(width / 2, top + height + 1, width + 4, 2.0)]
    walls += [(x, top + height / 2, 2, height) for x in (-1, width + 1)]
    for x, y, *size in walls:
        world.new_body().position(x, y).box(*size, friction=FRICTION).build()
    crates = []
    for place, angle in zip((pile[0] / SCALE).tolist(), pile[1].tolist(), strict=True):
        builder = world.new_body().dynamic().position(*place).rotation(math.radians(angle))
        crates.append(builder.box(SIDE / SCALE, SIDE / SCALE, friction=FRICTION).build())
    for second in range(1, TICKS // 60 + 1):
        for _ in range(60):
            world.step(DT, 4)
        if sum(not crate.awake for crate in crates) >= 0.9 * len(crates):
            return second
    return None


if __name__ == "__main__":
    print(json.dumps([settle(pile) for pile in piles()]))
