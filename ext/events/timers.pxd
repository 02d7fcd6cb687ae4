cimport cython
from libc.stdint cimport int64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Store


cdef struct Due:
    # A timer's next call.
    double time
    int64_t serial   # which rises with each timer that is added
    Py_ssize_t place  # in the queue's list


@cython.final
cdef class TimerQueue:
    # A heap by time, then by age. A tick looks only at its top.
    cdef readonly Store store
    cdef public double now
    cdef public double tweened  # the time that tweens have been set for, which leads it in a tick
    cdef list timers            # oldest first, with None for one that has left the heap
    cdef Due* heap
    cdef Py_ssize_t count, prune_at
    cdef int64_t serial
    cdef int64_t too_young      # while timers are called: the first serial that has to wait
    cdef Scratch memory

    # Calls those that are due. One that a callback adds waits for the next tick.
    cdef int run(self) except -1
