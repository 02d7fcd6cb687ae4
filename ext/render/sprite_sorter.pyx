"""Fills the batch with a layer's entities from the top of the screen down, by their feet."""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch, clamp_floor
from glengine._ext.ecs.columns cimport (
    DRAWN,
    LAST_POSITION,
    LAYER,
    PARENT,
    POSITION,
    integer,
    may_be,
    reals,
)
from glengine._ext.ecs.hierarchy cimport Ancestry, RowRef, trace_ancestors
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.render.batch cimport Batch, Quad, Regions, View, has_room, to_turn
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
    pack_compound_row,
    prepare_table,
    tint,
)

cdef enum:
    LEVELS = 1 << 26  # of height, over VIEWS times the view's
    VIEWS = 9
    FEW = 64  # entries, which are sorted by insertion


cdef struct Entry:
    Quad quad
    int page
    uint32_t table, row


cdef void sort_by_high_half(uint64_t* keys, uint64_t* spare, Py_ssize_t count) noexcept nogil:
    # A stable radix sort, which leaves its result in `spare`.
    cdef uint32_t[2049] starts
    cdef Py_ssize_t i, j
    cdef int shift
    if count <= FEW:
        for i in range(count):
            j = i
            while j and spare[j - 1] > keys[i]:
                spare[j] = spare[j - 1]
                j -= 1
            spare[j] = keys[i]
        return
    for shift in range(32, 64, 11):
        memset(starts, 0, sizeof(starts))
        for i in range(count):
            starts[(keys[i] >> shift & 2047) + 1] += 1
        for i in range(2048):
            starts[i + 1] += starts[i]
        for i in range(count):
            spare[starts[keys[i] >> shift & 2047]] = keys[i]
            starts[keys[i] >> shift & 2047] += 1
        keys, spare = spare, keys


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
    cdef bint is_alike = reach != INFINITY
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
        rows[count] = row
        count += (fabs(x) < half_x + reach) & (fabs(y) < half_y + reach)
    return count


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


@cython.final
cdef class SpriteSorter:
    cdef Scratch entries, keys, candidates
    cdef Py_ssize_t count
    cdef Py_ssize_t turn  # calls of `pack` in this frame, each of which has its own view
    cdef dict nearby, spare  # RowsNearView by table, layer and turn, of this frame and the last

    def __cinit__(self):
        self.entries, self.keys, self.candidates = Scratch(), Scratch(), Scratch()
        self.nearby, self.spare = {}, {}

    def release_unused(self):
        """Between frames: release what the last one did not use."""
        self.nearby, self.spare, self.turn = {}, self.nearby, 0

    cdef RowsNearView rows_near_view(self, Table table, uint32_t layer):
        key = table, layer, self.turn
        found = self.nearby.get(key) or self.spare.get(key) or RowsNearView()
        self.nearby[key] = found
        return found

    cdef object gather(
        self, Store store, Table table, const uint32_t* rows, Py_ssize_t count, View view,
        const SpriteJob* job, set unknown,
    ):
        cdef Py_ssize_t i, row, room = self.count + count + 1
        cdef Entry* entry = <Entry*>self.entries.reserve(room * sizeof(Entry)) + self.count
        cdef uint64_t* keys = <uint64_t*>self.keys.reserve(2 * room * 8)
        cdef double x, y, feet, reach, span = VIEWS * (view.bottom - view.top)
        cdef uint64_t level
        cdef RowRef ref
        cdef Quad root
        cdef Ancestry ancestry
        for i in range(count):
            row = rows[i]
            if row >= table.count or not is_shown(table.columns, row, job):
                continue
            ref, entry.page = RowRef(table.columns, row), fill_quad(
                table.columns, row, job, &entry.quad
            )
            if entry.page == UNKNOWN:
                unknown.add(image_of(table.columns, row, job))
            if entry.page == UNKNOWN or entry.page == HIDDEN:
                continue
            x = blended_position(ref, 0, job.lag) - view.x
            y = blended_position(ref, 1, job.lag) - view.y
            reach = cull_radius(&entry.quad)
            if not (
                view.left - reach < x < view.right + reach
                and view.top - reach < y < view.bottom + reach
            ):
                continue
            feet, ancestry.count = y + fabs(entry.quad.height) / 2, 1
            if integer(&table.columns[PARENT], row)[0]:  # just in front of its root
                trace_ancestors(store, table.columns, row, &ancestry)
                ref, root.height = ancestry.rows[ancestry.count - 1], 0
                fill_quad(ref.columns, ref.row, job, &root)
                feet = blended_position(ref, 1, job.lag) - view.y + fabs(root.height) / 2
            level = clamp_floor(((feet - view.top) / span + 0.45) * LEVELS, 0, LEVELS - 1)
            keys[self.count] = (level << 6 | ancestry.count) << 32 | <uint64_t>self.count
            entry.quad.x, entry.quad.y, entry.quad.color = x, y, tint(table.columns, row, job)
            entry.quad.turn |= to_turn(angle_of(table.columns, row, job.lag))
            entry.table, entry.row = table.number, row
            entry += 1
            self.count += 1

    def pack(
        self, Batch batch not None, Store store not None, uint32_t layer, Regions regions not None,
        locate, double lag, double opacity,
    ):
        """As `pack_sprites`."""
        cdef SpriteJob job = SpriteJob(
            layer, lag * store.interpolates, opacity, NULL, 0, store.clips.array
        )
        cdef set unknown = set()
        cdef Table table
        cdef RowsNearView near
        cdef uint32_t* rows
        cdef Py_ssize_t i, count
        check_thread(store)
        self.turn += 1
        while True:
            self.count = 0
            store.changes.poll()
            # First, since making an object can run Python code, which can spawn and destroy.
            static = {
                table: self.rows_near_view(table, layer) for table in store.tables
                if is_static(store, table) and may_be(&table.columns[LAYER], layer)
            }
            for table in store.tables:
                prepare_table(store, table, regions, &job)
            for table in store.tables:
                if table.count == 0 or not may_be(&table.columns[LAYER], layer):
                    continue
                near = static.get(table)
                if near is None:
                    rows = <uint32_t*>self.candidates.reserve(4 * (table.count + 1))
                    count = find_candidates(table, batch.view, &job, rows)
                else:
                    near.cover(table, batch.view, &job, regions)
                    rows, count = near.rows, near.count
                self.gather(store, table, rows, count, batch.view, &job, unknown)
            if not unknown:
                break
            for near in static.values():
                near.regions = None  # it has taken every row whose image was unknown
            while unknown:
                regions.look_up(unknown.pop(), locate)
        count = self.count
        cdef uint64_t* keys = <uint64_t*>self.keys.reserve(1)
        cdef const Entry* entries = <Entry*>self.entries.reserve(1)
        cdef Entry entry
        sort_by_high_half(keys, keys + count, count)
        # Flushing runs Python, which could come back here and move these.
        memory = self.entries, self.keys
        self.entries, self.keys = Scratch(), Scratch()
        for i in range(count):
            entry = entries[<uint32_t>keys[count + i]]
            if entry.page != COMPOUND:
                if not has_room(batch, entry.page):
                    batch.make_room(entry.page)
                batch.quads[batch.count] = entry.quad
                batch.count += 1
            elif entry.table < len(store.tables):
                table = store.tables[entry.table]
                prepare_table(store, table, regions, &job)
                if entry.row < table.count and fill_quad(
                    table.columns, entry.row, &job, &entry.quad
                ) == COMPOUND:
                    pack_compound_row(batch, table, entry.row, &job)
        self.entries, self.keys = memory
