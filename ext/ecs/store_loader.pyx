"""A store's entities as bytes, and the way back.

Equal values give equal bytes, however a column is stored. A column is left out if it holds only its
class's default, and is one cell if all its rows are alike. Names and compounds are indices into a
palette of the column's own, in the order of their first use.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.ref cimport PyObject
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.ecs.columns cimport (
    CODE,
    DEAD,
    FLAG,
    INTEGRATED,
    LOCAL,
    NAME,
    OUTLINE,
    SLOT,
    TRANSIENT,
    Column,
    Layout,
    Value,
    cell,
    code,
    holds_doubles,
)
from glengine._ext.ecs.store cimport ENTITY_LIMIT, Handle, Slot, Store, check_thread, id_of
from glengine._ext.ecs.table cimport Table, mark_rows_added


cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* thing)

cdef enum:
    UNCLAIMED = DEAD - 1

cdef double MAX_INTEGRATED = 1e18  # motion can carry a value past what may be assigned


cdef bytes new_bytes(Py_ssize_t size):
    return PyBytes_FromStringAndSize(NULL, size)


cdef list to_palette(Store store, const Column* column, char* cells, Py_ssize_t count):
    # A name that is the class's default is 0, as is a shape that is no compound.
    cdef dict places = {}
    cdef uint32_t number, last = 0, place = 0
    cdef uint32_t default = (<const uint32_t*>&column.fallback)[0] if column.kind == NAME else 0
    cdef double real
    cdef Py_ssize_t row
    for row in range(count):
        if column.kind == NAME:
            memcpy(&number, cells + 4 * row, 4)
        else:
            memcpy(&real, cells + 32 * row + 24, 8)
            number = <uint32_t>real
        if row == 0 or number != last:
            last = number
            place = 0 if number == default else places.setdefault(number, len(places) + 1)
        if column.kind == NAME:
            memcpy(cells + 4 * row, &place, 4)
        else:
            real = place
            memcpy(cells + 32 * row + 24, &real, 8)
    known = store.names if column.kind == NAME else store.library.shapes
    return [known[key] for key in places]


cdef tuple dump_table(Store store, Table table):
    cdef dict columns = {}, palettes = {}
    cdef const Column* column
    cdef Py_ssize_t count
    cdef Layout layout
    cdef bytes data
    cdef int i
    for i in range(table.saved_count if table.count else 0):
        layout = table.layouts[table.saved[i]]
        column, count = &table.columns[layout.index], table.count
        if column.step == 0 or not memcmp(column.data, cell(column, 1), (count - 1) * column.size):
            if not memcmp(column.data, &column.fallback, column.size):
                continue
            count = 1
        data = new_bytes(count * column.size)
        memcpy(PyBytes_AS_STRING(data), column.data, count * column.size)
        columns[layout.name] = data
        if column.kind == NAME or column.kind == OUTLINE:
            palettes[layout.name] = to_palette(store, column, PyBytes_AS_STRING(data), count)
    return table.columns[SLOT].data[:4 * table.count], columns, palettes


def dump_store(Store store not None):
    """Each slot's generation, the free slots in order, each slot's handle or None, and the tables.

    A table is its rows' slots, its columns by name, and their palettes. The caller holds the store.
    """
    cdef Table table
    check_thread(store)
    for table in store.tables:
        store.compact(table)
    cdef bytes generations = new_bytes(4 * store.slot_count)
    cdef bytes free = new_bytes(4 * (store.slot_count - store.alive))
    cdef uint32_t slot = store.next_free
    cdef Py_ssize_t i
    for i in range(store.slot_count):
        memcpy(PyBytes_AS_STRING(generations) + 4 * i, &store.slots[i].generation, 4)
    for i in range(store.slot_count - store.alive):
        memcpy(PyBytes_AS_STRING(free) + 4 * i, &slot, 4)
        slot = store.slots[slot].row
    return generations, free, store.handles[:], [dump_table(store, table) for table in store.tables]


cdef bint all_within(const double* numbers, Py_ssize_t count, double low, double high) noexcept:
    cdef double outside = 0
    cdef Py_ssize_t i
    for i in range(count):
        outside = outside if (numbers[i] >= low) & (numbers[i] <= high) else 1
    return not outside


cdef bint is_valid(Layout layout, const Column* column, const char* cells, Py_ssize_t count):
    cdef double low = column.low, high = column.high
    cdef Py_ssize_t row
    if column.kind == OUTLINE:
        return all_within(<const double*>cells, 4 * count, 0, high)
    if holds_doubles(column):
        if column.flags & INTEGRATED:
            low, high = -MAX_INTEGRATED, MAX_INTEGRATED
        return all_within(<const double*>cells, count * column.size // 8, low, high)
    if column.kind == CODE:
        return max([(<const uint32_t*>cells)[row] for row in range(count)]) < len(layout.codec)
    return True


cdef bint from_palette(const Column* column, char* cells, Py_ssize_t count, Borrowed palette):
    cdef Py_ssize_t row
    cdef double place
    for row in range(count):
        place = (<uint32_t*>cells)[row] if column.kind == NAME else (<double*>cells)[4 * row + 3]
        if not 0 <= place <= palette.count or place != <Py_ssize_t>place:
            return False
        if place:
            memcpy(
                cells + row * column.size, palette.data + (<Py_ssize_t>place - 1) * column.size,
                column.size,
            )
        elif column.kind == NAME:
            memcpy(cells + 4 * row, &column.fallback, 4)
    return True


cdef int load_column(Table table, Layout layout, data, palette, bint trusted) except -1:
    cdef Column* column = &table.columns[layout.index]
    cdef Borrowed given = Borrowed(data, column.size)
    cdef Value value
    cdef char* cells = <char*>&value
    cdef Py_ssize_t row
    if table.count == 0 or given.count not in (1, table.count):
        raise ValueError(f"{layout.label} has {given.count} values for {table.count} entities")
    if given.count > 1:
        table.spread(layout.index)
        cells = column.data
    memcpy(cells, given.data, given.count * column.size)
    if not (trusted or is_valid(layout, column, cells, given.count)):
        raise ValueError(f"{layout.label} has an impossible value")
    if column.kind == FLAG:
        for row in range(given.count):
            cells[row] = cells[row] != 0
    elif column.kind == NAME or column.kind == OUTLINE:
        if not from_palette(column, cells, given.count, Borrowed(palette, column.size)):
            raise ValueError(f"{layout.label} names something that is not there")
    if given.count == 1:
        table.write_from(layout.index, 0, &value)
    return 0


cdef list all_handles(Store store):
    # Newest first. Nothing here can start a collection, which would change the chain.
    cdef list found = []
    cdef void* at = store.newest
    while at != NULL:
        if Py_REFCNT(<PyObject*>at) > 0:
            found.append(<object>at)
        at = (<Handle>at).older
    return found


@cython.final
cdef class StoreLoader:
    """Takes `add` for each table, then `finish`, then `commit`. Until then the store is untouched.

    Every index is checked, and raises ValueError. Values are too, unless they are `trusted`.
    """

    def __cinit__(self, Store store not None, generations, free, bint trusted):
        cdef Borrowed stored_generations = Borrowed(generations, 4), spare = Borrowed(free, 4)
        cdef uint32_t number
        cdef Py_ssize_t i
        if stored_generations.count > ENTITY_LIMIT:
            raise ValueError(f"it has more than {<int>ENTITY_LIMIT:,} entities")
        self.store = store
        self.tables = []
        self.trusted = trusted
        self.slot_count = stored_generations.count
        self.memory = Block(stored_generations.count * sizeof(Slot))
        self.slots, self.next_free = <Slot*>self.memory.data, DEAD
        for i in range(stored_generations.count):
            memcpy(&number, stored_generations.data + 4 * i, 4)
            if not 0 < number < 0xF0000000U:
                raise ValueError(f"entity {i} has an impossible id")
            self.slots[i] = Slot(number, UNCLAIMED, 0)
        for i in range(spare.count - 1, -1, -1):
            memcpy(&number, spare.data + 4 * i, 4)
            claim(self, number, DEAD, self.next_free)
            self.next_free = number

    def add(self, Table table not None, slots, dict columns not None, dict palettes not None):
        """Fill a new table. A palette is the bytes of its cells, end to end."""
        cdef Borrowed rows = Borrowed(slots, 4)
        cdef Py_ssize_t row, found = 0
        cdef Layout layout
        if table.number >= 0 or table.count or self.handles is not None:
            raise TypeError("a loader takes new tables, until it is finished")
        if rows.count > self.slot_count - self.claimed:
            raise ValueError("it has more entities than ids")
        table.make_room(rows.count)
        table.append(rows.count)
        memcpy(table.columns[SLOT].data, rows.data, 4 * rows.count)
        for row in range(rows.count):
            claim(self, code(&table.columns[SLOT], row), len(self.tables), row)
        self.tables.append(table)
        self.alive += rows.count
        for layout in table.layouts if columns else ():
            data = columns.get(layout.name)
            if data is not None and not layout.column.flags & TRANSIENT:
                load_column(table, layout, data, palettes.get(layout.name, b""), self.trusted)
                found += 1
        if found < len(columns):
            unknown = sorted(columns.keys() - {layout.name for layout in table.layouts})
            raise ValueError(f"{table.entity_class.__name__} has no field {unknown} any more")

    def finish(self, list preferred not None):
        """Find the handles that are to live: the `preferred`, or else any with the right id."""
        cdef Handle handle
        if self.claimed != self.slot_count:
            raise ValueError("it has more ids than entities")
        self.handles = [None] * self.slot_count
        for handles in (preferred, self.store.handles, all_handles(self.store)):
            for handle in handles:
                if handle is not None and fits(self, handle):
                    self.handles[handle.slot] = handle

    def entity(self, uint64_t identity):
        """The handle that an id will have."""
        cdef uint32_t slot = <uint32_t>identity
        if self.handles is None or not holds(self, identity):
            raise ValueError("it refers to an entity that is not there")
        if self.handles[slot] is None:
            table = self.tables[self.slots[slot].table]
            self.handles[slot] = self.store.new_handle(table, identity)
        return self.handles[slot]

    cdef bint is_or_was(self, uint64_t identity, uint32_t table) noexcept:
        cdef uint32_t slot = <uint32_t>identity
        if holds(self, identity):
            return self.slots[slot].table == table
        return slot < self.slot_count and identity >> 32 < self.slots[slot].generation

    def commit(self):
        """Put it all in the store. Drop the result last of all, since that can run finalizers."""
        cdef Store store = self.store
        cdef Handle handle
        cdef Table table
        cdef int number
        check_thread(store)
        if self.handles is None:
            raise TypeError("a loader is committed once, when it is finished")
        for table in store.tables:
            keep_local_columns(self, table)
        for table in store.tables:
            table.invalidate()
            table.leave_views()
        known = all_handles(store)
        former = store.tables, store.handles, known, store.own_tables, store.lineages
        store.slots = <Slot*>store.memory.reserve(self.slot_count * sizeof(Slot))
        for handle in known:
            handle.generation = 0
        memcpy(store.slots, self.slots, self.slot_count * sizeof(Slot))
        store.slot_count, store.alive, store.next_free = self.slot_count, self.alive, self.next_free
        for table in store.tables:
            table.count, table.dead, table.recorded, table.number = 0, 0, 0, -1
        for number in range(len(self.tables)):
            table = self.tables[number]
            table.number = number
            mark_rows_added(table)
        for handle in self.handles:
            if handle is not None:
                handle.table = self.tables[self.slots[handle.slot].table]
                handle.generation, handle.dying = handle.born, False
        store.tables, store.handles, self.handles = self.tables, self.handles, None
        store.index_tables()
        return former


cdef int keep_local_columns(StoreLoader self, Table old) except -1:
    # Copies them to the new tables, for the entities that live on.
    cdef const Column* column
    cdef Py_ssize_t row
    cdef uint32_t slot
    cdef Table new
    cdef Value value
    cdef int index
    for index in range(old.width):
        column = &old.columns[index]
        if not (column.flags & LOCAL and (column.step or column.unusual)):
            continue
        for row in range(old.count):
            slot = code(&old.columns[SLOT], row)
            if slot == DEAD or not holds(self, id_of(self.store.slots, slot)):
                continue
            new = self.tables[self.slots[slot].table]
            if new.entity_class is old.entity_class:
                memcpy(&value, cell(column, row), column.size)
                new.write(index, self.slots[slot].row, &value)
    return 0


cdef inline int claim(StoreLoader self, uint32_t slot, uint32_t table, uint32_t row) except -1:
    if slot >= self.slot_count or self.slots[slot].table != UNCLAIMED:
        raise ValueError(f"entity {slot} is out of range or there twice")
    self.slots[slot].table, self.slots[slot].row = table, row
    self.claimed += 1
    return 0


cdef inline bint holds(StoreLoader self, uint64_t identity) noexcept:
    cdef uint32_t slot = <uint32_t>identity
    return (
        slot < self.slot_count and id_of(self.slots, slot) == identity
        and self.slots[slot].table < UNCLAIMED
    )


cdef inline bint fits(StoreLoader self, Handle handle) except -1:
    return (
        handle.store is self.store and holds(self, <uint64_t>handle.born << 32 | handle.slot)
        and self.handles[handle.slot] is None
        and (<Table>self.tables[self.slots[handle.slot].table]).entity_class
        is handle.table.entity_class
    )
