"""Column storage for the entities of one class."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memmove

from glengine._ext.core.memory cimport Block
from glengine._ext.ecs.changes cimport ArrayView, ChangeTracker, ViewPart
from glengine._ext.ecs.columns cimport (
    ANGLE,
    BUILT_IN_COUNT,
    DEAD,
    LAST_ANGLE,
    LAST_POSITION,
    LOG_LENGTH,
    POSITION,
    PRIVATE,
    SLOT,
    TRANSIENT,
    Change,
    ChangeLog,
    Column,
    Layout,
    Value,
    cell,
    mark_cell_changed,
    mark_changed,
)
from glengine._ext.geometry.compound cimport Library

from glengine._lazy import np
from glengine._ext.ecs.columns import KINDS


cdef void fill(char* to, const Value* value, Py_ssize_t size, Py_ssize_t count) noexcept nogil:
    cdef const uint64_t* words = <const uint64_t*>value
    cdef Py_ssize_t row
    if size == 8:
        for row in range(count):
            (<uint64_t*>to)[row] = words[0]
    elif size == 16:
        for row in range(count):
            memcpy(to + 16 * row, words, 16)
    else:
        for row in range(count):
            memcpy(to + size * row, words, size)


cdef void list_saved(Table table) noexcept:
    # Built-in columns by checksum id, then the class's own in their order.
    cdef int index, place
    cdef unsigned key
    for index in range(table.width):
        if table.columns[index].flags & TRANSIENT:
            continue
        place, key = table.saved_count, table.columns[index].checksum_id
        while place and <unsigned>table.columns[table.saved[place - 1]].checksum_id > key:
            table.saved[place] = table.saved[place - 1]
            place -= 1
        table.saved[place] = index
        table.saved_count += 1


@cython.final
@cython.no_gc_clear
cdef class Table:
    def __cinit__(
        self, entity_class, tuple layouts not None, on_destroy, Library library not None,
        ChangeTracker tracker not None,
    ):
        cdef Layout layout
        cdef int index
        if len(layouts) < BUILT_IN_COUNT:
            raise ValueError("a table must start with the built-in columns")
        self.entity_class = entity_class
        self.layouts, self.fields = layouts, {}
        self.on_destroy = on_destroy
        self.library = library
        self.tracker = tracker
        self.number = -1
        self.width = len(layouts)
        self.views = []
        cdef Block memory = Block(sizeof(ChangeLog) + self.width * (sizeof(Column) + sizeof(int)))
        self.blocks = [None] * self.width + [memory]
        self.log = <ChangeLog*>memory.data
        self.log.clock = &tracker.clock
        self.columns = <Column*>(self.log + 1)
        self.saved = <int*>(self.columns + self.width)
        for index in range(self.width):
            layout = layouts[index]
            if layout is None or layout.index != index:
                raise ValueError(f"column {index} of a table is out of place")
            self.columns[index] = layout.column
            self.columns[index].shared = layout.column.fallback
            self.columns[index].data = <char*>&self.columns[index].shared
            self.columns[index].compounds = &library.compounds
            self.columns[index].log = self.log
        list_saved(self)
        self.columns[LAST_ANGLE].fallback = self.columns[ANGLE].fallback
        self.columns[LAST_ANGLE].shared = self.columns[ANGLE].fallback
        self.spread(POSITION)
        self.spread(SLOT)

    def __len__(self):
        return self.count - self.dead

    cdef int spread(self, int index) except -1:
        cdef Column* column = &self.columns[index]
        if column.step:
            return 0
        cdef Py_ssize_t capacity = max(self.count, self.columns[SLOT].capacity)
        cdef Block block = Block(capacity * column.size)
        fill(block.data, &column.shared, column.size, self.count)
        set_storage(self, index, block, 0, capacity)
        return 0

    cdef int make_room(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t capacity = max(self.count + extra, self.count + self.count // 2 + 16)
        cdef Column* column
        cdef int index
        for index in range(self.width):
            column = &self.columns[index]
            if column.step and column.capacity < self.count + extra:
                reallocate(self, index, capacity)
        return 0

    cdef void append(self, Py_ssize_t extra) noexcept nogil:
        cdef Column* column
        cdef int index
        for index in range(self.width):
            column = &self.columns[index]
            if column.step:
                fill(cell(column, self.count), &column.fallback, column.size, extra)
        self.count += extra

    cdef int write(self, int index, Py_ssize_t row, const Value* value) except -1:
        cdef Column* column = &self.columns[index]
        if column.step == 0:
            if memcmp(value, &column.shared, column.size) == 0:
                return 0
            self.spread(index)
        mark_cell_changed(column, (<uint32_t*>self.columns[SLOT].data)[row])
        if column.size == 16:  # a constant size is two moves instead of a call
            memcpy(cell(column, row), value, 16)
        elif column.size == 8:
            memcpy(cell(column, row), value, 8)
        else:
            memcpy(cell(column, row), value, column.size)
        return 0

    cdef int write_from(self, int index, Py_ssize_t first, const Value* value) except -1:
        cdef Column* column = &self.columns[index]
        if first == 0 and column.step == 0 and index != ANGLE:  # which LAST_ANGLE has to follow
            memcpy(&column.shared, value, column.size)
            column.unusual = True
            mark_changed(column)
        elif first == self.count - 1:
            self.write(index, first, value)
        elif first < self.count and (column.step or memcmp(value, &column.shared, column.size)):
            self.spread(index)
            fill(cell(column, first), value, column.size, self.count - first)
            mark_changed(column)
        return 0

    cdef Py_ssize_t compact(self) except -1:
        self.leave_views()
        cdef uint32_t* slots = <uint32_t*>self.columns[SLOT].data
        cdef Py_ssize_t row = 0, start, kept, first, recorded = self.recorded
        cdef Column* column
        cdef int index
        while row < self.count and slots[row] != DEAD:
            row += 1
        first = kept = row
        while row < self.count:
            while row < self.count and slots[row] == DEAD:
                self.recorded -= row < recorded
                row += 1
            start = row
            while row < self.count and slots[row] != DEAD:
                row += 1
            for index in range(self.width):
                column = &self.columns[index]
                if column.step:
                    memmove(cell(column, kept), cell(column, start), (row - start) * column.size)
            kept += row - start
        self.count = kept
        self.dead = 0
        return first

    cdef int invalidate(self) except -1:
        self.members = None
        while self.views:
            (<ArrayView>self.views.pop()).freeze()
        return 0

    cdef int leave_views(self) except -1:
        # A slice of a frozen array can still be written to, and must not reach another entity.
        cdef int index
        for index in range(self.width if self.tracker.lent else 0):
            if self.columns[index].step and self.tracker.is_viewed(&self.columns[index]):
                reallocate(self, index, self.columns[index].capacity)
        return 0

    cdef void reset(self, int index) noexcept nogil:
        cdef Column* column = &self.columns[index]
        cdef Py_ssize_t rows = self.count if column.step else 1
        column.unusual = False
        if rows == 0 or not (
            memcmp(column.data, &column.fallback, column.size)
            or memcmp(column.data, column.data + column.size, (rows - 1) * column.size)
        ):
            return
        fill(column.data, &column.fallback, column.size, rows)
        mark_changed(column)

    cdef int record(self, Py_ssize_t first) except -1:
        record_column(self, POSITION, LAST_POSITION, first)
        if self.columns[ANGLE].step:
            record_column(self, ANGLE, LAST_ANGLE, first)
        self.recorded = self.count
        return 0

    cpdef uint64_t last_change(self, uint32_t flags) noexcept:
        """The version of the last spawn, destroy, or change to a column with any of those flags."""
        cdef uint64_t version = self.log.resized_at
        cdef int index
        for index in range(self.width):
            if self.columns[index].flags & flags:
                version = max(self.columns[index].changed_at, version)
        return version

    cdef int changed_slots(self, uint32_t flags, uint64_t version, uint32_t* slots) noexcept:
        cdef const Change* change
        cdef int index, age, count = 0
        if not changed_since(self, flags, version):
            return 0
        if self.log.refilled_at > version:
            return ALL_SLOTS
        for index in range(self.width):
            if self.columns[index].flags & flags and self.columns[index].rewritten_at > version:
                return ALL_SLOTS
        for age in range(LOG_LENGTH):  # an entry that was never used has a version of 0
            change = &self.log.entries[(self.log.count - 1 - age) % LOG_LENGTH]
            if change.version <= version:
                return count
            if change.flags & flags and change.slot != DEAD:  # a loop can write to a dead row
                slots[count] = change.slot
                count += 1
        return ALL_SLOTS

    def changes(self, uint32_t flags, uint64_t version):
        """`changed_slots` as a list, or None if any entity may have changed."""
        cdef uint32_t[LOG_LENGTH] slots
        cdef int i, count = self.changed_slots(flags, version, slots)
        return None if count == ALL_SLOTS else [slots[i] for i in range(count)]


cdef int record_column(Table table, int source, int target, Py_ssize_t first) except -1:
    table.spread(target)
    cdef Column* now = &table.columns[source]
    memcpy(cell(&table.columns[target], first), cell(now, first), (table.count - first) * now.size)
    return 0


cdef int reallocate(Table table, int index, Py_ssize_t capacity) except -1:
    cdef Column* column = &table.columns[index]
    cdef Block block = Block(capacity * column.size)
    memcpy(block.data, column.data, table.count * column.size)
    return set_storage(table, index, block, 0, capacity)


cdef int set_storage(
    Table table, int index, Block block, Py_ssize_t row, Py_ssize_t capacity
) except -1:
    # Points a column at its new memory.
    cdef Column* column = &table.columns[index]
    table.tracker.detach(column)
    column.data = block.data + row * column.size
    column.step = column.size
    column.unusual = False
    column.capacity = capacity
    table.blocks[index] = block
    return 0


cdef bint are_contiguous(list parts):
    cdef Table table
    cdef Column* column
    cdef char* end = NULL
    cdef int index
    block = None
    for table, index in parts:
        column = &table.columns[index]
        if column.step == 0:
            return False
        if end != NULL and (column.data != end or table.blocks[index] is not block):
            return False
        end = cell(column, table.count)
        block = table.blocks[index]
    return True


def join(list parts not None):
    """Put the columns in `parts`, each a (table, index), end to end in one block.

    That is how one array can write through to a class and all its subclasses.
    """
    cdef Table table
    cdef Column* column
    cdef Py_ssize_t total = 0, size = 0
    cdef int index
    for table, index in parts:
        if not 0 <= index < table.width or table.columns[index].flags & PRIVATE:
            raise IndexError(f"there is no column {index}")
        if size and size != table.columns[index].size:
            raise TypeError("only columns of one kind can be joined")
        size = table.columns[index].size
        total += table.count
    if len(parts) == 1:
        table.spread(index)
    if are_contiguous(parts):
        return
    cdef Block block = Block(total * size)
    cdef list stale = []
    cdef ArrayView each
    total = 0
    for table, index in parts:
        column = &table.columns[index]
        if column.step:
            memcpy(block.data + total * size, column.data, table.count * size)
        else:
            fill(block.data + total * size, &column.shared, size, table.count)
        set_storage(table, index, block, total, table.count)
        total += table.count
        for each in table.views:
            if covers_column(each, table, index):
                stale.append(each)
    for each in stale:
        each.freeze()


cdef bint covers_column(ArrayView view, Table table, int index) noexcept:
    cdef int i
    for i in range(view.count):
        if view.parts[i].column == &table.columns[index] or view.parts[i].column == NULL:
            return True
    return False


def view(list parts not None, str label not None):
    """A view that writes through to the columns in `parts`, each a (table, index)."""
    cdef ArrayView made = ArrayView(), each
    cdef Column* column
    cdef Table table
    cdef int index
    if not parts:
        raise ValueError("a view needs a column")
    made.memory, made.label = Block(len(parts) * sizeof(ViewPart)), label
    made.parts, made.tables = <ViewPart*>made.memory.data, [table for table, _ in parts]
    for table in made.tables:
        table.views = [each for each in table.views if not each.frozen]
    made.tracker = (<Table?>made.tables[0]).tracker
    made.tracker.poll()  # which drops the old views of a world that is never stepped
    join(parts)
    cdef Block block = (<Table>made.tables[0]).blocks[parts[0][1]]
    cdef Py_ssize_t rows = 0
    for table, index in parts:
        column = &table.columns[index]
        made.parts[made.count] = ViewPart(column, column.data, table.count * column.size, False, 0)
        made.count += 1
        rows += table.count
    dtype, shape = KINDS[made.tables[0].layouts[parts[0][1]].kind]
    made.array = np.ndarray((rows, *shape), dtype, block, made.parts[0].data - block.data)
    for table in made.tables:
        table.views.append(made)
    made.frozen = False
    return made
