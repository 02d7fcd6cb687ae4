"""Bounding boxes straight from the columns, for a search that keeps nothing between calls."""

cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.collision.broad_phase cimport FloatAABB, box_of
from glengine._ext.collision.collider cimport Collider, load_collider, solid_skin, world_aabb
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport ANGLE, BODY, NO_BODY, POSITION, SHAPE, Column, always
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB, inflated, swept, translated
from glengine._ext.vec2 cimport Pair


cdef inline void add_proxy(
    Proxies self, const Column* columns, Py_ssize_t row, const Collider* shape, AABB aabb,
    double dt, int count,
) noexcept nogil:
    cdef Pair move
    if dt:
        move = last_move(columns, row, dt)
        if is_fast(shape, move):
            aabb = swept(aabb, -move.x, -move.y)
    self.boxes[count], self.owners[count] = box_of(aabb), ProxyOwner(self.table_count, row)


cdef inline double skin_of(const Column* columns) noexcept nogil:
    return 1e-6 if always(&columns[BODY], NO_BODY) else solid_skin()


cdef int begin_table(Proxies self, Table table, Py_ssize_t rows) except -1:
    cdef size_t most = self.count + rows
    self.boxes = <FloatAABB*>self.box_memory.reserve(most * sizeof(FloatAABB))
    self.owners = <ProxyOwner*>self.owner_memory.reserve(most * sizeof(ProxyOwner))
    self.table_columns = <Column**>self.table_memory.reserve((self.table_count + 1) * sizeof(void*))
    self.table_columns[self.table_count] = table.columns
    return 0


cdef int gather(Proxies self, const Column* columns, Py_ssize_t rows, double dt) noexcept nogil:
    cdef const double* position = <const double*>columns[POSITION].data
    cdef double skin = skin_of(columns)
    cdef int count = self.count
    cdef Collider shape
    cdef AABB local
    cdef Py_ssize_t row
    if rows and columns[SHAPE].step == 0 and columns[ANGLE].step == 0:
        if not load_collider(columns, 0, &shape):
            return count
        shape.x = shape.y = 0
        local = inflated(world_aabb(&shape), skin)
        for row in range(rows):
            add_proxy(
                self, columns, row, &shape,
                translated(local, position[2 * row], position[2 * row + 1]), dt, count + row,
            )
        return count + rows
    for row in range(rows):
        if load_collider(columns, row, &shape):
            add_proxy(self, columns, row, &shape, inflated(world_aabb(&shape), skin), dt, count)
            count += 1
    return count


@cython.final
cdef class Proxies:
    def __cinit__(self, Store store not None):
        self.store = store
        self.box_memory, self.owner_memory, self.table_memory = Scratch(), Scratch(), Scratch()

    cdef void clear(self) noexcept:
        self.count = self.table_count = 0

    cdef int add(self, Table table, double dt) except -1:
        check_thread(self.store)
        self.store.compact(table)
        begin_table(self, table, table.count)
        self.count = gather(self, table.columns, table.count, dt)
        self.table_count += 1
        return 0

    cdef int add_rows(self, Table table, double dt, const uint32_t* rows, int count) except -1:
        cdef Collider shape
        cdef int i
        begin_table(self, table, count)
        for i in range(count):
            if load_collider(table.columns, rows[i], &shape):
                add_proxy(
                    self, table.columns, rows[i], &shape,
                    inflated(world_aabb(&shape), skin_of(table.columns)), dt, self.count,
                )
                self.count += 1
        self.table_count += 1
        return 0
