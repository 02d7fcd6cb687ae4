cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.body_state cimport State
from glengine._ext.physics.joint_solver cimport Joint


cdef class JointHandle:
    # The native part of a joint that a game holds.
    cdef Joint joint
    cdef Joints owner
    cdef bint removed


@cython.final
cdef class Joints:
    # The joints of a world, oldest first.
    cdef Store store
    cdef Roster roster
    cdef list links
    cdef list dropped  # kept until the tick is solved, since letting go can run a finalizer
    cdef Joint** all
    cdef Py_ssize_t total
    cdef Joint** active  # those with a body that is awake
    cdef Py_ssize_t count
    cdef uint64_t* apart  # a hash set of the pairs that must not collide
    cdef size_t mask
    cdef Scratch memory, apart_memory

    # Drops those that are gone, and rouses what they, or any change to a joint, concern.
    cdef int survey(self) except -1
    # Finds the active ones, and marks their bodies.
    cdef int attach(self) except -1 nogil
    cdef bint keep_apart(self, uint64_t first, uint64_t second) noexcept nogil
    # The solver's stages, for all the active ones.
    cdef void prepare(self, const Body* bodies, State* states, double step) noexcept nogil
    cdef void warm_start(self) noexcept nogil
    cdef void solve(self, bint push) noexcept nogil
    cdef void measure(self) noexcept nogil
    cdef uint64_t digest(self) except? 0
