"""How far a light reaches in each direction.

A ray stops where it leaves a shape, not where it enters, so walls are lit and cast no shadow on
themselves.
"""

cimport cython
from libc.math cimport M_PI, atan2, ceil, cos, sin
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    is_solid,
    load_collider,
    next_part,
    parts_near,
    world_aabb,
)
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.tile_grid cimport (
    TileIterator,
    Tiles,
    is_full,
    next_tile,
    tile_part,
    tiles_along,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport LAST_POSITION, POSITION, reals
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    aabbs_overlap,
    next_corner,
    point_distance,
)

cdef enum:
    ARC = 32  # sides of a circle


cdef struct Caster:
    Collider shape
    AABB aabb
    uint64_t id


cdef struct LightRays:
    double x, y, radius
    float* rays


cdef double[1024] RAY_X, RAY_Y
for number in range(RAYS):
    RAY_X[number] = cos(((number + 0.5) / RAYS - 0.5) * 2 * M_PI)
    RAY_Y[number] = sin(((number + 0.5) / RAYS - 0.5) * 2 * M_PI)


cdef inline int first_ray_from(double x, double y) noexcept nogil:
    return <int>ceil((atan2(y, x) / (2 * M_PI) + 0.5) * RAYS - 0.5)


cdef void occlude_side(
    const LightRays* light, double x, double y, double to_x, double to_y
) noexcept nogil:
    # One side of a clockwise outline, which counts if it faces away.
    x, y, to_x, to_y = x - light.x, y - light.y, to_x - light.x, to_y - light.y
    cdef double area = (x * to_y - y * to_x) / light.radius, far
    if not 0 < area < 1e300:
        return
    cdef int i, ray, first = first_ray_from(x, y)
    for i in range((first_ray_from(to_x, to_y) - first) & (RAYS - 1)):
        ray = (first + i) & (RAYS - 1)
        far = area / (RAY_X[ray] * (to_y - y) - RAY_Y[ray] * (to_x - x))
        if 0 <= far < light.rays[ray]:
            light.rays[ray] = far


cdef void occlude_arc(
    const LightRays* light, double x, double y, double radius, double start, int sides
) noexcept nogil:
    cdef double a, b
    cdef int i
    for i in range(sides):  # a little longer than they need be, so that no ray slips between
        a, b = start + (i - 0.01) * 2 * M_PI / ARC, start + (i + 1.01) * 2 * M_PI / ARC
        occlude_side(
            light, x + radius * cos(a), y + radius * sin(a), x + radius * cos(b),
            y + radius * sin(b),
        )


cdef void occlude_convex(const LightRays* light, const Convex* p) noexcept nogil:
    cdef double x, y
    cdef int side, end
    if p.count == 1:
        occlude_arc(light, p.x[0], p.y[0], p.radius, 0, ARC)
        return
    for side in range(p.count):
        end, x, y = next_corner(p, side), p.normal_x[side] * p.radius, p.normal_y[side] * p.radius
        if not p.seams >> side & 1:
            occlude_side(light, p.x[side] + x, p.y[side] + y, p.x[end] + x, p.y[end] + y)
        if p.radius > 0:
            occlude_arc(light, p.x[end], p.y[end], p.radius, atan2(y, x), ARC // 4)


cdef bint is_inside(const Tiles* tiles, double x, double y) noexcept nogil:
    cdef TileIterator it = tiles_along(tiles, AABB(x, y, x, y), 0, 0)
    cdef Convex convex
    cdef DistanceResult gap
    cdef int part
    while next_tile(&it):
        for part in range(0 if it.one_way else it.count):
            tile_part(&it, part, &convex)
            point_distance(&convex, x, y, &gap)
            if gap.distance <= 0:
                return True
    return False


cdef bint is_covered(const TileIterator* it, const Convex* p, int side) noexcept nogil:
    # Whether that side of a tile's part lies against other tiles, near both of its ends.
    cdef const Tiles* tiles = it.tiles
    cdef int column = it.column + <int>p.normal_x[side], row = it.row + <int>p.normal_y[side]
    if it.compound == NULL and tiles.lattice == NULL and is_full(tiles, column, row):
        return True
    cdef double x = p.x[side] + p.normal_x[side] * 0.01
    cdef double across = p.x[next_corner(p, side)] - p.x[side]
    cdef double y = p.y[side] + p.normal_y[side] * 0.01
    cdef double down = p.y[next_corner(p, side)] - p.y[side]
    return p.radius == 0 and (
        is_inside(tiles, x + across * 0.05, y + down * 0.05)
        and is_inside(tiles, x + across * 0.95, y + down * 0.95)
    )


cdef void occlude_tiles(const LightRays* light, const Tiles* tiles, AABB near) noexcept nogil:
    cdef TileIterator it = tiles_along(tiles, near, 0, 0)
    cdef Convex convex
    cdef int part, side
    while next_tile(&it):
        for part in range(0 if it.one_way else it.count):
            tile_part(&it, part, &convex)
            for side in range(convex.count):
                convex.seams |= is_covered(&it, &convex, side) << side
            occlude_convex(light, &convex)


cdef bint contains_point(const Collider* shape, double x, double y) noexcept nogil:
    cdef PartIterator it = parts_near(shape, AABB(x, y, x, y))
    cdef Convex convex
    cdef DistanceResult gap
    while next_part(&it, &convex):
        point_distance(&convex, x, y, &gap)
        if gap.distance <= 0:
            return True
    return False


@cython.final
cdef class Casters:
    def __cinit__(self):
        self.memory = Scratch()

    cdef int gather(self, Store store, tuple tables, bint solid, AABB near, double lag) except -1:
        cdef const double* last
        cdef Caster caster
        cdef Py_ssize_t row
        cdef Table table
        self.count = 0
        for table in tables:
            store.compact(table)
            for row in range(table.count):
                if solid and not is_solid(table.columns, row):
                    continue
                if not load_collider(table.columns, row, &caster.shape):
                    continue
                last = reals(
                    &table.columns[LAST_POSITION if row < table.recorded else POSITION], row
                )
                caster.shape.x += (last[0] - caster.shape.x) * lag
                caster.shape.y += (last[1] - caster.shape.y) * lag
                caster.aabb = world_aabb(&caster.shape)
                caster.id = id_at(store, table.columns, row)
                if aabbs_overlap(&caster.aabb, &near):
                    self.memory.reserve((self.count + 1) * sizeof(Caster))
                    (<Caster*>self.memory.data)[self.count] = caster
                    self.count += 1
        return 0

    cdef void cast(
        self, const EnvState* tiles, double x, double y, double radius, uint64_t ignored,
        float* rays,
    ) noexcept:
        cdef AABB near = AABB(x - radius, y - radius, x + radius, y + radius)
        cdef LightRays light = LightRays(x, y, radius, rays)
        cdef const Caster* caster
        cdef PartIterator it
        cdef Convex convex
        cdef Py_ssize_t i
        for i in range(RAYS):
            rays[i] = 2
        for i in range(tiles.layer_count):
            occlude_tiles(&light, &tiles.layers[i], near)
        for i in range(self.count):
            caster = <Caster*>self.memory.data + i
            if aabbs_overlap(&caster.aabb, &near) and caster.id != ignored:
                if not contains_point(&caster.shape, x, y):
                    it = parts_near(&caster.shape, near)
                    while next_part(&it, &convex):
                        occlude_convex(&light, &convex)
