cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Block
from glengine._ext.ecs.store cimport Slot, Store


@cython.final
cdef class StoreLoader:
    # The entities of a snapshot: checked and laid out, but not yet in their store.
    cdef Store store
    cdef readonly list tables
    cdef list handles
    cdef Block memory
    cdef Slot* slots
    cdef readonly Py_ssize_t slot_count
    cdef Py_ssize_t claimed, alive
    cdef uint32_t next_free
    cdef bint trusted

    # Whether an id is of an entity in that table, or of one that is gone for good.
    cdef bint is_or_was(self, uint64_t identity, uint32_t table) noexcept
