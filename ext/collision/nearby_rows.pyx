"""Narrows a search for pairs with the spatial index, where few entities meet many."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort

from glengine._ext.collision.broad_phase cimport FloatAABB, aabb_of_box
from glengine._ext.collision.bvh cimport BvhCursor, box_around, next_overlapping, start_walk
from glengine._ext.collision.proxies cimport Proxies, last_move
from glengine._ext.collision.spatial_index cimport SpatialIndex, TableIndex, end_search, row_at
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport BODY, BOUNDS, LOG_LENGTH, SHAPE, STATIC, always
from glengine._ext.ecs.table cimport ALL_SLOTS, Table
from glengine._ext.geometry.convex cimport inflated
from glengine._ext.vec2 cimport Pair

cdef enum:
    MIN_RATIO = 16  # a walk through a tree costs about as much as putting this many in a grid
    MIN_VARIED_RATIO = 2  # the same, if each has a shape of its own to load


cdef bint has_few_changes(Table table, uint64_t version) noexcept:
    cdef uint32_t[LOG_LENGTH] slots
    return version and table.changed_slots(BOUNDS, version, slots) != ALL_SLOTS


cdef double longest_move(TableIndex index, double dt, uint64_t now) noexcept:
    # Along either axis. The tree has where each entity ended the tick, and not what it crossed.
    cdef Table table = index.table
    cdef Py_ssize_t row
    cdef Pair move
    if dt == 0 or always(&table.columns[BODY], STATIC):
        return 0
    if table.log.changed_at > index.moves_at or dt != index.moves_dt:
        index.longest_move, index.moves_at, index.moves_dt = 0, now, dt
        for row in range(table.count):
            move = last_move(table.columns, row, dt)
            index.longest_move = max(fabs(move.x), fabs(move.y), index.longest_move)
    return index.longest_move


cdef int compare_rows(const void* first, const void* second) noexcept nogil:
    return <int>(<const uint32_t*>first)[0] - <int>(<const uint32_t*>second)[0]


cdef bint collect(NearbyRows self, TableIndex index, FloatAABB box, int most) except -1:
    cdef BvhCursor cursor
    cdef Py_ssize_t row
    start_walk(index.tree, &cursor)
    cdef int leaf = next_overlapping(index.tree, &cursor, box)
    while leaf >= 0 and self.count < most:
        row = row_at(index, leaf)
        self.rows[self.count] = row
        self.count += row >= 0
        leaf = next_overlapping(index.tree, &cursor, box)
    end_search(index, &cursor)
    return leaf < 0


cdef TableIndex updated_index(NearbyRows self, Table table, Py_ssize_t walks):
    # None if that many walks would not pay.
    cdef int ratio = MIN_VARIED_RATIO if table.columns[SHAPE].step else MIN_RATIO
    if table.count < ratio * walks + 4 * MIN_RATIO:
        return None
    cdef TableIndex index = self.index.of(table)
    cdef uint64_t before = max(index.searched_at, index.version)
    index.searched_at = self.index.store.changes.poll()
    if not has_few_changes(table, before):  # updating the tree pays only if it is used again
        return None
    index.update(index.searched_at)
    return index


cdef bint collect_all(
    NearbyRows self, TableIndex index, const FloatAABB* boxes, int count, double room
) except -1:
    cdef int i, found, most = index.table.count // 4
    self.rows, self.count = <uint32_t*>self.memory.reserve(most * sizeof(uint32_t)), 0
    for i in range(count):
        if not collect(self, index, box_around(inflated(aabb_of_box(boxes[i]), room)), most):
            return False
    qsort(self.rows, self.count, sizeof(uint32_t), compare_rows)
    found, self.count = self.count, 0
    for i in range(found):
        if i == 0 or self.rows[i] != self.rows[self.count - 1]:
            self.rows[self.count] = self.rows[i]
            self.count += 1
    return True


@cython.final
cdef class NearbyRows:
    def __cinit__(self, SpatialIndex index not None):
        self.index, self.others, self.memory = index, Proxies(index.store), Scratch()

    cdef bint find(self, Table table, tuple others, Py_ssize_t other_rows, double dt) except -1:
        self.count = 0
        if other_rows == 0:
            return True
        cdef TableIndex index = updated_index(self, table, other_rows)
        if index is None:
            return False
        self.others.clear()
        for other in others:
            self.others.add(<Table>other, dt)
        cdef double room = longest_move(index, dt, index.searched_at)
        return collect_all(self, index, self.others.boxes, self.others.count, room)

    cdef bint find_in(self, Table table, const FloatAABB* boxes, int count) except -1:
        cdef TableIndex index = updated_index(self, table, count)
        return index is not None and collect_all(self, index, boxes, count, 0)
