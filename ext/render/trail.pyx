# cython: nonecheck=True
"""A tapering line, from each pixel's distance to its segments. No pixel is drawn twice."""

from libc.math cimport INFINITY, hypot, sqrt
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Borrowed, clamp_floor
from glengine._ext.render.rasteriser cimport Rasteriser
from glengine._ext.vec2 cimport Pair

cdef enum:
    MAX_WORK = 100_000_000  # pixels that are looked at


cdef struct Segment:
    Pair start, way  # in pixels, and a unit vector
    double length
    double before    # the length of the trail up to it
    double reach     # how far from it a pixel can be touched
    double low, high  # the y that it can touch


cdef inline double unit(double value) noexcept nogil:
    return min(value, 1) if value > 0 else 0


def draw_trail(
    Rasteriser target not None, points, double tail, double head, uint32_t first, uint32_t last
):
    """The spans of a line through float64 pairs, with half widths and colours for its ends."""
    cdef Borrowed pinned = Borrowed(points, 16)
    cdef const Pair* corners = <const Pair*>pinned.data
    cdef Segment* segments = <Segment*>target.active.reserve((pinned.count + 1) * sizeof(Segment))
    cdef Segment* s
    cdef Py_ssize_t i, count = 0
    cdef double total = 0, length, low = INFINITY, high = -INFINITY, work = 0
    cdef Pair a, b
    for i in range(1, pinned.count):
        a = target.to_pixels(corners[i - 1].x, corners[i - 1].y)
        b = target.to_pixels(corners[i].x, corners[i].y)
        length = hypot(b.x - a.x, b.y - a.y)
        if length > 1e-9:
            b = Pair((b.x - a.x) / length, (b.y - a.y) / length)
            segments[count] = Segment(a, b, length, total, 0, 0, 0)
            count, total = count + 1, total + length
    if count == 0:
        return b""
    tail *= target.scale
    cdef double growth = (head * target.scale - tail) / total
    for i in range(count):
        s = segments + i
        s.reach = tail + growth * (s.before + s.length * (growth > 0)) + 0.5
        s.low = s.start.y + min(s.way.y * s.length, 0) - s.reach
        s.high = s.start.y + max(s.way.y * s.length, 0) + s.reach
        low, high = min(low, s.low), max(high, s.high)
        length = min(s.length + 2 * s.reach, target.width + target.height)
        work += length * min(2 * s.reach, target.height)
    if work > MAX_WORK:
        raise ValueError("this trail is too large to draw: give it fewer points, or less width")

    cdef float* cover = <float*>target.row.reserve((2 * target.width + 1) * sizeof(float))
    cdef float* ramp = cover + target.width
    memset(cover, 0, 2 * target.width * sizeof(float))
    target.first, target.last = first, last
    cdef int x, y, start, stop, left, right
    cdef double dx, dy, along, aside, nearest, gap, half, amount, most, near, far
    for y in range(clamp_floor(low, 0, target.height), clamp_floor(high + 1, 0, target.height)):
        left, right = target.width, 0
        for i in range(count):
            s = segments + i
            if not s.low < y + 0.5 < s.high:
                continue
            # The part of the segment that is within reach of this row.
            dy, near, far = y + 0.5 - s.start.y, 0, s.length
            if s.way.y:
                near = unit((dy - s.reach) / s.way.y / s.length) * s.length
                far = unit((dy + s.reach) / s.way.y / s.length) * s.length
            near, far = s.start.x + near * s.way.x, s.start.x + far * s.way.x
            start = clamp_floor(min(near, far) - s.reach, 0, target.width)
            stop = clamp_floor(max(near, far) + s.reach + 1, 0, target.width)
            left, right = min(left, start), max(right, stop)
            for x in range(start, stop):
                dx = x + 0.5 - s.start.x
                along, aside = dx * s.way.x + dy * s.way.y, dx * s.way.y - dy * s.way.x
                nearest = min(max(along, 0), s.length)
                gap = sqrt((along - nearest) * (along - nearest) + aside * aside)
                half = tail + growth * (s.before + nearest)
                amount = unit(0.5 + half - gap) - unit(0.5 - half - gap)
                if amount > 0:  # the head lies over the tail
                    most = max(amount, cover[x])
                    ramp[x] += (unit((s.before + along) / total) - ramp[x]) * amount / most
                    cover[x] = most
        if left < right:
            target.add_row(y, left, right, cover, ramp)
            memset(cover + left, 0, (right - left) * sizeof(float))
    return target.take_spans()
