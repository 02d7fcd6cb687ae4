"""How far a light reaches in each direction.

A ray stops where it leaves a shape, not where it enters, so walls are lit and cast no shadow on
themselves.
"""

cimport cython
from libc.math cimport M_PI, atan2, ceil, cos, sin
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport (
    Collider,
    PieceWalk,
    extent_around,
    is_solid,
    load_collider,
    next_piece,
    pieces_near,
)
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.tile_grid cimport (
    Tiles,
    TileWalk,
    is_full,
    next_tile,
    tile_piece,
    tiles_along,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport LAST_POSITION, POSITION, reals
from glengine._ext.ecs.environment cimport Setting
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport Extent, Gap, Piece, after, extents_meet, gap_to_point

cdef enum:
    ARC = 32  # sides of a circle


cdef struct Caster:
    Collider shape
    Extent extent
    uint64_t id


cdef struct Lamp:
    double x, y, radius
    float* rays


cdef double[1024] WAY_X, WAY_Y
for number in range(RAYS):
    WAY_X[number] = cos(((number + 0.5) / RAYS - 0.5) * 2 * M_PI)
    WAY_Y[number] = sin(((number + 0.5) / RAYS - 0.5) * 2 * M_PI)


cdef inline int first_ray_from(double x, double y) noexcept nogil:
    return <int>ceil((atan2(y, x) / (2 * M_PI) + 0.5) * RAYS - 0.5)


cdef void block(const Lamp* lamp, double x, double y, double to_x, double to_y) noexcept nogil:
    # One side of a clockwise outline, which counts if it faces away.
    x, y, to_x, to_y = x - lamp.x, y - lamp.y, to_x - lamp.x, to_y - lamp.y
    cdef double area = (x * to_y - y * to_x) / lamp.radius, far
    if not 0 < area < 1e300:
        return
    cdef int i, ray, first = first_ray_from(x, y)
    for i in range((first_ray_from(to_x, to_y) - first) & (RAYS - 1)):
        ray = (first + i) & (RAYS - 1)
        far = area / (WAY_X[ray] * (to_y - y) - WAY_Y[ray] * (to_x - x))
        if 0 <= far < lamp.rays[ray]:
            lamp.rays[ray] = far


cdef void block_arc(
    const Lamp* lamp, double x, double y, double radius, double start, int sides
) noexcept nogil:
    cdef double a, b
    cdef int i
    for i in range(sides):  # a little longer than they need be, so that no ray slips between
        a, b = start + (i - 0.01) * 2 * M_PI / ARC, start + (i + 1.01) * 2 * M_PI / ARC
        block(
            lamp, x + radius * cos(a), y + radius * sin(a), x + radius * cos(b), y + radius * sin(b)
        )


cdef void block_piece(const Lamp* lamp, const Piece* p) noexcept nogil:
    cdef double x, y
    cdef int side, end
    if p.count == 1:
        block_arc(lamp, p.x[0], p.y[0], p.radius, 0, ARC)
        return
    for side in range(p.count):
        end, x, y = after(p, side), p.normal_x[side] * p.radius, p.normal_y[side] * p.radius
        if not p.seams >> side & 1:
            block(lamp, p.x[side] + x, p.y[side] + y, p.x[end] + x, p.y[end] + y)
        if p.radius > 0:
            block_arc(lamp, p.x[end], p.y[end], p.radius, atan2(y, x), ARC // 4)


cdef bint is_inside(const Tiles* tiles, double x, double y) noexcept nogil:
    cdef TileWalk walk = tiles_along(tiles, Extent(x, y, x, y), 0, 0)
    cdef Piece piece
    cdef Gap gap
    cdef int part
    while next_tile(&walk):
        for part in range(0 if walk.one_way else walk.count):
            tile_piece(&walk, part, &piece)
            gap_to_point(&piece, x, y, &gap)
            if gap.distance <= 0:
                return True
    return False


cdef bint is_covered(const TileWalk* walk, const Piece* p, int side) noexcept nogil:
    # Whether that side of a tile's piece lies against other tiles, near both of its ends.
    cdef const Tiles* tiles = walk.tiles
    cdef int column = walk.column + <int>p.normal_x[side], row = walk.row + <int>p.normal_y[side]
    if walk.figure == NULL and is_full(tiles, column, row):
        return True
    cdef double x = p.x[side] + p.normal_x[side] * 0.01, across = p.x[after(p, side)] - p.x[side]
    cdef double y = p.y[side] + p.normal_y[side] * 0.01, down = p.y[after(p, side)] - p.y[side]
    return p.radius == 0 and (
        is_inside(tiles, x + across * 0.05, y + down * 0.05)
        and is_inside(tiles, x + across * 0.95, y + down * 0.95)
    )


cdef void block_tiles(const Lamp* lamp, const Tiles* tiles, Extent near) noexcept nogil:
    cdef TileWalk walk = tiles_along(tiles, near, 0, 0)
    cdef Piece piece
    cdef int part, side
    while next_tile(&walk):
        for part in range(0 if walk.one_way else walk.count):
            tile_piece(&walk, part, &piece)
            for side in range(piece.count):
                piece.seams |= is_covered(&walk, &piece, side) << side
            block_piece(lamp, &piece)


cdef bint holds(const Collider* shape, double x, double y) noexcept nogil:
    cdef PieceWalk walk = pieces_near(shape, Extent(x, y, x, y))
    cdef Piece piece
    cdef Gap gap
    while next_piece(&walk, &piece):
        gap_to_point(&piece, x, y, &gap)
        if gap.distance <= 0:
            return True
    return False


@cython.final
cdef class Casters:
    def __cinit__(self):
        self.memory = Scratch()

    cdef int gather(self, Store store, tuple tables, bint solid, Extent near, double lag) except -1:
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
                caster.extent = extent_around(&caster.shape)
                caster.id = id_at(store, table.columns, row)
                if extents_meet(&caster.extent, &near):
                    self.memory.reserve((self.count + 1) * sizeof(Caster))
                    (<Caster*>self.memory.data)[self.count] = caster
                    self.count += 1
        return 0

    cdef void cast(
        self, const Setting* tiles, double x, double y, double radius, uint64_t spared, float* rays
    ) noexcept:
        cdef Extent near = Extent(x - radius, y - radius, x + radius, y + radius)
        cdef Lamp lamp = Lamp(x, y, radius, rays)
        cdef const Caster* caster
        cdef PieceWalk walk
        cdef Piece piece
        cdef Py_ssize_t i
        for i in range(RAYS):
            rays[i] = 2
        for i in range(tiles.layer_count):
            block_tiles(&lamp, &tiles.layers[i], near)
        for i in range(self.count):
            caster = <Caster*>self.memory.data + i
            if extents_meet(&caster.extent, &near) and caster.id != spared:
                if not holds(&caster.shape, x, y):
                    walk = pieces_near(&caster.shape, near)
                    while next_piece(&walk, &piece):
                        block_piece(&lamp, &piece)
