cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Block
from glengine._ext.ecs.columns cimport Column


cdef struct ViewPart:
    # The bytes of an array that are one table's column.
    Column* column  # NULL once the column has left them
    const char* data
    Py_ssize_t size
    bint detached   # the column left them while the game had the array
    uint64_t digest  # of the bytes at that time


@cython.final
cdef class ArrayView:
    # A numpy array that writes through to columns, and whether the game has it.
    cdef object array
    cdef str label
    cdef ChangeTracker tracker
    cdef list tables    # which own the columns
    cdef Block memory
    cdef ViewPart* parts
    cdef int count
    cdef bint frozen    # it is read-only, and is not handed out again
    cdef bint lent      # it is in the tracker's list
    cdef uint64_t polls  # since a part was first detached

    # Whether anything but this refers to the array. A slice or a memoryview of it does.
    cdef bint is_held(self) noexcept
    # Makes the array read-only.
    cdef int freeze(self) except -1


@cython.final
cdef class ChangeTracker:
    # The clock that a store's changes are stamped with, and the arrays that can make some unseen.
    cdef uint64_t clock
    cdef uint64_t viewed_at  # the latest of any column's
    cdef list lent           # the views that the game has had since the last `poll`, or still has
    cdef str lost_write      # the field of a detached array that was written to, or None

    # The version of the world as it is now. Every later change has a higher one.
    cpdef uint64_t poll(self) except 0
    # Call it when a column moves to other memory. It runs no Python.
    cdef void detach(self, Column* column) noexcept
    # Whether the game has an array on a column's memory. It runs no Python.
    cdef bint is_viewed(self, const Column* column) noexcept
