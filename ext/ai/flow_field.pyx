"""Flow fields: Dijkstra's algorithm outwards from the goals, and repairs after an edit.

A repair (Ramalingam and Reps 1996) forgets the distances that no neighbour accounts for any more,
and searches on from their rim. Only one set of distances has each node at the least that its
neighbours offer, so the result is exactly that of a search afresh, whatever came before.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from glengine._ext.ai.clearance cimport MAX_TIES, Clearance
from glengine._ext.ai.lattice cimport place_of, square_distance
from glengine._ext.ai.nav_grid cimport NavGrid, can_step, edited_cell, is_logged
from glengine._ext.core.heap cimport key_of, pop, push
from glengine._ext.core.memory cimport Block, Borrowed, Scratch
from glengine._ext.vec2 cimport Pair

import numpy as np

cdef enum:
    # In `flags`.
    SEED = 1
    QUEUED = 2  # it is in the heap, and its neighbours have yet to hear of its distance
    LISTED = 4  # it is in the list of a repair's suspects


cdef struct NodeList:
    int* nodes
    Py_ssize_t count


@cython.final
cdef class NativeFlowField:
    def __cinit__(self, Clearance clearance not None, bint diagonal, bint nearest):
        self.clearance, self.grid, self.goals = clearance, clearance.nodes, []
        self.directions, self.nearest = 8 if diagonal or self.grid.hexagonal else 4, nearest
        self.memory = Block(9 * <Py_ssize_t>self.grid.size)
        self.heap_memory, self.seed_memory, self.lists = Scratch(), Scratch(), Scratch()
        self.distance = <double*>self.memory.data
        self.flags = <uint8_t*>(self.distance + self.grid.size)

    def set_goals(self, goals):
        cells = [self.grid.cell_at(x, y) for x, y in goals]
        self.goals_changed |= cells != self.goals
        self.goals = cells

    def distances(self):
        """A read-only copy [y, x]. Each cell has the least of the nodes around its centre."""
        self.refresh()
        cdef NavGrid grid = self.grid
        cdef Py_ssize_t x, y, width = grid.width
        result = np.empty((grid.height, width))
        cdef Borrowed given = Borrowed(result, 8)
        cdef double* out = <double*>given.data
        cdef const double* row
        cdef int left = self.clearance.offset.x > 0
        cdef int above = grid.stride if self.clearance.offset.y > 0 else 0
        cdef int corner = 0 if grid.hexagonal else left + above
        for y in range(grid.height):
            row = self.distance + (y + 1) * grid.stride + 1
            if self.clearance.ties == 1:
                memcpy(out + y * width, row, 8 * width)
                continue
            for x in range(width):  # as `best_node`, in a form that is vectorised
                out[y * width + x] = min(row[x], row[x - left], row[x - above], row[x - corner])
        result.setflags(write=False)
        return result

    cpdef int refresh(self) except -1:
        self.clearance.refresh()
        if self.fresh and not self.goals_changed and self.version == self.grid.version:
            return 0
        cdef bint repairable = self.fresh and is_logged(self.grid, self.version)
        cdef NodeList suspects = NodeList(NULL, 0)
        self.fresh, self.heap.count = False, 0
        self.revision += 1
        if not (renew_seeds(self, &suspects) and repairable and repair(self, &suspects)):
            start_afresh(self)
        spread(self)
        self.fresh, self.goals_changed, self.version = True, False, self.grid.version
        return 0


cdef inline int append(NativeFlowField self, NodeList* nodes, int node) except -1:
    if nodes.nodes == NULL or <size_t>(nodes.count + 1) * 4 > self.lists.capacity:
        nodes.nodes = <int*>self.lists.reserve((nodes.count + 1) * 4)
    nodes.nodes[nodes.count] = node
    nodes.count += 1
    return 0


cdef inline int suspect(NativeFlowField self, NodeList* suspects, int node) except -1:
    if not self.flags[node] & LISTED:
        self.flags[node] |= LISTED
        append(self, suspects, node)
    return 0


cdef int compare_seeds(const void* first, const void* second) noexcept nogil:
    cdef const Seed* a = <const Seed*>first
    cdef const Seed* b = <const Seed*>second
    return a.node - b.node if a.node != b.node else a.v - b.v if a.v != b.v else a.u - b.u


cdef inline int add_seed(NativeFlowField self, int node, int cell, bint centred) except -1:
    self.seeds = <Seed*>self.seed_memory.reserve((<size_t>self.seed_count + 1) * sizeof(Seed))
    self.seeds[self.seed_count] = Seed(
        node, cell % self.grid.stride, cell // self.grid.stride, centred
    )
    self.seed_count += 1
    return 0


cdef bint renew_seeds(NativeFlowField self, NodeList* suspects) except -1:
    # Lists the old seeds and the new as suspects. Returns whether any node is among both.
    cdef int[MAX_TIES] nodes
    cdef int i, cell, count
    cdef bint any_stays = False, centred
    for i in range(self.seed_count):
        self.flags[self.seeds[i].node] &= ~SEED
        suspect(self, suspects, self.seeds[i].node)
    self.seed_count = 0
    for cell in self.goals:
        count = self.clearance.covering(cell, nodes)
        centred = count == self.clearance.ties and nodes[0] == cell
        for i in range(count):
            add_seed(self, nodes[i], cell, centred)
    if self.nearest and self.goals:
        seed_other_areas(self)
    if self.seed_count:
        qsort(self.seeds, self.seed_count, sizeof(Seed), compare_seeds)
    for i in range(self.seed_count):
        any_stays |= self.flags[self.seeds[i].node] == LISTED
    for i in range(self.seed_count):
        self.flags[self.seeds[i].node] |= SEED
        suspect(self, suspects, self.seeds[i].node)
    return any_stays


cdef int seed_other_areas(NativeFlowField self) except -1:
    cdef NavGrid grid = self.grid
    grid.find_areas()
    if grid.area_count == 2 and self.seed_count:
        return 0
    cdef Block memory = Block((<Py_ssize_t>grid.area_count + 1) * sizeof(double))
    cdef Block goal_memory = Block(len(self.goals) * sizeof(Pair))
    cdef double* least = <double*>memory.data  # by area: the square of its distance from a goal
    cdef Pair* goals = <Pair*>goal_memory.data
    cdef int i, u, v, node, count = len(self.goals), first = self.seed_count
    cdef uint32_t area
    cdef double distance
    for i in range(count):
        goals[i] = place_of(grid, self.goals[i])
    for area in range(grid.area_count + 1):
        least[area] = INFINITY
    for i in range(self.seed_count):
        least[grid.areas[self.seeds[i].node]] = -1
    for v in range(1, grid.height + 1):  # it lists each node that is the nearest so far
        for u in range(1, grid.width + 1):
            node = v * grid.stride + u
            if grid.open[node] and least[grid.areas[node]] >= 0:
                distance = from_goals(self, u, v, goals, count)
                if distance <= least[grid.areas[node]] + 1e-6:
                    least[grid.areas[node]] = min(least[grid.areas[node]], distance)
                    add_seed(self, node, node, self.clearance.ties == 1)
    for i in range(first, self.seed_count):  # and keeps those that none has beaten
        distance = from_goals(self, self.seeds[i].u, self.seeds[i].v, goals, count)
        if distance <= least[grid.areas[self.seeds[i].node]] + 1e-6:
            self.seeds[first], first = self.seeds[i], first + 1
    self.seed_count = first
    return 0


cdef inline double from_goals(
    NativeFlowField self, int u, int v, const Pair* goals, int count
) noexcept:
    # The square of a node's distance from the nearest, as the crow flies.
    cdef double x = u + self.clearance.offset.x, y = v + self.clearance.offset.y, least = INFINITY
    cdef int i
    for i in range(count):
        least = min(least, square_distance(self.grid, x - goals[i].x, y - goals[i].y))
    return least


cdef inline double through(NativeFlowField self, int node, int direction) noexcept:
    # The distance of a neighbour that steps into `node`. Even the smallest step adds something.
    cdef double here = self.distance[node], total = here + step_cost(self.grid, node, direction)
    return total if total != here else here * (1 + 2.0**-52)


cdef double least_offer(NativeFlowField self, int node) noexcept:
    # The distance that a node should have, by those of its neighbours.
    cdef int direction
    cdef double least = INFINITY
    if not self.grid.open[node] or self.flags[node] & SEED:
        return 0 if self.grid.open[node] else INFINITY
    for direction in range(self.directions):
        if can_step(self.grid, node, direction):
            least = min(least, through(self, node + self.grid.steps[direction], direction))
    return least


cdef inline int lower(NativeFlowField self, int node, double distance) except -1:
    self.distance[node] = distance
    self.flags[node] |= QUEUED
    return push(&self.heap, self.heap_memory, key_of(distance), node)


cdef bint repair(NativeFlowField self, NodeList* suspects) except -1:
    # Fills the heap from which to search on. False if so much has changed that it gave up.
    cdef NavGrid grid = self.grid
    cdef int node, near, direction
    cdef uint64_t version
    cdef Py_ssize_t i = 0, forgotten = 0
    cdef double former
    for version in range(self.version, grid.version):
        node = edited_cell(grid, version)
        suspect(self, suspects, node)
        for direction in range(8):
            suspect(self, suspects, node + grid.steps[direction])
    while i < suspects.count:  # which grows, and lists a node again if it may have lost support
        node, i = suspects.nodes[i], i + 1
        former = self.distance[node]
        self.flags[node] &= ~LISTED
        if not (former < INFINITY and least_offer(self, node) > former):
            continue
        self.distance[node], forgotten = INFINITY, forgotten + 1
        if forgotten > grid.size // 4 + 64:
            self.visits += i
            return False
        for direction in range(self.directions):
            near = node + grid.steps[direction]
            if former < self.distance[near] < INFINITY:
                suspect(self, suspects, near)
    self.visits += suspects.count
    for i in range(suspects.count):
        node = suspects.nodes[i]
        former = least_offer(self, node)
        if former < self.distance[node]:
            lower(self, node, former)
    return True


cdef int start_afresh(NativeFlowField self) except -1:
    cdef int i
    cdef double* distance = self.distance
    cdef uint8_t* flags = self.flags
    for i in range(self.grid.size):
        distance[i] = INFINITY
    for i in range(self.grid.size):
        flags[i] &= SEED
    for i in range(self.seed_count):
        lower(self, self.seeds[i].node, 0)
    return 0


cdef int spread(NativeFlowField self) except -1:
    cdef NavGrid grid = self.grid
    cdef int node, near, direction
    cdef double[2] offers  # to straight and to diagonal neighbours
    while self.heap.count:
        node = pop(&self.heap)
        if not self.flags[node] & QUEUED:
            continue
        self.flags[node] &= ~QUEUED
        self.visits += 1
        offers[0], offers[1] = through(self, node, 0), through(self, node, 5)
        for direction in range(self.directions):
            near = node + grid.steps[direction]
            if offers[direction >> 2] < self.distance[near] and can_step(grid, node, direction):
                lower(self, near, offers[direction >> 2])
    return 0
