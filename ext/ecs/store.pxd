cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.changes cimport ChangeTracker
from glengine._ext.ecs.clips cimport ClipLibrary
from glengine._ext.ecs.columns cimport DEAD
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.compound cimport Library

cdef enum:
    # How many entities a world can hold.
    ENTITY_LIMIT = 1 << 25


cdef struct Slot:
    # Where an entity's row is. An id is the generation and the slot's number: it never repeats.
    uint32_t generation
    uint32_t table  # or DEAD
    uint32_t row  # of a free slot: the next free slot


@cython.final
cdef class Store:
    # All the tables of a world, and the ids that lead into them.
    cdef readonly object world
    cdef readonly list tables
    cdef readonly uint64_t tables_version  # it changes whenever `tables` does
    cdef dict own_tables             # by entity class
    cdef dict tables_by_class        # what `tables_of` gives; None until that is first needed
    cdef dict ranks, lineages        # of classes and of tables, which give that order
    cdef readonly list names         # what NAME columns stand for; the first is None
    cdef dict codes                  # each name's index
    cdef readonly ClipLibrary clips  # those of the names that are animations
    cdef readonly Library library
    cdef public object check_name  # called with (field, name) before a name is first used
    cdef Scratch memory
    cdef Slot* slots
    cdef Py_ssize_t slot_count
    cdef Py_ssize_t alive
    cdef uint32_t next_free
    cdef list handles       # by slot; None until Python asks for the entity
    cdef void* newest       # the first in a chain of all its handles, also those of the dead
    cdef size_t holder      # the thread that is stepping or drawing the world, or 0
    cdef bint interpolates  # the world is drawn, so the LAST_ columns are kept
    cdef readonly ChangeTracker changes
    cdef set teleported     # ids, which the platform tracker takes; None if there is no tracker
    # The versions that `record_transforms`, `clear_forces` and `check_columns` last saw.
    cdef uint64_t recorded_at, cleared_at, checked_at

    # Call it when `tables` has been replaced.
    cdef int index_tables(self) except -1
    # Those of a class and its subclasses.
    cpdef tuple tables_of(self, cls)
    # The table of that very class, or None.
    cdef Table table_of(self, cls)
    # Raises the error for a use from the wrong thread.
    cdef int refuse(self) except -1
    # Appends rows to a table, with ids, and returns the first.
    cdef Py_ssize_t add(self, Table table, Py_ssize_t count) except -1
    # Removes a table's dead rows.
    cdef int compact(self, Table table) except -1
    # Puts the ONE_TICK columns back to their defaults.
    cdef int clear_forces(self) except -1
    # Sets the LAST_ columns of a table's new rows, if they are kept. Call it before moving them.
    cdef int record_new_rows(self, Table table) except -1
    # A handle that is not alive until its `generation` is set to `born`.
    cdef Handle new_handle(self, Table table, uint64_t identity)
    # The entity with that id, or None if it is gone.
    cpdef object entity(self, uint64_t identity)
    # Calls its on_destroy and removes it. Does nothing if it is gone.
    cpdef destroy(self, uint64_t identity)
    # The same with no call of on_destroy.
    cdef int discard_id(self, uint64_t identity) except -1


cdef class Handle:
    # The native part of an Entity.
    cdef Store store
    cdef Table table
    cdef uint32_t slot
    cdef uint32_t generation  # 0 in no world, or while a restore has taken its entity away
    cdef uint32_t born        # the generation of its id
    cdef bint dying
    cdef void* older
    cdef void* newer

    # Raises StaleEntityError.
    cdef Py_ssize_t fail(self) except -1


cdef inline int check_thread(Store store) except -1:
    # Raises if another thread holds the store.
    if store.holder != 0 and store.holder != <size_t>PyThread_get_thread_ident():
        store.refuse()
    return 0


cdef inline bint is_alive(Handle handle) noexcept:
    # Whether a handle's entity still exists.
    return (
        handle.generation != 0
        and handle.store.slots[handle.slot].generation == handle.generation
    )


cdef inline Py_ssize_t row_of(Handle handle) except -1:
    # The result holds only until Python code next runs.
    if not is_alive(handle):
        return handle.fail()
    check_thread(handle.store)
    return handle.store.slots[handle.slot].row


cdef inline bint is_live(Store store, uint64_t identity) noexcept nogil:
    # Whether an id's entity still exists.
    cdef uint32_t slot = <uint32_t>identity
    return (
        slot < store.slot_count and id_of(store.slots, slot) == identity
        and store.slots[slot].table != DEAD
    )


cdef inline uint64_t id_of(const Slot* slots, uint32_t slot) noexcept nogil:
    # The id of the entity in a slot.
    return <uint64_t>slots[slot].generation << 32 | slot
