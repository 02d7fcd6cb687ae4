"""Flow fields, by Dijkstra's algorithm outwards from the goals."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t
from libc.string cimport memset

from glengine._ext.ai.nav_grid cimport Terrain, can_step, cost_of, step_length
from glengine._ext.core.heap cimport Heap, key_of, pop, push
from glengine._ext.core.memory cimport Block, Scratch

import numpy as np

cdef enum:
    DONE = 16  # a flag on a cell's direction, while the search runs


@cython.final
cdef class Flow:
    def __cinit__(self, Terrain terrain not None, bint diagonal):
        self.terrain, self.diagonal, self.goals = terrain, diagonal, []
        self.memory, self.heap_memory = Block(9 * <Py_ssize_t>terrain.size), Scratch()
        self.distance = <double*>self.memory.data
        self.directions = <uint8_t*>(self.distance + terrain.size)

    def aim(self, goals):
        cells = [self.terrain.cell_at(x, y) for x, y in goals]
        self.fresh &= cells == self.goals
        self.goals = cells

    def arrays(self):
        """Read-only copies of the distances and the directions' numbers, each [y, x]."""
        self.refresh()
        cdef Py_ssize_t size = self.terrain.size
        inside = slice(1, self.terrain.height + 1), slice(1, self.terrain.width + 1)
        distance = np.frombuffer((<char*>self.distance)[:8 * size], np.float64)
        directions = np.frombuffer((<char*>self.directions)[:size], np.uint8)
        return [array.reshape(-1, self.terrain.stride)[inside] for array in (distance, directions)]

    cdef int refresh(self) except -1:
        if self.fresh and self.version == self.terrain.version:
            return 0
        cdef Terrain terrain = self.terrain
        cdef Heap heap = Heap(NULL, 0)
        cdef int cell, near, direction
        cdef double distance
        self.fresh = False
        memset(self.directions, NO_DIRECTION, terrain.size)
        for cell in range(terrain.size):
            self.distance[cell] = INFINITY
        for cell in self.goals:
            if terrain.open[cell]:
                self.distance[cell] = 0
                push(&heap, self.heap_memory, 0, cell)
        while heap.count:
            cell = pop(&heap)
            if self.directions[cell] & DONE:
                continue
            self.directions[cell] |= DONE
            for direction in range(8 if self.diagonal else 4):
                near = cell + terrain.steps[direction]
                distance = self.distance[cell] + step_length(direction) * cost_of(terrain, cell)
                if distance < self.distance[near] and can_step(terrain, cell, direction):
                    self.distance[near], self.directions[near] = distance, direction ^ 2
                    push(&heap, self.heap_memory, key_of(distance), near)
        for cell in range(terrain.size):
            self.directions[cell] &= DONE - 1
        self.fresh, self.version = True, terrain.version
        return 0
