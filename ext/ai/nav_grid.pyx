"""A grid's cells, and what searches need to know of them, kept up to date as cells change."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memcmp, memcpy, memset

from glengine._ext.core.memory cimport Block, Borrowed

import numpy as np

MAX_CELLS = 1 << 24


@cython.final
cdef class NavGrid:
    def __cinit__(self, walkable, bint hexagonal=False):
        """`walkable` is a contiguous bool array [y, x]."""
        cdef Borrowed given = Borrowed(walkable, 1)
        cdef int x, y, direction
        self.height, self.width = walkable.shape
        if not 0 < given.count == <Py_ssize_t>self.width * self.height <= MAX_CELLS:
            raise ValueError(f"a grid needs from 1 to {MAX_CELLS:,} cells")
        self.stride, self.cheapest, self.hexagonal = self.width + 2, 1, hexagonal
        self.size = self.stride * (self.height + 2)
        self.words = [self.stride // 64 + 1, (self.height + 2) // 64 + 1]
        cdef Py_ssize_t across = self.words[0] * (self.height + 2)
        cdef Py_ssize_t down = self.words[1] * self.stride
        cdef Py_ssize_t log_length = 256
        while log_length < self.size // 16:  # after more edits, starting afresh is as quick
            log_length *= 2
        self.edit_mask = log_length - 1
        self.memory = Block(16 * (across + down) + 4 * log_length + 5 * <Py_ssize_t>self.size)
        self.stops[EAST] = <uint64_t*>self.memory.data
        self.stops[WEST] = self.stops[EAST] + across
        self.stops[SOUTH] = self.stops[WEST] + across
        self.stops[NORTH] = self.stops[SOUTH] + down
        self.edits = <int*>(self.stops[NORTH] + down)
        self.areas = <uint32_t*>(self.edits + log_length)
        self.open = <uint8_t*>(self.areas + self.size)
        for direction in range(8):
            self.steps[direction] = y_step(direction) * self.stride + x_step(direction)
        for y in range(self.height):
            for x in range(self.width):
                self.open[(y + 1) * self.stride + x + 1] = given.data[y * self.width + x] != 0
        memset(self.stops[EAST], 0xFF, 16 * (across + down))
        mark_stops(self, 1, 1, self.width, self.height)

    cdef int cell_at(self, int x, int y) except -1:
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise IndexError(f"there is no cell ({x}, {y})")
        return (y + 1) * self.stride + x + 1

    cdef int find_areas(self) except -1:
        return 0 if self.area_count else label_areas(self)

    cdef bint connects(self, int start, int goal) except -1:
        if not (self.open[start] and self.open[goal]):
            return False
        self.find_areas()
        return self.areas[start] == self.areas[goal]

    cdef void put_cells(
        self, int first, int width, int height, const uint8_t* values, Py_ssize_t pitch
    ) noexcept nogil:
        cdef int left = first % self.stride, top = first // self.stride, x, y, cell, changed = 0
        cdef int few = width * height // 9  # beyond which the block's stops are marked at once
        cdef const uint8_t* row
        for y in range(height):
            row = values + y * pitch
            if memcmp(row, self.open + first + y * self.stride, width) == 0:
                continue
            for x in range(width):
                cell = first + y * self.stride + x
                if row[x] > 1 or row[x] == self.open[cell]:
                    continue
                self.open[cell] = row[x]
                log_edit(self, cell)
                changed += 1
                if changed <= few:
                    mark_stops_around(self, left + x, top + y, 1, 1)
                if self.area_count and not update_areas(self, cell):
                    self.area_count = 0
        if changed > few:
            mark_stops_around(self, left, top, width, height)

    cdef int put_cost(self, int cell, double cost) except -1:
        cdef int i
        if self.costs == NULL:
            self.cost_memory = Block(8 * <Py_ssize_t>self.size)
            self.costs = <double*>self.cost_memory.data
            for i in range(self.size):
                self.costs[i] = 1
            log_edit(self, cell)
        if self.costs[cell] != cost:
            self.costs[cell] = cost
            log_edit(self, cell)
        return 0

    def reaches(self, int x0, int y0, int x1, int y1):
        return self.connects(self.cell_at(x0, y0), self.cell_at(x1, y1))

    def walkable(self):
        """A copy of the cells, as a bool array [y, x]."""
        padded = np.frombuffer((<char*>self.open)[:self.size], bool).reshape(-1, self.stride)
        return padded[1:self.height + 1, 1:self.width + 1]

    def dump(self):
        """The bytes of its cells and of its costs, if it has any, and the least cost."""
        costs = b"" if self.costs == NULL else (<char*>self.costs)[:8 * <Py_ssize_t>self.size]
        return self.walkable().tobytes(), costs, self.cheapest

    def load(self, bytes cells not None, bytes costs not None, double cheapest):
        """Take a dump of a grid of this size, as edits of what differs. Raises ValueError."""
        cdef int x, y, cell
        cdef double cost = 1
        if len(cells) != self.width * self.height or len(costs) not in (0, 8 * self.size):
            raise ValueError("a grid has the wrong number of cells")
        values = np.frombuffer(costs, np.float64)
        if not (1e-6 <= cheapest <= 1e9 and ((values >= 1e-6) & (values <= 1e9)).all()):
            raise ValueError("a grid has an impossible cost")
        cdef Borrowed given = Borrowed(np.frombuffer(cells, np.uint8) != 0, 1)
        self.put_cells(self.stride + 1, self.width, self.height, <uint8_t*>given.data, self.width)
        for y in range(self.height if costs or self.costs != NULL else 0):
            for x in range(self.width):
                cell = (y + 1) * self.stride + x + 1
                if len(costs):
                    memcpy(&cost, <char*>costs + 8 * <Py_ssize_t>cell, 8)
                self.put_cost(cell, cost)
        if not costs:
            self.costs, self.cost_memory = NULL, None
        self.cheapest = cheapest
        log_edit(self, self.stride + 1)

    def is_open(self, int x, int y):
        return self.open[self.cell_at(x, y)] != 0

    def are_open(self, xs, ys):
        """A read-only bool array, for two arrays of coordinates."""
        cells = np.frombuffer(self.memory, bool, self.size, <char*>self.open - self.memory.data)
        found = cells.take((ys + 1) * self.stride + xs + 1)
        found.setflags(write=False)
        return found

    def set_open(self, int x, int y, bint walkable):
        cdef uint8_t value = walkable
        self.put_cells(self.cell_at(x, y), 1, 1, &value, 1)

    def set_cells(self, int x, int y, int width, values):
        """Set a block from its top left. `values` are bytes, row by row: 0, 1, or 2 to skip."""
        cdef Borrowed rows = Borrowed(values, width)
        cdef int first = first_of_block(self, x, y, width, rows.count)
        self.put_cells(first, width, rows.count, <uint8_t*>rows.data, width)

    def set_costs(self, int x, int y, int width, costs):
        """Set a block from its top left. `costs` are float64, row by row, and 0 skips a cell."""
        cdef Borrowed rows = Borrowed(costs, 8 * <Py_ssize_t>width)
        cdef int i, row, first = first_of_block(self, x, y, width, rows.count), written = 0
        cdef double cost, least = 1e300
        for row in range(rows.count):
            for i in range(width):
                cost = (<double*>rows.data)[row * width + i]
                if cost > 0:
                    self.put_cost(first + row * self.stride + i, cost)
                    least, written = min(least, cost), written + 1
        if written == self.width * self.height or least < self.cheapest:
            self.cheapest = least
            log_edit(self, first)

    def line_of_sight(self, int x0, int y0, int x1, int y1):
        return line_of_sight(self, self.cell_at(x0, y0), self.cell_at(x1, y1), 1e300)

    def smooth(self, cells):
        """Which of a path's cells, int32 pairs, are needed if it runs straight between them."""
        cdef Borrowed given = Borrowed(cells, 8)
        cdef const int* xy = <const int*>given.data
        cdef list kept = [0]
        cdef int i, cell, anchor = self.cell_at(xy[0], xy[1]) if given.count else 0
        cdef double max_cost = 0  # a short cut may not cross costlier cells than those it replaces
        for i in range(1, given.count):
            cell = self.cell_at(xy[2 * i], xy[2 * i + 1])
            max_cost = max(max_cost, cost_of(self, cell))
            if i - 1 != kept[len(kept) - 1] and not line_of_sight(self, anchor, cell, max_cost):
                kept.append(i - 1)
                anchor, max_cost = self.cell_at(xy[2 * i - 2], xy[2 * i - 1]), cost_of(self, cell)
        return kept + [given.count - 1] if given.count > 1 else kept

    def measure_path(self, cells):
        """The length and the cost of going straight between cells, given as int32 pairs."""
        cdef Borrowed given = Borrowed(cells, 8)
        cdef const int* xy = <const int*>given.data
        cdef double length = 0, cost = 0, dx, dy, step
        cdef int i
        for i in range(2, 2 * given.count, 2):
            dx, dy = xy[i] - xy[i - 2], xy[i + 1] - xy[i - 1]
            step = sqrt(dx * dx + dy * dy + dx * dy * self.hexagonal)
            length += step
            cost += step * cost_of(self, self.cell_at(xy[i], xy[i + 1]))
        return length, cost


cdef int first_of_block(NavGrid self, int x, int y, int width, Py_ssize_t height) except -1:
    cdef int first = self.cell_at(x, y)
    if not (0 < width <= self.width - x and 0 < height <= self.height - y):
        raise IndexError(f"there is no block of {width} by {height} cells at ({x}, {y})")
    return first


cdef inline void log_edit(NavGrid self, int cell) noexcept nogil:
    self.edits[self.version & self.edit_mask] = cell
    self.version += 1


cdef inline void mark_stops_around(
    NavGrid self, int left, int top, int width, int height
) noexcept nogil:
    mark_stops(
        self, max(left - 1, 1), max(top - 1, 1), min(left + width, self.width),
        min(top + height, self.height),
    )


cdef void mark_stops(NavGrid self, int left, int top, int right, int bottom) noexcept nogil:
    # A jump stops at a wall, and where a wall beside it has just ended. Bounds are inclusive.
    cdef const uint8_t* here
    cdef uint64_t* word
    cdef int x, y, direction, back, side, along
    cdef bint stops
    for y in range(top, bottom + 1):
        for x in range(left, right + 1):
            here = self.open + y * self.stride + x
            for direction in range(4):
                back, side = -self.steps[direction], self.steps[direction ^ 1]
                stops = (
                    (here[0] == 0) | (here[side] > here[side + back])
                    | (here[-side] > here[back - side])
                )
                along = y if direction & 1 else x
                word = self.stops[direction] + (along >> 6)
                word += (x if direction & 1 else y) * self.words[direction & 1]
                word[0] = word[0] & ~(<uint64_t>1 << (along & 63)) | <uint64_t>stops << (along & 63)


cdef int label_areas(NavGrid self) except -1:
    # With no corner cutting, eight-way moves join the same cells as four-way ones.
    cdef Block memory = Block(4 * <Py_ssize_t>self.size)
    cdef int* waiting = <int*>memory.data
    cdef int first, cell, near, direction, count
    memset(self.areas, 0, 4 * <size_t>self.size)
    self.area_count = 1
    for first in range(self.size):
        if not self.open[first] or self.areas[first]:
            continue
        self.area_count += 1
        self.areas[first], waiting[0], count = self.area_count, first, 1
        while count:
            count -= 1
            cell = waiting[count]
            for direction in range(8 if self.hexagonal else 4):
                near = cell + self.steps[direction]
                if not self.areas[near] and can_step(self, cell, direction):
                    self.areas[near], waiting[count] = self.area_count, near
                    count += 1
    return 0


cdef bint update_areas(NavGrid self, int cell) noexcept nogil:
    # After one cell changed. False if that may have joined or split areas.
    cdef int direction, near, sides = 0, links = 0
    cdef uint32_t area = 0
    for direction in range(8 if self.hexagonal else 4):
        near = cell + self.steps[direction]
        if can_step(self, cell, direction):
            if area and area != self.areas[near]:
                return False
            area = self.areas[near]
            sides += 1
            links += can_step(self, cell, next_around(self, direction))
    self.areas[cell] = area
    return area != 0 if self.open[cell] else sides - links <= 1


cdef bint line_of_sight(NavGrid self, int cell, int goal, double max_cost) noexcept nogil:
    # Walks every cell that the line between two centres touches, even at a corner.
    cdef int dx = goal % self.stride - cell % self.stride
    cdef int dy = goal // self.stride - cell // self.stride
    cdef int across = 1 if dx > 0 else -1, down = self.stride if dy > 0 else -self.stride
    dx, dy = abs(dx), abs(dy)
    cdef int error = dx - dy
    if not self.open[cell]:
        return False
    while cell != goal:
        if error > 0:
            cell, error = cell + across, error - 2 * dy
        elif error < 0:
            cell, error = cell + down, error + 2 * dx
        elif self.open[cell + across] and self.open[cell + down]:
            cell, error = cell + across + down, 2 * (dx - dy)
        else:
            return False
        if not self.open[cell] or cost_of(self, cell) > max_cost:
            return False
    return True
