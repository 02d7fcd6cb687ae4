cimport cython
from libc.stdint cimport uint32_t, uint64_t, uint8_t

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport Column, copy_of
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.body cimport Body, BodyProps
from glengine._ext.physics.passive_set cimport PassiveSet

cdef enum:
    PRESSED_IN = 2  # to a one-way platform, which holds it however deep it is


cdef struct BodyRecord:
    # What is kept of a body between ticks, by its slot. Each `_at` is a value of `BodySet.tick`.
    uint64_t id
    uint32_t island  # while it sleeps: 1 + the slot of one of the island's bodies
    uint32_t seen_at     # when it was last looked at, which for an awake one is in every tick
    float sleep_time     # seconds for which it has hardly moved
    float rocking        # how often it has lately turned back in a pile: see islands.pyx
    int index            # in `bodies`, while it is loaded
    uint8_t passive      # it is static, kinematic, a character or asleep
    uint8_t on_one_way   # 1 if it was on a one-way platform in the last tick, or PRESSED_IN
    uint8_t written      # the change log lists it, so its fingerprint has to be taken again
    uint32_t changed_at  # when its fingerprint last differed


cdef struct PassiveRecord:
    # What is also kept of a passive body, by its slot. Each link is 1 + a slot, or 0.
    uint64_t fingerprint
    FloatAABB box
    uint32_t table              # its index in `BodySet.tables`
    uint32_t previous, next     # sleepers of its island
    uint32_t first_sleeper      # of the island that is named after this slot
    uint32_t wake_requested_at  # when that island was told to wake


cdef struct BodyTable:
    # What the body set knows of a table.
    Column* columns
    int rows  # or 0 if it has no bodies
    int awake_count, passive_count
    int passives_seen  # by this update
    bint reads_all     # this update reads every row, and not only those in `visits`
    bint all_written


cdef struct PendingBody:
    # An awake body that is still to be loaded.
    Column* columns
    uint32_t row, slot
    int props  # ~index if it is still to be loaded too


@cython.final
cdef class BodySet:
    # The bodies of a tick. The awake come first, then the ground, then passive ones as needed.
    cdef Store store
    cdef EnvState env
    cdef BodyRecord* records
    cdef PassiveRecord* passive_records
    cdef readonly PassiveSet passives
    cdef BodyTable* tables  # by 1 + their numbers. The first is for bodies whose entities are gone
    cdef int table_count
    cdef Body* bodies
    cdef BodyProps* props_pool
    cdef PendingBody* pending
    cdef int* solids       # the awake bodies that are solid
    cdef FloatAABB* boxes  # their swept AABBs, with room for the passive ones to follow
    cdef int solid_count
    cdef Py_ssize_t part_count  # of their compounds
    cdef int awake, loaded, props_count, sleepers
    cdef Py_ssize_t record_count
    cdef uint32_t tick
    cdef uint32_t salt  # differs in each of the world's ticks. Unlike `tick`, a restore rewinds it
    cdef bint has_copies  # a table with bodies has, in this tick
    cdef uint32_t copy_limit  # then, above every awake body's copy number
    cdef uint8_t* copy_marks  # for each of those numbers. See `clear_copy_marks`
    cdef bint wake_pending  # an island was asked to wake since the last `wake`
    cdef uint32_t* requests  # the slots that those islands are named after, from this tick
    cdef int request_count
    cdef int visit_count    # how many slots `visits` holds
    cdef int threads        # that it has in this tick
    cdef uint64_t env_fingerprint
    cdef uint64_t updated_at           # the version of the columns that the fingerprints are of
    cdef bint had_tiles                # in the last tick
    cdef readonly Py_ssize_t visited   # how many rows the last update read
    cdef readonly Py_ssize_t rehashed  # how many bodies it took a fingerprint of
    cdef int changed_count             # how many boxes `changed_boxes` holds
    cdef Scratch record_memory, passive_memory, table_memory, body_memory, props_memory, box_memory
    cdef Scratch changed_boxes, solid_memory, pending_memory, request_memory, visits
    cdef Scratch changed_copies, mark_memory

    # Sorts the bodies into awake and passive, and asks sleepers near a change to wake.
    cdef int update(self, const EnvState* env, bint may_sleep) except -1
    # Forgets every body, for a store that has been restored.
    cdef int reset(self) except -1
    # Makes a body passive. Its record has its id and island, and its passive record its box.
    cdef void add_passive(self, uint32_t slot, uint32_t copy) noexcept nogil
    # Sets `copy_marks` to zeros, for a stage that must do to each copy what it would do alone.
    cdef int clear_copy_marks(self) except -1 nogil
    # The record of a body that the last update found, or NULL.
    cdef BodyRecord* record_of(self, uint64_t identity) noexcept nogil
    # Asks a sleeper's island to wake at the next `wake`.
    cdef void request_wake(self, const BodyRecord* record) noexcept nogil
    # Wakes the islands that were asked to. If any, it unloads the passive bodies and returns True.
    cdef bint wake(self) except -1 nogil
    # The index in `bodies` of a passive body.
    cdef int load_passive(self, uint32_t slot) noexcept nogil
    # Stops an awake body, whose columns are up to date.
    cdef void put_to_sleep(self, const Body* body, uint32_t island) noexcept nogil


cdef inline BodyRecord* record_for(BodySet body_set, const Body* body) noexcept nogil:
    # The record of a loaded body.
    return &body_set.records[<uint32_t>body.id]


cdef inline uint8_t* mark_of(BodySet body_set, int index) noexcept nogil:
    # That of an awake body's copy.
    cdef const Body* body = &body_set.bodies[index]
    return &body_set.copy_marks[copy_of(body.columns, body.row)]


cdef inline bint is_current(BodySet body_set, const BodyRecord* record) noexcept nogil:
    # Whether its entity had a body at the last update.
    return record.passive or record.seen_at == body_set.tick
