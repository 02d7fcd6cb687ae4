cimport cython
from libc.stdint cimport int64_t

from glengine._ext.collision.pairs cimport PairList
from glengine._ext.ecs.environment cimport Environment
from glengine._ext.ecs.store cimport Store
from glengine._ext.events.timers cimport TimerQueue
from glengine._ext.world.clock cimport Clock


@cython.final
cdef class Stepper:
    # Runs a simulation's ticks.
    cdef Store store
    cdef Environment environment
    cdef Clock clock
    cdef TimerQueue timers
    cdef PairList solved
    cdef dict subsystems
    cdef object simulation, settings, tables, contacts, physics

    # Runs that many. `first` is None, or a scene's `update`.
    cpdef run(self, int64_t ticks, first)
