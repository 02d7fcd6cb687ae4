"""Flow fields, by Dijkstra's algorithm outwards from the goals."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t
from libc.string cimport memset

from glengine._ext.ai.nav_grid cimport NavGrid, can_step, cost_of, step_length
from glengine._ext.core.heap cimport Heap, key_of, pop, push
from glengine._ext.core.memory cimport Block, Scratch

import numpy as np

cdef enum:
    DONE = 16  # a flag on a cell's direction, while the search runs


@cython.final
cdef class NativeFlowField:
    def __cinit__(self, NavGrid grid not None, bint diagonal):
        self.grid, self.diagonal, self.goals = grid, diagonal, []
        self.memory, self.heap_memory = Block(9 * <Py_ssize_t>grid.size), Scratch()
        self.distance = <double*>self.memory.data
        self.directions = <uint8_t*>(self.distance + grid.size)

    def set_goals(self, goals):
        cells = [self.grid.cell_at(x, y) for x, y in goals]
        self.fresh &= cells == self.goals
        self.goals = cells

    def arrays(self):
        """Read-only copies of the distances and the directions' numbers, each [y, x]."""
        self.refresh()
        cdef Py_ssize_t size = self.grid.size
        inside = slice(1, self.grid.height + 1), slice(1, self.grid.width + 1)
        distance = np.frombuffer((<char*>self.distance)[:8 * size], np.float64)
        directions = np.frombuffer((<char*>self.directions)[:size], np.uint8)
        return [array.reshape(-1, self.grid.stride)[inside] for array in (distance, directions)]

    cdef int refresh(self) except -1:
        if self.fresh and self.version == self.grid.version:
            return 0
        cdef NavGrid grid = self.grid
        cdef Heap heap = Heap(NULL, 0)
        cdef int cell, near, direction
        cdef double distance
        self.fresh = False
        memset(self.directions, NO_DIRECTION, grid.size)
        for cell in range(grid.size):
            self.distance[cell] = INFINITY
        for cell in self.goals:
            if grid.open[cell]:
                self.distance[cell] = 0
                push(&heap, self.heap_memory, 0, cell)
        while heap.count:
            cell = pop(&heap)
            if self.directions[cell] & DONE:
                continue
            self.directions[cell] |= DONE
            for direction in range(8 if self.diagonal else 4):
                near = cell + grid.steps[direction]
                distance = self.distance[cell] + step_length(direction) * cost_of(grid, cell)
                if distance < self.distance[near] and can_step(grid, cell, direction):
                    self.distance[near], self.directions[near] = distance, direction ^ 2
                    push(&heap, self.heap_memory, key_of(distance), near)
        for cell in range(grid.size):
            self.directions[cell] &= DONE - 1
        self.fresh, self.version = True, grid.version
        return 0
