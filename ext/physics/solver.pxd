cimport cython

from glengine._ext.collision.pairs cimport PairList
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport Environment
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.contact_solver cimport ContactSolver
from glengine._ext.physics.finalize_bodies cimport BodyFinalizer
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.narrow_phase cimport NarrowPhase


@cython.final
cdef class Solver:
    # Owns the stages of the physics step, and runs them in order.
    cdef Store store
    cdef Environment environment
    cdef readonly BodySet body_set
    cdef readonly Joints joints
    cdef ContactCache cache
    cdef NarrowPhase narrow  # it holds the last tick's contacts
    cdef readonly ContactSolver contact_solver
    cdef BodyFinalizer finalizer
    cdef Scratch memory
    cdef double step  # the length of the last sub-step
    cdef public int min_parallel_bodies  # how many must be awake for it to use the task pool

    # One step. It adds what touched to `touches`, unless that is None.
    cdef int tick(self, int substeps, bint may_sleep, PairList touches) except -1
