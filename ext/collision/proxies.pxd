cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.collision.collider cimport Collider
from glengine._ext.collision.copy_pairs cimport Member, member_at
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport (
    BODY,
    SLOT,
    STATIC,
    TRAVEL,
    VELOCITY,
    Column,
    code,
    has_copies,
    moves_by_velocity,
    reals,
)
from glengine._ext.ecs.store cimport Store, id_of
from glengine._ext.ecs.table cimport Table
from glengine._ext.vec2 cimport Pair


cdef struct ProxyOwner:
    # The entity behind a box.
    uint32_t table, row


@cython.final
cdef class Proxies:
    # The bounding boxes of the entities that have shapes, in some tables of a store.
    cdef Store store
    cdef FloatAABB* boxes
    cdef ProxyOwner* owners
    cdef Column** table_columns
    cdef int count, table_count
    cdef Scratch box_memory, owner_memory, table_memory

    # Removes every proxy.
    cdef void clear(self) noexcept
    # Adds a table. If `dt` is not 0, the box of a fast entity covers the move that it just made.
    cdef int add(self, Table table, double dt) except -1
    # The same for only some of its rows, which are in order. The table has no dead rows.
    cdef int add_rows(self, Table table, double dt, const uint32_t* rows, int count) except -1


cdef inline Column* columns_at(Proxies proxies, Py_ssize_t index) noexcept nogil:
    # The columns of a proxy's entity.
    return proxies.table_columns[proxies.owners[index].table]


cdef inline bint any_has_copies(Proxies proxies) noexcept nogil:
    # False if all their entities are shared.
    cdef int i
    for i in range(proxies.table_count):
        if has_copies(proxies.table_columns[i]):
            return True
    return False


cdef inline void list_members(Proxies proxies, Member* members) noexcept nogil:
    # One for each box.
    cdef int i
    for i in range(proxies.count):
        members[i] = member_at(columns_at(proxies, i), proxies.owners[i].row)


cdef inline uint64_t id_at(Store store, const Column* columns, Py_ssize_t row) noexcept nogil:
    # The id of the entity in a row.
    return id_of(store.slots, code(&columns[SLOT], row))


cdef inline Pair last_move(const Column* columns, Py_ssize_t row, double dt) noexcept nogil:
    # How far it moved in the last tick, or zero if `dt` is 0.
    cdef uint32_t kind = code(&columns[BODY], row)
    cdef const double* way = reals(&columns[VELOCITY if moves_by_velocity(kind) else TRAVEL], row)
    cdef double scale = dt if moves_by_velocity(kind) else kind != STATIC and dt != 0
    return Pair(way[0] * scale, way[1] * scale)


cdef inline bint is_fast(const Collider* shape, Pair move) noexcept nogil:
    # Whether it moves further than to its own edge, so that it could skip over something.
    cdef double size = min(shape.half_width, shape.half_height) + shape.radius
    if shape.compound != NULL:
        size = shape.compound.inner_radius
    return move.x * move.x + move.y * move.y > size * size
