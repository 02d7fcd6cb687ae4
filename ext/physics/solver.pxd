cimport cython

from glengine._ext.collision.pairs cimport PairList
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport Environment
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.contact_solver cimport SoftStep
from glengine._ext.physics.finalize_bodies cimport Landing
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.narrow_phase cimport NarrowPhase


@cython.final
cdef class Solver:
    cdef Store store
    cdef Environment arena
    cdef readonly Roster roster
    cdef readonly Joints joints
    cdef ContactCache cache
    cdef NarrowPhase narrow  # it holds the last tick's contacts
    cdef readonly SoftStep soft_step
    cdef Landing landing
    cdef Scratch memory
    cdef double step  # the length of the last sub-step
    cdef public int crowd  # how many must be awake for it to ask the partner

    cdef int tick(self, int substeps, bint may_sleep, PairList touches) except -1
