cimport cython

from glengine._ext.contact cimport Contact
from glengine._ext.joints cimport Joints
from glengine._ext.memory cimport Scratch
from glengine._ext.roster cimport Roster
from glengine._ext.state cimport State


@cython.final
cdef class SoftStep:
    cdef Roster roster
    cdef Joints joints
    cdef State* states
    cdef int lanes, batch_count
    cdef void* batches
    cdef int width
    cdef Scratch state_memory, drives, owners, batch_memory, places

    # Takes the bodies of the joints, and of the contacts that are not exempt, through the tick.
    # Their lanes are then set, and their shifts hold their whole moves.
    cdef int solve(self, Contact* contacts, Py_ssize_t count, int substeps) except -1 nogil
