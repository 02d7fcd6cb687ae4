"""Gives a store the entities of another, with the same ids, by copying their memory."""

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from glengine._ext.core.memory cimport Block
from glengine._ext.ecs.clips cimport Clip, ClipArray, ClipLibrary
from glengine._ext.ecs.columns cimport DEAD, SLOT, TRANSIENT, Column, cell
from glengine._ext.ecs.store cimport Handle, Slot, Store, check_thread
from glengine._ext.ecs.store_loader cimport StoreLoader
from glengine._ext.ecs.table cimport Table, mark_rows_added
from glengine._ext.geometry.compound cimport Compound, Library


cdef int clone_shapes(Library source, Library target) except -1:
    cdef size_t size = source.compounds.count * sizeof(void*)
    target.compounds.items = <const Compound**>target.memory.reserve(size)
    memcpy(target.compounds.items, source.compounds.items, size)
    target.compounds.count, target.kept = source.compounds.count, source.kept
    target.shapes[:], target.owners[:], target.free[:] = source.shapes, source.owners, source.free
    target.numbers.clear()
    target.numbers.update(source.numbers)
    return 0


cdef int clone_clips(ClipLibrary source, ClipLibrary target) except -1:
    cdef size_t size = source.array.count * sizeof(Clip)
    if size:
        target.blocks[:] = source.blocks  # which never change
        memcpy(target.memory.reserve(size), source.array.items, size)
        target.array = ClipArray(<Clip*>target.memory.data, source.array.count)
    return 0


cdef int clone_rows(Table source, Table target) except -1:
    cdef const Column* column
    cdef Column* twin
    cdef Py_ssize_t row
    cdef int index
    target.count = target.dead = target.recorded = 0
    target.make_room(source.count)
    for index in range(source.width):
        column, twin = &source.columns[index], &target.columns[index]
        if column.flags & TRANSIENT and index != SLOT:
            continue
        twin.fallback, twin.shared = column.fallback, column.shared
        if column.step:
            target.spread(index)
            memcpy(twin.data, column.data, source.count * column.size)
        elif twin.step:
            for row in range(source.count):
                memcpy(cell(twin, row), column.data, column.size)
        else:
            twin.unusual = column.unusual
    target.count, target.dead, target.number = source.count, source.dead, source.number
    mark_rows_added(target)
    return 0


cdef Table table_like(Table model, Store store):
    cdef Table table = Table(
        model.entity_class, model.layouts, model.on_destroy, store.library, store.changes
    )
    table.fields = model.fields
    return table


cdef bint have_same_classes(list first, list second) noexcept:
    cdef Py_ssize_t i
    if len(first) != len(second):
        return False
    for i in range(len(first)):
        if (<Table>first[i]).layouts is not (<Table>second[i]).layouts or (
            (<Table>first[i]).entity_class is not (<Table>second[i]).entity_class
        ):
            return False
    return True


def is_alike(Store source not None, Store target not None):
    """Whether they have the same classes and names, so that `clone_store` can overwrite one."""
    cdef Py_ssize_t i
    if len(source.names) != len(target.names):
        return False
    for i in range(len(source.names)):
        if source.names[i] is not target.names[i]:
            return False
    return source is not target and have_same_classes(source.tables, target.tables)


def clone_store(Store source not None, Store target not None):
    """The target is new, or `is_alike`. Returns the ids that it now has, for `had_entity`."""
    cdef bint is_new = not target.tables
    cdef list tables = [] if is_new else target.tables, handles = []
    cdef Py_ssize_t size, i
    cdef Table table
    # Making or dropping an object can run a finalizer, so that is done before or after the copying.
    former = target.handles, target.library.shapes[:], target.library.owners[:]
    for table in source.tables[:]:
        source.compact(table)
        if is_new:
            tables.append(table_like(table, target))
    for table in tables:
        table.invalidate()
        table.leave_views()
    check_thread(source)
    check_thread(target)
    if source is target or not have_same_classes(source.tables, tables):
        raise ValueError("the world has changed while it was being forked")
    for handle in target.handles:
        if handle is not None:
            (<Handle>handle).generation = 0
    if is_new:
        target.names[:] = source.names
        target.codes.update(source.codes)
        clone_clips(source.clips, target.clips)
    for _ in range(source.slot_count):
        handles.append(None)
    size = source.slot_count * sizeof(Slot)
    target.slots = <Slot*>target.memory.reserve(size)
    clone_shapes(source.library, target.library)
    for i in range(len(tables)):
        clone_rows(source.tables[i], tables[i])
    if size:
        memcpy(target.slots, source.slots, size)
    target.slot_count, target.alive = source.slot_count, source.alive
    target.next_free, target.tables, target.handles = source.next_free, tables, handles
    slots = (<char*>target.slots)[:size]
    if is_new:
        target.index_tables()
    del former
    return slots


def had_entity(bytes slots not None, Handle entity not None):
    """Whether it was alive when `clone_store` returned those."""
    cdef Slot slot
    if (entity.slot + <size_t>1) * sizeof(Slot) > <size_t>len(slots):
        return False
    memcpy(&slot, <const char*>slots + entity.slot * sizeof(Slot), sizeof(Slot))
    return slot.generation == entity.born and slot.table != <uint32_t>DEAD


def loader_of(Store store not None):
    """For what checks ids and tables against a loader: one that has the store's own."""
    cdef StoreLoader loader = StoreLoader(store, b"", b"", True)
    loader.tables = store.tables[:]
    loader.memory = Block(store.slot_count * sizeof(Slot))
    loader.slots, loader.slot_count = <Slot*>loader.memory.data, store.slot_count
    if store.slot_count:
        memcpy(loader.slots, store.slots, store.slot_count * sizeof(Slot))
    return loader
