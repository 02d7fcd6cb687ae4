cimport cython
from libc.stdint cimport uint16_t, uint64_t

from glengine._ext.ai.flow_field cimport NativeFlowField
from glengine._ext.core.memory cimport Block, Scratch


cdef struct Aim:
    # Where to head from a node.
    uint16_t stamp  # it is out of date unless this is the table's
    uint16_t is_roomy  # all the nodes around this one are open
    int node        # itself at a seed; a way out for one that is closed; NO_CELL if there is no way
    int u, v        # of `node`
    int seed        # the index of the one at which it all ends, or NO_CELL if none is in reach
    float beyond    # how far that is from `node`, in the world


@cython.final
cdef class FlowAims:
    # A flow field's aims, each worked out when it is first asked for. They depend on nothing but
    # the field's distances, so what was asked for before changes no result.
    cdef NativeFlowField field
    cdef Aim* aims
    cdef uint16_t stamp
    cdef uint64_t revision  # the field's
    cdef Block memory
    cdef Scratch chain

    # Call it before `aim_from`, whenever the field or its grid may have changed.
    cdef int refresh(self) except -1
    # Fills in the aim of a node, and of those that it leads through.
    cdef int work_out(self, int node) except -1


cdef inline const Aim* aim_from(FlowAims table, int node) except NULL:
    # The aim of a node.
    if table.aims[node].stamp != table.stamp:
        table.work_out(node)
    return &table.aims[node]
