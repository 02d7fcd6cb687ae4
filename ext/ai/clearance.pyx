"""Clearance: the grid that is left for an agent with a size, when the walls grow by its footprint.

A footprint is the smallest block of whole cells that holds the agent. One that is an even number of
cells wide has its middle on a line between cells, so that it gets through a door of that width.
"""

cimport cython
from libc.math cimport INFINITY, ceil
from libc.stdint cimport uint64_t, uint8_t
from libc.string cimport memcpy, memset

from glengine._ext.ai.lattice cimport Lattice, place_of, square_distance
from glengine._ext.ai.nav_grid cimport NO_CELL, NavGrid, cost_of, edited_cell, is_logged
from glengine._ext.core.memory cimport Block, Borrowed, Scratch, clamp_floor
from glengine._ext.vec2 cimport Pair

import numpy as np

cdef double TOUCH = 1e-9  # of a cell: an agent that only touches a wall still fits


cdef struct Span:
    # Cells from (left, top) to (right, bottom), all included.
    int left, top, right, bottom


def footprint(Lattice lattice not None, double radius):
    """Its width and height in cells. On hexagons: its rings, and 1 if its core is three cells."""
    cdef int most = max(lattice.grid.width, lattice.grid.height) + 1, rings
    cdef double cells = radius / lattice.least_pitch - TOUCH
    if not lattice.grid.hexagonal:
        return tuple([
            clamp_floor(ceil(2 * radius / lattice.pitch[axis] - TOUCH), 1, most)
            for axis in range(2)
        ])
    rings = clamp_floor(ceil((cells - 0.5) / 0.75), 0, most)
    return rings, int(cells > 0.25 + 0.75 * rings)


@cython.final
cdef class Clearance:
    def __cinit__(self, Lattice lattice not None, double radius):
        cdef NavGrid grid = lattice.grid
        cdef int axis
        self.lattice, self.window, self.ties = lattice, Scratch(), 1
        self.size = footprint(lattice, radius)
        if grid.hexagonal:  # a lone hexagon is left by a side, which is narrower than its middle
            for axis in range(3):
                self.room[axis] = 0.25 + 0.75 * self.size[0] + 0.25 * self.size[1]
            self.low = [-self.size[0], -self.size[0]]
            self.high = [self.size[0] + self.size[1], self.size[0] + self.size[1]]
            self.offset = Pair(self.size[1] / 3.0, self.size[1] / 3.0)
            self.ties += 2 * self.size[1]
        else:
            for axis in range(2):
                self.room[axis] = self.size[axis] / 2.0
                self.high[axis] = self.size[axis] // 2
                self.low[axis] = self.high[axis] + 1 - self.size[axis]
                self.ties *= 2 - self.size[axis] % 2
            self.offset = Pair(0.5 - self.size[0] % 2 / 2.0, 0.5 - self.size[1] % 2 / 2.0)
        self.nodes, self.version = grid, grid.version
        if self.high[0] or self.high[1]:
            self.nodes = NavGrid(np.zeros((grid.height, grid.width), bool), grid.hexagonal)
            update(self, Span(1, 1, grid.width, grid.height))

    cpdef int refresh(self) except -1:
        cdef NavGrid grid = self.lattice.grid
        cdef Span span, wider
        cdef uint64_t version
        cdef int u, v, count = 0
        if self.nodes is grid or self.version == grid.version:
            return 0
        if not is_logged(grid, self.version) or (grid.costs == NULL) != (self.nodes.costs == NULL):
            update(self, Span(1, 1, grid.width, grid.height))
        else:
            for version in range(self.version, grid.version):  # edits that are close go together
                u = edited_cell(grid, version) % grid.stride
                v = edited_cell(grid, version) // grid.stride
                if count:
                    wider = Span(
                        min(span.left, u), min(span.top, v), max(span.right, u), max(span.bottom, v)
                    )
                    if area(wider) <= 4 * (count + self.high[0] * <double>self.high[1]) + 64:
                        span, count = wider, count + 1
                        continue
                    update(self, span)
                span, count = Span(u, v, u, v), 1
            update(self, span)
        self.version = grid.version
        return 0

    cdef int covering(self, int cell, int* out) noexcept:
        cdef NavGrid nodes = self.nodes
        cdef int u = cell % nodes.stride, v = cell // nodes.stride, x, y, count = 0
        cdef double distance, least = INFINITY
        if self.ties == 1 and nodes.open[cell]:
            out[0] = cell
            return 1
        if not self.lattice.grid.open[cell]:
            return 0
        # Backwards, so that the cell's own node is the first among equals.
        for y in range(min(v - self.low[1], nodes.height), max(v - self.high[1], 1) - 1, -1):
            for x in range(min(u - self.low[0], nodes.width), max(u - self.high[0], 1) - 1, -1):
                if not nodes.open[y * nodes.stride + x] or (
                    nodes.hexagonal and not self.low[0] <= u - x + v - y <= self.high[0]
                ):
                    continue
                distance = square_distance(nodes, x + self.offset.x - u, y + self.offset.y - v)
                if distance < least - TOUCH:
                    least, count = distance, 0
                if distance < least + TOUCH and count < MAX_TIES:
                    out[count] = y * nodes.stride + x
                    count += 1
        return count

    cdef int nearest_open(self, int node) except -2:
        if self.exits is None or self.exits_version != self.nodes.version:
            if self.exits is None:
                self.exits = Block(4 * <Py_ssize_t>self.nodes.size)
            find_exits(self.nodes, <int*>self.exits.data)
            self.exits_version = self.nodes.version
        return (<int*>self.exits.data)[node]

    def ends(self, int x0, int y0, int x1, int y1, bint nearest):
        """The nodes (x0, y0, x1, y1) that a path between two cells joins, or None.

        With `nearest`, an end where the agent cannot be gives way to the nearest where it can.
        """
        cdef NavGrid nodes = self.nodes
        cdef int start = nodes.cell_at(x0, y0), goal = nodes.cell_at(x1, y1), i, j
        cdef int[MAX_TIES] starts, goals
        self.refresh()
        cdef int start_count = self.covering(start, starts), goal_count = self.covering(goal, goals)
        if nearest and start_count == 0:
            starts[0] = self.nearest_open(start)
            start_count = starts[0] != NO_CELL
        for i in range(start_count):
            for j in range(goal_count):
                if nodes.connects(starts[i], goals[j]):
                    return coordinates(nodes, starts[i]) + coordinates(nodes, goals[j])
        if not (nearest and start_count):
            return None
        goal = nearest_in_area(self, starts[0], goal)
        return coordinates(nodes, starts[0]) + coordinates(nodes, goal)

    def covers(self, node, cell):
        """Whether a node (x, y) is one at which a path to that cell ends."""
        cdef int[MAX_TIES] nodes
        cdef int i, count = self.covering(self.nodes.cell_at(cell[0], cell[1]), nodes)
        return self.nodes.cell_at(node[0], node[1]) in [nodes[i] for i in range(count)]

    def places(self, cells, nodes, double radius):
        """Where an agent goes along a path, as the bytes of float64 (x, y) in cells.

        It goes by the centre of each of `cells` if it can, and otherwise by that one of `nodes`.
        Both are int32 pairs.
        """
        cdef Borrowed given = Borrowed(cells, 8), fallbacks = Borrowed(nodes, 8)
        cdef const int* xy = <const int*>fallbacks.data
        cdef Py_ssize_t i, count = min(given.count, fallbacks.count)
        cdef Block memory = Block(count * sizeof(Pair))
        cdef Pair* at = <Pair*>memory.data
        cdef Pair centre, before, after
        cdef double[3] half
        halves(self.lattice, radius, half)
        for i in range(count):
            at[i] = node_place(self, self.nodes.cell_at(xy[2 * i], xy[2 * i + 1]))
        xy = <const int*>given.data
        for i in range(count if self.nodes is not self.lattice.grid else 0):
            centre = place_of(self.nodes, self.nodes.cell_at(xy[2 * i], xy[2 * i + 1]))
            before, after = at[i - 1] if i else centre, at[i + 1] if i + 1 < count else centre
            if (
                self.lattice.is_clear(before, centre, half, 1e300)
                and self.lattice.is_clear(centre, after, half, 1e300)
            ):
                at[i] = centre
        for i in range(count):
            at[i] = Pair(at[i].x - 1, at[i].y - 1)
        return memory

    def smooth(self, cells, places, double radius):
        """Which of a path's places, float64 (x, y), it needs if it runs straight between them."""
        cdef Borrowed given = Borrowed(places, 16), numbers = Borrowed(cells, 8)
        cdef const Pair* at = <const Pair*>given.data
        cdef const int* xy = <const int*>numbers.data
        cdef NavGrid grid = self.lattice.grid
        cdef list kept = [0]
        cdef int i, anchor = 0, count = min(given.count, numbers.count)
        cdef double cost, max_cost = 0  # a short cut may not cross costlier cells than the path
        cdef double[3] half
        cdef double[3] line = [TOUCH, TOUCH, TOUCH]
        cdef Pair start, end
        halves(self.lattice, radius, half)
        for i in range(1, count):
            cost = cost_of(grid, grid.cell_at(xy[2 * i], xy[2 * i + 1]))
            max_cost = max(max_cost, cost)
            start, end = Pair(at[anchor].x + 1, at[anchor].y + 1), Pair(at[i].x + 1, at[i].y + 1)
            if i - 1 != anchor and not (
                self.lattice.is_clear(start, end, half, 1e300)
                and (grid.costs == NULL or self.lattice.is_clear(start, end, line, max_cost))
            ):
                anchor, max_cost = i - 1, cost
                kept.append(anchor)
        return kept + [count - 1] if count > 1 else kept


cdef inline tuple coordinates(NavGrid grid, int cell):
    return cell % grid.stride - 1, cell // grid.stride - 1


cdef inline double area(Span span) noexcept:
    return <double>(span.right - span.left + 1) * (span.bottom - span.top + 1)


cdef inline void halves(Lattice lattice, double radius, double* half) noexcept:
    # For `is_clear`. A line with no width is stopped by what it touches.
    cdef int axis
    for axis in range(lattice.axes):
        half[axis] = max(radius / lattice.pitch[axis] - TOUCH, TOUCH)


cdef void erode(uint8_t* cells, Py_ssize_t count, Py_ssize_t step, int length) noexcept:
    # Leaves a cell open only if the `length` from it on are, by doubling what each stands for.
    cdef Py_ssize_t i, shift
    cdef int done = 1, more
    while done < length:
        more = min(done, length - done)
        shift = min(more * step, count)
        for i in range(count - shift):
            cells[i] &= cells[i + shift]
        memset(cells + count - shift, 0, shift)
        done += more


cdef int update(Clearance self, Span edited) except -1:
    # Works out the nodes whose footprints meet those cells. The cells that they need are copied to
    # a window with a blocked margin, so that a run that leaves one row does not enter the next.
    cdef NavGrid grid = self.lattice.grid, nodes = self.nodes
    cdef Span span = Span(
        max(edited.left - self.high[0], 1 - self.low[0]),
        max(edited.top - self.high[1], 1 - self.low[1]),
        min(edited.right - self.low[0], grid.width - self.high[0]),
        min(edited.bottom - self.low[1], grid.height - self.high[1]),
    )
    if grid.costs == NULL and nodes.costs != NULL:
        nodes.load(nodes.dump()[0], b"", 1)
    nodes.cheapest = grid.cheapest
    if span.left > span.right or span.top > span.bottom:
        return 0
    cdef int width = span.right - span.left + 1, height = span.bottom - span.top + 1, u, v, node
    cdef int pitch = width + self.high[0] - self.low[0] + 1
    cdef int rows = height + self.high[1] - self.low[1], rings = self.size[0]
    cdef Py_ssize_t i, count = <Py_ssize_t>pitch * rows
    cdef uint8_t* cells = <uint8_t*>self.window.reserve(count)
    cdef int corner = (span.top + self.low[1]) * grid.stride + span.left + self.low[0]
    for v in range(rows):
        memcpy(cells + v * pitch, grid.open + corner + v * grid.stride, pitch - 1)
        cells[v * pitch + pitch - 1] = 0
    if grid.hexagonal:  # a hexagon is the sum of three lines
        erode(cells, count, 1, rings + 1)
        erode(cells, count, pitch, rings + 1)
        erode(cells, count, pitch - 1, rings + 1)
        for i in range(count - pitch if self.size[1] else 0):
            cells[i] &= cells[i + 1] & cells[i + pitch]
        cells += rings
    else:
        erode(cells, count, 1, self.size[0])
        erode(cells, count, pitch, self.size[1])
    nodes.put_cells(span.top * grid.stride + span.left, width, height, cells, pitch)
    for v in range(span.top, span.bottom + 1 if grid.costs != NULL else 0):
        for u in range(span.left, span.right + 1):
            node = v * grid.stride + u
            nodes.put_cost(node, cost_at(self, node))
    return 0


cdef double cost_at(Clearance self, int node) noexcept:
    # That of the costliest cell that the node's point touches.
    cdef NavGrid grid = self.lattice.grid
    cdef int right = self.offset.x > 0, below = grid.stride if self.offset.y > 0 else 0
    cdef double cost = max(grid.costs[node], grid.costs[node + right], grid.costs[node + below])
    return cost if grid.hexagonal else max(cost, grid.costs[node + right + below])


cdef void find_exits(NavGrid nodes, int* exits) noexcept:
    # A distance transform in two sweeps, which hand on the nearest so far (Danielsson 1980).
    cdef int i, node, near, sweep, direction, u, v
    cdef double distance, least
    cdef Pair place
    for node in range(nodes.size):
        exits[node] = node if nodes.open[node] else NO_CELL
    for sweep in range(2):
        for i in range(nodes.size):
            node = nodes.size - 1 - i if sweep else i
            if nodes.open[node]:
                continue
            u, v, least = node % nodes.stride, node // nodes.stride, INFINITY
            for direction in range(9):
                near = node + (nodes.steps[direction] if direction < 8 else 0)
                if 0 <= near < nodes.size and exits[near] != NO_CELL:
                    place = place_of(nodes, exits[near])
                    distance = square_distance(nodes, place.x - u, place.y - v)
                    if distance < least:
                        least, exits[node] = distance, exits[near]


cdef int nearest_in_area(Clearance self, int start, int cell) except -1:
    # The node nearest to a cell that can be reached from `start`; of equals, the one on its side.
    cdef NavGrid nodes = self.nodes
    cdef Pair goal = place_of(nodes, cell), own = place_of(nodes, start)
    cdef int u, v, node, best = start
    cdef double distance, apart, least = INFINITY, least_apart = INFINITY
    nodes.find_areas()
    for v in range(1, nodes.height + 1):
        for u in range(1, nodes.width + 1):
            node = v * nodes.stride + u
            if nodes.open[node] and nodes.areas[node] == nodes.areas[start]:
                distance = square_distance(
                    nodes, u + self.offset.x - goal.x, v + self.offset.y - goal.y
                )
                apart = square_distance(nodes, u - own.x, v - own.y)
                if distance < least - 1e-6 or distance < least + 1e-6 and apart < least_apart:
                    least, least_apart, best = distance, apart, node
    return best
