cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from glengine._ext.collision.collider cimport Collider
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport EnvState


cdef struct Scope:
    # What one query looks among. Its trees are up to date.
    void** indexes  # each a TableIndex, in the order of the results
    int count
    const EnvState* env
    int layer_count  # 0 to leave out the tiles
    bint walls, sensors
    int64_t mask
    uint64_t ignored  # an entity's id, or 0
    bint by_copy      # a table that has copies is read by its CopyRows, and its tree may be stale
    uint32_t copy     # then the copy number of the entity that asks


cdef struct Found:
    # Python reads it as a FOUND record.
    uint64_t id
    int64_t kind  # or -1 for nothing
    int64_t order  # of an entity: the place of its table in the scope, above its row
    double distance
    double x, y, normal_x, normal_y


cdef struct Overlap:
    # As in Found. Tiles and walls have an order that comes after every entity's.
    uint64_t id
    int64_t order
    int kind


@cython.final
cdef class OverlapList:
    # What `find_overlaps` has found.
    cdef Overlap* items
    cdef Py_ssize_t count
    cdef Scratch memory


# Appends what a shape overlaps, in order. With no size, the shape is a point.
cdef int find_overlaps(const Scope* scope, Collider shape, OverlapList out) except -1 nogil
# What is nearest to a point, and nearer than `within`.
cdef int find_nearest(
    const Scope* scope, double x, double y, double within, Found* found
) except -1 nogil
# The first thing that a shape meets as it moves by (x, y). With no size, the shape is a ray.
cdef int find_first(
    const Scope* scope, Collider shape, double x, double y, Found* found
) except -1 nogil


cdef inline Collider point_at(double x, double y) noexcept nogil:
    # A shape with no size.
    return Collider(x, y, 0, 0, 0, 1, 0, NULL)


cdef inline Collider box_at(double x, double y, double width, double height) noexcept nogil:
    # An upright box, by its top left corner.
    return Collider(
        x + width / 2, y + height / 2, max(width, 1e-9) / 2, max(height, 1e-9) / 2, 0, 1, 0, NULL
    )
