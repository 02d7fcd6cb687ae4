cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.broad_phase cimport BroadPhase
from glengine._ext.collision.copy_pairs cimport CopyPairs
from glengine._ext.collision.seams cimport Obstacles
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.task_pool cimport MAX_THREADS
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.joint_set cimport Joints


cdef struct BuriedBody:
    # With the velocity that it gets back after the solver.
    uint64_t id
    double vx, vy, spin
    bint is_jointed


@cython.final
cdef class NarrowPhase:
    # Finds the contacts of a tick's awake bodies.
    cdef Contact* contacts
    cdef Py_ssize_t count
    cdef bint bouncy  # some have restitution
    cdef BodySet body_set
    cdef Joints joints
    cdef ContactCache cache
    cdef BroadPhase broad
    cdef CopyPairs copies  # made in the first tick that has any
    cdef Obstacles obstacles
    cdef bint has_buried
    cdef BuriedBody* buried  # that `hold_buried` has listed
    cdef int buried_count
    cdef Scratch memory, buried_memory
    cdef list worker_copies  # where the other threads put their contacts
    cdef void* outputs[MAX_THREADS]        # the NarrowPhase of each thread. The first is this one
    cdef void* broad_outputs[MAX_THREADS]  # and its BroadPhase
    cdef char[64] padding                  # so that no two threads write to one cache line

    # Call it in each tick, once the body set knows how many threads it has.
    cdef int prepare(self) except -1
    # Starts afresh, with contacts with tiles, walls and passive bodies. It can ask for wakes.
    cdef int collide_with_passive(self) except -1 nogil
    # Adds their contacts with each other.
    cdef int collide_awake_pairs(self) except -1 nogil
    # Keeps the buried bodies still through this tick, and lists them.
    cdef int hold_buried(self) except -1 nogil
