"""Finds the tiles in view that make one picture, such as a tree, so that they sort as one."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.collision.tile_grid cimport FLIP_SHIFT, TILE_ID, Span, TileGrid
from glengine._ext.core.memory cimport Borrowed, Scratch, clamp_floor
from glengine._ext.render.batch cimport Batch
from glengine._ext.render.draw_list cimport DrawList

cdef enum:
    MARGIN = 24  # cells around the view, into which a picture is followed
    RIGHT = 0
    LEFT = 1
    BELOW = 2
    ABOVE = 3


cdef struct Place:
    int layer, column, row


cdef struct Plane:
    # One layer of a stack.
    const uint32_t* cells
    double offset
    bint is_flat


cdef struct Stack:
    # Layers that share a grid and a tileset, and a window of their cells.
    Plane* planes
    int count
    Py_ssize_t columns
    double tile_height
    const Traits* traits
    Py_ssize_t trait_count
    Span window
    float* drops  # [layer, row, column] in the window
    char* seen


@cython.final
cdef class TileDepths:
    """Given to `pack_tiles`, it sends a layer's tiles to `draws`, moved to (x, y) and tinted."""

    def __cinit__(
        self, DrawList draws not None, TileGrid grid not None, traits, double x, double y,
        uint32_t tint, double offset, bint is_flat,
    ):
        self.draws, self.grid, self.pinned = draws, grid, Borrowed(traits, sizeof(Traits))
        self.traits, self.trait_count = <const Traits*>self.pinned.data, self.pinned.count
        self.x, self.y, self.tint, self.offset, self.is_flat = x, y, tint, offset, is_flat


cdef inline uint32_t cell_at(const Stack* stack, Place at) noexcept nogil:
    return stack.planes[at.layer].cells[at.row * stack.columns + at.column]


cdef inline const Traits* traits_of(const Stack* stack, uint32_t cell) noexcept nogil:
    return &stack.traits[cell & TILE_ID if <Py_ssize_t>(cell & TILE_ID) < stack.trait_count else 0]


cdef inline Py_ssize_t index_of(const Stack* stack, Place at) noexcept nogil:
    cdef Span window = stack.window
    return (
        (<Py_ssize_t>at.layer * (window.bottom - window.top) + at.row - window.top)
        * (window.right - window.left) + at.column - window.left
    )


cdef inline uint32_t joined_cell(const Stack* stack, uint32_t cell, int side) noexcept nogil:
    # What a neighbour on that side has to hold to continue the picture, or 0.
    cdef uint32_t flips = cell >> FLIP_SHIFT
    cdef uint32_t tile = traits_of(stack, cell).joins[
        side ^ (flips & (4 if side < BELOW else 2) != 0)
    ]
    return tile | cell & ~<uint32_t>TILE_ID if tile and not flips & 1 else 0


cdef int settle_picture(Stack* stack, Place first, Scratch memory) except -1:
    # A flood fill along the joins. All that it reaches sorts at the lowest foot.
    cdef Place* queue = <Place*>memory.reserve(sizeof(Place))
    cdef Py_ssize_t i = 0, count = 1
    cdef double foot = -INFINITY
    cdef bint is_flat = True
    cdef const Traits* traits
    cdef uint32_t cell, wanted
    cdef Place at, near
    cdef int side, layer
    queue[0], stack.seen[index_of(stack, first)] = first, True
    while i < count:
        at, i = queue[i], i + 1
        cell = cell_at(stack, at)
        traits = traits_of(stack, cell)
        foot = max(at.row * stack.tile_height + traits.offset + stack.planes[at.layer].offset, foot)
        is_flat &= stack.planes[at.layer].is_flat or traits.flags & FLAT != 0
        for side in range(4):
            wanted = joined_cell(stack, cell, side)
            near.column = at.column + (side == RIGHT) - (side == LEFT)
            near.row = at.row + (side == BELOW) - (side == ABOVE)
            if not (
                wanted and stack.window.left <= near.column < stack.window.right
                and stack.window.top <= near.row < stack.window.bottom
            ):
                continue
            for layer in range(stack.count):
                near.layer = layer
                if cell_at(stack, near) == wanted and not stack.seen[index_of(stack, near)]:
                    if (count + 1) * sizeof(Place) > memory.capacity:
                        queue = <Place*>memory.reserve((count + 1) * sizeof(Place))
                    queue[count], stack.seen[index_of(stack, near)] = near, True
                    count += 1
    for i in range(count):
        stack.drops[index_of(stack, queue[i])] = (
            -INFINITY if is_flat else foot - queue[i].row * stack.tile_height
        )
    return 0


cdef inline void rest_on_repeats(Stack* stack, Place at, uint32_t cell) noexcept nogil:
    # A wall that repeats a tile to be taller stands where its lowest part does.
    cdef float* drop = &stack.drops[index_of(stack, at)]
    cdef uint32_t wanted = joined_cell(stack, cell, BELOW), other
    cdef bint repeats = traits_of(stack, cell).flags & REPEATS and not cell >> FLIP_SHIFT & 1
    cdef Place below = Place(0, at.column, at.row + 1)
    cdef int layer
    for layer in range(stack.count):
        below.layer = layer
        other = cell_at(stack, below)
        if other and (other == wanted or repeats and other == cell):
            if stack.seen[index_of(stack, below)]:
                drop[0] = max(stack.drops[index_of(stack, below)] + stack.tile_height, drop[0])


def join_tiles(Batch batch not None, list layers not None, double overhang, bint has_repeats):
    """Work out the drops in view, for the TileDepths of some orthogonal layers, lowest first.

    The layers have one size, position and tileset.
    """
    cdef TileDepths depths, first = <TileDepths?>layers[0] if layers else None
    if first is None:
        raise ValueError("there are no layers to join")
    cdef int columns = first.grid.tiles.columns, rows = first.grid.tiles.rows, layer, column, row
    cdef double width = first.grid.tiles.tile_width, height = first.grid.tiles.tile_height
    cdef double x = batch.view.x - first.x, y = batch.view.y - first.y
    cdef Span known = Span(
        clamp_floor((x + batch.view.left - overhang) / width, 0, columns),
        clamp_floor((y + batch.view.top - overhang) / height, 0, rows),
        clamp_floor((x + batch.view.right + overhang) / width + 1, 0, columns),
        clamp_floor((y + batch.view.bottom + overhang) / height + 1, 0, rows),
    )
    if known.left >= known.right or known.top >= known.bottom or first.trait_count == 0:
        return
    cdef Scratch memory = Scratch(), queue = Scratch()
    cdef Stack stack = Stack(
        NULL, len(layers), columns, height, first.traits, first.trait_count, Span(
            max(known.left - MARGIN, 0), max(known.top - MARGIN, 0),
            min(known.right + MARGIN, columns), min(known.bottom + MARGIN, rows),
        ), NULL, NULL,
    )
    cdef Py_ssize_t size = index_of(&stack, Place(stack.count, stack.window.left, stack.window.top))
    stack.planes = <Plane*>memory.reserve(stack.count * sizeof(Plane) + 5 * size)
    stack.drops = <float*>(stack.planes + stack.count)
    stack.seen = <char*>(stack.drops + size)
    memset(stack.drops, 0, 5 * size)
    for layer in range(stack.count):
        depths = <TileDepths?>layers[layer]
        if depths is None or depths.grid.tiles.columns != columns or depths.grid.tiles.rows != rows:
            raise ValueError("layers that are joined must have one size")
        stack.planes[layer] = Plane(depths.grid.tiles.cells, depths.offset, depths.is_flat)
        depths.memory, depths.known = memory, known
        depths.stride = stack.window.right - stack.window.left
        depths.drops = stack.drops + index_of(&stack, Place(layer, known.left, known.top))

    cdef Place at
    cdef uint32_t cell
    for row in range((stack.window.bottom if has_repeats else known.bottom) - 1, known.top - 1, -1):
        for layer in range(stack.count):
            for column in range(known.left, known.right):
                at = Place(layer, column, row)
                cell = cell_at(&stack, at)
                if cell and not stack.seen[index_of(&stack, at)]:
                    settle_picture(&stack, at, queue)
                if cell and has_repeats and row + 1 < stack.window.bottom:
                    rest_on_repeats(&stack, at, cell)

    # A tile stays in front of those beneath it in its cell, as a window does on a wall.
    cdef float deepest
    for row in range(known.top, known.bottom if stack.count > 1 else 0):
        for column in range(known.left, known.right):
            deepest = -INFINITY
            for layer in range(stack.count):
                at = Place(layer, column, row)
                if cell_at(&stack, at):
                    deepest = max(stack.drops[index_of(&stack, at)], deepest)
                    stack.drops[index_of(&stack, at)] = deepest
