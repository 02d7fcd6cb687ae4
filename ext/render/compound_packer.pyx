"""Draws a figure as quads: rounded boxes for its round pieces, and triangles for the rest."""

from libc.math cimport atan2, fabs, floor, hypot
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from glengine._ext.core.trig cimport sincos_degrees, to_degrees
from glengine._ext.geometry.compound cimport Figure
from glengine._ext.geometry.convex cimport Extent, Piece, after, extents_meet, is_segment, joined
from glengine._ext.render.batch cimport IS_FRINGE, IS_SHAPE, IS_TRIANGLE, Area, Batch, Quad, to_turn

cdef double LINE = 2  # the width that a segment is drawn with
cdef double GRID = 64  # corners snap to this many parts of a pixel, so that triangles share them


cdef inline int add(Batch batch, Quad quad) except -1:
    batch.admit(0)
    batch.quads[batch.count] = quad
    batch.count += 1
    return 0


cdef inline double snapped(double value) noexcept:
    return floor(min(max(value, -1e7), 1e7) * GRID + 0.5) / GRID


cdef int pack_round(Batch batch, const Piece* piece, double radius, uint32_t color) except -1:
    cdef int end = after(piece, 0)
    cdef double x = piece.x[end] - piece.x[0], y = piece.y[end] - piece.y[0]
    return add(batch, Quad(
        piece.x[0] + x / 2, piece.y[0] + y / 2, hypot(x, y) + 2 * radius, 2 * radius,
        to_turn(to_degrees(atan2(y, x))) | IS_SHAPE, color, Area(65535, 0, 0, 0),
    ))


cdef int pack_polygon(Batch batch, const Piece* piece, bint mirrored, uint32_t color) except -1:
    cdef const double* x = &piece.x[0]
    cdef const double* y = &piece.y[0]
    cdef int32_t[2] third
    cdef Area area = Area(0, 0, 0, 0)
    cdef int i, a, b
    for i in range(1, piece.count - 1):
        third = [<int32_t>((x[i + 1] - x[0]) * GRID), <int32_t>((y[i + 1] - y[0]) * GRID)]
        memcpy(&area, third, sizeof(Area))
        add(batch, Quad(x[0], y[0], x[i] - x[0], y[i] - y[0], IS_TRIANGLE, color, area))
    for i in range(piece.count):
        a, b = (after(piece, i), i) if mirrored else (i, after(piece, i))
        if not piece.seams >> i & 1 and (x[a] != x[b] or y[a] != y[b]):
            add(batch, Quad(x[a], y[a], x[b] - x[a], y[b] - y[a], IS_FRINGE, color, area))
    return 0


cdef int pack_figure(Batch batch, const Figure* figure, Look look) except -1:
    cdef Extent extent, view = Extent(
        batch.view.left, batch.view.top, batch.view.right, batch.view.bottom
    )
    cdef double sine, cosine, x, y, radius
    cdef Piece piece
    cdef int i, j
    sincos_degrees(look.angle, &sine, &cosine)
    for i in range(figure.count):
        piece = figure.pieces[i]
        radius = max(piece.radius * min(fabs(look.scale_x), fabs(look.scale_y)), LINE / 2)
        extent = Extent(1e300, 1e300, -1e300, -1e300)
        for j in range(piece.count):
            x, y = piece.x[j] * look.scale_x, piece.y[j] * look.scale_y
            x, y = snapped(look.x + x * cosine - y * sine), snapped(look.y + x * sine + y * cosine)
            extent = joined(extent, Extent(x - radius, y - radius, x + radius, y + radius))
            piece.x[j], piece.y[j] = x, y
        if not extents_meet(&extent, &view):
            continue
        if piece.count == 1 or is_segment(&figure.pieces[i]):
            pack_round(batch, &piece, radius, look.color)
        else:
            pack_polygon(batch, &piece, look.scale_x * look.scale_y < 0, look.color)
    return 0
