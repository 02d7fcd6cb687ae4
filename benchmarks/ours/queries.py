"""Single queries on glengine: queries COUNT."""

import json
import sys

import glengine as ge
from benchmarks.scenes.queries import AREA, END, RADIUS, REACH, START, measure, places


class Rock(ge.Entity):
    shape = ge.Circle(RADIUS)
    body = "static"


if __name__ == "__main__":
    count, world = int(sys.argv[1]), ge.World()
    world.spawn_many(Rock, count, position=places(count))
    world.step()
    times = measure(
        ray=lambda: world.cast_ray(START, END),
        nearest=lambda: world.nearest(START, within=REACH),
        rect=lambda: world.in_rect(AREA),
    )
    print(json.dumps(times))
