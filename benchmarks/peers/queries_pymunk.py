"""Single queries on pymunk: queries_pymunk COUNT."""

import json
import sys

import pymunk

from benchmarks.scenes.queries import AREA, END, RADIUS, REACH, START, measure, places

if __name__ == "__main__":
    space, everything = pymunk.Space(), pymunk.ShapeFilter()
    for place in places(int(sys.argv[1])):
        space.add(pymunk.Circle(space.static_body, RADIUS, place))
    space.step(1 / 60)
    x, y, width, height = AREA
    box = pymunk.BB(x, y, x + width, y + height)
    times = measure(
        ray=lambda: space.segment_query_first(START, END, 0, everything),
        nearest=lambda: space.point_query_nearest(START, REACH, everything),
        rect=lambda: space.bb_query(box, everything),
    )
    print(json.dumps(times))
