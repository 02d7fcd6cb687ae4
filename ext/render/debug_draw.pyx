"""The lines that show what the physics sees."""

cimport cython
from libc.math cimport M_PI, atan2, cos, sin

from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    is_solid,
    load_collider,
    next_part,
    parts_near,
    world_aabb,
)
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.tile_grid cimport TileIterator, next_tile, tile_part, tiles_along
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.trig cimport to_radians
from glengine._ext.ecs.columns cimport (
    ANGLE,
    BODY,
    DYNAMIC,
    LAST_POSITION,
    POSITION,
    code,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport Environment, EnvState
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB, Convex, aabbs_overlap, next_corner
from glengine._ext.physics.body_set cimport BodyRecord
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.solver cimport Solver

import numpy as np

# What a line is of. The first five follow the kinds of body.
KINDS = ("sensor", "dynamic", "kinematic", "static", "character", "asleep", "one_way", "contact")

cdef enum:
    SENSOR = 0
    SOLID_TILE = 3
    ASLEEP = 5
    ONE_WAY_TILE, CONTACT
    MAX_LINES = 1 << 20


@cython.final
cdef class Lines:
    cdef Scratch memory
    cdef Py_ssize_t count
    cdef int kind

    def __cinit__(self):
        self.memory = Scratch()

    cdef int add(self, double x, double y, double to_x, double to_y) except -1:
        if self.count < MAX_LINES:
            line = <double*>self.memory.reserve((self.count + 1) * 40) + 5 * self.count
            line[0], line[1], line[2], line[3], line[4] = x, y, to_x, to_y, self.kind
            self.count += 1
        return 0

    cdef int arc(self, double x, double y, double radius, double start, double span) except -1:
        cdef int i, steps = <int>(span / M_PI * 12) + 1
        cdef double a, b
        for i in range(steps):
            a, b = start + span * i / steps, start + span * (i + 1) / steps
            self.add(
                x + radius * cos(a), y + radius * sin(a), x + radius * cos(b), y + radius * sin(b)
            )
        return 0

    cdef int convex(self, const Convex* convex, double angle) except -1:
        cdef double x, y, r = convex.radius
        cdef int side, end
        if convex.count == 1:  # with a spoke, to show it turn
            x, y = convex.x[0], convex.y[0]
            self.add(x, y, x + r * cos(angle), y + r * sin(angle))
            return self.arc(x, y, r, 0, 2 * M_PI)
        for side in range(convex.count):
            end, x, y = next_corner(convex, side), convex.normal_x[side], convex.normal_y[side]
            if not convex.seams >> side & 1:
                self.add(
                    convex.x[side] + x * r, convex.y[side] + y * r, convex.x[end] + x * r,
                    convex.y[end] + y * r,
                )
            if r > 0:
                self.arc(convex.x[end], convex.y[end], r, atan2(y, x), M_PI / 2)
        return 0

    cdef int table(
        self, Store store, Table table, Solver solver, AABB view, double lag
    ) except -1:
        cdef const BodyRecord* record
        cdef const double* last
        cdef Collider shape
        cdef AABB aabb
        cdef PartIterator it
        cdef Convex convex
        cdef Py_ssize_t row
        for row in range(table.count):
            if not load_collider(table.columns, row, &shape):
                continue
            last = reals(&table.columns[LAST_POSITION if row < table.recorded else POSITION], row)
            shape.x += (last[0] - shape.x) * lag
            shape.y += (last[1] - shape.y) * lag
            aabb = world_aabb(&shape)
            if not aabbs_overlap(&aabb, &view):
                continue
            self.kind = code(&table.columns[BODY], row) if is_solid(table.columns, row) else SENSOR
            if self.kind == DYNAMIC and solver is not None:
                record = solver.body_set.record_of(id_at(store, table.columns, row))
                self.kind = ASLEEP if record != NULL and record.island else DYNAMIC
            it = parts_near(&shape, view)
            while next_part(&it, &convex):
                self.convex(&convex, to_radians(real(&table.columns[ANGLE], row)))
        return 0

    cdef int tiles(self, const EnvState* env, AABB view) except -1:
        cdef TileIterator it
        cdef Convex convex
        cdef int layer, part
        for layer in range(env.layer_count):
            it = tiles_along(&env.layers[layer], view, 0, 0)
            while self.count < MAX_LINES and next_tile(&it):
                self.kind = ONE_WAY_TILE if it.one_way else SOLID_TILE
                for part in range(it.count):
                    tile_part(&it, part, &convex)
                    self.convex(&convex, 0)
        return 0


def wireframe(
    Store store not None, Environment environment not None, Solver solver, view, double lag
):
    """Rows of x, y, x, y and a number in KINDS, within `view`: (left, top, right, bottom).

    Entities are taken `lag` of a tick back in time. A contact is its point and its unit normal.
    """
    cdef AABB aabb
    cdef EnvState env
    cdef Lines lines = Lines()
    cdef const Contact* c
    cdef Table table
    cdef Py_ssize_t i
    aabb.left, aabb.top, aabb.right, aabb.bottom = view
    pinned = environment.pin(&env)
    check_thread(store)
    lines.tiles(&env, aabb)
    for table in store.tables:
        store.compact(table)
        lines.table(store, table, solver, aabb, lag)
    lines.kind = CONTACT
    for i in range(0 if solver is None else solver.narrow.count):
        c = &solver.narrow.contacts[i]
        if c.total_impulse > 0:
            lines.add(c.x, c.y, c.normal_x, c.normal_y)
    del pinned
    data = (<char*>lines.memory.reserve(1))[:40 * lines.count]
    return np.frombuffer(data).reshape(-1, 5)
