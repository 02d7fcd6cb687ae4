"""The cells of a tile layer, shared by collision and drawing."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint8_t

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.geometry.compound cimport Mould
from glengine._ext.geometry.convex cimport (
    Extent,
    Piece,
    Pose,
    crossing,
    grown,
    joined,
    make_box,
    moved,
    shift,
)

cdef enum:
    STRETCH = 3  # cells of a walk's way that are searched as one box


@cython.final
cdef class TileGrid:
    """A view of `cells`, a uint32 array [row, column], so that changes to it show at once.

    `shapes` maps ids to (mould, the picture's size, its offset).
    """

    def __cinit__(self, cells, int tile_width, int tile_height, dict shapes not None):
        self.cells = Borrowed(cells, 4)
        self.tiles.cells = <const uint32_t*>self.cells.data
        self.tiles.rows, self.tiles.columns = cells.shape
        if self.cells.count != <Py_ssize_t>self.tiles.rows * self.tiles.columns:
            raise ValueError("cells must be an array of 32-bit ids")
        self.tiles.tile_width, self.tiles.tile_height = tile_width, tile_height
        self.tiles.shape_count = max(shapes, default=-1) + 1
        self.shapes, self.moulds = Block(self.tiles.shape_count * sizeof(TileShape)), []
        self.tiles.shapes = <TileShape*>self.shapes.data
        cdef Mould mould
        cdef uint32_t tile
        for tile, (mould, (width, height), (x, y)) in shapes.items():
            self.moulds.append(mould)
            (<TileShape*>self.shapes.data)[tile] = TileShape(&mould.figure, width, height, x, y)
            # However it is flipped, its middle is this near to the cell's.
            off = max([abs(a - b) for a in (width, height) for b in (tile_width, tile_height)]) / 2
            reach = max(mould.half_size) + off + max(abs(x), abs(y))
            reach -= min(tile_width, tile_height) / 2.0
            self.tiles.overhang = max(reach, self.tiles.overhang)

    def move_to(self, double x, double y):
        self.tiles.x, self.tiles.y = x, y

    def set_solid(self, bytes solid not None):
        """A byte for each tile id: 1 if it is solid, and 2 if only from above."""
        cdef Borrowed pinned = Borrowed(solid, 1)
        self.tiles.solid = <const uint8_t*>pinned.data
        self.tiles.solid_count = pinned.count
        self.solid = pinned


cdef TileWalk tiles_along(const Tiles* tiles, Extent extent, double x, double y) noexcept nogil:
    cdef TileWalk walk
    cdef Extent whole = Extent(
        tiles.x, tiles.y, tiles.x + tiles.columns * tiles.tile_width,
        tiles.y + tiles.rows * tiles.tile_height,
    )
    cdef double cells = max(fabs(x) / tiles.tile_width, fabs(y) / tiles.tile_height)
    walk.tiles, walk.extent, walk.x, walk.y = tiles, grown(extent, tiles.overhang), x, y
    walk.span = walk.done = Span(0, 0, 0, 0)
    walk.column = walk.row = 0
    walk.until, walk.end = 0, 1
    if not (
        cells < 1e15 and walk.extent.left <= walk.extent.right
        and crossing(&walk.extent, x, y, &whole, &walk.until, &walk.end)
    ):
        walk.until = 2
    # A big extent takes longer strides, since each stretch looks at all the cells under it.
    cdef double size = max(
        (walk.extent.right - walk.extent.left) / tiles.tile_width,
        (walk.extent.bottom - walk.extent.top) / tiles.tile_height,
    )
    walk.stride = max(STRETCH, size) / max(cells, 1)
    return walk


cdef inline bint next_stretch(TileWalk* walk) noexcept nogil:
    if not walk.until <= walk.end:
        return False
    walk.time, walk.until = walk.until, walk.until + walk.stride
    cdef double until = min(walk.until, walk.end)
    cdef Extent near = joined(
        moved(walk.extent, walk.x * walk.time, walk.y * walk.time),
        moved(walk.extent, walk.x * until, walk.y * until),
    )
    walk.done = walk.span
    walk.span = cells_in(walk.tiles, near.left, near.top, near.right, near.bottom)
    walk.column, walk.row = walk.span.left - 1, walk.span.top
    return True


cdef inline bint next_cell(TileWalk* walk) noexcept nogil:
    while True:
        walk.column += 1
        if walk.column >= walk.span.right:
            walk.column, walk.row = walk.span.left - 1, walk.row + 1
        if walk.row >= walk.span.bottom:
            if not next_stretch(walk):
                return False
        elif walk.column >= walk.span.left and not (
            walk.done.left <= walk.column < walk.done.right
            and walk.done.top <= walk.row < walk.done.bottom
        ):
            return True


cdef bint next_tile(TileWalk* walk) noexcept nogil:
    cdef const Tiles* tiles = walk.tiles
    cdef const TileShape* shape
    cdef uint32_t cell, tile
    cdef double width, height
    while next_cell(walk):
        cell = tiles.cells[<Py_ssize_t>walk.row * tiles.columns + walk.column]
        tile = cell & TILE_ID
        if tile >= tiles.solid_count or tiles.solid[tile] == EMPTY:
            continue
        walk.one_way, walk.flips = tiles.solid[tile] == PLATFORM, cell >> FLIP_SHIFT
        walk.figure = tiles.shapes[tile].figure if tile < tiles.shape_count else NULL
        walk.count = 1
        walk.middle_x = tiles.x + (walk.column + 0.5) * tiles.tile_width
        walk.middle_y = tiles.y + (walk.row + 0.5) * tiles.tile_height
        if walk.figure != NULL:
            shape, walk.count = &tiles.shapes[tile], walk.figure.count
            width = shape.height if walk.flips & 1 else shape.width
            height = shape.width if walk.flips & 1 else shape.height
            walk.middle_x += (width - tiles.tile_width) / 2 + shape.offset_x
            walk.middle_y += (tiles.tile_height - height) / 2 + shape.offset_y
        return True
    return False


cdef inline void flip(
    uint32_t flips, double x, double y, double* to_x, double* to_y
) noexcept nogil:
    if flips & 1:
        x, y = y, x
    to_x[0], to_y[0] = 0 - x if flips & 4 else x, 0 - y if flips & 2 else y


cdef void tile_piece(const TileWalk* walk, int part, Piece* out) noexcept nogil:
    if walk.figure == NULL:
        make_box(
            Pose(walk.middle_x, walk.middle_y, 1, 0), walk.tiles.tile_width / 2,
            walk.tiles.tile_height / 2, out,
        )
        return
    cdef const Piece* piece = &walk.figure.pieces[part]
    cdef bint mirrored = (walk.flips ^ walk.flips >> 1 ^ walk.flips >> 2) & 1
    cdef int i, corner, side, count = piece.count
    out.count, out.seams, out.radius = count, 0, piece.radius
    for i in range(count):  # a mirror turns the order of the corners round
        corner = count - 1 - i if mirrored else i
        side = (corner + count - 1) % count if mirrored else i
        flip(walk.flips, piece.x[corner], piece.y[corner], &out.x[i], &out.y[i])
        flip(
            walk.flips, piece.normal_x[side], piece.normal_y[side], &out.normal_x[i],
            &out.normal_y[i],
        )
        out.seams |= (piece.seams >> side & 1) << i
    shift(out, walk.middle_x, walk.middle_y, out)


cdef bint is_full(const Tiles* tiles, int column, int row) noexcept nogil:
    if not (0 <= column < tiles.columns and 0 <= row < tiles.rows):
        return False
    cdef uint32_t tile = tiles.cells[<Py_ssize_t>row * tiles.columns + column] & TILE_ID
    return (
        tile < tiles.solid_count and tiles.solid[tile] == SOLID
        and (tile >= tiles.shape_count or tiles.shapes[tile].figure == NULL)
    )


cdef bint is_buried(const TileWalk* walk) noexcept nogil:
    cdef int x = walk.column, y = walk.row
    return (
        walk.figure == NULL
        and is_full(walk.tiles, x, y - 1) and is_full(walk.tiles, x, y + 1)
        and is_full(walk.tiles, x - 1, y) and is_full(walk.tiles, x + 1, y)
    )
