"""Fills the batch with the tiles in view, so that the cost does not depend on the map's size."""

from libc.stdint cimport uint32_t

from glengine._ext.batch cimport TRANSPOSED, Batch, Quad, Region, Regions, View, admits, fade
from glengine._ext.tile_grid cimport FLIP_SHIFT, TILE_ID, Span, TileGrid, Tiles, cells_in


cdef inline void place(
    Quad* quad, const Region* region, uint32_t flips, double left, double bottom
) noexcept nogil:
    # A tile stands on its cell's bottom left corner. Its numbers are all whole or half pixels,
    # which floats hold exactly, so neighbours share their edges to the bit and leave no seam.
    cdef float width = region.area.width, height = region.area.height
    if flips & 1:
        width, height = height, width
    quad.x = left + region.offset_x + width / 2
    quad.y = bottom + region.offset_y - height / 2
    quad.width = -width if flips & 4 else width
    quad.height = -height if flips & 2 else height
    quad.turn = TRANSPOSED if flips & 1 else 0
    quad.area = region.area


def pack_tiles(
    Batch batch not None, TileGrid grid not None, Regions regions not None, locate,
    uint32_t last_id, double overhang, double opacity, bint leftward, bint upward,
):
    """Add a layer's visible tiles, in the layer's own coordinates.

    `locate` gives page -1 for an id with no tile. `overhang` is the furthest that a tile
    reaches out of its cell.
    """
    cdef Tiles tiles = grid.tiles
    cdef View view = batch.view
    tiles.x, tiles.y = -view.x, -view.y
    cdef Span span = cells_in(
        &tiles, view.left - overhang, view.top - overhang, view.right + overhang,
        view.bottom + overhang,
    )
    cdef uint32_t color = fade(0xFFFFFFFFU, opacity), cell, tile
    cdef int across, down, column, row
    cdef Region region
    for down in range(span.bottom - span.top):
        row = span.bottom - 1 - down if upward else span.top + down
        for across in range(span.right - span.left):
            column = span.right - 1 - across if leftward else span.left + across
            cell = tiles.cells[<Py_ssize_t>row * tiles.columns + column]
            tile = cell & TILE_ID
            if tile == 0 or tile > last_id:
                continue
            if tile >= regions.count or regions.items[tile].page == 0:
                regions.look_up(tile, locate)
            region = regions.items[tile]
            if region.page < 0:
                continue
            if not admits(batch, region.page):
                batch.admit(region.page)
            place(
                &batch.quads[batch.count], &region, cell >> FLIP_SHIFT,
                tiles.x + column * tiles.tile_width, tiles.y + (row + 1) * tiles.tile_height,
            )
            batch.quads[batch.count].color = color
            batch.count += 1
