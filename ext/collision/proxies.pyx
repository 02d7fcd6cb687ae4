"""Bounding boxes straight from the columns, for a search that keeps nothing between calls."""

cimport cython

from glengine._ext.collision.broad_phase cimport Box, box_of
from glengine._ext.collision.collider cimport Collider, extent_around, load_collider, solid_skin
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport ANGLE, BODY, NO_BODY, POSITION, SHAPE, Column, always
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport Extent, grown, moved, swept
from glengine._ext.vec2 cimport Pair


cdef inline void take(
    Census self, const Column* columns, Py_ssize_t row, const Collider* shape, Extent extent,
    double dt, int count,
) noexcept nogil:
    cdef Pair move
    if dt:
        move = last_move(columns, row, dt)
        if is_fast(shape, move):
            extent = swept(extent, -move.x, -move.y)
    self.boxes[count], self.sources[count] = box_of(extent), Source(self.part_count, row)


cdef int gather(Census self, const Column* columns, Py_ssize_t rows, double dt) noexcept nogil:
    cdef const double* position = <const double*>columns[POSITION].data
    cdef double skin = 1e-6 if always(&columns[BODY], NO_BODY) else solid_skin()
    cdef int count = self.count
    cdef Collider shape
    cdef Extent reach
    cdef Py_ssize_t row
    if rows and columns[SHAPE].step == 0 and columns[ANGLE].step == 0:
        if not load_collider(columns, 0, &shape):
            return count
        shape.x = shape.y = 0
        reach = grown(extent_around(&shape), skin)
        for row in range(rows):
            take(
                self, columns, row, &shape, moved(reach, position[2 * row], position[2 * row + 1]),
                dt, count + row,
            )
        return count + rows
    for row in range(rows):
        if load_collider(columns, row, &shape):
            take(self, columns, row, &shape, grown(extent_around(&shape), skin), dt, count)
            count += 1
    return count


@cython.final
cdef class Census:
    def __cinit__(self, Store store not None):
        self.store = store
        self.box_memory, self.source_memory, self.part_memory = Scratch(), Scratch(), Scratch()

    cdef void clear(self) noexcept:
        self.count = self.part_count = 0

    cdef int add(self, Table table, double dt) except -1:
        check_thread(self.store)
        self.store.compact(table)
        cdef size_t most = self.count + table.count
        self.boxes = <Box*>self.box_memory.reserve(most * sizeof(Box))
        self.sources = <Source*>self.source_memory.reserve(most * sizeof(Source))
        self.parts = <Column**>self.part_memory.reserve((self.part_count + 1) * sizeof(void*))
        self.parts[self.part_count] = table.columns
        self.count = gather(self, table.columns, table.count, dt)
        self.part_count += 1
        return 0
