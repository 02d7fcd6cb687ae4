cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.ai.agent cimport Agent
from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair
from glengine._ext.core.memory cimport Scratch
from glengine._ext.vec2 cimport Pair


cdef struct Disc:
    # An agent that avoids others.
    Pair at
    Pair wish      # the velocity that it wants; later, the step that it takes
    Pair claim     # the step that it would take if the rest made room
    Pair own       # the way that it would go if it were alone
    Pair velocity  # in the last tick
    double radius
    double reach   # the longest step that it can take in this tick
    double horizon  # how many seconds it looks ahead
    double weight  # how readily it turns aside
    bint retreats  # it goes back the way that it came
    uint32_t stream  # the lower has the right of way
    bint veers     # it has run into a jam, and goes round that to the right
    Agent* agent
    void* course   # whose walls it keeps out of, or NULL


@cython.final
cdef class Avoidance:
    # It keeps only memory between ticks.
    cdef Disc* discs
    cdef int count
    cdef CandidatePair* close  # the pairs that can touch in this tick
    cdef Py_ssize_t close_count
    cdef BroadPhase broad
    cdef Scratch disc_memory, boxes, counts, close_memory, links, order

    # Starts a tick, with room for that many.
    cdef int begin(self, int most) except -1
    # Turns each wish aside from those whom it would meet within its horizon, and finds `close`.
    cdef int anticipate(self, double dt) except -1
    # Changes the agents' velocities so that no two discs overlap after this tick.
    cdef int resolve(self, double dt, uint64_t tick) except -1
