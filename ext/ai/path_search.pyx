"""Shortest paths: jump point search where all cells are squares of one cost, and otherwise A*."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

from glengine._ext.ai.nav_grid cimport (
    EAST,
    NORTH,
    SOUTH,
    WEST,
    NavGrid,
    can_step,
    cost_of,
    step_length,
    x_step,
    y_step,
)
from glengine._ext.core.bit_scan cimport highest_bit, lowest_bit
from glengine._ext.core.heap cimport Heap, key_of, pop, push
from glengine._ext.core.memory cimport Block, Scratch

cdef enum:
    # Whole-number step costs, so that equal paths tie exactly. Their ratio is the root of 2 to
    # 12 digits, which orders any two paths of under 400,000 steps correctly.
    STRAIGHT = 470832
    DIAGONAL = 665857
    CLOSED = 8  # in place of a direction


cdef struct Node:
    double cost
    int parent
    uint32_t mark  # the search that last reached it << 4 | the direction that it came in


@cython.final
cdef class PathSearch:
    cdef NavGrid grid
    cdef Block node_memory
    cdef Scratch heap_memory
    cdef Node* nodes
    cdef Heap heap
    cdef uint32_t stamp
    cdef int goal, goal_x, goal_y, origin
    cdef bint diagonal

    def __cinit__(self, NavGrid grid not None):
        self.grid, self.heap_memory = grid, Scratch()
        self.node_memory = Block(grid.size * sizeof(Node))
        self.nodes = <Node*>self.node_memory.data

    def find(self, int x0, int y0, int x1, int y1, bint diagonal):
        """The bytes of every cell on a cheapest path, as int32 pairs, or None."""
        cdef int start = self.grid.cell_at(x0, y0), goal = self.grid.cell_at(x1, y1)
        if not self.grid.connects(start, goal):
            return None
        self.goal, self.goal_x, self.goal_y = goal, x1 + 1, y1 + 1
        self.diagonal = diagonal or self.grid.hexagonal
        self.stamp += 16
        if self.stamp == 0:
            memset(self.nodes, 0, self.node_memory.size)
            self.stamp = 16
        self.heap.count = 0
        self.nodes[start] = Node(0, start, self.stamp)
        push(&self.heap, self.heap_memory, 0, start)
        cdef int cell, direction
        while self.heap.count:
            cell = self.origin = pop(&self.heap)
            if cell == goal:
                return self.trace(start)
            direction = self.nodes[cell].mark & 15
            if direction == CLOSED:
                continue
            self.nodes[cell].mark = self.stamp | CLOSED
            if self.grid.costs != NULL or self.grid.hexagonal:
                self.step_around(cell)
            else:
                self.jump_around(cell, -1 if cell == start else direction)
        raise AssertionError("the goal is connected, but the search missed it")

    cdef inline bint improves(self, int cell, double cost, int direction) noexcept nogil:
        cdef Node* node = &self.nodes[cell]
        if node.mark >= self.stamp and (node.cost <= cost or node.mark & CLOSED):
            return False
        node[0] = Node(cost, self.origin, self.stamp | direction)
        return True

    cdef inline int64_t estimate(self, int x, int y) noexcept nogil:
        cdef int64_t dx = abs(x - self.goal_x), dy = abs(y - self.goal_y)
        if self.grid.hexagonal:
            return max(dx, dy, abs(x - self.goal_x + y - self.goal_y)) * STRAIGHT
        return (dx + dy) * STRAIGHT - min(dx, dy) * (2 * STRAIGHT - DIAGONAL) * self.diagonal

    cdef int step_around(self, int cell) except -1 nogil:
        cdef int direction, near, x = cell % self.grid.stride, y = cell // self.grid.stride
        cdef double cost, scale = self.grid.cheapest * (0.999999999 / STRAIGHT)
        for direction in range(8 if self.diagonal else 4):
            if can_step(self.grid, cell, direction):
                near = cell + self.grid.steps[direction]
                cost = step_length(direction, self.grid.hexagonal) * cost_of(self.grid, near)
                cost += self.nodes[cell].cost
                if self.improves(near, cost, 0):
                    cost += scale * self.estimate(x + x_step(direction), y + y_step(direction))
                    push(&self.heap, self.heap_memory, key_of(cost), near)
        return 0

    # Jump point search, Harabor and Grastien 2011, with their block scans and their pruning of
    # diagonal jump points from 2014. In a four-way search, up and down act as the diagonals do.

    cdef int jump_around(self, int cell, int heading) except -1 nogil:
        cdef int x = cell % self.grid.stride, y = cell // self.grid.stride, turn, side
        cdef int64_t cost = <int64_t>self.nodes[cell].cost
        cdef const uint8_t* here = self.grid.open + cell
        if heading < 0:
            for side in range(8 if self.diagonal else 4):
                if side >= 4 or (side & 1 and not self.diagonal):
                    self.sweep(x, y, side, cost)
                else:
                    self.jump(x, y, side, cost)
            return 0
        self.jump(x, y, heading, cost)
        for turn in range(1, 4, 2):
            side = (heading + turn) & 3
            if here[self.grid.steps[side]] > here[
                self.grid.steps[side] - self.grid.steps[heading]
            ]:
                if self.diagonal:
                    self.jump(x, y, side, cost)
                    self.sweep(x, y, 4 + (heading if turn == 1 else side), cost)
                else:
                    self.sweep(x, y, side, cost)
        return 0

    cdef int sweep(self, int x, int y, int direction, int64_t cost) except -1 nogil:
        # Steps along, and jumps sideways from every cell.
        cdef int cell = y * self.grid.stride + x, dx = x_step(direction), dy = y_step(direction)
        cdef int one = WEST if dx < 0 else EAST
        cdef int other = WEST if dx == 0 else SOUTH if dy > 0 else NORTH
        while can_step(self.grid, cell, direction):
            cell, x, y = cell + self.grid.steps[direction], x + dx, y + dy
            cost += DIAGONAL if dx else STRAIGHT
            if cell == self.goal:
                return self.open_node(x, y, 0, cost)
            self.jump(x, y, one, cost)
            self.jump(x, y, other, cost)
        return 0

    cdef inline int jump(self, int x, int y, int direction, int64_t cost) except -1 nogil:
        cdef bint upright = direction & 1
        cdef int line = x if upright else y, start = y if upright else x, end
        cdef int goal = self.goal_y if upright else self.goal_x
        cdef const uint64_t* stops = (
            self.grid.stops[direction] + line * self.grid.words[upright]
        )
        cdef int word = start >> 6
        cdef uint64_t bits
        if direction < WEST:
            bits = stops[word] & (~<uint64_t>1 << (start & 63))
            while bits == 0:
                word += 1
                bits = stops[word]
            end = 64 * word + lowest_bit(bits)
        else:
            bits = stops[word] & ~(~<uint64_t>0 << (start & 63))
            while bits == 0:
                word -= 1
                bits = stops[word]
            end = 64 * word + highest_bit(bits)
        if line == (self.goal_x if upright else self.goal_y) and (
            start < goal <= end or end <= goal < start
        ):
            end = goal
        x, y = (x, end) if upright else (end, y)
        if self.grid.open[y * self.grid.stride + x]:
            self.open_node(x, y, direction, cost + <int64_t>abs(end - start) * STRAIGHT)
        return 0

    cdef int open_node(self, int x, int y, int direction, int64_t cost) except -1 nogil:
        cdef int cell = y * self.grid.stride + x
        cdef int64_t ahead
        if self.improves(cell, cost, direction):
            ahead = self.estimate(x, y)  # of equals, the nearest to the goal goes first
            push(
                &self.heap, self.heap_memory,
                <uint64_t>(cost + ahead) << 16 | <uint64_t>min(ahead >> 19, 0xFFFF), cell,
            )
        return 0

    cdef Block trace(self, int start):
        # Backwards, so each leg is its straight part and then the part that was swept.
        cdef int stride = self.grid.stride, cell = self.goal, parent, dx, dy, count = 1
        while cell != start:
            parent = self.nodes[cell].parent
            dx, dy = abs(parent % stride - cell % stride), abs(parent // stride - cell // stride)
            count += max(dx, dy) if self.diagonal else dx + dy
            cell = parent
        cdef Block cells = Block(8 * <Py_ssize_t>count)
        cdef int* out = <int*>cells.data + 2 * (count - 1)
        cdef int x = self.goal_x, y = self.goal_y
        cdef bint across, down
        out[0], out[1], cell = x - 1, y - 1, self.goal
        while cell != start:
            cell = self.nodes[cell].parent
            dx, dy = cell % stride - x, cell // stride - y
            while dx or dy:
                if self.diagonal:
                    across, down = abs(dx) >= abs(dy), abs(dy) >= abs(dx)
                else:
                    across, down = dx != 0, dx == 0
                if across:
                    x, dx = x + sign(dx), dx - sign(dx)
                if down:
                    y, dy = y + sign(dy), dy - sign(dy)
                out -= 2
                out[0], out[1] = x - 1, y - 1
        return cells


cdef inline int sign(int number) noexcept nogil:
    return (number > 0) - (number < 0)
