"""Fills the batch with a layer's entities from the top of the screen down, by their feet."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch, clamp_floor
from glengine._ext.ecs.columns cimport LAST_POSITION, PARENT, POSITION, integer, reals
from glengine._ext.ecs.hierarchy cimport Ancestry, RowRef, trace_ancestors
from glengine._ext.ecs.store cimport Store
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
    pack_compound_row,
    prepare_table,
    tint,
)

cdef enum:
    LEVELS = 1 << 26  # of height, over VIEWS times the view's
    VIEWS = 9


cdef struct Entry:
    Quad quad
    int page
    uint32_t table, row


cdef void sort_by_high_half(uint64_t* keys, uint64_t* spare, Py_ssize_t count) noexcept nogil:
    # A stable radix sort, which leaves its result in `spare`.
    cdef uint32_t[2049] starts
    cdef Py_ssize_t i
    cdef int shift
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


@cython.final
cdef class SpriteSorter:
    cdef Scratch entries, keys
    cdef Py_ssize_t count

    def __cinit__(self):
        self.entries, self.keys = Scratch(), Scratch()

    cdef object gather(
        self, Store store, Table table, View view, const SpriteJob* job, set unknown
    ):
        cdef Py_ssize_t row, room = self.count + table.count + 1
        cdef Entry* entry = <Entry*>self.entries.reserve(room * sizeof(Entry)) + self.count
        cdef uint64_t* keys = <uint64_t*>self.keys.reserve(2 * room * 8)
        cdef double x, y, feet, reach, span = VIEWS * (view.bottom - view.top)
        cdef uint64_t level
        cdef RowRef ref
        cdef Quad root
        cdef Ancestry ancestry
        for row in range(table.count):
            if not is_shown(table.columns, row, job):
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
        while True:
            self.count = 0
            for table in store.tables:
                prepare_table(store, table, regions, &job)
            for table in store.tables:
                self.gather(store, table, batch.view, &job, unknown)
            if not unknown:
                break
            while unknown:
                regions.look_up(unknown.pop(), locate)
        cdef Py_ssize_t i, count = self.count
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
