"""Fills the batch with entities by their draw order, and from the top of the screen down."""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport (
    DRAW_ORDER,
    DRAWN,
    FLASH,
    LAST_POSITION,
    LAYER,
    PARENT,
    POSITION,
    SCALE,
    SORT_ORIGIN,
    Column,
    always_zero,
    has_copies,
    integer,
    may_be,
    real,
    reals,
)
from glengine._ext.ecs.copy_rows cimport CopyRows, Run, rows_by_copy, run_of
from glengine._ext.ecs.hierarchy cimport Ancestry, RowRef, trace_ancestors
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.render.batch cimport Batch, Quad, Regions, View, has_room, multiply, to_turn
from glengine._ext.render.draw_list cimport DrawList, Entry, commit
from glengine._ext.render.sprite cimport (
    COMPOUND,
    HIDDEN,
    UNKNOWN,
    SpriteJob,
    angle_of,
    cull_radius,
    fill_quad,
    image_of,
    is_shown,
    is_static,
    max_cull_radius,
    may_have_effects,
    may_pivot,
    new_job,
    outline_of,
    pivot_shift,
    prepare_table,
    rotated,
    tint,
)
from glengine._ext.render.styled_sprite cimport pack_styled_row, shading_of
from glengine._ext.vec2 cimport Pair


cdef inline double outline_reach(const Column* columns, Py_ssize_t row) noexcept nogil:
    # What its outline adds to `cull_radius`.
    cdef const double* scale = reals(&columns[SCALE], row)
    return outline_of(columns, row) * max(fabs(scale[0]) + fabs(scale[1]), 2)


cdef inline double blended_position(RowRef ref, int axis, double lag) noexcept nogil:
    cdef double now = reals(&ref.columns[POSITION], ref.row)[axis]
    return now + (reals(&ref.columns[LAST_POSITION], ref.row)[axis] - now) * lag if lag else now


cdef Py_ssize_t find_candidates(
    Table table, View view, const SpriteJob* job, uint32_t* rows
) noexcept:
    # Lists the rows that may be in view, by position alone where that is enough.
    cdef const double* now = <const double*>table.columns[POSITION].data
    cdef const double* last = <const double*>table.columns[
        LAST_POSITION if job.lag else POSITION
    ].data
    cdef double reach = max_cull_radius(table.columns, job) + 1, lag = job.lag, x, y
    cdef double middle_x = view.x + (view.left + view.right) / 2
    cdef double middle_y = view.y + (view.top + view.bottom) / 2
    cdef double half_x = (view.right - view.left) / 2, half_y = (view.bottom - view.top) / 2
    cdef bint is_styled = may_pivot(table.columns, job) or may_have_effects(table.columns)
    cdef bint is_alike = reach != INFINITY and not is_styled
    cdef Pair shift
    cdef Py_ssize_t row, count = 0
    cdef Quad quad
    cdef int page
    for row in range(table.count):
        x = now[2 * row] - middle_x + (last[2 * row] - now[2 * row]) * lag
        y = now[2 * row + 1] - middle_y + (last[2 * row + 1] - now[2 * row + 1]) * lag
        if not is_alike:
            if not is_shown(table.columns, row, job):
                continue
            page = fill_quad(table.columns, row, job, &quad)
            if page == HIDDEN:
                continue
            reach = INFINITY if page == UNKNOWN else cull_radius(&quad) + 1
            if is_styled and page != UNKNOWN:
                shift = pivot_shift(table.columns, row, job, &quad)
                reach += fabs(shift.x) + fabs(shift.y) + outline_reach(table.columns, row)
        rows[count] = row
        count += (fabs(x) < half_x + reach) & (fabs(y) < half_y + reach)
    return count


cdef Py_ssize_t find_rows_of_copy(
    Store store, CopyRows by_copy, uint32_t copy, uint32_t* rows
) noexcept:
    # Lists the shared rows and those of one copy, in their order.
    cdef Run shared = run_of(by_copy, 0), own = run_of(by_copy, copy)
    cdef int i = 0, j = 0
    while i < shared.count or j < own.count:
        if j == own.count or (
            i < shared.count and store.slots[shared.slots[i]].row < store.slots[own.slots[j]].row
        ):
            rows[i + j] = store.slots[shared.slots[i]].row
            i += 1
        else:
            rows[i + j] = store.slots[own.slots[j]].row
            j += 1
    return i + j


@cython.final
cdef class RowsNearView:
    # Those of a static table that are in or near a view, so that a frame need not look at the rest.
    cdef Scratch memory
    cdef uint32_t* rows
    cdef Py_ssize_t count
    cdef uint64_t version
    cdef Regions regions
    cdef View area

    def __cinit__(self):
        self.memory = Scratch()

    cdef int cover(self, Table table, View view, const SpriteJob* job, Regions regions) except -1:
        cdef uint64_t version = table.last_change(DRAWN)
        cdef double x = view.x - self.area.x, y = view.y - self.area.y
        cdef double across = (view.right - view.left) / 4, down = (view.bottom - view.top) / 4
        if (
            regions is self.regions and version == self.version
            and self.area.left <= x + view.left and x + view.right <= self.area.right
            and self.area.top <= y + view.top and y + view.bottom <= self.area.bottom
            and self.area.right - self.area.left <= 16 * across  # or most are out of sight
        ):
            return 0
        self.rows = <uint32_t*>self.memory.reserve(4 * (table.count + 1))
        self.area = View(
            view.x, view.y, view.left - across, view.top - down, view.right + across,
            view.bottom + down,
        )
        self.count = find_candidates(table, self.area, job, self.rows)
        self.regions, self.version = regions, version
        return 0


cdef double depth_of(RowRef ref, const SpriteJob* job, set unknown) except? -1:
    # The y that an entity sorts at by itself: its sort origin, or else its bottom edge.
    cdef double y = blended_position(ref, 1, job.lag)
    cdef double origin = real(&ref.columns[SORT_ORIGIN], ref.row)
    cdef Quad quad
    if origin != INFINITY:
        return y + origin
    if fill_quad(ref.columns, ref.row, job, &quad) == UNKNOWN:
        unknown.add(image_of(ref.columns, ref.row, job))
        return y
    return y + pivot_shift(ref.columns, ref.row, job, &quad).y + fabs(quad.height) / 2


cdef int gather(
    DrawList draws, Store store, Table table, const uint32_t* rows, Py_ssize_t count, View view,
    const SpriteJob* job, int job_number, bint by_depth, bint is_shaded, set unknown,
) except -1:
    # Lists those of the rows that are in view. The page of one that needs `pack_styled_row` is
    # -1 - job_number.
    cdef const Column* columns = table.columns
    cdef bint has_pivots = may_pivot(columns, job), has_effects = may_have_effects(columns)
    cdef Py_ssize_t i, row
    cdef double x, y, depth, reach, angle, origin, order
    cdef Pair shift
    cdef Entry* entry
    cdef RowRef ref
    cdef Ancestry ancestry
    cdef int j, rank
    draws.reserve(count)
    draws.has_orders |= not always_zero(&columns[DRAW_ORDER])
    for i in range(count):
        row, entry = rows[i], &draws.entries[draws.count]
        if row >= table.count or not is_shown(columns, row, job):
            continue
        ref, entry.page = RowRef(columns, row), fill_quad(columns, row, job, &entry.quad)
        if entry.page == UNKNOWN:
            unknown.add(image_of(columns, row, job))
        if entry.page == UNKNOWN or entry.page == HIDDEN:
            continue
        x = blended_position(ref, 0, job.lag) - view.x
        y = blended_position(ref, 1, job.lag) - view.y
        angle, origin = angle_of(columns, row, job.lag), real(&columns[SORT_ORIGIN], row)
        depth = y + (fabs(entry.quad.height) / 2 if origin == INFINITY else origin)
        reach = cull_radius(&entry.quad)
        if has_pivots:
            shift = pivot_shift(columns, row, job, &entry.quad)
            depth += shift.y if origin == INFINITY else 0
            shift = rotated(shift, angle)
            x, y = x + shift.x, y + shift.y
        if is_shaded or entry.page == COMPOUND or has_effects and (
            real(&columns[FLASH], row) > 0 or outline_of(columns, row)
        ):
            entry.page, entry.table, entry.row = -1 - job_number, table.number, row
            reach += outline_reach(columns, row)
        if not (
            view.left - reach < x < view.right + reach
            and view.top - reach < y < view.bottom + reach
        ):
            continue
        order, rank = real(&columns[DRAW_ORDER], row), 1
        if integer(&columns[PARENT], row)[0]:
            trace_ancestors(store, columns, row, &ancestry)
            for j in range(1, ancestry.count):
                ref = ancestry.rows[j]
                order += real(&ref.columns[DRAW_ORDER], ref.row)
            draws.has_orders |= order != 0
            for j in range(1, ancestry.count if origin == INFINITY and by_depth else 0):
                ref, rank = ancestry.rows[j], j + 1
                if j == ancestry.count - 1 or real(&ref.columns[SORT_ORIGIN], ref.row) != INFINITY:
                    depth = depth_of(ref, job, unknown) - view.y  # just in front of that one
                    break
        entry.quad.x, entry.quad.y, entry.order = x, y, order
        entry.quad.color = multiply(tint(columns, row, job), job.tint)
        entry.quad.turn |= to_turn(angle)
        commit(draws, depth if by_depth else 0, rank)
    return 0


@cython.final
cdef class SpriteSorter:
    cdef DrawList idle  # None while it is in use, since flushing runs Python that could come here
    cdef Scratch candidates
    cdef Py_ssize_t turn  # layers that were sorted in this frame, each of which has its own view
    cdef dict nearby, spare  # RowsNearView by table, layer and turn, of this frame and the last
    cdef public uint32_t copy  # the number of the only copy of a game that is drawn, or 0 for all

    def __cinit__(self):
        self.candidates = Scratch()
        self.nearby, self.spare = {}, {}

    def release_unused(self):
        """Between frames: release what the last one did not use."""
        self.nearby, self.spare, self.turn = {}, self.nearby, 0

    cdef RowsNearView rows_near_view(self, Table table, uint32_t layer):
        key = table, layer, self.turn
        found = self.nearby.get(key) or self.spare.get(key) or RowsNearView()
        self.nearby[key] = found
        return found

    def start(self, Batch batch not None):
        """An empty list for `pack`, to which tiles can be added first."""
        cdef DrawList draws = DrawList() if self.idle is None else self.idle
        self.idle = None
        draws.reset(batch.view)
        return draws

    cdef int add_layer(
        self, DrawList draws, Store store, View view, SpriteJob* job, int job_number,
        Regions regions, locate, bint by_depth, dict shadings,
    ) except -1:
        cdef set unknown = set()
        cdef Table table
        cdef RowsNearView near
        cdef uint32_t* rows
        cdef Py_ssize_t count, first = draws.count
        self.turn += 1
        view.x, view.y = view.x - job.x, view.y - job.y
        while True:
            draws.count = first
            store.changes.poll()
            # First, since making an object can run Python code, which can spawn and destroy.
            static = {}
            for table in store.tables:
                if may_be(&table.columns[LAYER], job.layer):
                    shadings[table] = shading_of(store, table)
                    if not self.copy and is_static(store, table):
                        static[table] = self.rows_near_view(table, job.layer)
            for table in store.tables:
                prepare_table(store, table, regions, job)
            for table in store.tables:
                if table.count == 0 or not may_be(&table.columns[LAYER], job.layer):
                    continue
                near = static.get(table)
                if near is None:
                    rows = <uint32_t*>self.candidates.reserve(4 * (table.count + 1))
                    if self.copy and has_copies(table.columns):
                        count = find_rows_of_copy(
                            store, rows_by_copy(store, table), self.copy, rows
                        )
                    else:
                        count = find_candidates(table, view, job, rows)
                else:
                    near.cover(table, view, job, regions)
                    rows, count = near.rows, near.count
                gather(
                    draws, store, table, rows, count, view, job, job_number, by_depth,
                    shadings.get(table) is not None, unknown,
                )
            if not unknown:
                return 0
            for near in static.values():
                near.regions = None  # it has taken every row whose image was unknown
            while unknown:
                regions.look_up(unknown.pop(), locate)

    def pack(
        self, Batch batch not None, DrawList draws not None, Store store not None,
        tuple layers not None, Regions regions not None, locate, double lag, bint by_depth,
    ):
        """As `pack_sprites`, for layers that are each (name's code, opacity, x, y, tint)."""
        cdef Scratch memory = Scratch()
        cdef SpriteJob* jobs = <SpriteJob*>memory.reserve(len(layers) * sizeof(SpriteJob))
        cdef SpriteJob* job
        cdef dict shadings = {}
        cdef Table table
        cdef Py_ssize_t i
        check_thread(store)
        for i in range(len(layers)):
            job = &jobs[i]
            job[0] = new_job(store, 0, lag, 1)
            job.layer, job.opacity, job.x, job.y, job.tint = layers[i]
            self.add_layer(draws, store, batch.view, job, i, regions, locate, by_depth, shadings)
        cdef const uint64_t* order = draws.sort()
        cdef const Entry* entry
        for i in range(draws.count):
            entry = &draws.entries[<uint32_t>order[i]]
            if entry.page >= 0:
                if not has_room(batch, entry.page):
                    batch.make_room(entry.page)
                batch.quads[batch.count] = entry.quad
                batch.count += 1
            elif entry.table < len(store.tables) and -1 - entry.page < len(layers):
                table, job = store.tables[entry.table], &jobs[-1 - entry.page]
                prepare_table(store, table, regions, job)
                if entry.row < table.count:
                    pack_styled_row(batch, table, entry.row, job, shadings.get(table))
        self.idle = draws
