cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.collision.proxies cimport Proxies
from glengine._ext.collision.spatial_index cimport SpatialIndex
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.table cimport Table


@cython.final
cdef class NearbyRows:
    # The rows of a large table that may touch one of a few other entities.
    cdef SpatialIndex index
    cdef Proxies others
    cdef uint32_t* rows  # in order
    cdef int count
    cdef Scratch memory

    # Finds them, unless going through the whole table would be quicker. Returns whether it did.
    # The tables have no dead rows, and `dt` is as for proxies.
    cdef bint find(self, Table table, tuple others, Py_ssize_t other_rows, double dt) except -1
    # The same for the rows that may overlap some boxes.
    cdef bint find_in(self, Table table, const FloatAABB* boxes, int count) except -1
