"""Genetic pathfinding. A gene is one of the four directions."""

cimport cython
from libc.math cimport INFINITY, isnan
from libc.stdint cimport uint32_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

from glengine._ext.ai.fitness cimport Fitness
from glengine._ext.ai.nav_grid cimport EAST, NORTH, SOUTH, WEST, NavGrid, cost_of
from glengine._ext.ai.population cimport Population, genome_at, pick_parent
from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.rng cimport next_below, next_unit


MISSED = 1e18  # the least cost of a route that does not reach the goal
cdef double missed = MISSED


cdef inline int manhattan(NavGrid grid, int a, int b) noexcept nogil:
    cdef int stride = grid.stride
    return abs(a % stride - b % stride) + abs(a // stride - b // stride)


cdef Block to_pairs(NavGrid grid, const int* cells, int count):
    cdef Block pairs = Block(8 * <Py_ssize_t>count)
    cdef int i
    for i in range(count):
        (<int*>pairs.data)[2 * i] = cells[i] % grid.stride - 1
        (<int*>pairs.data)[2 * i + 1] = cells[i] // grid.stride - 1
    return pairs


@cython.final
cdef class PlainWalk(Fitness):
    """The plain form: two bits a gene, and a walk that ends at a wall, the goal or the last gene.

    Its fitness is 1 / (the Manhattan distance from there to the goal + 1).
    """

    cdef NavGrid grid
    cdef int start, goal

    def __cinit__(self, NavGrid grid not None, int x0, int y0, int x1, int y1):
        self.grid = grid
        self.start, self.goal = grid.cell_at(x0, y0), grid.cell_at(x1, y1)

    cdef int walk(self, const double* genes, int length, int* cells, int* end) noexcept nogil:
        cdef int near, count = 0, cell = self.start
        while count < length and cell != self.goal:
            near = cell + self.grid.steps[<int>(genes[count] + 0.5) & 3]
            if not self.grid.open[near]:
                break
            cell, count = near, count + 1
            if cells != NULL:
                cells[count] = cell
        end[0] = cell
        return count + 1

    cdef int evaluate(self, const double* x, int count, int length, double* out) except -1:
        cdef Py_ssize_t i
        cdef int end
        for i in range(count):
            self.walk(x + i * length, length, NULL, &end)
            out[i] = 1.0 / (manhattan(self.grid, end, self.goal) + 1)
        return 0

    def cells(self, genes):
        """The bytes of a walk's cells, as int32 pairs, or None if it misses the goal."""
        cdef Borrowed given = Borrowed(genes, 8)
        cdef Block memory = Block(4 * (given.count + 1))
        cdef int* cells = <int*>memory.data
        cdef int end, count = self.walk(<double*>given.data, given.count, cells, &end)
        cells[0] = self.start
        return to_pairs(self.grid, cells, count) if end == self.goal else None


cdef struct Route:
    # A genome. Blocked moves and loops are taken out as it is made, so every gene is a real step.
    int count, end
    uint8_t genes[8]  # as many as were asked for


cdef struct CellInfo:
    # What is known of a cell. The places hold only while their stamps are the current one.
    uint32_t walked, joins
    int place, mate_place
    int crowding  # how many routes have ended here


@cython.final
cdef class Routes(Population):
    """The strong form. Any `route_cost` takes the bytes of a route's cells and gives its cost."""

    cdef NavGrid grid
    cdef object route_cost
    cdef Block info_memory, walk_memory
    cdef CellInfo* cell_infos
    cdef int* cells  # of the child being made
    cdef int count, start, goal, most, heading
    cdef uint32_t stamp
    cdef bint tighten

    def __cinit__(
        self, NavGrid grid not None, int x0, int y0, int x1, int y1, *, route_cost, int genes,
        int size, int generations, scheme, seed,
    ):
        self.grid, self.route_cost, self.most = grid, route_cost, max(genes, 1)
        self.start, self.goal = grid.cell_at(x0, y0), grid.cell_at(x1, y1)
        self.tighten = route_cost is None and grid.costs == NULL
        self.set_up(sizeof(Route) + self.most, size, max(size // 4, 1), generations, scheme, seed)
        self.info_memory = Block(grid.size * sizeof(CellInfo))
        self.walk_memory = Block(4 * (<Py_ssize_t>self.most + 1))
        self.cell_infos, self.cells = <CellInfo*>self.info_memory.data, <int*>self.walk_memory.data

    cdef Py_ssize_t used(self, const char* genome) noexcept nogil:
        return 8 + ((<const Route*>genome).count + 7) // 8 * 8

    cdef inline bint on_walk(self, int cell) noexcept nogil:
        cdef const CellInfo* info = &self.cell_infos[cell]
        return (
            info.walked == self.stamp and info.place <= self.count
            and self.cells[info.place] == cell
        )

    cdef bint move(self, int direction) noexcept nogil:
        # Takes one step if it can, and cuts out the loop that this closes. False at the goal.
        cdef int side, near, cell = self.cells[self.count]
        if cell == self.goal:
            return False
        cell += self.grid.steps[direction]
        if not self.grid.open[cell]:
            return True
        if self.on_walk(cell):
            self.count = self.cell_infos[cell].place
            return True
        for side in range(4 if self.tighten else 0):  # passing beside the walk is a loop too
            near = cell + self.grid.steps[side]
            if self.on_walk(near):
                self.count = self.cell_infos[near].place
        if self.count < self.most:
            self.count += 1
            self.cells[self.count] = cell
            self.cell_infos[cell].walked, self.cell_infos[cell].place = self.stamp, self.count
        return cell != self.goal

    cdef void replay(self, const Route* route, int first, int stop) noexcept nogil:
        cdef const uint8_t* genes = &route.genes[0]
        cdef int i
        for i in range(first, stop):
            self.move(genes[i])

    cdef int fresh_gene(self, double greed) noexcept nogil:
        # Towards the goal, straight on, or anywhere; and rarely into a wall or straight back.
        cdef int cell = self.cells[self.count], stride = self.grid.stride, direction = 0, near
        cdef int dx = self.goal % stride - cell % stride, dy = self.goal // stride - cell // stride
        cdef double roll
        for _ in range(4):
            roll = next_unit(&self.stream)
            if roll >= greed:
                direction = self.heading if roll > 0.7 else <int>next_below(&self.stream, 4)
            elif <int>next_below(&self.stream, abs(dx) + abs(dy)) < abs(dx):
                direction = EAST if dx > 0 else WEST
            else:
                direction = SOUTH if dy > 0 else NORTH
            near = cell + self.grid.steps[direction]
            if self.grid.open[near] and self.cell_infos[near].walked != self.stamp:
                break
        self.heading = direction
        return direction

    cdef void mutate(self, int steps, const Route* mate, int after) noexcept nogil:
        # Walks fresh genes. Where they cross the mate's route past `after`, that takes over.
        cdef int i, cell = self.start
        cdef const uint8_t* genes
        cdef double greed = 0.7 * next_unit(&self.stream)
        cdef CellInfo* info
        if mate != NULL:
            genes = &mate.genes[0]
            for i in range(mate.count):
                cell += self.grid.steps[genes[i]]
                if i > after:
                    self.cell_infos[cell].joins, self.cell_infos[cell].mate_place = (
                        self.stamp, i + 1
                    )
        self.heading = next_below(&self.stream, 4)
        for _ in range(steps):
            if self.cells[self.count] == self.goal or not self.move(self.fresh_gene(greed)):
                return
            info = &self.cell_infos[self.cells[self.count]]
            if info.joins == self.stamp and next_unit(&self.stream) < 0.5:
                self.replay(mate, info.mate_place, mate.count)
                return

    cdef void breed(self) noexcept nogil:
        cdef int i, cut, span = 2 * manhattan(self.grid, self.start, self.goal) + 32
        cdef const Route* first
        cdef const Route* second
        for i in range(self.size):
            self.stamp += 1
            self.count, self.cells[0] = 0, self.start
            self.cell_infos[self.start].walked, self.cell_infos[self.start].place = self.stamp, 0
            if self.parents:
                first = <Route*>pick_parent(self)
                second = <Route*>pick_parent(self)
                cut = next_below(&self.stream, first.count + 1)
                if first.end != self.goal and i % 2:  # go on from near where it stopped
                    cut, second = first.count - cut // 8, NULL
                self.replay(first, 0, cut)
                self.mutate(span, second, cut + next_below(&self.stream, 8))
            else:
                self.mutate(span, NULL, 0)
            self.write(<Route*>genome_at(self, self.size + i))

    cdef void write(self, Route* route) noexcept nogil:
        cdef uint8_t* genes = route.genes
        cdef int i, step
        route.count, route.end = self.count, self.cells[self.count]
        for i in range(self.count):
            step = self.cells[i + 1] - self.cells[i]
            genes[i] = EAST if step == 1 else WEST if step == -1 else SOUTH if step > 0 else NORTH
        memset(genes + self.count, 0, 8)

    cdef double unroll(self, const Route* route) noexcept nogil:
        # Puts a route's cells in `cells`, and returns their cost.
        cdef const uint8_t* genes = &route.genes[0]
        cdef double cost = 0
        cdef int i
        self.cells[0] = self.start
        for i in range(route.count):
            self.cells[i + 1] = self.cells[i] + self.grid.steps[genes[i]]
            cost += cost_of(self.grid, self.cells[i + 1])
        return cost

    cdef double miss_cost(self, const Route* route) noexcept nogil:
        # What a route that misses the goal costs: more than any that reaches it, and less for
        # being near, short and somewhere new. A dead end costs more with each visit.
        return missed * (
            1 + manhattan(self.grid, route.end, self.goal) + 0.05 * route.count
            + 3.0 * self.cell_infos[route.end].crowding
        )

    cdef int evaluate(self) except -1:
        cdef const Route* route
        cdef double cost
        cdef int i
        for i in range(self.size):
            route = <Route*>genome_at(self, self.size + i)
            if route.end != self.goal:
                self.costs[i] = self.miss_cost(route)
                self.cell_infos[route.end].crowding += 1
                continue
            cost = self.unroll(route)
            if self.route_cost is not None:
                cost = self.route_cost(to_pairs(self.grid, self.cells, route.count + 1))
                if isnan(cost):
                    raise ValueError("the cost of a route was NaN")
            self.costs[i] = INFINITY if cost == INFINITY else min(cost, missed / 2)
        for i in range(self.parents):
            route = <Route*>genome_at(self, i)
            if route.end != self.goal:
                self.cell_infos[route.end].crowding += 1
                self.ranks[i].cost = self.miss_cost(route)
        return 0

    def best_cells(self):
        """The bytes of the best route's cells, as int32 pairs, or None if none has arrived."""
        cdef const Route* route = <Route*>self.best_genome
        if self.busy or not self.best < missed:
            return None
        self.unroll(route)
        return to_pairs(self.grid, self.cells, route.count + 1)
