"""Fills the batch with the tiles in view, so that the cost does not depend on the map's size."""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint32_t

from glengine._ext.collision.tile_grid cimport FLIP_SHIFT, TILE_ID, Span, TileGrid
from glengine._ext.core.memory cimport Borrowed, clamp_floor
from glengine._ext.render.batch cimport (
    TRANSPOSED,
    Batch,
    Quad,
    Region,
    Regions,
    View,
    fade,
    has_room,
    multiply,
    to_turn,
)
from glengine._ext.render.draw_list cimport DrawList, Entry, commit
from glengine._ext.render.tile_depths cimport TileDepths, drop_at, own_drop
from glengine._ext.vec2 cimport Pair

cdef enum:
    # The order of drawing, and how cells are staggered.
    LEFTWARD = 1
    UPWARD = 2
    DIAGONAL = 4     # isometric: by rows of the screen
    ALONG_X = 8      # columns are staggered, and not rows
    EVEN = 16
    HEXAGONAL = 32   # two of a cell's flags turn it

FLAGS = {
    "leftward": LEFTWARD, "upward": UPWARD, "diagonal": DIAGONAL, "along_x": ALONG_X, "even": EVEN,
    "hexagonal": HEXAGONAL,
}


cdef struct TileJob:
    Pair first, across, down, shift  # of the feet of tiles, from the view's origin
    View view  # grown by as far as a tile reaches from its foot
    const uint32_t* cells
    const uint32_t* shown  # by id, for animation
    Py_ssize_t columns, shown_count
    uint32_t last_id, color
    int flags


cdef inline void fill_tile_quad(
    Quad* quad, const Region* region, uint32_t cell, Pair foot, int flags
) noexcept nogil:
    # A tile stands on its cell's bottom left corner. Its numbers are all whole or half pixels,
    # which floats hold exactly, so neighbours share their edges to the bit and leave no seam.
    cdef float width = region.width, height = region.height
    cdef uint32_t flips = cell >> FLIP_SHIFT
    quad.turn = 0
    if flags & HEXAGONAL:
        quad.turn = to_turn(60 * (flips & 1) + 120 * (cell >> (FLIP_SHIFT - 1) & 1))
    elif flips & 1:
        width, height, quad.turn = height, width, TRANSPOSED
    quad.x = foot.x + region.offset_x + width / 2
    quad.y = foot.y + region.offset_y - height / 2
    quad.width = -width if flips & 4 else width
    quad.height = -height if flips & 2 else height
    quad.area = region.area


cdef inline int tile_to_draw(
    Regions regions, locate, const TileJob* job, uint32_t cell, double x, double y
) except -1:
    # The id that shows in a cell with its foot there, or 0. Its region has been looked up.
    cdef uint32_t tile = cell & TILE_ID
    if tile < job.shown_count:
        tile = job.shown[tile]
    if tile == 0 or tile > job.last_id or not (
        job.view.left <= x <= job.view.right and job.view.top <= y <= job.view.bottom
    ):
        return 0
    if tile >= regions.count or regions.items[tile].page == 0:
        regions.look_up(tile, locate)
    return tile if regions.items[tile].page > 0 else 0


cdef inline int add(
    Batch batch, Regions regions, int tile, const TileJob* job, uint32_t cell, double x, double y,
    uint32_t color, TileDepths depths, float drop,
) except -1:
    # A tile that is sorted waits in a list. A flat one is drawn at once.
    cdef Quad* quad
    cdef Entry* entry
    if depths is None or drop == -INFINITY:
        if not has_room(batch, regions.items[tile].page):
            batch.make_room(regions.items[tile].page)
        quad = &batch.quads[batch.count]
        batch.count += 1
    else:
        entry = next_entry(depths.draws)
        quad, entry.page, entry.order = &entry.quad, regions.items[tile].page, 0
        commit(depths.draws, y + drop, 0)
    fill_tile_quad(quad, &regions.items[tile], cell, Pair(x, y), job.flags)
    quad.color = color
    return 0


cdef inline Entry* next_entry(DrawList draws) except NULL:
    if draws.count + 1 >= draws.capacity:
        draws.reserve(1)
    return &draws.entries[draws.count]


cdef inline bint is_shifted(int flags, int column, int row) noexcept nogil:
    return ((column if flags & ALONG_X else row) & 1) != (flags & EVEN != 0)


cdef inline int add_cell(
    Batch batch, Regions regions, locate, const TileJob* job, TileDepths depths, int column,
    int row,
) except -1:
    cdef uint32_t cell = job.cells[row * job.columns + column]
    if cell == 0:
        return 0
    cdef double shifted = is_shifted(job.flags, column, row)
    cdef double x = job.first.x + column * job.across.x + row * job.down.x + shifted * job.shift.x
    cdef double y = job.first.y + column * job.across.y + row * job.down.y + shifted * job.shift.y
    cdef int tile = tile_to_draw(regions, locate, job, cell, x, y)
    cdef float drop = 0 if depths is None else drop_at(depths, cell, column, row)
    return add(batch, regions, tile, job, cell, x, y, job.color, depths, drop) if tile else 0


cdef Span span_of(const TileJob* job, int columns, int rows) noexcept nogil:
    # Around the cells whose feet can be in the view.
    cdef Pair a = job.across, d = job.down
    cdef double area = a.x * d.y - a.y * d.x
    cdef double x = (job.view.left + job.view.right - job.shift.x) / 2 - job.first.x
    cdef double y = (job.view.top + job.view.bottom - job.shift.y) / 2 - job.first.y
    cdef double half_x = (job.view.right - job.view.left + job.shift.x) / 2
    cdef double half_y = (job.view.bottom - job.view.top + job.shift.y) / 2
    cdef double column = (x * d.y - y * d.x) / area, row = (a.x * y - a.y * x) / area
    cdef double wide = (half_x * fabs(d.y) + half_y * fabs(d.x)) / fabs(area)
    cdef double high = (half_x * fabs(a.y) + half_y * fabs(a.x)) / fabs(area)
    return Span(
        clamp_floor(column - wide, 0, columns), clamp_floor(row - high, 0, rows),
        clamp_floor(column + wide + 1, 0, columns), clamp_floor(row + high + 1, 0, rows),
    )


def pack_tiles(
    Batch batch not None, TileGrid grid not None, Regions regions not None, locate,
    tuple steps not None, int flags, shown, extras, uint32_t last_id, double overhang,
    double opacity, TileDepths depths,
):
    """Add a layer's visible tiles, in the layer's own coordinates.

    `locate` gives page -1 for an id with no tile. `steps` are a lattice's, for the tiles' feet.
    `shown` is a uint32 array of the id to draw for each of the first few. `extras` are float64 rows
    (x, y, cell, opacity) to draw last. `overhang` is the furthest that a tile reaches out of its
    cell. Unless `depths` is None, the tiles are sorted as it says.
    """
    cdef Borrowed frames = Borrowed(shown, 4), loose = Borrowed(extras, 32)
    cdef TileJob job
    job.first.x, job.first.y = steps[0]
    job.across.x, job.across.y = steps[1]
    job.down.x, job.down.y = steps[2]
    job.shift.x, job.shift.y = steps[3]
    job.view, job.flags, job.last_id = batch.view, flags, last_id
    job.color = fade(0xFFFFFFFFU, opacity)
    if depths is not None:
        job.view.x, job.view.y = job.view.x - depths.x, job.view.y - depths.y
        job.color = multiply(job.color, depths.tint)
    job.first = Pair(job.first.x - job.view.x, job.first.y - job.view.y)
    job.view.left -= overhang + grid.tiles.tile_width
    job.view.top -= overhang
    job.view.right += overhang
    job.view.bottom += overhang + grid.tiles.tile_height
    job.cells, job.columns = grid.tiles.cells, grid.tiles.columns
    job.shown, job.shown_count = <const uint32_t*>frames.data, frames.count
    cdef Span span = span_of(&job, grid.tiles.columns, grid.tiles.rows)
    cdef int i, j, column, row, turn
    if flags & DIAGONAL:
        for i in range(span.left + span.top, span.right + span.bottom - 1):
            j = max(span.left, i - span.bottom + 1)
            for column in range(j, min(span.right, i - span.top + 1)):
                add_cell(batch, regions, locate, &job, depths, column, i - column)
    for j in range(0 if flags & DIAGONAL else span.bottom - span.top):
        row = span.bottom - 1 - j if flags & UPWARD else span.top + j
        for turn in range(2 if flags & ALONG_X else 1):  # the higher columns of a row come first
            for i in range(span.right - span.left):
                column = span.right - 1 - i if flags & LEFTWARD else span.left + i
                if not flags & ALONG_X or is_shifted(flags, column, row) == turn:
                    add_cell(batch, regions, locate, &job, depths, column, row)
    cdef const double* extra = <const double*>loose.data
    cdef double x, y
    cdef uint32_t cell
    cdef int tile
    for _ in range(loose.count):
        x, y, cell = extra[0] - job.view.x, extra[1] - job.view.y, <uint32_t>extra[2]
        tile = tile_to_draw(regions, locate, &job, cell, x, y)
        if tile:
            add(
                batch, regions, tile, &job, cell, x, y, fade(job.color, extra[3]), depths,
                0 if depths is None else own_drop(depths, cell),
            )
        extra += 4
