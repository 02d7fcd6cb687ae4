cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Store, is_live
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.joint_batches cimport JointBatches
from glengine._ext.physics.joint_solver cimport Joint, JointSettings
from glengine._ext.physics.joint_forest cimport JointForest
from glengine._ext.snapshots.encoder cimport NativeState


cdef class JointHandle(NativeState):
    # The native part of a joint that a game holds.
    cdef Joints owner
    cdef bint removed
    cdef JointSettings settings
    cdef Joint joint

    # Works out the solver's terms from its settings.
    cdef void convert_settings(self) noexcept
    # The same after an edit, which also wakes its bodies and drops impulses that no longer apply.
    cdef void apply_settings(self) noexcept


@cython.final
cdef class Joints:
    # The joints of a world, oldest first.
    cdef Store store
    cdef BodySet body_set
    cdef list handles
    cdef list dropped  # kept until the tick is solved, since letting go can run a finalizer
    cdef Joint** all
    cdef Py_ssize_t total
    cdef Joint** active  # those with a body that is awake
    cdef Py_ssize_t count
    cdef uint64_t* no_collide  # a hash set of the pairs that must not collide
    cdef size_t mask
    cdef JointForest forest
    cdef const Body* bodies
    cdef JointBatches batches
    cdef bint has_forest, has_batches  # they have been built for this tick
    cdef Scratch memory, no_collide_memory, marked_memory

    # Drops those that are gone, and asks the bodies of removed or changed joints to wake.
    cdef int update(self) except -1
    # Finds the active ones, and marks their bodies.
    cdef int attach(self) except -1 nogil
    # Whether an active joint stops these two entities from colliding.
    cdef bint disables_collision(self, uint64_t first, uint64_t second) noexcept nogil
    # The solver's stages, for all the active ones. This one starts a tick.
    cdef int prepare(self, const Body* bodies, BodyState* states, double step) except -1 nogil
    # Applies the impulses of the last sub-step, and finds the joints that are strained.
    cdef int warm_start(self) except -1 nogil
    # With `use_bias` it also corrects positions. Without, it relaxes.
    cdef void solve(self, bint use_bias) noexcept nogil
    # The same for the strained ones alone.
    cdef void solve_exactly(self, bint use_bias) noexcept nogil
    # Updates their Jacobians after the bodies have moved.
    cdef void measure(self) noexcept nogil
    # Follows the last sub-step.
    cdef void finish(self) noexcept nogil
    # Ends a tick in which overlapping bodies were moved, by moving what is joined to them.
    # If there are copies, those that were pushed have to be marked.
    cdef int follow_pushes(self, const BodyState* pushes) except -1 nogil
    # Their part of the world's checksum.
    cdef uint64_t digest(self) except? 0


cdef inline bint is_joint_alive(JointHandle handle) noexcept:
    # Whether it is in a world, and neither it nor its entities have been destroyed.
    return handle.owner is not None and not handle.removed and (
        (handle.joint.first == 0 or is_live(handle.owner.store, handle.joint.first))
        and (handle.joint.second == 0 or is_live(handle.owner.store, handle.joint.second))
    )


cdef inline double force_of(Joint* joint) noexcept:
    # How hard it pulled or pushed in its last sub-step.
    cdef const double* applied = joint.applied
    return sqrt(applied[0] * applied[0] + applied[1] * applied[1]) / joint.step if joint.step else 0
