"""Resets copies of a game to their template, and draws from each one's own generator.

`which` is an int64 array of copies, and the caller has checked that each is in range.
"""

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.rng cimport Stream, next_normal, next_unit, seed_stream
from glengine._ext.ecs.columns cimport (
    ANGLE,
    COPY,
    COPY_BITS,
    DEAD,
    LAST_ANGLE,
    LAST_POSITION,
    POSITION,
    SLOT,
    TRAVEL,
    Column,
    Layout,
    Value,
    cell,
    code,
    copy_of,
    has_copies,
    serial_of,
)
from glengine._ext.ecs.copy_rows cimport CopyRows, Run, rows_by_copy, run_of
from glengine._ext.ecs.store cimport Store, check_thread, id_of, is_live
from glengine._ext.ecs.table cimport Table, mark_row_added_or_removed

from glengine._lazy import np

MAX_COPIES = COPY_BITS // 2 + 1


cdef struct Template:
    # Of one table.
    Value* cells  # for each of its entities, one for each column
    int64_t* serials
    int count


cdef inline void set_copy(Value* value, int64_t copy, int64_t serial) noexcept:
    (<int64_t*>value)[0] = serial << 32 | copy + 1


cdef Block encode(Store store, Table table, tuple rows, Template* out):
    cdef Block memory = Block(len(rows) * (table.width * sizeof(Value) + 8))
    cdef Value* cells = <Value*>memory.data
    cdef int i, index
    cdef bytes data
    out[0] = Template(cells, <int64_t*>(cells + len(rows) * table.width), len(rows))
    for i in range(out.count):
        out.serials[i], values = rows[i]
        for index in range(table.width):
            cells[i * table.width + index] = table.columns[index].fallback
        for field, value in values:
            data, index = field.to_bytes(store, value), (<Layout?>field).index
            if table.layouts[index] is not field:
                raise TypeError(f"{field.label} is not of {table.entity_class.__name__}")
            memcpy(&cells[i * table.width + index], <char*>data, len(data))
    return memory


cdef bint is_whole(Store store, Table table, Run run, const Template* template) noexcept:
    cdef int i
    if run.count != template.count:
        return False
    for i in range(run.count):
        if serial_of(table.columns, store.slots[run.slots[i]].row) != template.serials[i]:
            return False
    return True


cdef bint is_in_order(Store store, Table table, const Template* template, int copies) except -1:
    # Whether its rows are as they were at first.
    cdef Py_ssize_t row
    store.compact(table)
    if table.count != <Py_ssize_t>copies * template.count:
        return False
    for row in range(table.count):
        if copy_of(table.columns, row) != row // template.count + 1:
            return False
    return True


cdef int fill_row(Table table, Py_ssize_t row, Value* cells) except -1:
    # The caller marks it as added.
    cdef Column* columns = table.columns
    cdef int i, index
    for i in range(table.saved_count):
        index = table.saved[i]
        if columns[index].step:
            memcpy(cell(&columns[index], row), &cells[index], columns[index].size)
        else:
            table.write(index, row, &cells[index])
    if columns[LAST_POSITION].step:
        memcpy(cell(&columns[LAST_POSITION], row), &cells[<int>POSITION], 16)
    if columns[LAST_ANGLE].step:
        memcpy(cell(&columns[LAST_ANGLE], row), &cells[<int>ANGLE], 8)
    if columns[TRAVEL].step:
        memset(cell(&columns[TRAVEL], row), 0, 16)
    return 0


def reset_table(
    Store store not None, Table table not None, tuple rows not None, which, int copies, ids
):
    """Give each of those copies new entities of one class, and no others of it.

    Each of `rows` is an entity's serial number and its (field, value) pairs. Its id goes in `ids`,
    which has a row for each of `which` and a column for each serial number. A copy that has all its
    entities keeps their rows. Returns the old handles, whose finalizers must not run meanwhile.
    """
    cdef Borrowed chosen = Borrowed(which, 8), out = Borrowed(ids, 8)
    cdef const int64_t* numbers = <const int64_t*>chosen.data
    cdef Py_ssize_t i, row, width = out.count // max(chosen.count, 1)
    cdef list former = [], stale = [], broken = []
    cdef Template template
    cdef Value* cells
    cdef uint32_t slot
    cdef Run run
    cdef int j
    memory = encode(store, table, rows, &template)
    for j in range(template.count * (chosen.count > 0)):
        if not 0 <= template.serials[j] < width:
            raise ValueError("a template has an impossible entity")
    check_thread(store)
    cdef bint may_keep = chosen.count < copies or is_in_order(store, table, &template, copies)
    cdef CopyRows by_copy = rows_by_copy(store, table)
    for i in range(chosen.count):
        run = run_of(by_copy, numbers[i] + 1)
        if not (may_keep and is_whole(store, table, run, &template)):
            stale += [id_of(store.slots, run.slots[j]) for j in range(run.count)]
            broken.append(i)
            continue
        for j in range(run.count):  # a new id makes it a new entity to all that remember it
            slot, cells = run.slots[j], template.cells + j * table.width
            set_copy(&cells[<int>COPY], numbers[i], template.serials[j])
            fill_row(table, store.slots[slot].row, cells)
            store.slots[slot].generation += 1
            former.append(store.handles[slot])
            store.handles[slot], table.members = None, None
            mark_row_added_or_removed(table, slot)
            (<uint64_t*>out.data)[i * width + template.serials[j]] = id_of(store.slots, slot)
    if not broken:  # each copy has the slots that it had
        by_copy.version = store.changes.poll()
    for identity in stale:
        former.append(store.handles[<uint32_t><uint64_t>identity])
        store.discard_id(identity)
    row = store.add(table, len(broken) * template.count) if broken and template.count else 0
    for i in broken:
        for j in range(template.count):
            slot, cells = code(&table.columns[SLOT], row), template.cells + j * table.width
            set_copy(&cells[<int>COPY], numbers[i], template.serials[j])
            fill_row(table, row, cells)
            (<uint64_t*>out.data)[i * width + template.serials[j]] = id_of(store.slots, slot)
            row += 1
    del memory
    return former


def put_in_copies(Store store not None, ids, which, serials):
    """For entities that have just been spawned. `serials` has each copy's next."""
    cdef Borrowed entities = Borrowed(ids, 8), chosen = Borrowed(which, 8)
    cdef Borrowed counters = Borrowed(serials, 8)
    cdef int64_t* counter
    cdef uint64_t identity
    cdef Py_ssize_t i
    cdef Value value
    check_thread(store)
    for i in range(min(entities.count, chosen.count)):
        identity, counter = (<uint64_t*>entities.data)[i], <int64_t*>counters.data
        counter += (<int64_t*>chosen.data)[i]
        set_copy(&value, (<int64_t*>chosen.data)[i], counter[0] & 0x7FFFFFFF)
        counter[0] += 1
        if is_live(store, identity):
            (<Table>store.tables[store.slots[<uint32_t>identity].table]).write(
                COPY, store.slots[<uint32_t>identity].row, &value
            )


def copies_in(Store store not None, tuple tables not None):
    """The copy of each entity of those tables, or -1."""
    cdef Py_ssize_t row, count = sum([len(<Table?>each) for each in tables])
    cdef Block memory = Block(8 * count)
    cdef int64_t* out = <int64_t*>memory.data
    cdef Table table
    check_thread(store)
    for table in tables:
        for row in range(table.count):
            if code(&table.columns[SLOT], row) != DEAD and count:
                out[0] = <int64_t>copy_of(table.columns, row) - 1
                out, count = out + 1, count - 1
    return np.frombuffer(memory, np.int64)


def copy_of_entity(Store store not None, uint64_t identity):
    if not is_live(store, identity):
        return -1
    cdef Table table = store.tables[store.slots[<uint32_t>identity].table]
    return <int64_t>copy_of(table.columns, store.slots[<uint32_t>identity].row) - 1


def tables_with_copies(Store store not None):
    return [table for table in store.tables if has_copies((<Table>table).columns)]


def seed(streams, which, list seeds not None):
    cdef Borrowed states = Borrowed(streams, sizeof(Stream)), chosen = Borrowed(which, 8)
    cdef Py_ssize_t i
    for i in range(min(chosen.count, len(seeds))):
        seed_stream(<Stream*>states.data + (<int64_t*>chosen.data)[i], seeds[i])


def draw(streams, which, Py_ssize_t each, bint is_normal):
    """That many numbers from each one's stream: from 0 up to 1, or normally distributed."""
    cdef Borrowed states = Borrowed(streams, sizeof(Stream)), chosen = Borrowed(which, 8)
    cdef Block memory = Block(8 * chosen.count * each)
    cdef double* out = <double*>memory.data
    cdef Py_ssize_t i, j
    cdef Stream* stream
    for i in range(chosen.count):
        stream = <Stream*>states.data + (<int64_t*>chosen.data)[i]
        for j in range(each):
            out[i * each + j] = next_normal(stream) if is_normal else next_unit(stream)
    return np.frombuffer(memory)
