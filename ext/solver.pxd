cimport cython

from glengine._ext.arena cimport Arena
from glengine._ext.contact_cache cimport ContactCache
from glengine._ext.joints cimport Joints
from glengine._ext.landing cimport Landing
from glengine._ext.memory cimport Scratch
from glengine._ext.narrow_phase cimport NarrowPhase
from glengine._ext.roster cimport Roster
from glengine._ext.soft_step cimport SoftStep
from glengine._ext.store cimport Store
from glengine._ext.touches cimport Touches


@cython.final
cdef class Solver:
    cdef Store store
    cdef Arena arena
    cdef Roster roster
    cdef readonly Joints joints
    cdef ContactCache cache
    cdef NarrowPhase narrow  # it holds the last tick's contacts
    cdef readonly SoftStep soft_step
    cdef Landing landing
    cdef Scratch memory
    cdef double step  # the length of the last sub-step
    cdef public int crowd  # how many must be awake for it to ask the partner

    cdef int tick(self, int substeps, bint may_sleep, Touches touches) except -1
