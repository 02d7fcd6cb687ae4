# cython: nonecheck=True
"""A polyline's outline: a piece for each segment and joint, all wound one way to merge."""

from libc.math cimport M_PI, atan2, fabs, hypot

from glengine._ext.core.memory cimport Borrowed
from glengine._ext.render.rasteriser cimport Rasteriser
from glengine._ext.vec2 cimport Pair

JOINS = ("round", "miter", "bevel")

cdef enum:
    ROUND, MITER, BEVEL

cdef double MITER_LIMIT = 4  # half widths from a corner to its tip, beyond which it is bevelled


def add_stroke(Rasteriser outline not None, points, double half, bint closed, int join):
    """Add a line through float64 pairs, `half` wide on each side. `join` is an index of JOINS."""
    cdef Borrowed pinned = Borrowed(points, 16)
    cdef const Pair* corners = <const Pair*>pinned.data
    cdef Py_ssize_t i, count = pinned.count
    if count == 0:
        return
    cdef Pair a = corners[0], b, side, before = Pair(0, 0), first = before
    cdef bint has_begun = False
    cdef double length
    for i in range(1, count + closed):
        b = corners[i % count]
        length = hypot(b.x - a.x, b.y - a.y)
        if not length > 1e-12:
            continue
        side = Pair((b.y - a.y) / length, (a.x - b.x) / length)
        outline.line_to(a.x + side.x * half, a.y + side.y * half)
        outline.line_to(b.x + side.x * half, b.y + side.y * half)
        outline.line_to(b.x - side.x * half, b.y - side.y * half)
        outline.line_to(a.x - side.x * half, a.y - side.y * half)
        outline.close()
        if has_begun:
            add_joint(outline, a, before, side, half, join)
        else:
            first, has_begun = side, True
        a, before = b, side
    if closed and has_begun:
        add_joint(outline, a, before, first, half, join)
    elif join == ROUND:
        for i in range(2):
            a = corners[i * (count - 1)]
            outline.arc(a.x, a.y, half, 0, 2 * M_PI)
            outline.close()


cdef int add_joint(Rasteriser outline, Pair at, Pair a, Pair b, double half, int join) except -1:
    # Fills the wedge on the outside of a corner, between segments with the normals a and b.
    cdef double cross = a.x * b.y - a.y * b.x, dot = a.x * b.x + a.y * b.y, reach
    if cross < 0:
        a, b = Pair(-b.x, -b.y), Pair(-a.x, -a.y)
    outline.line_to(at.x, at.y)
    if join == ROUND:
        outline.arc(at.x, at.y, half, atan2(a.y, a.x), atan2(fabs(cross), dot))
        return outline.close()
    outline.line_to(at.x + a.x * half, at.y + a.y * half)
    if join == MITER and (1 + dot) * MITER_LIMIT * MITER_LIMIT >= 2:
        reach = half / (1 + dot)
        outline.line_to(at.x + (a.x + b.x) * reach, at.y + (a.y + b.y) * reach)
    outline.line_to(at.x + b.x * half, at.y + b.y * half)
    return outline.close()
