"""The spatial index: where each class's shapes are, kept from one query to the next.

Nothing tells it of a write. When a class is searched, it asks the change tracker what has happened
to that class's BOUNDS columns, and reloads those entities' boxes, or all of them.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from glengine._ext.collision.bvh cimport Bvh, BvhNode, box_around, empty_box, set_box
from glengine._ext.collision.collider cimport Collider, load_collider, solid_skin, world_aabb
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport (
    ANGLE,
    BOUNDS,
    DEAD,
    LOG_LENGTH,
    POSITION,
    SHAPE,
    SLOT,
    Column,
    cell,
    code,
    real,
)
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport ALL_SLOTS, Table
from glengine._ext.geometry.convex cimport AABB, inflated, translated
from glengine._ext.geometry.hilbert cimport hilbert_sort, spare_for


cdef inline int leaf_of(TableIndex self, uint32_t slot) noexcept nogil:
    # Or -1. The map is shared, so it may name a leaf of another class's tree.
    cdef uint32_t leaf = self.map.leaves[slot]
    return <int>leaf if leaf < <uint32_t>self.tree.count and self.tree.items[leaf] == slot else -1


cdef inline int place(TableIndex self, uint32_t slot, AABB aabb) except -1 nogil:
    cdef int leaf = leaf_of(self, slot)
    if leaf < 0:
        leaf = self.map.leaves[slot] = self.tree.append(slot)
    set_box(self.tree, leaf, box_around(aabb))
    return leaf


cdef int load_one(TableIndex self, uint32_t slot) except -1 nogil:
    cdef Collider shape
    cdef int leaf
    self.loaded += 1
    if <int>self.store.slots[slot].table == self.table.number and load_collider(
        self.table.columns, self.store.slots[slot].row, &shape
    ):
        self.tree.refit_leaf(place(self, slot, inflated(world_aabb(&shape), solid_skin())))
        return 0
    leaf = leaf_of(self, slot)
    if leaf >= 0:
        set_box(self.tree, leaf, empty_box())
        self.tree.refit_leaf(leaf)
    return 0


cdef struct BoxReader:
    # Gives the boxes of a table's rows, with a short cut if all have one shape and angle.
    const Column* columns
    bint alike
    AABB local


cdef Py_ssize_t start_reading(Table table, BoxReader* reader) noexcept nogil:
    # Returns how many rows there are to read.
    cdef Column* columns = table.columns
    cdef Collider shape
    reader.columns = columns
    reader.alike = columns[SHAPE].step == 0 and (
        columns[ANGLE].step == 0 or real(&columns[SHAPE], 0) == 0
    )
    if reader.alike and table.count:
        if not load_collider(columns, 0, &shape):
            return 0
        shape.x = shape.y = 0
        reader.local = inflated(world_aabb(&shape), solid_skin())
    return table.count


cdef inline bint read_box(const BoxReader* reader, Py_ssize_t row, AABB* out) noexcept nogil:
    # False if the row has no shape.
    cdef const double* position = <const double*>reader.columns[POSITION].data + 2 * row
    cdef Collider shape
    if reader.alike:
        out[0] = translated(reader.local, position[0], position[1])
    elif load_collider(reader.columns, row, &shape):
        out[0] = inflated(world_aabb(&shape), solid_skin())
    else:
        return False
    return True


cdef int load_all(TableIndex self) except -1 nogil:
    cdef BoxReader reader
    cdef Py_ssize_t row, rows = start_reading(self.table, &reader)
    cdef const uint32_t* slots = <const uint32_t*>self.table.columns[SLOT].data
    cdef AABB aabb
    self.loaded += rows
    if self.tree.count == 0 or self.tree.count > 2 * rows + 16:
        return self.sort()
    self.tree.empty_leaves()
    for row in range(rows):
        if slots[row] != DEAD and read_box(&reader, row, &aabb):
            place(self, slots[row], aabb)
    self.tree.refit()
    return 0


cdef bint load_differing(TableIndex self, const Column* column, char* copy) except -1:
    # False if too many rows differ from the copy.
    cdef Py_ssize_t first = 0, row, stop, count = self.table.count, left = count // 16 + 8
    while first < count:
        stop = min(first + 256, count)
        if memcmp(cell(column, first), copy + first * column.step, (stop - first) * column.step):
            for row in range(first, stop):
                if memcmp(cell(column, row), copy + row * column.step, column.step):
                    memcpy(copy + row * column.step, cell(column, row), column.step)
                    load_one(self, code(&self.table.columns[SLOT], row))
                    left -= 1
            if left < 0:
                return False
        first = stop
    return True


cdef int load_viewed(TableIndex self, uint64_t before, Py_ssize_t copied) except -1:
    # An array that a game holds counts as changed at every query. Comparing costs far less.
    cdef Table table = self.table
    cdef const Column* position = &table.columns[POSITION]
    cdef const Column* angle = &table.columns[ANGLE]
    cdef Py_ssize_t split = table.count * position.step, size = split + table.count * angle.step
    if self.copies is None:
        self.copies = Scratch()
    cdef char* copy = <char*>self.copies.reserve(size)
    if not (
        copied == size and max(table.log.resized_at, table.columns[SHAPE].changed_at) <= before
        and (angle.step or angle.changed_at <= before)
        and load_differing(self, position, copy) and load_differing(self, angle, copy + split)
    ):
        load_all(self)
        memcpy(copy, position.data, split)
        memcpy(copy + split, angle.data, size - split)
    self.copied = size
    return 0


cdef int make_room(LeafMap map, Py_ssize_t slots) except -1:
    if slots > map.count:
        map.leaves = <uint32_t*>map.memory.reserve(slots * sizeof(uint32_t))
        memset(map.leaves + map.count, 0, (slots - map.count) * sizeof(uint32_t))
        map.count = slots
    return 0


@cython.final
cdef class LeafMap:
    def __cinit__(self):
        self.memory = Scratch()


@cython.final
cdef class TableIndex:
    def __cinit__(self, Store store not None, LeafMap map not None, Table table not None):
        self.store, self.map, self.table, self.tree = store, map, table, Bvh()

    cdef int update(self, uint64_t now) except -1:
        cdef uint32_t[LOG_LENGTH] slots
        cdef uint64_t before = self.version
        cdef int i, count = ALL_SLOTS
        if before and self.table.log.changed_at <= before:
            return 0
        if before:
            count = self.table.changed_slots(BOUNDS, before, slots)
        self.version = 0  # until it is whole, since memory can run out
        make_room(self.map, self.store.slot_count)
        cdef Py_ssize_t copied = self.copied
        cdef const Column* columns = self.table.columns
        self.copied = 0
        if count == ALL_SLOTS and before and not self.table.dead and (
            max(columns[POSITION].viewed_at, columns[ANGLE].viewed_at) > before
        ):
            load_viewed(self, before, copied)
        elif count == ALL_SLOTS:
            load_all(self)
        for i in range(count):
            if i == 0 or slots[i] != slots[i - 1]:
                load_one(self, slots[i])
        if self.tree.count > 2 * self.table.count + 64:
            self.sort()  # which drops the leaves of the dead
        self.version = now
        return 0

    cdef int sort(self) except -1 nogil:
        cdef BoxReader reader
        cdef Py_ssize_t row, rows = start_reading(self.table, &reader)
        cdef const uint32_t* slots = <const uint32_t*>self.table.columns[SLOT].data
        cdef const double* position = <const double*>self.table.columns[POSITION].data
        # The tree's own memory is all that sorting needs. Fresh pages would double its time.
        self.tree.count = 0
        cdef uint32_t* order = <uint32_t*>self.tree.item_memory.reserve(4 * (rows + 8))
        self.tree.items = order
        cdef float* points = <float*>self.tree.node_memory.reserve(8 * rows + spare_for(rows))
        self.tree.nodes = <BvhNode*>points
        cdef int i, count = 0, leaf = 0
        cdef AABB aabb
        for row in range(rows):
            points[2 * row], points[2 * row + 1] = position[2 * row], position[2 * row + 1]
            order[count] = row
            count += slots[row] != DEAD
        hilbert_sort(points, order, count, points + 2 * rows)
        self.tree.clear(count + 4)
        for i in range(count):
            row = order[i]
            if read_box(&reader, row, &aabb):
                set_box(self.tree, leaf, box_around(aabb))
                self.tree.items[leaf], self.map.leaves[slots[row]] = slots[row], leaf
                leaf += 1
        self.tree.count = leaf
        self.tree.refit_sorted()
        return 0


@cython.final
cdef class SpatialIndex:
    def __cinit__(self, Store store not None):
        self.store, self.map, self.by_class = store, LeafMap(), {}

    cdef TableIndex of(self, Table table):
        cdef TableIndex index = self.by_class.get(table.entity_class)
        if index is None:
            index = self.by_class[table.entity_class] = TableIndex(self.store, self.map, table)
        if index.table is not table:  # after a restore, most leaves are still in order
            index.table, index.version, index.searched_at, index.moves_at = table, 0, 0, 0
        return index
