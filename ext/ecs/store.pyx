"""Entity ids and handles: who is alive, and where their rows are."""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from glengine._ext.core.memory cimport Block, Borrowed, Scratch
from glengine._ext.core.rng cimport Random
from glengine._ext.ecs.changes cimport ChangeTracker
from glengine._ext.ecs.clips cimport ClipLibrary
from glengine._ext.ecs.columns cimport (
    BODY,
    BUILT_IN_COUNT,
    DEAD,
    DRAWN,
    LAST_POSITION,
    NO_BODY,
    ONE_TICK,
    POSITION,
    SHAPE,
    SLOT,
    Column,
    always,
    code,
    compound_in,
    mark_cell_changed,
    reals,
)
from glengine._ext.ecs.table cimport (
    Table,
    changed_since,
    mark_row_added_or_removed,
    mark_rows_added,
)
from glengine._ext.geometry.compound cimport Library
from glengine._ext.vec2 cimport Pair, new_vec2, read_finite, read_number

from bisect import bisect

from glengine._lazy import np
from glengine.errors import Error, StaleEntityError

MAX_ENTITIES = ENTITY_LIMIT


@cython.final
@cython.no_gc_clear
cdef class Store:
    def __cinit__(self, world):
        self.world = world
        self.tables = []
        self.index_tables()
        self.names = [None]
        self.codes = {None: 0}
        self.clips = ClipLibrary()
        self.library = Library()
        self.changes = ChangeTracker()
        self.handles = []
        self.memory = Scratch()
        self.next_free = DEAD

    def __len__(self):
        return self.alive

    def hold(self):
        """Keep other threads out until `release`. Loops that drop the GIL rely on it."""
        check_thread(self)
        if self.holder:
            return False
        self.holder = PyThread_get_thread_ident()
        return True

    def release(self, bint held):
        """Undo `hold`, given its result."""
        if held:
            self.holder = 0

    def check_thread(self):
        """Raise Error if another thread holds it."""
        check_thread(self)

    def guard(self, Random generator not None):
        """Make a generator refuse other threads whenever the store does."""
        generator.holder, generator.guard = &self.holder, self

    cdef int index_tables(self) except -1:
        self.tables_version += 1
        self.tables_by_class = None
        self.own_tables = {(<Table>table).entity_class: table for table in self.tables}
        return 0

    cdef Table table_of(self, cls):
        return <Table>self.own_tables.get(cls) if isinstance(cls, type) else None

    cdef int refuse(self) except -1:
        raise Error("another thread is stepping or drawing this world; use it from one at a time")

    cdef Py_ssize_t add(self, Table table, Py_ssize_t count) except -1:
        check_thread(self)
        if count > ENTITY_LIMIT - self.alive:
            raise ValueError(f"a world holds at most {MAX_ENTITIES:,} entities")
        table.invalidate()
        if table.dead == table.count or table.dead > 64 + table.count // 2:
            self.compact(table)
        # Everything that can fail comes first.
        cdef Py_ssize_t slot_count = max(self.slot_count, self.alive + count)
        self.slots = <Slot*>self.memory.reserve(slot_count * sizeof(Slot))
        while len(self.handles) < slot_count:
            self.handles.append(None)
        table.make_room(count)
        if table.number < 0:
            self.tables.append(table)
            table.number = len(self.tables) - 1
            mark_rows_added(table)
            index_table(self, table)

        cdef Py_ssize_t row, first = table.count
        cdef uint32_t slot
        table.append(count)
        for row in range(first, first + count):
            slot = self.next_free
            if slot == DEAD:
                slot = self.slot_count
                self.slot_count += 1
                self.slots[slot].generation = 1
            else:
                self.next_free = self.slots[slot].row
            self.slots[slot].table = table.number
            self.slots[slot].row = row
            (<uint32_t*>table.columns[SLOT].data)[row] = slot
        if count == 1:
            mark_row_added_or_removed(table, code(&table.columns[SLOT], first))
        else:
            mark_rows_added(table)
        self.alive += count
        return first

    cdef int compact(self, Table table) except -1:
        cdef Py_ssize_t row, first
        if table.dead:
            first = table.compact()
            for row in range(first, table.count):
                self.slots[code(&table.columns[SLOT], row)].row = row
        return 0

    cdef int clear_forces(self) except -1:
        cdef Table table
        cdef int index
        self.changes.poll()
        for table in self.tables:
            for index in range(BUILT_IN_COUNT if table.log.changed_at > self.cleared_at else 0):
                if table.columns[index].flags & ONE_TICK and self.cleared_at < max(
                    table.columns[index].changed_at, table.log.refilled_at
                ):
                    table.reset(index)
        self.cleared_at = self.changes.poll()
        return 0

    cdef int record_new_rows(self, Table table) except -1:
        if self.interpolates and table.recorded < table.count:
            table.record(table.recorded)
        return 0

    cpdef tuple tables_of(self, cls):
        """Those of a class and its subclasses. The same tuple, until there are other tables.

        They are in depth-first order of inheritance, so a class and its subclasses are neighbours.
        """
        if self.tables_by_class is None:
            self.tables_by_class = group_tables(self)
        return self.tables_by_class.get(cls, ())

    def id_of(self, Handle entity not None):
        return <uint64_t>entity.born << 32 | entity.slot

    def code_of(self, name):
        """The number that NAME columns hold for `name`, or None if it was never used."""
        return self.codes.get(name)

    def compact_tables(self, tables):
        """Remove the dead rows of these tables."""
        check_thread(self)
        for table in tables:
            self.compact(<Table?>table)

    cpdef object entity(self, uint64_t identity):
        cdef uint32_t slot = <uint32_t>identity
        if not is_live(self, identity):
            return None
        if self.handles[slot] is not None:
            return self.handles[slot]
        cdef Handle handle = self.new_handle(self.tables[self.slots[slot].table], identity)
        # Allocating can run a finalizer, which can do anything.
        if is_live(self, identity) and handle.table.number == <int>self.slots[slot].table:
            if self.handles[slot] is not None:
                return self.handles[slot]
            handle.generation = handle.born
            self.handles[slot] = handle
        return handle

    cdef Handle new_handle(self, Table table, uint64_t identity):
        cdef Handle handle = <Handle?>Handle.__new__(table.entity_class)
        handle.store, handle.table = self, table
        handle.slot, handle.born = <uint32_t>identity, identity >> 32
        handle.older = self.newest
        if self.newest != NULL:
            (<Handle>self.newest).newer = <void*>handle
        self.newest = <void*>handle
        return handle

    def with_attributes(self):
        """The live entities that have ordinary attributes, by slot."""
        return [
            handle for handle in self.handles
            if handle is not None and getattr(handle, "__dict__", None)
        ]

    cpdef destroy(self, uint64_t identity):
        cdef uint32_t slot = <uint32_t>identity
        check_thread(self)
        if not is_live(self, identity):
            return
        cdef Table table = <Table>self.tables[self.slots[slot].table]
        cdef Handle handle
        if table.on_destroy is None:
            remove(self, identity)
            return
        handle = self.entity(identity)
        if not handle.dying:
            handle.dying = True
            try:
                table.on_destroy(handle)
            finally:
                remove(self, identity)

    cdef int discard_id(self, uint64_t identity) except -1:
        return remove(self, identity)

    def discard(self, Handle handle not None):
        """Remove an entity of this store, if it is alive, with no call of `on_destroy`."""
        if handle.store is self and is_alive(handle):
            remove(self, id_of(self.slots, handle.slot))

    def dead_handle(self, Table table not None):
        """A handle to an entity of the table's class that was destroyed."""
        return self.new_handle(table, 0)

    def destroy_all(self, ids):
        """Destroy the entities in a uint64 array of ids."""
        cdef Borrowed given = Borrowed(ids, 8)
        cdef Py_ssize_t i
        for i in range(given.count):
            self.destroy((<uint64_t*>given.data)[i])

    def ids(self, Table table not None, Py_ssize_t last=-1):
        """The ids of a table's entities, or of just the `last` few, as a uint64 array."""
        check_thread(self)
        cdef Py_ssize_t left = len(table) if last < 0 else min(last, len(table))
        result = np.zeros(left, np.uint64)
        cdef Borrowed out = Borrowed(result, 8)
        cdef Py_ssize_t row = table.count
        cdef uint32_t slot
        check_thread(self)
        while left and row:
            row -= 1
            slot = code(&table.columns[SLOT], row)
            if slot != DEAD:
                left -= 1
                (<uint64_t*>out.data)[left] = id_of(self.slots, slot)
        return result

    def positions_and_ids(self, tuple tables not None):
        """Copies, for the entities of some tables. No column counts as changed by it."""
        cdef Py_ssize_t row, place = 0, count = sum([len(<Table?>each) for each in tables])
        positions, ids = np.zeros((count, 2)), np.zeros(count, np.uint64)
        cdef Borrowed places = Borrowed(positions, 16), numbers = Borrowed(ids, 8)
        cdef uint32_t slot
        cdef Table table
        check_thread(self)
        for table in tables:
            for row in range(table.count):
                slot = code(&table.columns[SLOT], row)
                if slot != DEAD and place < count:
                    memcpy(places.data + 16 * place, reals(&table.columns[POSITION], row), 16)
                    (<uint64_t*>numbers.data)[place] = id_of(self.slots, slot)
                    place += 1
        return positions, ids

    def at(self, Table table not None, Py_ssize_t row):
        """The entity in a row, once the dead are gone."""
        check_thread(self)
        self.compact(table)
        if not 0 <= row < table.count:
            raise IndexError(row)
        return self.entity(id_of(self.slots, code(&table.columns[SLOT], row)))

    def members(self, Table table not None):
        """A table's entities. The list is never changed, so it is safe to spawn while looping."""
        check_thread(self)
        if table.members is not None:
            return table.members
        cdef Borrowed ids = Borrowed(self.ids(table), 8)
        cdef Py_ssize_t i
        table.members = members = []  # a spawn or destroy meanwhile sets it back to None
        for i in range(ids.count):
            entity = self.entity((<uint64_t*>ids.data)[i])
            if entity is not None:
                members.append(entity)
        return members

    def may_have_bodies(self):
        cdef Table table
        for table in self.tables:
            if not always(&table.columns[BODY], NO_BODY):
                return True
        return False

    def prune_shapes(self):
        """Drop the shapes that nothing has any more, once there may be many."""
        if not self.library.needs_pruning():
            return
        cdef Block used = Block(self.library.compounds.count)
        cdef const Column* column
        cdef Py_ssize_t row
        cdef Table table
        check_thread(self)
        for table in self.tables:
            self.compact(table)
            column = &table.columns[SHAPE]
            mark_compound(column, &column.fallback.words[0], used)
            for row in range(table.count if column.step else 1):
                mark_compound(column, reals(column, row), used)
        self.library.keep_only(used.data)

    def record_transforms(self):
        """Note where everything is, so that drawing can blend from there to the next tick."""
        cdef Table table
        check_thread(self)
        cdef uint64_t now = self.changes.poll()
        self.interpolates = True
        for table in self.tables:
            if changed_since(table, DRAWN, self.recorded_at):
                table.record(0)
                table.idle_ticks = 0
            table.idle_ticks = min(table.idle_ticks + 1, 1000)
        self.recorded_at = now


cdef int index_table(Store store, Table table) except -1:
    store.tables_version += 1
    store.own_tables[table.entity_class] = table
    if store.tables_by_class is None:
        return 0
    lineage = lineage_of(store, table)
    for base in table.entity_class.__mro__:
        known = store.tables_by_class.get(base, ())
        place = bisect(known, lineage, key=store.lineages.__getitem__)
        store.tables_by_class[base] = known[:place] + (table,) + known[place:]
    return 0


cdef list lineage_of(Store store, Table table):
    cdef dict ranks = store.ranks
    lineage = [ranks.setdefault(base, len(ranks)) for base in table.entity_class.__mro__[::-1]]
    store.lineages[table] = lineage
    return lineage


cdef dict group_tables(Store store):
    cdef dict groups = {}
    store.ranks, store.lineages = {}, {}
    for table in store.tables:
        lineage_of(store, table)
    for table in sorted(store.lineages, key=store.lineages.__getitem__):
        for base in table.entity_class.__mro__:
            groups.setdefault(base, []).append(table)
    return {base: tuple(tables) for base, tables in groups.items()}


cdef inline void mark_compound(const Column* column, const double* outline, Block used) noexcept:
    if compound_in(column, outline) != NULL:
        used.data[<Py_ssize_t>outline[3]] = True


cdef int remove(Store store, uint64_t identity) except -1:
    cdef uint32_t slot = <uint32_t>identity
    if not is_live(store, identity):
        return 0
    cdef Table table = <Table>store.tables[store.slots[slot].table]
    table.invalidate()
    check_thread(store)
    if not is_live(store, identity) or table.number < 0:
        return 0
    (<uint32_t*>table.columns[SLOT].data)[store.slots[slot].row] = DEAD
    table.dead += 1
    mark_row_added_or_removed(table, slot)
    store.slots[slot].generation += 1
    store.slots[slot].table, store.slots[slot].row = DEAD, store.next_free
    store.next_free = slot
    store.alive -= 1
    store.handles[slot] = None  # last, since dropping the handle can run a finalizer
    return 0


def came_from(Handle handle not None):
    """Where an entity is drawn at the start of the last tick."""
    cdef Py_ssize_t row = row_of(handle)
    cdef int column = LAST_POSITION if row < handle.table.recorded else POSITION
    cdef const double* place = reals(&handle.table.columns[column], row)
    return new_vec2(place[0], place[1])


def living(list groups not None):
    """Those in some lists of entities that are still alive when their turn comes."""
    cdef Handle handle
    for members in groups:
        for handle in <list?>members:
            if handle is not None and is_alive(handle):
                yield handle


def update_all(list members not None, update, dt):
    """Call `update(entity, dt)` for those of `members` that are still alive."""
    cdef Handle handle
    for handle in members:
        if is_alive(handle):
            update(handle, dt)


@cython.no_gc_clear
cdef class Handle:
    """The native part of an Entity."""

    def __dealloc__(self):
        # The casts are in place, since a neighbour may be on its way out too and take no reference.
        if self.older != NULL:
            (<Handle>self.older).newer = self.newer
        if self.newer != NULL:
            (<Handle>self.newer).older = self.older
        elif self.store is not None:
            self.store.newest = self.older

    cdef Py_ssize_t fail(self) except -1:
        name = type(self).__name__
        if self.store is None:
            raise StaleEntityError(f"this {name} is in no world: make it with world.spawn({name})")
        raise StaleEntityError(f"this {name} was destroyed: check its .alive before using it")

    @property
    def alive(self):
        """False once the entity has been destroyed."""
        return is_alive(self)

    @property
    def world(self):
        """The world that it was spawned in."""
        if self.store is None:
            self.fail()
        return self.store.world

    @property
    def x(self):
        """The x of its position. Unlike `position.x`, it can be assigned."""
        cdef Py_ssize_t row = row_of(self)
        return reals(&self.table.columns[POSITION], row)[0]

    @x.setter
    def x(self, value):
        cdef double number = read_number(value, "x")
        cdef Py_ssize_t row = row_of(self)
        reals(&self.table.columns[POSITION], row)[0] = number
        mark_cell_changed(&self.table.columns[POSITION], self.slot)

    @property
    def y(self):
        """The y of its position. Unlike `position.y`, it can be assigned."""
        cdef Py_ssize_t row = row_of(self)
        return reals(&self.table.columns[POSITION], row)[1]

    @y.setter
    def y(self, value):
        cdef double number = read_number(value, "y")
        cdef Py_ssize_t row = row_of(self)
        reals(&self.table.columns[POSITION], row)[1] = number
        mark_cell_changed(&self.table.columns[POSITION], self.slot)

    def teleport(self, position):
        """Jump to a position. It is not drawn on the way, and pushes and carries nothing."""
        cdef Pair place = read_finite(position, "position")
        cdef Py_ssize_t row = row_of(self)
        memcpy(reals(&self.table.columns[POSITION], row), &place, sizeof(Pair))
        mark_cell_changed(&self.table.columns[POSITION], self.slot)
        if row < self.table.recorded:
            memcpy(reals(&self.table.columns[LAST_POSITION], row), &place, sizeof(Pair))
        if self.store.teleported is not None:
            self.store.teleported.add(id_of(self.store.slots, self.slot))

    def destroy(self):
        """Call `on_destroy`, then remove the entity at once. A second call does nothing."""
        if is_alive(self):
            self.store.destroy(id_of(self.store.slots, self.slot))

    def __reduce__(self):
        raise TypeError("an entity belongs to its world, and cannot be copied or pickled")
