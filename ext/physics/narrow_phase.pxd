cimport cython

from glengine._ext.collision.broad_phase cimport BroadPhase
from glengine._ext.collision.seams cimport Scenery
from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.joint_set cimport Joints


@cython.final
cdef class NarrowPhase:
    # Finds the contacts of a tick's awake bodies.
    cdef Contact* contacts
    cdef Py_ssize_t count
    cdef bint bouncy  # some have restitution
    cdef Roster roster
    cdef Joints joints
    cdef ContactCache cache
    cdef BroadPhase broad
    cdef Scenery scenery
    cdef Scratch memory
    cdef NarrowPhase twin  # where the partner puts its contacts
    cdef char[64] apart    # so that two threads never write to one line of the cache

    # Call it in each tick, once the roster knows whether it is helped.
    cdef int get_ready(self) except -1
    # Starts afresh, with their contacts with all that is not awake. It rouses sleepers.
    cdef int meet_scenery(self) except -1 nogil
    # Adds their contacts with each other.
    cdef int meet_each_other(self) except -1 nogil
