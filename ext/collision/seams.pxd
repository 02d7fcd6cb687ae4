cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider
from glengine._ext.collision.manifold cimport Manifold
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport Setting
from glengine._ext.geometry.convex cimport Extent, Piece


cdef struct Obstacle:
    Piece piece
    Extent extent
    uint64_t owner
    int kind      # of the owner's id: ENTITY, TILE or WALL
    int part      # which of the owner's pieces
    int tag       # the caller's own number for an entity; -1 for a tile or a wall
    bint one_way  # it is solid only on the side that `up` points out of
    double up_x, up_y
    bint buried   # others surround it
    bint covers   # it hides what it touches of others; one-way ones start without
    bint moves    # so it hides nothing that is fixed, or it could open a floor by sinking into it


@cython.final
cdef class Scenery:
    # The pieces of fixed things that are around one moving piece.
    cdef Obstacle* obstacles
    cdef int count
    cdef Scratch memory

    cdef Obstacle* add(self, int kind, uint64_t owner, int part) except NULL nogil
    # Each adds what an extent meets, on its way by (x, y) if that is given.
    cdef int add_entity(
        self, const Collider* shape, Extent near, uint64_t owner, int tag, bint one_way,
        bint moves,
    ) except -1 nogil
    cdef int add_tiles(
        self, const Setting* setting, Extent near, double x, double y
    ) except -1 nogil
    cdef int add_walls(self, const Setting* setting, Extent near) except -1 nogil
    # Whether another stands out, in that direction, beyond a point on an obstacle.
    cdef bint overshadows(
        self, int index, double x, double y, double normal_x, double normal_y
    ) noexcept nogil
    # Whether any of a manifold from an obstacle is not hidden.
    cdef bint is_open(self, int index, const Manifold* m) noexcept nogil
    # Takes a manifold from an obstacle to `mover`. If that is on a seam, it is made again on an
    # open side. False if there is none.
    cdef bint expose(
        self, int index, const Piece* mover, double skin, Manifold* manifold
    ) noexcept nogil


# A wall as a box, so big that the only way out of it, from within `near`, is through its face.
cdef void wall_piece(const Setting* setting, Extent near, int wall, Piece* out) noexcept nogil


cdef inline bint faces_up(const Obstacle* one_way, double normal_x, double normal_y) noexcept nogil:
    return normal_x * one_way.up_x + normal_y * one_way.up_y > 0.5


cdef inline double ledge_depth() noexcept nogil:
    # A body this deep in a one-way platform can still land on it.
    return 1
