cimport cython

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.hinge_batch cimport HingeBatch, HingePass
from glengine._ext.physics.joint_solver cimport Joint

cdef enum:
    LANES = 4
    MAX_LANES = 8  # of hinges


cdef struct JointBatch:
    # Joints that have the same rows, and share no body which moves.
    Joint* joints[MAX_LANES]  # spare lanes, up to LANES, repeat the first
    HingeBatch* hinges        # where its joints are kept for the tick, or NULL
    int count
    int pattern


@cython.final
cdef class JointBatches:
    # A tick's joints that are not solved exactly. Its stages give the same bits as those of
    # `joint_solver` do on each of them in their first order.
    cdef JointBatch* batches
    cdef int count
    cdef int width  # of the widest vectors to use. With 1, no joints share a batch
    cdef HingePass run_hinges
    cdef Scratch batch_memory, body_memory, hinge_memory

    # Sorts joints that have been prepared into batches. With `keeps_hinges` it measures them too,
    # and nothing else may use them until `finish`.
    cdef int build(
        self, Joint** active, int count, const Body* bodies, bint keeps_hinges
    ) except -1 nogil
    cdef void warm_start(self) noexcept nogil
    cdef void solve(self, bint use_bias) noexcept nogil
    cdef void measure(self) noexcept nogil
    # Writes back the hinges that it has kept.
    cdef void finish(self) noexcept nogil
