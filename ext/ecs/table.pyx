"""Column storage for the entities of one class."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memmove

from glengine._ext.core.memory cimport Block
from glengine._ext.geometry.compound cimport Library

import numpy as np

# Each kind's name, numpy type and the shape of a cell, in the order of the enum.
KINDS = {
    "real": (np.float64, ()),
    "vector": (np.float64, (2,)),
    "outline": (np.float64, (4,)),
    "integer": (np.int64, ()),
    "flag": (np.bool_, ()),
    "code": (np.uint32, ()),
    "name": (np.uint32, ()),
}
cdef tuple KIND_NAMES = tuple(KINDS)

# The kind of each built-in column, in the order of the enum.
BUILT_IN_KINDS = {
    "position": "vector", "velocity": "vector", "angle": "real", "angular_velocity": "real",
    "lifetime": "real", "at_bounds": "code",
    "shape": "outline", "body": "code", "density": "real", "mass": "real", "friction": "real",
    "restitution": "real",
    "inertia": "real", "fixed_rotation": "flag", "gravity_scale": "real", "damping": "real",
    "angular_damping": "real", "force": "vector", "torque": "real",
    "sensor": "flag", "one_way": "flag", "collision_bits": "integer", "collision_mask": "integer",
    "_floor": "integer",
    "image": "name", "layer": "name", "color": "code", "alpha": "real", "scale": "vector",
    "flip_x": "flag", "flip_y": "flag", "visible": "flag",
    "animation_time": "real", "animation_speed": "real",
    "parent": "integer", "local_position": "vector", "local_angle": "real",
    "_last_position": "vector", "_last_angle": "real", "_travel": "vector", "_slot": "code",
}


cdef class Layout:
    def __init__(self, str name not None, int index, str kind not None, double low, double high):
        dtype, shape = KINDS[kind]
        self.name = name
        self.index = index
        self.column.kind = KIND_NAMES.index(kind)
        self.column.size = np.empty(shape, dtype).nbytes
        self.column.low = low
        self.column.high = high

    @property
    def kind(self):
        return KIND_NAMES[self.column.kind]


cdef void fill(char* to, const Column* column, Py_ssize_t count) noexcept nogil:
    cdef const uint64_t* words = <const uint64_t*>(
        &column.fallback if column.step else &column.shared
    )
    cdef Py_ssize_t row
    if column.size == 8:
        for row in range(count):
            (<uint64_t*>to)[row] = words[0]
    elif column.size == 16:
        for row in range(count):
            memcpy(to + 16 * row, words, 16)
    else:
        for row in range(count):
            memcpy(to + column.size * row, words, column.size)


cdef inline bint is_drawn(int index) noexcept nogil:
    return index in (POSITION, ANGLE, SHAPE) or IMAGE <= index <= ANIMATION_TIME


@cython.final
@cython.no_gc_clear
cdef class Table:
    def __cinit__(self, entity_class, tuple layouts not None, on_destroy, Library library not None):
        cdef Layout layout
        cdef int index
        kinds = [(<Layout?>item).kind for item in layouts]
        if kinds[:BUILT_IN] != list(BUILT_IN_KINDS.values()):
            raise ValueError("a table must start with the built-in columns")
        self.entity_class = entity_class
        self.layouts = layouts
        self.on_destroy = on_destroy
        self.library = library
        self.number = -1
        self.width = len(layouts)
        self.views = []
        cdef Block memory = Block(self.width * sizeof(Column))
        self.blocks = [None] * self.width + [memory]
        self.columns = <Column*>memory.data
        for index in range(self.width):
            layout = layouts[index]
            self.columns[index] = layout.column
            self.columns[index].shared = layout.column.fallback
            self.columns[index].data = <char*>&self.columns[index].shared
            self.columns[index].shelf = &library.shelf
            self.columns[index].calm = &self.calm if is_drawn(index) else &self.unseen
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
        fill(block.data, column, self.count)
        settle(self, index, block, 0, capacity)
        return 0

    cdef int make_room(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t capacity = max(self.count + extra, self.count + self.count // 2 + 16)
        cdef Column* column
        cdef Block block
        cdef int index
        for index in range(self.width):
            column = &self.columns[index]
            if column.step and column.capacity < self.count + extra:
                block = Block(capacity * column.size)
                memcpy(block.data, column.data, self.count * column.size)
                settle(self, index, block, 0, capacity)
        return 0

    cdef void append(self, Py_ssize_t extra) noexcept nogil:
        cdef int index
        for index in range(self.width):
            if self.columns[index].step:
                fill(cell(&self.columns[index], self.count), &self.columns[index], extra)
        self.count += extra

    cdef int write(self, int index, Py_ssize_t row, const Value* value) except -1:
        cdef Column* column = &self.columns[index]
        if column.step == 0:
            if memcmp(value, &column.shared, column.size) == 0:
                return 0
            self.spread(index)
        column.calm[0] = 0
        if column.size == 16:  # a constant size is two moves instead of a call
            memcpy(cell(column, row), value, 16)
        elif column.size == 8:
            memcpy(cell(column, row), value, 8)
        else:
            memcpy(cell(column, row), value, column.size)
        return 0

    cdef int write_from(self, int index, Py_ssize_t first, const Value* value) except -1:
        cdef Column* column = &self.columns[index]
        cdef Py_ssize_t row
        if first == 0 and column.step == 0 and index != ANGLE:  # which LAST_ANGLE has to follow
            memcpy(&column.shared, value, column.size)
            column.unusual, column.calm[0] = True, 0
        else:
            for row in range(first, self.count):
                self.write(index, row, value)
        return 0

    cdef Py_ssize_t compact(self) noexcept nogil:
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
        self.members, self.calm = None, 0
        while self.views:
            freeze(self.views.pop())
        return 0

    cdef void reset(self, int index) noexcept nogil:
        cdef Column* column = &self.columns[index]
        column.calm[0] = 0
        if column.step:
            fill(column.data, column, self.count)
        else:
            column.shared, column.unusual = column.fallback, False

    cdef int record(self, Py_ssize_t first) except -1:
        record_column(self, POSITION, LAST_POSITION, first)
        if self.columns[ANGLE].step:
            record_column(self, ANGLE, LAST_ANGLE, first)
        self.recorded = self.count
        return 0

    cdef int remember(self) except -1:
        cdef bint lent = False  # numpy can write to it at any time, unseen
        cdef int index
        if self.calm == 0:
            for index in range(BUILT_IN):
                lent |= self.columns[index].exposed and is_drawn(index)
            self.record(0)
            self.spell += 1
        self.calm = 0 if lent else min(self.calm + 1, 1000)
        return 0


cdef int record_column(Table table, int source, int target, Py_ssize_t first) except -1:
    table.spread(target)
    cdef Column* now = &table.columns[source]
    memcpy(cell(&table.columns[target], first), cell(now, first), (table.count - first) * now.size)
    return 0


cdef int freeze(tuple lent) except -1:
    # A write to an array whose rows have moved would be lost, or reach the wrong entity.
    lent[1].setflags(write=False)
    return 0


cdef int settle(
    Table table, int index, Block block, Py_ssize_t row, Py_ssize_t capacity
) except -1:
    # Points a column at its new memory.
    cdef Column* column = &table.columns[index]
    column.data = block.data + row * column.size
    column.step = column.size
    column.unusual = False
    column.capacity = capacity
    table.blocks[index] = block
    return 0


cdef bint adjoin(list parts):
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
        if not 0 <= index < LAST_POSITION and not BUILT_IN <= index < table.width:
            raise IndexError(f"there is no column {index}")
        if size and size != table.columns[index].size:
            raise TypeError("only columns of one kind can be joined")
        size = table.columns[index].size
        total += table.count
    if len(parts) == 1:
        table.spread(index)
    if adjoin(parts):
        return
    cdef Block block = Block(total * size)
    stale = []
    total = 0
    for table, index in parts:
        column = &table.columns[index]
        if column.step:
            memcpy(block.data + total * size, column.data, table.count * size)
        else:
            fill(block.data + total * size, column, table.count)
        settle(table, index, block, total, table.count)
        total += table.count
        stale += [lent for lent in table.views if lent[0] == index]
        table.views = [lent for lent in table.views if lent[0] != index]
    for lent in stale:
        freeze(lent)


def view(list parts not None):
    """One numpy array that writes through to the columns in `parts`, which is not empty."""
    cdef Table table
    cdef int index
    join(parts)
    cdef Py_ssize_t total = sum([table.count for table, _ in parts])
    (table, index), *_ = parts
    cdef Block block = table.blocks[index]
    dtype, shape = KINDS[table.layouts[index].kind]
    array = np.ndarray((total, *shape), dtype, block, table.columns[index].data - block.data)
    if index == COLOR:
        array = np.ndarray((total, 4), np.uint8, block, table.columns[index].data - block.data)
    for table, index in parts:
        table.columns[index].exposed, table.columns[index].calm[0] = True, 0
        table.views = [lent for lent in table.views if lent[1].flags.writeable]
        table.views.append((index, array))
    return array
