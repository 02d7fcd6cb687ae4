"""Which of a table's entities are in each copy of a game."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport COPY, DEAD, SLOT, Column, code, copy_of
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table


@cython.final
cdef class CopyRows:
    def __cinit__(self):
        self.slot_memory, self.start_memory = Scratch(), Scratch()


cdef int sort(CopyRows self, const Column* columns, Py_ssize_t count) except -1:
    cdef uint32_t total = 0, limit = 1
    cdef Py_ssize_t row
    for row in range(count):
        limit = max(copy_of(columns, row) + 1, limit)
    self.slots = <uint32_t*>self.slot_memory.reserve(4 * count)
    self.starts, self.limit = <uint32_t*>self.start_memory.reserve(4 * (limit + 1)), limit
    cdef uint32_t* ends = self.starts + 1
    memset(self.starts, 0, 4 * (limit + 1))
    for row in range(count):
        ends[copy_of(columns, row)] += code(&columns[SLOT], row) != DEAD
    for row in range(limit):
        total, ends[row] = total + ends[row], total
    for row in range(count):
        if code(&columns[SLOT], row) != DEAD:
            self.slots[ends[copy_of(columns, row)]] = code(&columns[SLOT], row)
            ends[copy_of(columns, row)] += 1
    return 0


cdef CopyRows rows_by_copy(Store store, Table table):
    if table.copy_rows is None:
        table.copy_rows = CopyRows()
    cdef CopyRows rows = <CopyRows>table.copy_rows
    if not rows.version or max(table.log.resized_at, table.columns[COPY].changed_at) > rows.version:
        rows.version = 0
        sort(rows, table.columns, table.count)
        rows.version = store.changes.poll()
    return rows
