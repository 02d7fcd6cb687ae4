"""Entities that are attached to a parent. Each is placed from its root, so no order matters."""

from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp

from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    ANGLE,
    DEAD,
    FLIP_X,
    FLIP_Y,
    LAST_POSITION,
    LOCAL_ANGLE,
    LOCAL_POSITION,
    PARENT,
    POSITION,
    SCALE,
    SLOT,
    Column,
    Value,
    always_zero,
    cell,
    code,
    flag,
    integer,
    mark_cell_changed,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Slot, Store, check_thread, id_of, is_live
from glengine._ext.ecs.table cimport Table


cdef inline Table table_of(Store store, uint32_t slot):
    return <Table>store.tables[store.slots[slot].table]


cdef void trace_ancestors(
    Store store, const Column* columns, Py_ssize_t row, Ancestry* ancestry
) noexcept:
    cdef uint64_t parent
    ancestry.count, ancestry.orphaned, ancestry.too_deep = 0, False, False
    while True:
        ancestry.rows[ancestry.count] = RowRef(columns, row)
        ancestry.count += 1
        parent = integer(&columns[PARENT], row)[0]
        if parent == 0:
            return
        ancestry.orphaned = not is_live(store, parent)
        ancestry.too_deep = ancestry.count > MAX_ANCESTORS
        if ancestry.orphaned or ancestry.too_deep:
            return
        columns, row = table_of(store, <uint32_t>parent).columns, store.slots[<uint32_t>parent].row


cdef int check_parent(Store store, uint32_t slot, uint64_t parent, str label) except -1:
    cdef Ancestry ancestry
    cdef int i
    if not is_live(store, parent):
        return 0
    cdef Slot place = store.slots[<uint32_t>parent]
    trace_ancestors(store, table_of(store, <uint32_t>parent).columns, place.row, &ancestry)
    for i in range(ancestry.count):
        if code(&ancestry.rows[i].columns[SLOT], ancestry.rows[i].row) == slot:
            raise ValueError(f"{label} cannot be the entity itself, or one that is attached to it")
    return 0


cdef inline double clamp_coordinate(double value) noexcept nogil:
    return (value if value < 1e12 else 1e12) if value > -1e12 else -1e12


cdef void compose_transforms(const Ancestry* ancestry, double* place, double* angle) noexcept nogil:
    cdef RowRef child, parent = ancestry.rows[ancestry.count - 1]
    cdef const double* at = reals(&parent.columns[POSITION], parent.row)
    cdef const double* scale
    cdef double x = at[0], y = at[1], scale_x, scale_y, sine, cosine
    cdef int i
    angle[0] = real(&parent.columns[ANGLE], parent.row)
    for i in range(ancestry.count - 2, -1, -1):
        child, scale = ancestry.rows[i], reals(&parent.columns[SCALE], parent.row)
        scale_x = scale[0] * (1 - 2 * flag(&parent.columns[FLIP_X], parent.row))
        scale_y = scale[1] * (1 - 2 * flag(&parent.columns[FLIP_Y], parent.row))
        at = reals(&child.columns[LOCAL_POSITION], child.row)
        sincos_degrees(angle[0], &sine, &cosine)
        x += at[0] * scale_x * cosine - at[1] * scale_y * sine
        y += at[0] * scale_x * sine + at[1] * scale_y * cosine
        angle[0] += (
            real(&child.columns[LOCAL_ANGLE], child.row) * (-1 if scale_x * scale_y < 0 else 1)
        )
        parent = child
    place[0], place[1], angle[0] = (
        clamp_coordinate(x), clamp_coordinate(y), clamp_coordinate(angle[0])
    )


cdef bint inherit_teleport(Store store, Table table, Py_ssize_t row, RowRef root) noexcept:
    # A root that wraps or teleports is not drawn on the way, and nor should its children be.
    if row >= table.recorded or root.row >= table_of(
        store, code(&root.columns[SLOT], root.row)
    ).recorded:
        return False
    cdef const double* root_now = reals(&root.columns[POSITION], root.row)
    cdef const double* root_last = reals(&root.columns[LAST_POSITION], root.row)
    cdef const double* now = reals(&table.columns[POSITION], row)
    cdef double* last = reals(&table.columns[LAST_POSITION], row)
    cdef double x = now[0] - root_now[0], y = now[1] - root_now[1]
    if fabs(last[0] - root_last[0]) + fabs(last[1] - root_last[1]) > 2 * (fabs(x) + fabs(y)):
        last[0], last[1] = root_last[0] + x, root_last[1] + y
        return True
    return False


cdef int follow_parents(
    Store store, Table table, Py_ssize_t first, Py_ssize_t stop, list orphans
) except -1:
    cdef Column* columns = table.columns
    cdef Py_ssize_t row
    cdef uint32_t slot
    cdef Value position, angle
    cdef Ancestry ancestry
    for row in range(first, first if always_zero(&columns[PARENT]) else stop):
        slot = code(&columns[SLOT], row)
        if slot == DEAD or integer(&columns[PARENT], row)[0] == 0:
            continue
        trace_ancestors(store, columns, row, &ancestry)
        if not (ancestry.orphaned or ancestry.too_deep):
            compose_transforms(&ancestry, position.words, angle.words)
            if memcmp(&position, cell(&columns[POSITION], row), 16):
                table.write(POSITION, row, &position)
            if memcmp(&angle, cell(&columns[ANGLE], row), 8):
                table.write(ANGLE, row, &angle)
            if inherit_teleport(store, table, row, ancestry.rows[ancestry.count - 1]):
                mark_cell_changed(&columns[POSITION], slot)  # so that LAST_POSITION is set again
        elif orphans is not None and ancestry.too_deep:
            raise ValueError(
                f"a {table.entity_class.__name__} is attached to itself through its parents, or "
                f"has more than {<int>MAX_ANCESTORS} of them in a line"
            )
        elif orphans is not None:
            orphans.append(id_of(store.slots, slot))
    return 0


def follow(Store store not None):
    """Place every child. Returns the ids of those with an ancestor that is gone."""
    cdef list orphans = []
    cdef Table table
    check_thread(store)
    for table in store.tables:
        follow_parents(store, table, 0, table.count, orphans)
    return orphans
