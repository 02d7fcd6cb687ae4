cimport cython
from libc.stdint cimport uint32_t, uint64_t, uint8_t

from glengine._ext.collision.broad_phase cimport Box, BroadPhase
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.environment cimport Setting
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.body cimport Body, Build


cdef struct Record:
    # What is kept of a body between ticks, by its slot. Times are numbers of surveys.
    uint64_t id
    uint32_t island  # while it sleeps: 1 + the slot of one of the island's bodies
    uint32_t seen
    float rest       # seconds for which it has hardly moved
    int place        # its index among the awake, or ~index among the still
    uint8_t still
    uint8_t riding   # it was on a one-way platform in the last tick
    uint8_t written  # the change log lists it, so its fingerprint has to be taken again
    uint32_t changed  # when its fingerprint last differed
    uint32_t roused  # when the island that is named after this slot was told to wake
    uint64_t fingerprint
    Box box


cdef struct Still:
    # A body that the solver does not move: static, kinematic, a character or asleep.
    Column* columns
    uint32_t row, slot
    int body  # its index once it is loaded, or -1


cdef struct Entrant:
    # An awake body that is still to be loaded.
    Column* columns
    uint32_t row
    int build  # ~index if it is still to be loaded too


@cython.final
cdef class Roster:
    # The bodies of a tick. The awake come first, then the ground, then still ones as needed.
    cdef Store store
    cdef Setting setting
    cdef Record* records
    cdef Body* bodies
    cdef Build* builds
    cdef Entrant* entrants
    cdef Still* stills
    cdef Box* still_boxes
    cdef int* members  # the awake bodies that are solid
    cdef Box* boxes    # around their ways, with room for the still ones to follow
    cdef int member_count
    cdef Py_ssize_t pieces  # of their figures
    cdef int awake, loaded, build_count, still_count, sleepers
    cdef Py_ssize_t record_count
    cdef uint32_t now
    cdef bint stirring  # an island has been roused since the last `wake`
    cdef bint helped    # by the partner, in this tick
    cdef uint64_t setting_print
    cdef uint64_t surveyed_at  # the version of the columns that the fingerprints are of
    cdef bint had_tiles        # in the last tick
    cdef readonly Py_ssize_t rehashed  # how many bodies the last survey took a fingerprint of
    cdef int disturbed  # how many boxes `disturbances` holds
    cdef BroadPhase broad
    cdef Scratch record_memory, body_memory, build_memory, still_memory, old_stills, box_memory
    cdef Scratch disturbances, member_memory, entrant_memory

    # Sorts the bodies of these tables, and rouses the sleepers that a change may concern.
    cdef int survey(self, list tables, const Setting* setting, bint may_sleep) except -1
    # The record of a body that this survey found, or NULL.
    cdef Record* record_of(self, uint64_t identity) noexcept nogil
    # Tells a sleeper's island to wake.
    cdef void rouse(self, const Record* record) noexcept nogil
    # Makes roused sleepers awake. If there are any it returns True, and unloads the still bodies.
    cdef bint wake(self) except -1 nogil
    # The index in `bodies` of a still body.
    cdef int load_still(self, int place) noexcept nogil
    # Stops an awake body, whose columns are up to date.
    cdef void put_to_sleep(self, const Body* body, uint32_t island) noexcept nogil


cdef inline Record* record_for(Roster roster, const Body* body) noexcept nogil:
    return &roster.records[<uint32_t>body.id]
