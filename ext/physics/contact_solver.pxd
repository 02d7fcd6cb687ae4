cimport cython

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.body_state cimport StartVelocity
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.graph_colouring cimport Colouring
from glengine._ext.physics.joint_set cimport Joints


@cython.final
cdef class ContactSolver:
    # The soft step solver for contacts and joints.
    cdef BodySet body_set
    cdef Joints joints
    cdef ContactCache cache
    cdef int width
    cdef Colouring colouring
    cdef Scratch state_memory, integrator_memory, edge_memory, batch_memory, index_memory, spare
    cdef Scratch start_memory, surface_memory
    cdef StartVelocity* starts  # of the last tick, by solver index

    # Takes the bodies of the joints, and of the contacts that are not RESOLVED, through the tick.
    # Their `solver_index` is then set, and their deltas hold their whole moves.
    cdef int solve(self, Contact* contacts, Py_ssize_t count, int substeps) except -1 nogil
