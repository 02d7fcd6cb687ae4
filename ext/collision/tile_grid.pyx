"""The cells of a tile layer, shared by collision and drawing."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint8_t

from glengine._ext.core.memory cimport Block, Borrowed, clamp_floor
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.geometry.compound cimport CompoundShape
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    Transform,
    aabb_union,
    convex_aabb,
    make_box,
    sweep_aabbs,
    swept,
    transform_convex,
    translate_convex,
    translated,
)
from glengine._ext.vec2 cimport Pair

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

    def set_lattice(self, layout, CompoundShape cell not None):
        """Put the cells where a GridLayout says, each with that convex shape."""
        cdef Lattice* lattice = &self.lattice
        first, across, down, shift = layout.steps
        lattice.first, lattice.across = Pair(first.x, first.y), Pair(across.x, across.y)
        lattice.down, lattice.shift = Pair(down.x, down.y), Pair(shift.x, shift.y)
        lattice.foot.x, lattice.foot.y = layout.to_bottom_left
        lattice.staggered, lattice.staggers_x = layout.is_staggered, layout.staggers_x
        lattice.staggers_even = layout.staggers_even
        lattice.hexagonal = layout.orientation == "hexagonal"
        lattice.cell = cell.compound.parts[0]
        lattice.reach = reach_of_shapes(&self.tiles, lattice)
        cdef AABB box = AABB(first.x, first.y, first.x, first.y)
        for way in (across * (self.tiles.columns - 1), down * (self.tiles.rows - 1), shift):
            box = swept(box, way.x, way.y)
        lattice.middles, self.tiles.lattice = box, lattice

    def set_solid(self, bytes solid not None):
        """A byte for each tile id: 1 if it is solid, and 2 if only from above."""
        cdef Borrowed pinned = Borrowed(solid, 1)
        self.tiles.solid = <const uint8_t*>pinned.data
        self.tiles.solid_count = pinned.count
        self.solid = pinned


cdef Pair reach_of_shapes(const Tiles* tiles, const Lattice* lattice) noexcept:
    # From a cell's middle, however its tile is flipped or turned.
    cdef AABB box = convex_aabb(&lattice.cell)
    cdef Pair most = Pair(max(-box.left, box.right), max(-box.top, box.bottom))
    cdef const TileShape* shape
    cdef double size, x, y
    cdef uint32_t tile
    for tile in range(tiles.shape_count):
        shape = &tiles.shapes[tile]
        if shape.compound == NULL:
            continue
        box = shape.compound.aabb
        size = max(-box.left, box.right, -box.top, box.bottom) * (1.5 if lattice.hexagonal else 1)
        x, y = lattice.foot.x + shape.offset_x, lattice.foot.y + shape.offset_y
        most.x = max(size + max(fabs(x + shape.width / 2), fabs(x + shape.height / 2)), most.x)
        most.y = max(size + max(fabs(y - shape.width / 2), fabs(y - shape.height / 2)), most.y)
    return most


cdef AABB bounds_of(const Tiles* tiles) noexcept nogil:
    if tiles.lattice != NULL:
        return translated(tiles.lattice.middles, tiles.x, tiles.y)
    return AABB(
        tiles.x, tiles.y, tiles.x + tiles.columns * tiles.tile_width,
        tiles.y + tiles.rows * tiles.tile_height,
    )


cdef inline Span cells_in(const Tiles* tiles, AABB near) noexcept nogil:
    # The cells that a rectangle overlaps, or on a lattice at least those whose middles it holds.
    cdef const Lattice* lattice = tiles.lattice
    if lattice == NULL:
        return Span(
            clamp_floor((near.left - tiles.x) / tiles.tile_width, 0, tiles.columns),
            clamp_floor((near.top - tiles.y) / tiles.tile_height, 0, tiles.rows),
            clamp_floor((near.right - tiles.x) / tiles.tile_width + 1, 0, tiles.columns),
            clamp_floor((near.bottom - tiles.y) / tiles.tile_height + 1, 0, tiles.rows),
        )
    cdef Pair a = lattice.across, d = lattice.down
    cdef double area = a.x * d.y - a.y * d.x
    cdef double x = (near.left + near.right - lattice.shift.x) / 2 - tiles.x - lattice.first.x
    cdef double y = (near.top + near.bottom - lattice.shift.y) / 2 - tiles.y - lattice.first.y
    cdef double half_x = (near.right - near.left + lattice.shift.x) / 2
    cdef double half_y = (near.bottom - near.top + lattice.shift.y) / 2
    cdef double column = (x * d.y - y * d.x) / area, row = (a.x * y - a.y * x) / area
    cdef double wide = (half_x * fabs(d.y) + half_y * fabs(d.x)) / fabs(area) + 1e-6
    cdef double high = (half_x * fabs(a.y) + half_y * fabs(a.x)) / fabs(area) + 1e-6
    return Span(
        clamp_floor(column - wide + 1, 0, tiles.columns),
        clamp_floor(row - high + 1, 0, tiles.rows),
        clamp_floor(column + wide + 1, 0, tiles.columns),
        clamp_floor(row + high + 1, 0, tiles.rows),
    )


cdef TileIterator tiles_along(const Tiles* tiles, AABB aabb, double x, double y) noexcept nogil:
    cdef TileIterator it
    cdef AABB whole = bounds_of(tiles)
    cdef double cells = max(fabs(x) / tiles.tile_width, fabs(y) / tiles.tile_height)
    cdef Pair reach = (
        Pair(tiles.overhang, tiles.overhang) if tiles.lattice == NULL else tiles.lattice.reach
    )
    it.tiles, it.x, it.y, it.turns = tiles, x, y, 0
    it.aabb = AABB(
        aabb.left - reach.x, aabb.top - reach.y, aabb.right + reach.x, aabb.bottom + reach.y
    )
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
    it.span = cells_in(it.tiles, near)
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


cdef void place_on_lattice(TileIterator* it, uint32_t cell) noexcept nogil:
    cdef const Lattice* lattice = it.tiles.lattice
    cdef const TileShape* shape
    cdef bint shifted = (it.column if lattice.staggers_x else it.row) & 1 != lattice.staggers_even
    it.middle_x = it.tiles.x + (
        lattice.first.x + it.column * lattice.across.x + it.row * lattice.down.x
        + shifted * lattice.shift.x
    )
    it.middle_y = it.tiles.y + (
        lattice.first.y + it.column * lattice.across.y + it.row * lattice.down.y
        + shifted * lattice.shift.y
    )
    if it.compound == NULL:
        return
    if lattice.hexagonal:
        it.turns, it.flips = (it.flips & 1) + 2 * (cell >> (FLIP_SHIFT - 1) & 1), it.flips & 6
    shape, it.count = &it.tiles.shapes[cell & TILE_ID], it.compound.count
    it.middle_x += (
        lattice.foot.x + shape.offset_x + (shape.height if it.flips & 1 else shape.width) / 2
    )
    it.middle_y += (
        lattice.foot.y + shape.offset_y - (shape.width if it.flips & 1 else shape.height) / 2
    )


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
        if tiles.lattice != NULL:
            place_on_lattice(it, cell)
            return True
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
    if it.compound == NULL and it.tiles.lattice != NULL:
        translate_convex(&it.tiles.lattice.cell, it.middle_x, it.middle_y, out)
        return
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
    cdef Transform turn = Transform(0, 0, 1, 0)
    if it.turns:
        sincos_degrees(60 * it.turns, &turn.sine, &turn.cosine)
        transform_convex(out, turn, out)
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
    cdef const Tiles* tiles = it.tiles
    cdef int x = it.column, y = it.row
    if not (
        it.compound == NULL and is_full(tiles, x, y - 1) and is_full(tiles, x, y + 1)
        and is_full(tiles, x - 1, y) and is_full(tiles, x + 1, y)
    ):
        return False
    return tiles.lattice == NULL or not tiles.lattice.staggered or (
        is_full(tiles, x - 1, y - 1) and is_full(tiles, x + 1, y - 1)
        and is_full(tiles, x - 1, y + 1) and is_full(tiles, x + 1, y + 1)
    )
