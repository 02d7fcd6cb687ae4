cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.ecs.changes cimport ChangeTracker
from glengine._ext.ecs.columns cimport ChangeLog, Column, Value, log_change
from glengine._ext.geometry.compound cimport Library


cdef enum:
    ALL_SLOTS = -1  # from `changed_slots`: any entity may have changed


@cython.final
cdef class Table:
    # The entities of one class, a row each, in the order of their spawning.
    cdef readonly object entity_class
    cdef readonly tuple layouts
    cdef dict fields          # those of the layouts that a game can set, by name
    cdef Column* columns
    cdef int width
    cdef int* saved           # the columns that are not TRANSIENT, in the checksum's order
    cdef int saved_count
    cdef int number           # its place among the store's tables
    cdef Py_ssize_t count     # rows, including the dead
    cdef Py_ssize_t dead      # rows that wait for `compact`
    cdef Py_ssize_t recorded  # leading rows whose LAST_ columns are set
    cdef int idle_ticks       # since a DRAWN column changed, up to a limit
    cdef ChangeTracker tracker
    cdef ChangeLog* log
    cdef list blocks          # the memory behind each column
    cdef list views           # to freeze when the set of rows changes
    cdef list members         # its handles, or None since the last spawn or destroy
    cdef object copy_rows     # its CopyRows, once those are asked for
    cdef object on_destroy
    cdef Library library

    # Gives a uniform column a cell per row.
    cdef int spread(self, int index) except -1
    # Makes room for more rows in every column that is not uniform.
    cdef int make_room(self, Py_ssize_t extra) except -1
    # Adds rows, for which there must be room. They are defaults, except in unusual columns.
    cdef void append(self, Py_ssize_t extra) noexcept nogil
    # Writes one cell and marks it as changed, spreading the column if it has to.
    cdef int write(self, int index, Py_ssize_t row, const Value* value) except -1
    # Writes the same into every row from `first` on.
    cdef int write_from(self, int index, Py_ssize_t first, const Value* value) except -1
    # Removes dead rows and keeps the order. Returns the first row that moved. It runs no Python.
    cdef Py_ssize_t compact(self) except -1
    # Call before the set of rows changes.
    cdef int invalidate(self) except -1
    # Call before rows move. Columns that the game has an array on go to fresh memory.
    cdef int leave_views(self) except -1
    # Puts a column back to the class's default.
    cdef void reset(self, int index) noexcept nogil
    # Sets the LAST_ columns of the rows from `first` on.
    cdef int record(self, Py_ssize_t first) except -1

    # The version of the last spawn, destroy, or change to a column with any of those flags.
    cpdef uint64_t last_change(self, uint32_t flags) noexcept
    # Lists the slots that such changes have been to since a version, with repeats, and returns how
    # many there are, or ALL_SLOTS. `slots` has room for LOG_LENGTH.
    cdef int changed_slots(self, uint32_t flags, uint64_t version, uint32_t* slots) noexcept


cdef inline bint changed_since(Table table, uint32_t flags, uint64_t version) noexcept:
    # Whether `last_change` is after a version that `poll` gave.
    return table.log.changed_at > version and table.last_change(flags) > version


cdef inline void mark_row_added_or_removed(Table table, uint32_t slot) noexcept:
    # For a spawn or destroy, which counts as a change to every column.
    if table.log.refilled_at == table.log.clock[0]:
        return
    if log_change(table.log, slot, 0xFFFFFFFFU):
        table.log.resized_at = table.log.changed_at
    else:
        mark_rows_added(table)


cdef inline void mark_rows_added(Table table) noexcept:
    # The same for any number of entities.
    table.log.changed_at = table.log.resized_at = table.log.refilled_at = table.log.clock[0]
