"""The cells of a tile layer, shared by collision and drawing."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint8_t

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.geometry.compound cimport CompoundShape
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    Transform,
    aabb_union,
    inflated,
    make_box,
    sweep_aabbs,
    translate_convex,
    translated,
)

cdef enum:
    SEGMENT_CELLS = 3  # cells of a move that are searched as one box


@cython.final
cdef class TileGrid:
    """A view of `cells`, a uint32 array [row, column], so that changes to it show at once.

    `shapes` maps ids to (compound shape, the picture's size, its offset).
    """

    def __cinit__(self, cells, int tile_width, int tile_height, dict shapes not None):
        self.cells = Borrowed(cells, 4)
        self.tiles.cells = <const uint32_t*>self.cells.data
        self.tiles.rows, self.tiles.columns = cells.shape
        if self.cells.count != <Py_ssize_t>self.tiles.rows * self.tiles.columns:
            raise ValueError("cells must be an array of 32-bit ids")
        self.tiles.tile_width, self.tiles.tile_height = tile_width, tile_height
        self.tiles.shape_count = max(shapes, default=-1) + 1
        self.shapes, self.owners = Block(self.tiles.shape_count * sizeof(TileShape)), []
        self.tiles.shapes = <TileShape*>self.shapes.data
        cdef CompoundShape owner
        cdef uint32_t tile
        for tile, (owner, (width, height), (x, y)) in shapes.items():
            self.owners.append(owner)
            (<TileShape*>self.shapes.data)[tile] = TileShape(&owner.compound, width, height, x, y)
            # However it is flipped, its middle is this near to the cell's.
            off = max([abs(a - b) for a in (width, height) for b in (tile_width, tile_height)]) / 2
            reach = max(owner.half_size) + off + max(abs(x), abs(y))
            reach -= min(tile_width, tile_height) / 2.0
            self.tiles.overhang = max(reach, self.tiles.overhang)

    def set_solid(self, bytes solid not None):
        """A byte for each tile id: 1 if it is solid, and 2 if only from above."""
        cdef Borrowed pinned = Borrowed(solid, 1)
        self.tiles.solid = <const uint8_t*>pinned.data
        self.tiles.solid_count = pinned.count
        self.solid = pinned


cdef TileIterator tiles_along(const Tiles* tiles, AABB aabb, double x, double y) noexcept nogil:
    cdef TileIterator it
    cdef AABB whole = AABB(
        tiles.x, tiles.y, tiles.x + tiles.columns * tiles.tile_width,
        tiles.y + tiles.rows * tiles.tile_height,
    )
    cdef double cells = max(fabs(x) / tiles.tile_width, fabs(y) / tiles.tile_height)
    it.tiles, it.aabb, it.x, it.y = tiles, inflated(aabb, tiles.overhang), x, y
    it.span = it.done = Span(0, 0, 0, 0)
    it.column = it.row = 0
    it.until, it.end = 0, 1
    if not (
        cells < 1e15 and it.aabb.left <= it.aabb.right
        and sweep_aabbs(&it.aabb, x, y, &whole, &it.until, &it.end)
    ):
        it.until = 2
    # A big AABB takes longer strides, since each segment looks at all the cells under it.
    cdef double size = max(
        (it.aabb.right - it.aabb.left) / tiles.tile_width,
        (it.aabb.bottom - it.aabb.top) / tiles.tile_height,
    )
    it.stride = max(SEGMENT_CELLS, size) / max(cells, 1)
    return it


cdef inline bint next_segment(TileIterator* it) noexcept nogil:
    if not it.until <= it.end:
        return False
    it.time, it.until = it.until, it.until + it.stride
    cdef double until = min(it.until, it.end)
    cdef AABB near = aabb_union(
        translated(it.aabb, it.x * it.time, it.y * it.time),
        translated(it.aabb, it.x * until, it.y * until),
    )
    it.done = it.span
    it.span = cells_in(it.tiles, near.left, near.top, near.right, near.bottom)
    it.column, it.row = it.span.left - 1, it.span.top
    return True


cdef inline bint next_cell(TileIterator* it) noexcept nogil:
    while True:
        it.column += 1
        if it.column >= it.span.right:
            it.column, it.row = it.span.left - 1, it.row + 1
        if it.row >= it.span.bottom:
            if not next_segment(it):
                return False
        elif it.column >= it.span.left and not (
            it.done.left <= it.column < it.done.right
            and it.done.top <= it.row < it.done.bottom
        ):
            return True


cdef bint next_tile(TileIterator* it) noexcept nogil:
    cdef const Tiles* tiles = it.tiles
    cdef const TileShape* shape
    cdef uint32_t cell, tile
    cdef double width, height
    while next_cell(it):
        cell = tiles.cells[<Py_ssize_t>it.row * tiles.columns + it.column]
        tile = cell & TILE_ID
        if tile >= tiles.solid_count or tiles.solid[tile] == EMPTY:
            continue
        it.one_way, it.flips = tiles.solid[tile] == PLATFORM, cell >> FLIP_SHIFT
        it.compound = tiles.shapes[tile].compound if tile < tiles.shape_count else NULL
        it.count = 1
        it.middle_x = tiles.x + (it.column + 0.5) * tiles.tile_width
        it.middle_y = tiles.y + (it.row + 0.5) * tiles.tile_height
        if it.compound != NULL:
            shape, it.count = &tiles.shapes[tile], it.compound.count
            width = shape.height if it.flips & 1 else shape.width
            height = shape.width if it.flips & 1 else shape.height
            it.middle_x += (width - tiles.tile_width) / 2 + shape.offset_x
            it.middle_y += (tiles.tile_height - height) / 2 + shape.offset_y
        return True
    return False


cdef inline void flip(
    uint32_t flips, double x, double y, double* to_x, double* to_y
) noexcept nogil:
    if flips & 1:
        x, y = y, x
    to_x[0], to_y[0] = 0 - x if flips & 4 else x, 0 - y if flips & 2 else y


cdef void tile_part(const TileIterator* it, int part, Convex* out) noexcept nogil:
    if it.compound == NULL:
        make_box(
            Transform(it.middle_x, it.middle_y, 1, 0), it.tiles.tile_width / 2,
            it.tiles.tile_height / 2, out,
        )
        return
    cdef const Convex* convex = &it.compound.parts[part]
    cdef bint mirrored = (it.flips ^ it.flips >> 1 ^ it.flips >> 2) & 1
    cdef int i, corner, side, count = convex.count
    out.count, out.seams, out.radius = count, 0, convex.radius
    for i in range(count):  # a mirror turns the order of the corners round
        corner = count - 1 - i if mirrored else i
        side = (corner + count - 1) % count if mirrored else i
        flip(it.flips, convex.x[corner], convex.y[corner], &out.x[i], &out.y[i])
        flip(
            it.flips, convex.normal_x[side], convex.normal_y[side], &out.normal_x[i],
            &out.normal_y[i],
        )
        out.seams |= (convex.seams >> side & 1) << i
    translate_convex(out, it.middle_x, it.middle_y, out)


cdef bint is_full(const Tiles* tiles, int column, int row) noexcept nogil:
    if not (0 <= column < tiles.columns and 0 <= row < tiles.rows):
        return False
    cdef uint32_t tile = tiles.cells[<Py_ssize_t>row * tiles.columns + column] & TILE_ID
    return (
        tile < tiles.solid_count and tiles.solid[tile] == SOLID
        and (tile >= tiles.shape_count or tiles.shapes[tile].compound == NULL)
    )


cdef bint is_enclosed(const TileIterator* it) noexcept nogil:
    cdef int x = it.column, y = it.row
    return (
        it.compound == NULL
        and is_full(it.tiles, x, y - 1) and is_full(it.tiles, x, y + 1)
        and is_full(it.tiles, x - 1, y) and is_full(it.tiles, x + 1, y)
    )
