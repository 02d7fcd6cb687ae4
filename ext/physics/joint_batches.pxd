cimport cython

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.joint_solver cimport Joint

cdef enum:
    LANES = 4


cdef struct JointBatch:
    # Joints that have the same rows, and share no body which moves.
    Joint* joints[LANES]  # spare lanes repeat the first
    int count
    int pattern


@cython.final
cdef class JointBatches:
    # A tick's joints that are not solved exactly.
    cdef JointBatch* batches
    cdef int count
    cdef Scratch batch_memory, body_memory

    # Sorts joints that have been prepared into batches of at most `lanes`.
    cdef int build(self, Joint** active, int count, const Body* bodies, int lanes) except -1 nogil
    # Gives the same bits as `solve_joint` on each of them in their first order.
    cdef void solve(self, bint use_bias) noexcept nogil
