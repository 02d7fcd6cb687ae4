cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t

from glengine._ext.collision.collider cimport (
    Collider,
    Touch,
    collide,
    is_solid,
    load_collider,
    world_aabb,
)
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.spatial_index cimport TableIndex
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport COLLISION_BITS, Column, has_copies, integer
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.geometry.convex cimport AABB, Convex, aabbs_overlap, inflated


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


cdef struct Cast:
    # A shape on its way, and the first thing that it has met so far.
    Collider shape
    AABB aabb
    double x, y
    double depth  # 0 for a ray
    double time
    Found found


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

# The steps of `find_first`. This one also tries the tiles and the walls.
cdef void begin_cast(
    const Scope* scope, Collider shape, double x, double y, Cast* cast
) noexcept nogil
# Tries the table at that place in the scope.
cdef int cast_at_table(const Scope* scope, int place, Cast* cast) except -1 nogil
# Tries one entity.
cdef void cast_at_entity(
    Cast* cast, const Collider* shape, uint64_t identity, int64_t order
) noexcept nogil


cdef inline uint64_t load_row(
    const Scope* scope, TableIndex index, Py_ssize_t row, Collider* shape
) noexcept nogil:
    # The id of the entity in a row, or 0 if it is left out.
    cdef const Column* columns = index.table.columns
    if row < 0 or not integer(&columns[COLLISION_BITS], row)[0] & scope.mask:
        return 0
    cdef uint64_t identity = id_at(index.store, columns, row)
    if identity == scope.ignored or not (scope.sensors or is_solid(columns, row)):
        return 0
    return identity if load_collider(columns, row, shape) else 0


cdef inline bint is_by_copy(const Scope* scope, TableIndex index) noexcept nogil:
    # Whether that table is read by its CopyRows.
    return scope.by_copy and has_copies(index.table.columns)


cdef inline bint is_beside_ray(const Cast* cast, const Convex* convex) noexcept nogil:
    # Whether all of it is clearly on one side of the ray's line.
    cdef double side, least = INFINITY, most = -INFINITY
    cdef double room = (convex.radius + 1e-2) * (fabs(cast.x) + fabs(cast.y))
    cdef int i
    for i in range(convex.count):
        side = (convex.x[i] - cast.shape.x) * cast.y - (convex.y[i] - cast.shape.y) * cast.x
        least, most = min(side, least), max(side, most)
    return least > room or most < -room


cdef inline bint starts_in(const Cast* ray, const Collider* shape) noexcept nogil:
    # A ray passes out of such an entity.
    cdef AABB around = inflated(world_aabb(shape), 1e-3)
    if not aabbs_overlap(&around, &ray.aabb):
        return False
    cdef Collider start = ray.shape
    cdef Touch touch
    start.radius = 1e-9
    return collide(&start, shape, -2e-9, &touch)


cdef inline double distance_of(const Cast* cast) noexcept nogil:
    # How far it got.
    return min(cast.time, 1) * sqrt(cast.x * cast.x + cast.y * cast.y)


cdef inline Collider point_at(double x, double y) noexcept nogil:
    # A shape with no size.
    return Collider(x, y, 0, 0, 0, 1, 0, NULL)


cdef inline Collider box_at(double x, double y, double width, double height) noexcept nogil:
    # An upright box, by its top left corner.
    return Collider(
        x + width / 2, y + height / 2, max(width, 1e-9) / 2, max(height, 1e-9) / 2, 0, 1, 0, NULL
    )
