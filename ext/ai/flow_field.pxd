cimport cython
from libc.stdint cimport uint64_t, uint8_t

from glengine._ext.ai.clearance cimport Clearance
from glengine._ext.ai.nav_grid cimport NavGrid, cost_of, step_length
from glengine._ext.core.heap cimport Heap
from glengine._ext.core.memory cimport Block, Scratch


cdef struct Seed:
    # A node at which the field ends.
    int node
    int u, v      # of the goal that it stands for
    bint centred  # the agent has room at the centre of that cell


@cython.final
cdef class NativeFlowField:
    # For every node, the cost of getting to the nearest goal.
    cdef Clearance clearance
    cdef NavGrid grid      # the clearance's nodes
    cdef int directions    # 4 or 8
    cdef bint nearest      # an area with no goal in it leads to its node nearest to one
    cdef list goals
    cdef bint fresh, goals_changed
    cdef uint64_t version  # the grid's, when it was worked out
    cdef readonly uint64_t revision  # changes whenever the distances or the seeds may have
    cdef readonly uint64_t visits    # how many nodes it has worked out, in all
    cdef double* distance
    cdef uint8_t* flags
    cdef Seed* seeds       # in the order of their nodes
    cdef int seed_count
    cdef Heap heap
    cdef Block memory
    cdef Scratch heap_memory, seed_memory, lists

    # Repairs it, or works it out again, if the goals or the grid have changed.
    cpdef int refresh(self) except -1


cdef inline double step_cost(NavGrid grid, int into, int direction) noexcept nogil:
    # Rounded to 36 bits (Veltkamp's split), so that sums of them are exact. Routes with the same
    # steps in another order then tie, and an edit that cuts one of them changes no distance.
    cdef double cost = step_length(direction, grid.hexagonal) * cost_of(grid, into)
    cdef double large = cost * 131073
    return large - (large - cost)


cdef inline int best_node(NativeFlowField field, int cell) noexcept nogil:
    # Of the nodes around a cell's centre, the one with the least distance.
    cdef int left = field.clearance.offset.x > 0, best = cell
    cdef int above = field.grid.stride if field.clearance.offset.y > 0 else 0
    if field.distance[cell - left] < field.distance[best]:
        best = cell - left
    if field.distance[cell - above] < field.distance[best]:
        best = cell - above
    if not field.grid.hexagonal and field.distance[cell - above - left] < field.distance[best]:
        best = cell - above - left
    return best
