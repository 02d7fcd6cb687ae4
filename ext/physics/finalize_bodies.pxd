cimport cython

from glengine._ext.collision.seams cimport Obstacles
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.task_pool cimport MAX_THREADS
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.joint_set cimport Joints


@cython.final
cdef class BodyFinalizer:
    # Takes the awake bodies to the end of the tick, and writes them back to their columns.
    cdef BodySet body_set
    cdef Joints joints
    cdef Obstacles obstacles
    cdef Scratch deferred, fast_bodies, boxes
    cdef bint writes_travel
    cdef int[MAX_THREADS] deferred_count  # of each part
    cdef double[MAX_THREADS] longest

    # With `writes_travel`, TRAVEL is written too. Returns the longest that any has been at rest.
    cdef double finalize(self, bint writes_travel) except -1 nogil
