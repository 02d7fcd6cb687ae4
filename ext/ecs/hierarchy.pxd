from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table

cdef enum:
    # How deep a hierarchy can be.
    MAX_ANCESTORS = 32


cdef struct RowRef:
    # One entity's row.
    const Column* columns
    Py_ssize_t row


cdef struct Ancestry:
    # An entity, then its parent, and so on.
    RowRef[33] rows
    int count
    bint orphaned  # the last one's parent is gone
    bint too_deep  # it has more than MAX_ANCESTORS, or is its own


# Lists an entity and its ancestors, up to its root.
cdef void trace_ancestors(
    Store store, const Column* columns, Py_ssize_t row, Ancestry* ancestry
) noexcept
# Refuses a parent that would make the entity in a slot its own ancestor, or give it too many.
cdef int check_parent(Store store, uint32_t slot, uint64_t parent, str label) except -1
# Puts those rows where their parents are, and lists the ids of any that have lost an ancestor.
cdef int follow_parents(
    Store store, Table table, Py_ssize_t first, Py_ssize_t stop, list orphans
) except -1
