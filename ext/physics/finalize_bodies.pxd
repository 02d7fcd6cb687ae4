cimport cython

from glengine._ext.collision.broad_phase cimport BroadPhase
from glengine._ext.collision.seams cimport Scenery
from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.joint_set cimport Joints


@cython.final
cdef class Landing:
    # Takes the awake bodies to the end of the tick, and writes them back to their columns.
    cdef Roster roster
    cdef Joints joints
    cdef BroadPhase broad
    cdef Scenery scenery
    cdef Scratch waiting, suspects, boxes
    cdef bint reports
    cdef int[2] waiting_count  # of each part
    cdef double[2] longest

    # With `reports`, TRAVEL is written too. Returns the longest that any has been at rest.
    cdef double land(self, bint reports) except -1 nogil
