"""Draws a compound as quads: rounded boxes for its round parts, and triangles for the rest."""

from libc.math cimport atan2, fabs, floor, hypot
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from glengine._ext.core.trig cimport sincos_degrees, to_degrees
from glengine._ext.geometry.compound cimport Compound
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    aabb_union,
    aabbs_overlap,
    is_segment,
    next_corner,
)
from glengine._ext.render.batch cimport IS_FRINGE, IS_SHAPE, IS_TRIANGLE, Area, Batch, Quad, to_turn

cdef double LINE = 2  # the width that a segment is drawn with
cdef double GRID = 64  # corners snap to this many parts of a pixel, so that triangles share them


cdef inline int add(Batch batch, Quad quad) except -1:
    batch.make_room(0)
    batch.quads[batch.count] = quad
    batch.count += 1
    return 0


cdef inline double snapped(double value) noexcept:
    return floor(min(max(value, -1e7), 1e7) * GRID + 0.5) / GRID


cdef int pack_round(Batch batch, const Convex* convex, double radius, uint32_t color) except -1:
    cdef int end = next_corner(convex, 0)
    cdef double x = convex.x[end] - convex.x[0], y = convex.y[end] - convex.y[0]
    return add(batch, Quad(
        convex.x[0] + x / 2, convex.y[0] + y / 2, hypot(x, y) + 2 * radius, 2 * radius,
        to_turn(to_degrees(atan2(y, x))) | IS_SHAPE, color, Area(65535, 0, 0, 0),
    ))


cdef int pack_polygon(Batch batch, const Convex* convex, bint mirrored, uint32_t color) except -1:
    cdef const double* x = &convex.x[0]
    cdef const double* y = &convex.y[0]
    cdef int32_t[2] third
    cdef Area area = Area(0, 0, 0, 0)
    cdef int i, a, b
    for i in range(1, convex.count - 1):
        third = [<int32_t>((x[i + 1] - x[0]) * GRID), <int32_t>((y[i + 1] - y[0]) * GRID)]
        memcpy(&area, third, sizeof(Area))
        add(batch, Quad(x[0], y[0], x[i] - x[0], y[i] - y[0], IS_TRIANGLE, color, area))
    for i in range(convex.count):
        a, b = (next_corner(convex, i), i) if mirrored else (i, next_corner(convex, i))
        if not convex.seams >> i & 1 and (x[a] != x[b] or y[a] != y[b]):
            add(batch, Quad(x[a], y[a], x[b] - x[a], y[b] - y[a], IS_FRINGE, color, area))
    return 0


cdef int pack_compound(Batch batch, const Compound* compound, DrawParams params) except -1:
    cdef AABB aabb, view = AABB(
        batch.view.left, batch.view.top, batch.view.right, batch.view.bottom
    )
    cdef double sine, cosine, x, y, radius
    cdef Convex convex
    cdef int i, j
    sincos_degrees(params.angle, &sine, &cosine)
    for i in range(compound.count):
        convex = compound.parts[i]
        radius = max(convex.radius * min(fabs(params.scale_x), fabs(params.scale_y)), LINE / 2)
        aabb = AABB(1e300, 1e300, -1e300, -1e300)
        for j in range(convex.count):
            x, y = convex.x[j] * params.scale_x, convex.y[j] * params.scale_y
            x, y = (
                snapped(params.x + x * cosine - y * sine), snapped(params.y + x * sine + y * cosine)
            )
            aabb = aabb_union(aabb, AABB(x - radius, y - radius, x + radius, y + radius))
            convex.x[j], convex.y[j] = x, y
        if not aabbs_overlap(&aabb, &view):
            continue
        if convex.count == 1 or is_segment(&compound.parts[i]):
            pack_round(batch, &convex, radius, params.color)
        else:
            pack_polygon(batch, &convex, params.scale_x * params.scale_y < 0, params.color)
    return 0
