cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.ai.agent cimport Agent
from glengine._ext.collision.broad_phase cimport BroadPhase
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Store
from glengine._ext.vec2 cimport Pair


cdef struct Record:
    # What is remembered of an agent at its goal, or near the crowd there. Snapshots hold it.
    uint32_t slot, generation
    Pair goal
    double best     # the least that it has had left to go, or how far out it stands
    float waited    # seconds since that last fell, or since its crowd last grew
    uint32_t flags


@cython.final
cdef class Arrivals:
    # Decides who has arrived, and who in a crowd stands still.
    cdef Store store
    cdef Record* records
    cdef int count
    cdef list news  # (entity id, goal) for each arrival that the game has yet to hear of
    cdef BroadPhase broad
    cdef Scratch memory, former, places, crowds, near, boxes

    # Sets the agents' ARRIVED, HELD and LEADS, from how far each has to go.
    cdef int update(self, Agent* agents, int count, double dt) except -1
