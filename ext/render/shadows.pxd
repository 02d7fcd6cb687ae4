cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store
from glengine._ext.geometry.convex cimport AABB

cdef enum:
    RAYS = 1024  # around a light, clockwise from the left


@cython.final
cdef class Casters:
    # The shapes that stop light. They hold only until Python next runs.
    cdef Scratch memory
    cdef Py_ssize_t count

    # Takes those of the tables' shapes that are in an AABB, `lag` of a tick back in time.
    cdef int gather(self, Store store, tuple tables, bint solid, AABB near, double lag) except -1
    # How far each ray gets from a point, in parts of `radius`. `ignored` is an entity's id.
    cdef void cast(
        self, const EnvState* tiles, double x, double y, double radius, uint64_t ignored,
        float* rays,
    ) noexcept
