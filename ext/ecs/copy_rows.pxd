cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table


cdef struct Run:
    # Some slots, in the order of their rows.
    const uint32_t* slots
    int count


@cython.final
cdef class CopyRows:
    # A table's entities, sorted by the copy that each is in.
    cdef uint32_t* slots
    cdef uint32_t* starts  # of each copy number below `limit`, and then the end
    cdef uint32_t limit
    cdef uint64_t version
    cdef Scratch slot_memory, start_memory


# Up to date until the next spawn or destroy. It runs no Python.
cdef CopyRows rows_by_copy(Store store, Table table)


cdef inline Run run_of(CopyRows rows, uint32_t copy) noexcept nogil:
    # The entities with that copy number.
    if copy >= rows.limit:
        return Run(rows.slots, 0)
    return Run(rows.slots + rows.starts[copy], rows.starts[copy + 1] - rows.starts[copy])


cdef inline Run run_seen_by(CopyRows rows, uint32_t copy, int part) noexcept nogil:
    # In two parts, what an entity of that copy can meet: the shared ones, and its own or else all.
    if part and not copy:
        return Run(rows.slots + rows.starts[1], rows.starts[rows.limit] - rows.starts[1])
    return run_of(rows, copy * part)
