"""Change tracking: how every reader knows which columns have changed.

A store has a clock. Each writer stamps what it writes with the clock's version, by `mark_changed`
or `mark_cell_changed`. A reader calls `poll`, compares the stamps with the version that it got the
time before, and keeps the new one. `Table.changed_since` and `Table.changed_slots` compare them.

A change is never missed. A stamp can be for a write of the same value, and a loop over a table
stamps its whole column. numpy stamps nothing, so `poll` stamps every column that the game has an
array on, and once more after the game lets go of it.
"""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport uint64_t, uint8_t
from libc.string cimport memcpy

from glengine._ext.ecs.columns cimport Column, mark_changed


cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* thing)


cdef uint64_t digest_part(const ViewPart* part) noexcept nogil:
    cdef uint64_t word, total = 0
    cdef Py_ssize_t i
    for i in range(part.size // 8):
        memcpy(&word, part.data + 8 * i, 8)
        total += (word ^ word >> 32) * (<uint64_t>i * 0x3C6EF372FE94F82AULL + 1)
    for i in range(part.size // 8 * 8, part.size):
        total = total * 257 + <uint8_t>part.data[i]
    return total


cdef inline void mark_viewed(ChangeTracker tracker, Column* column) noexcept:
    mark_changed(column)
    column.viewed_at = tracker.viewed_at = tracker.clock


cdef void look_for_lost_write(ArrayView view) noexcept:
    cdef ViewPart* part
    cdef int i
    for i in range(view.count):
        part = &view.parts[i]
        if part.detached and digest_part(part) != part.digest:
            part.detached, view.tracker.lost_write = False, view.label


@cython.final
cdef class ArrayView:
    """Made by `table.view`. It keeps its array, so that asking for it again costs little."""

    def __cinit__(self):
        self.frozen = True

    def lend(self):
        """The array, for the game to use. None if its rows are no longer those of its tables."""
        if self.frozen or not self.array.flags.writeable:
            return None
        if not self.lent:
            self.tracker.lent.append(self)
            self.lent = True
        return self.array

    def is_array(self, value):
        """Whether `value` is its array, and still writes through."""
        return value is self.array and not self.frozen

    cdef bint is_held(self) noexcept:
        return Py_REFCNT(<PyObject*>self.array) > 1

    cdef int freeze(self) except -1:
        self.frozen = True
        self.array.setflags(write=False)
        return 0


@cython.final
cdef class ChangeTracker:
    def __cinit__(self):
        self.clock, self.lent = 1, []

    cpdef uint64_t poll(self) except 0:
        """The version of the world as it is now. Every later change has a higher one."""
        cdef Py_ssize_t place = 0
        cdef ArrayView view
        cdef int i
        while place < len(self.lent):
            view = self.lent[place]
            for i in range(view.count):
                if view.parts[i].column != NULL:
                    mark_viewed(self, view.parts[i].column)
            view.lent = view.is_held()
            if view.polls:  # ever more seldom, so that keeping an old array costs next to nothing
                if not view.lent or view.polls & (view.polls - 1) == 0:
                    look_for_lost_write(view)
                view.polls += 1
            if view.lent:
                place += 1
            else:
                del self.lent[place]
        self.clock += 1
        return self.clock - 1

    cdef void detach(self, Column* column) noexcept:
        cdef ViewPart* part
        cdef ArrayView view
        cdef int i
        for view in self.lent:
            for i in range(view.count):
                part = &view.parts[i]
                if part.column == column:
                    mark_viewed(self, column)
                    part.column, part.detached = NULL, view.is_held()
                    if part.detached:
                        part.digest, view.polls = digest_part(part), 1

    cdef bint is_viewed(self, const Column* column) noexcept:
        cdef ArrayView view
        cdef int i
        for view in self.lent:
            for i in range(view.count if view.is_held() else 0):
                if view.parts[i].column == column:
                    return True
        return False
