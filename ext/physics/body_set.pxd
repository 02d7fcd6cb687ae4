cimport cython
from libc.stdint cimport uint32_t, uint64_t, uint8_t

from glengine._ext.collision.broad_phase cimport BroadPhase, FloatAABB
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.body cimport Body, BodyProps


cdef struct BodyRecord:
    # What is kept of a body between ticks, by its slot. Each `_at` is a value of `BodySet.tick`.
    uint64_t id
    uint32_t island  # while it sleeps: 1 + the slot of one of the island's bodies
    uint32_t seen_at
    float sleep_time  # seconds for which it has hardly moved
    int index         # its index among the awake, or ~index among the passive
    uint8_t passive
    uint8_t on_one_way          # it was on a one-way platform in the last tick
    uint8_t written             # the change log lists it, so its fingerprint has to be taken again
    uint32_t changed_at         # when its fingerprint last differed
    uint32_t wake_requested_at  # when the island that is named after this slot was told to wake
    uint64_t fingerprint
    FloatAABB box


cdef struct PassiveBody:
    # A body that the solver does not move: static, kinematic, a character or asleep.
    Column* columns
    uint32_t row, slot
    int body  # its index once it is loaded, or -1


cdef struct PendingBody:
    # An awake body that is still to be loaded.
    Column* columns
    uint32_t row
    int props  # ~index if it is still to be loaded too


@cython.final
cdef class BodySet:
    # The bodies of a tick. The awake come first, then the ground, then passive ones as needed.
    cdef Store store
    cdef EnvState env
    cdef BodyRecord* records
    cdef Body* bodies
    cdef BodyProps* props_pool
    cdef PendingBody* pending
    cdef PassiveBody* passives
    cdef FloatAABB* passive_boxes
    cdef int* solids       # the awake bodies that are solid
    cdef FloatAABB* boxes  # their swept AABBs, with room for the passive ones to follow
    cdef int solid_count
    cdef Py_ssize_t part_count  # of their compounds
    cdef int awake, loaded, props_count, passive_count, sleepers
    cdef Py_ssize_t record_count
    cdef uint32_t tick
    cdef bint wake_pending  # an island was asked to wake since the last `wake`
    cdef bint parallel      # it has the worker thread in this tick
    cdef uint64_t env_fingerprint
    cdef uint64_t updated_at           # the version of the columns that the fingerprints are of
    cdef bint had_tiles                # in the last tick
    cdef readonly Py_ssize_t rehashed  # how many bodies the last update took a fingerprint of
    cdef int changed_count             # how many boxes `changed_boxes` holds
    cdef BroadPhase broad
    cdef Scratch record_memory, body_memory, props_memory, passive_memory, old_passives, box_memory
    cdef Scratch changed_boxes, solid_memory, pending_memory

    # Sorts the bodies into awake and passive, and asks sleepers near a change to wake.
    cdef int update(self, list tables, const EnvState* env, bint may_sleep) except -1
    # The record of a body that the last update found, or NULL.
    cdef BodyRecord* record_of(self, uint64_t identity) noexcept nogil
    # Asks a sleeper's island to wake at the next `wake`.
    cdef void request_wake(self, const BodyRecord* record) noexcept nogil
    # Wakes the islands that were asked to. If any, it unloads the passive bodies and returns True.
    cdef bint wake(self) except -1 nogil
    # The index in `bodies` of a passive body.
    cdef int load_passive(self, int index) noexcept nogil
    # Stops an awake body, whose columns are up to date.
    cdef void put_to_sleep(self, const Body* body, uint32_t island) noexcept nogil


cdef inline BodyRecord* record_for(BodySet body_set, const Body* body) noexcept nogil:
    # The record of a loaded body.
    return &body_set.records[<uint32_t>body.id]
