"""Directions at any angle, from a flow field whose distances count steps in eight directions.

Where two neighbouring directions both start a cheapest route, every mix of them does too. So a node
aims at the far corner of the parallelogram whose sides are as long as each of the two stays
cheapest. In the open that corner is the goal, and behind a wall it is the door.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from glengine._ext.ai.agent cimport size_of
from glengine._ext.ai.flow_field cimport NativeFlowField, best_node, step_cost
from glengine._ext.ai.lattice cimport place_of, square_distance, world_offset
from glengine._ext.ai.nav_grid cimport NO_CELL, NavGrid, can_step, next_around, x_step, y_step
from glengine._ext.core.memory cimport Block, Borrowed, Scratch
from glengine._ext.vec2 cimport Pair

import numpy as np

cdef enum:
    NEAR = 3  # rings of nodes in which a way out to the goal is preferred to a nearer one
    STEPPED = 48  # nodes of a run that are each looked at


@cython.final
cdef class FlowAims:
    def __cinit__(self, NativeFlowField field not None):
        self.field, self.chain = field, Scratch()

    def directions(self):
        """A new array [y, x, 2] of unit vectors in the world, which are zero where no way leads."""
        cdef NativeFlowField field = self.field
        cdef NavGrid grid = field.grid
        cdef int x, y, node
        cdef double length
        cdef Pair way
        result = np.zeros((grid.height, grid.width, 2))
        cdef Borrowed given = Borrowed(result, sizeof(Pair))
        cdef Pair* out = <Pair*>given.data
        field.refresh()
        for y in range(grid.height):
            for x in range(grid.width):
                node = best_node(field, (y + 1) * grid.stride + x + 1)
                if 0 < field.distance[node] < INFINITY:
                    way = offset_between(field, node, far_corner(field, node))
                    length = size_of(way)
                    out[y * grid.width + x] = Pair(way.x / length + 0.0, way.y / length + 0.0)
        return result

    cdef int refresh(self) except -1:
        self.field.refresh()
        if self.memory is None:
            self.memory = Block(self.field.grid.size * sizeof(Aim))
            self.aims = <Aim*>self.memory.data
        if self.revision != self.field.revision:
            self.revision, self.stamp = self.field.revision, self.stamp + 1
            if self.stamp == 0:
                memset(self.aims, 0, self.memory.size)
                self.stamp = 1
        return 0

    cdef int work_out(self, int node) except -1:
        cdef NativeFlowField field = self.field
        cdef int* chain
        cdef int count = 0, ahead
        cdef Aim* aim
        cdef Pair leg
        while self.aims[node].stamp != self.stamp:
            aim = &self.aims[node]
            if not field.grid.open[node]:
                ahead = way_out(field, node)
            elif field.distance[node] == INFINITY:
                ahead = NO_CELL
            else:
                ahead = far_corner(field, node) if field.distance[node] else node
            aim.node, aim.u, aim.v = ahead, ahead % field.grid.stride, ahead // field.grid.stride
            aim.is_roomy = is_roomy(field.grid, node)
            if ahead == node or ahead == NO_CELL:
                aim.stamp, aim.beyond = self.stamp, 0
                aim.seed = seed_at(field, node) if ahead == node else NO_CELL
                break
            chain = <int*>self.chain.reserve((<size_t>count + 1) * 4)
            chain[count], node, count = node, ahead, count + 1
        while count:
            count -= 1
            aim = &self.aims[(<int*>self.chain.data)[count]]
            aim.stamp, aim.seed, aim.beyond = self.stamp, self.aims[aim.node].seed, 0
            if aim.seed != NO_CELL:
                leg = offset_between(field, aim.node, self.aims[aim.node].node)
                aim.beyond = <float>(size_of(leg) + self.aims[aim.node].beyond)
        return 0


cdef inline Pair offset_between(NativeFlowField field, int start, int end) noexcept:
    cdef Pair one = place_of(field.grid, start), other = place_of(field.grid, end)
    return world_offset(field.clearance.lattice, other.x - one.x, other.y - one.y)


cdef inline bint is_roomy(NavGrid grid, int node) noexcept:
    cdef int direction, count = 0
    for direction in range(8 if grid.open[node] else 0):
        count += grid.open[node + grid.steps[direction]]
    return count == 8


cdef int seed_at(NativeFlowField field, int node) noexcept:
    cdef int low = 0, high = field.seed_count - 1, middle
    while low < high:
        middle = (low + high) // 2
        if field.seeds[middle].node < node:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline bint falls_by(NativeFlowField field, int start, int end, double cost) noexcept:
    # The tolerance is for distances so large that their sums are not exact.
    cdef double here = field.distance[start], there = field.distance[end]
    return there < here and fabs(here - there - cost) <= here * 1e-13


cdef int run_length(NativeFlowField field, int node, int direction) noexcept:
    # For how many steps a direction stays cheapest, given that it is for one. Far ahead it gallops
    # and bisects, so an obstacle can go unseen. That does no harm: each node on the way aims anew.
    cdef NavGrid grid = field.grid
    cdef int step = grid.steps[direction], u = node % grid.stride, v = node // grid.stride
    cdef int good = 1, bad = grid.size, trial
    cdef double cost = step_cost(grid, node + step, direction)
    if x_step(direction):
        bad = grid.width + 1 - u if x_step(direction) > 0 else u
    if y_step(direction):
        bad = min(bad, grid.height + 1 - v if y_step(direction) > 0 else v)
    while good + 1 < bad and good < STEPPED:
        if not falls_by(field, node, node + (good + 1) * step, (good + 1) * cost):
            return good
        good += 1
    while good + 1 < bad:
        trial = min(2 * good, (good + bad) // 2)
        if falls_by(field, node, node + trial * step, trial * cost):
            good = trial
        else:
            bad = trial
    return good


cdef int far_corner(NativeFlowField field, int node) noexcept:
    # A node to head for, which has a smaller distance. `node` has a way to a seed, and is not one.
    cdef NavGrid grid = field.grid
    cdef int direction, other, near, first = 0, cheapest = 0, along, aside, u, v
    cdef double offer, least = INFINITY
    for direction in range(field.directions):
        near = node + grid.steps[direction]
        if field.distance[near] < field.distance[node] and can_step(grid, node, direction):
            offer = step_cost(grid, near, direction)
            cheapest |= falls_by(field, node, near, offer) << direction
            if field.distance[near] + offer < least:
                least, first = field.distance[near] + offer, direction
    for direction in range(field.directions):
        other = next_around(grid, direction)
        if not (cheapest >> direction & cheapest >> other & 1):
            continue
        along, aside = run_length(field, node, direction), run_length(field, node, other)
        while True:  # nearer, if the corner is in a wall or behind one
            u = node % grid.stride + along * x_step(direction) + aside * x_step(other)
            v = node // grid.stride + along * y_step(direction) + aside * y_step(other)
            near = v * grid.stride + u
            if 0 < u <= grid.width and 0 < v <= grid.height and is_on_the_way(
                field, node, near, direction, along, aside
            ):
                return near
            if along + aside == 2:
                break
            along, aside = (along + 1) // 2, (aside + 1) // 2
    return node + grid.steps[first] * run_length(field, node, first)


cdef inline bint is_on_the_way(
    NativeFlowField field, int node, int corner, int direction, int along, int aside
) noexcept:
    # Whether the corner is nearer to the goal by nearly as much as it costs to get there.
    cdef NavGrid grid = field.grid
    cdef int other = next_around(grid, direction)
    cdef double cost = (
        along * step_cost(grid, node + grid.steps[direction], direction)
        + aside * step_cost(grid, node + grid.steps[other], other)
    )
    return field.distance[node] - field.distance[corner] > 0.75 * cost


cdef int way_out(NativeFlowField field, int node) except -2:
    # From a node that is closed: the best neighbour, or else the nearest node that is open.
    cdef NavGrid grid = field.grid
    cdef int u = node % grid.stride, v = node // grid.stride, ring, x, y, near, best = NO_CELL
    cdef double distance, least = INFINITY
    cdef bint any_open = False, was_open
    for ring in range(1, NEAR + 1):
        was_open = any_open
        for y in range(max(v - ring, 1), min(v + ring, grid.height) + 1):
            for x in range(max(u - ring, 1), min(u + ring, grid.width) + 1):
                near = y * grid.stride + x
                any_open |= grid.open[near]
                distance = square_distance(grid, x - u, y - v) if ring > 1 else 0
                if field.distance[near] < INFINITY and (
                    distance < least
                    or (distance == least and field.distance[near] < field.distance[best])
                ):
                    least, best = distance, near
        if best != NO_CELL or was_open:
            break
    return best if best != NO_CELL else field.clearance.nearest_open(node)
