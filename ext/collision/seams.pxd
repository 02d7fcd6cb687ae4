cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider
from glengine._ext.collision.manifold cimport Manifold
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.geometry.convex cimport AABB, Convex


cdef struct Obstacle:
    # One convex part of a tile, a wall or an entity.
    Convex convex
    AABB aabb
    uint64_t owner
    int kind        # of the owner's id: ENTITY, TILE or WALL
    int part        # which of the owner's parts
    int user_index  # the caller's own index for an entity; -1 for a tile or a wall
    bint one_way    # it is solid only on the side that `up` points out of
    double up_x, up_y
    bint enclosed  # others surround it
    bint occludes  # it hides what it touches of others; one-way ones start without
    bint moves     # so it hides nothing that is fixed, or it could open a floor by sinking into it


@cython.final
cdef class Obstacles:
    # The convex parts of tiles, walls and other bodies around one moving convex shape.
    cdef Obstacle* items
    cdef int count
    cdef Scratch memory

    # Appends an obstacle, whose shape the caller fills in.
    cdef Obstacle* add(self, int kind, uint64_t owner, int part) except NULL nogil
    # Adds the parts of an entity that overlap `near`.
    cdef int add_entity(
        self, const Collider* shape, AABB near, uint64_t owner, int user_index, bint one_way,
        bint moves,
    ) except -1 nogil
    # Adds the tiles that `near` overlaps as it moves by (x, y).
    cdef int add_tiles(
        self, const EnvState* env, AABB near, double x, double y
    ) except -1 nogil
    # The same for one layer.
    cdef int add_layer(
        self, const EnvState* env, int layer, AABB near, double x, double y
    ) except -1 nogil
    # Adds the walls that `near` reaches.
    cdef int add_walls(self, const EnvState* env, AABB near) except -1 nogil
    # Whether another stands out, in that direction, beyond a point on an obstacle.
    cdef bint is_occluded(
        self, int index, double x, double y, double normal_x, double normal_y
    ) noexcept nogil
    # Whether any of a manifold from an obstacle is not hidden.
    cdef bint is_exposed(self, int index, const Manifold* m) noexcept nogil
    # Takes a manifold from an obstacle to `mover`. If that is on a seam, it is made again on an
    # open side. False if there is none.
    cdef bint fix_ghost_contact(
        self, int index, const Convex* mover, double skin, Manifold* manifold
    ) noexcept nogil


# A wall as a box, so big that the only way out of it, from within `near`, is through its face.
cdef void wall_convex(const EnvState* env, AABB near, int wall, Convex* out) noexcept nogil


cdef inline bint faces_up(const Obstacle* one_way, double normal_x, double normal_y) noexcept nogil:
    # Whether a normal is on the solid side of a one-way obstacle.
    return normal_x * one_way.up_x + normal_y * one_way.up_y > 0.5


cdef inline double one_way_depth() noexcept nogil:
    # A body this deep in a one-way platform can still land on it.
    return 1
