cimport cython

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.joint_solver cimport Joint
from glengine._ext.physics.joint_trees cimport Tree, TreeBody, TreeJoint


@cython.final
cdef class JointForest:
    # A spanning forest of a tick's active joints.
    cdef TreeBody* bodies  # by solver index. The first is the fixed body
    cdef TreeJoint* joints
    cdef Tree* trees
    cdef int tree_count
    cdef Scratch body_memory, joint_memory, tree_memory

    # Sets the `tree` of each of these joints, which have been prepared. None is exact yet.
    # They may be only some of the tick's `total`, as long as they are whole trees.
    cdef int build(self, Joint** active, int count, int total, const Body* bodies) except -1 nogil
    # From now on in this tick, that tree is solved here. Returns whether that is new.
    cdef bint take_over(self, int tree) noexcept nogil
    # Call it after the joints have been measured.
    cdef void measure(self) noexcept nogil
    # Call it when a sub-step begins.
    cdef void warm_start(self) noexcept nogil
    # Solves the joints of the exact trees.
    cdef void solve(self, bint use_bias) noexcept nogil
    # Ends a tick in which overlapping bodies were moved. It moves their trees along with them.
    cdef void follow_pushes(self, const BodyState* pushes) noexcept nogil
