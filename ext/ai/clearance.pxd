cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.ai.lattice cimport Lattice, cell_under, place_of
from glengine._ext.ai.nav_grid cimport NavGrid
from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.vec2 cimport Pair

cdef enum:
    MAX_TIES = 4  # nodes that are equally near a cell's centre


@cython.final
cdef class Clearance:
    # Where an agent of one size can stand. It has a node for each cell, which is open if all the
    # cells of the agent's footprint there are. For a footprint of one cell, `nodes` is the grid.
    cdef Lattice lattice
    cdef readonly NavGrid nodes
    cdef Pair offset       # of each node from its cell's centre, as (u, v)
    cdef double[3] room    # how far a shape on a node may reach along each axis, in cells
    cdef int[2] low, high  # the footprint's bounds, from the node's cell
    cdef int[2] size       # of the footprint: see `footprint`
    cdef int ties          # how many nodes are around a cell's centre
    cdef uint64_t version  # the grid's, at the last `refresh`
    cdef Scratch window
    cdef Block exits       # for each node, an open one that is about the nearest
    cdef uint64_t exits_version
    cdef object __weakref__

    # Brings `nodes` up to date with the grid.
    cpdef int refresh(self) except -1
    # The open nodes nearest to a cell whose footprints cover it. `out` has room for MAX_TIES.
    cdef int covering(self, int cell, int* out) noexcept
    # An open node that is the nearest to a node, or nearly, or NO_CELL if none is open.
    cdef int nearest_open(self, int node) except -2


cdef inline Pair node_place(Clearance clearance, int node) noexcept nogil:
    # As (u, v).
    cdef Pair place = place_of(clearance.nodes, node)
    return Pair(place.x + clearance.offset.x, place.y + clearance.offset.y)


cdef inline int node_under(Clearance clearance, Pair place) noexcept nogil:
    # The node nearest to (u, v).
    return cell_under(
        clearance.nodes, Pair(place.x - clearance.offset.x, place.y - clearance.offset.y)
    )
