from libc.stdint cimport uint32_t

from glengine._ext.body cimport Body
from glengine._ext.contact cimport Contact
from glengine._ext.memory cimport Scratch

cdef enum:
    LANES = 8  # contacts in a batch, as in contact_lanes.h
    COLOURS = 32


cdef struct Plan:
    uint32_t* places  # of each contact that is not exempt: LANES * its batch + its lane
    int batches
    # Those that may have empty lanes: the first few, and the last of some colours.
    int overflow, unfilled_count
    int[COLOURS] unfilled


# The contacts' bodies have lanes below `lanes`. The plan is valid until `memory` is used again.
cdef int colour(
    Contact* contacts, Py_ssize_t count, const Body* bodies, int lanes, Scratch memory, Plan* plan
) except -1 nogil
