from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table

cdef enum:
    MOST_ANCESTORS = 32


cdef struct Relative:
    const Column* columns
    Py_ssize_t row


cdef struct Line:
    # An entity, then its parent, and so on.
    Relative[33] members
    int count
    bint orphaned  # the last one's parent is gone
    bint endless   # it has more than MOST_ANCESTORS, or is its own


cdef void trace_line(Store store, const Column* columns, Py_ssize_t row, Line* line) noexcept
# Refuses a parent that would make the entity in a slot its own ancestor, or give it too many.
cdef int check_parent(Store store, uint32_t slot, uint64_t parent, str label) except -1
# Puts those rows where their parents are, and lists the ids of any whose line has been broken.
cdef int follow_parents(
    Store store, Table table, Py_ssize_t first, Py_ssize_t stop, list orphans
) except -1
