cimport cython

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.graph_colouring cimport Plan
from glengine._ext.physics.joint_set cimport Joints


@cython.final
cdef class SoftStep:
    cdef Roster roster
    cdef Joints joints
    cdef ContactCache cache
    cdef int width
    cdef Plan plan
    cdef Scratch state_memory, drive_memory, tie_memory, batch_memory, lane_memory, spare

    # Takes the bodies of the joints, and of the contacts that are not exempt, through the tick.
    # Their lanes are then set, and their shifts hold their whole moves.
    cdef int solve(self, Contact* contacts, Py_ssize_t count, int substeps) except -1 nogil
