"""Tweens of columns. Each number that is tweened is a track, and a tick is one pass over them."""

cimport cython
from libc.math cimport fabs, floor
from libc.stdint cimport int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memmove

from glengine._ext.core.easing cimport BOUNCE, eased, easing_of
from glengine._ext.core.memory cimport Borrowed, Scratch
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.ecs.columns cimport (
    INTEGER,
    OBJECTS,
    RGBA,
    TRANSIENT,
    Column,
    Layout,
    cell,
    holds_doubles,
    mark_cell_changed,
    mark_changed,
)
from glengine._ext.ecs.store cimport Slot, Store, check_thread, is_live
from glengine._ext.ecs.store_loader cimport StoreLoader
from glengine._ext.ecs.table cimport Table

cdef double NEARLY = 1e-9  # seconds, so that rounding never adds a tick


cdef struct Run:
    # Tracks that go together: one field of the entities of one class, in one step of a tween.
    double start, seconds, times
    Column* column  # NULL once it is cancelled
    uint64_t serial
    uint32_t count  # of its tracks, which follow those of the run before
    uint8_t easing, yoyo
    uint8_t first, width  # which of a cell's numbers each entity has a track for


cdef struct Track:
    uint64_t id
    double start, end


cdef packed struct Packed:
    # A run in a snapshot.
    double start, seconds, times
    uint64_t serial
    uint32_t field, count
    uint8_t easing, yoyo, first, width


cdef Run timed(tuple timing) except *:
    start, seconds, times, easing, yoyo = timing
    return Run(start, seconds, times, NULL, 0, 0, easing_of(easing), yoyo, 0, 0)


cdef inline double progress(const Run* run, double now, bint* over) noexcept nogil:
    cdef double plays, gone = now - run.start
    over[0] = gone + NEARLY >= run.seconds * run.times
    cdef double t = run.times if over[0] else gone / run.seconds
    if t > 1:
        plays = t - 1 if over[0] else floor(t)
        t -= plays
        if run.yoyo and plays != 2 * floor(plays / 2):
            t = 1 - t
    return eased(run.easing, t)


cdef inline double read_part(const Column* column, Py_ssize_t row, int part) noexcept nogil:
    if column.kind == RGBA:
        return (<uint8_t*>cell(column, row))[part]
    if column.kind == INTEGER:
        return (<int64_t*>cell(column, row))[0]
    return (<double*>cell(column, row))[part]


cdef inline bint write_part(
    const Column* column, int part, const Track* track, const Slot* slots, double t
) noexcept nogil:
    # False if its entity is gone.
    cdef const Slot* slot = &slots[<uint32_t>track.id]
    if slot.generation != track.id >> 32:
        return False
    cdef char* to = cell(column, slot.row)
    cdef double value = track.end if t == 1 else track.start + (track.end - track.start) * t
    if holds_doubles(column):
        value = value if value > column.low else column.low
        (<double*>to)[part] = value if value < column.high else column.high
    elif column.kind == RGBA:
        (<uint8_t*>to)[part] = <int>(min(max(value, 0), 255) + 0.5)
    else:
        (<int64_t*>to)[0] = <int64_t>floor(min(max(value, -9e18), 9e18) + 0.5)
    return True


cdef bint play_many(
    const Run* run, const Track* tracks, const Slot* slots, double t
) noexcept nogil:
    cdef Column column = run.column[0]  # a copy, which the compiler can keep in registers
    cdef int part = run.first, first = run.first, end = run.first + run.width
    cdef bint alive = False
    cdef uint32_t i
    for i in range(run.count):
        alive |= write_part(&column, part, &tracks[i], slots, t)
        part = part + 1 if part + 1 < end else first
    return alive


cdef inline bint play(
    const Run* run, const Track* tracks, const Slot* slots, double now
) noexcept nogil:
    # Returns whether it goes on.
    if run.column == NULL:
        return False
    cdef bint over = False
    cdef double t = progress(run, now, &over)
    if run.count == run.width:
        mark_cell_changed(run.column, <uint32_t>tracks.id)
    else:
        mark_changed(run.column)
    if run.count == 1:
        return write_part(run.column, run.first, tracks, slots, t) and not over
    return play_many(run, tracks, slots, t) and not over


@cython.final
cdef class Tracks:
    """Later tracks are written later, so the newest tween of a field wins."""

    cdef Store store
    cdef Scratch run_memory, track_memory
    cdef Run* runs
    cdef Track* tracks
    cdef Py_ssize_t run_count, count
    cdef Py_ssize_t played_runs, played  # how many of each `catch_up` need not look at

    def __cinit__(self, Store store not None):
        self.store, self.run_memory, self.track_memory = store, Scratch(), Scratch()

    def __len__(self):
        return self.count

    def add(
        self, uint64_t serial, tuple timing not None, ids, str name not None, tuple parts, ends
    ):
        """Tween a field of the entities in `ids`, from the values that they have now.

        `timing` is (start, seconds, times, easing, yoyo). `ends` holds float64s for `parts` of a
        cell: a row for each entity, or one for all. Serials must not fall.
        """
        if not parts:
            raise ValueError(f"{name}: a tween needs a part of the field to change")
        cdef Run run = timed(timing)
        cdef Borrowed who = Borrowed(ids, 8), goals = Borrowed(ends, 8 * len(parts))
        cdef const double* goal = <const double*>goals.data
        cdef int j, width = len(parts), first = parts[0]
        cdef Py_ssize_t i, table = -1
        cdef uint64_t identity
        cdef Slot slot
        if goals.count not in (1, who.count):
            raise ValueError(f"{name}: {goals.count} values for {who.count} entities")
        check_thread(self.store)
        run.serial, run.first, run.width = serial, first, width
        self.tracks = <Track*>self.track_memory.reserve(
            (self.count + who.count * width) * sizeof(Track)
        )
        for i in range(who.count):
            identity = (<const uint64_t*>who.data)[i]
            if not is_live(self.store, identity):
                continue
            slot = self.store.slots[<uint32_t>identity]
            if slot.table != table:
                table = slot.table
                run.column = find_column(self.store.tables[table], name, first, width)
                self.runs = <Run*>self.run_memory.reserve((self.run_count + 1) * sizeof(Run))
                self.runs[self.run_count] = run
                self.run_count += 1
            for j in range(width):
                self.tracks[self.count] = Track(
                    identity, read_part(run.column, slot.row, first + j),
                    goal[(i if goals.count > 1 else 0) * width + j],
                )
                self.count += 1
            self.runs[self.run_count - 1].count += width

    def cancel(self, uint64_t serial):
        cdef Py_ssize_t low = 0, high = self.run_count
        check_thread(self.store)
        while low < high:
            if self.runs[(low + high) // 2].serial < serial:
                low = (low + high) // 2 + 1
            else:
                high = (low + high) // 2
        while low < self.run_count and self.runs[low].serial == serial:
            self.runs[low].column = NULL
            low += 1

    def step(self, double now):
        """Write every track's value at that time, and drop those that are over."""
        self.played_runs = self.played = 0
        self.catch_up(now)

    cpdef catch_up(self, double now):
        """The same, for those that were added since."""
        cdef Py_ssize_t i, count, read = self.played, written = read, kept = self.played_runs
        cdef const Slot* slots = self.store.slots
        cdef Track* tracks = self.tracks
        cdef Run* runs = self.runs
        check_thread(self.store)
        for i in range(self.played_runs, self.run_count):
            count = runs[i].count
            if play(&runs[i], tracks + read, slots, now):
                if kept != i:
                    runs[kept] = runs[i]
                    memmove(tracks + written, tracks + read, count * sizeof(Track))
                kept, written = kept + 1, written + count
            read += count
        self.run_count = self.played_runs = kept
        self.count = self.played = written

    def dump(self):
        """The bytes of its runs and of their tracks, and the (table, field) that runs name."""
        cdef bytearray runs = bytearray(), tracks = bytearray()
        cdef const Track* track = self.tracks
        cdef const Run* run
        cdef dict places = {}
        cdef Py_ssize_t i
        cdef Packed kept
        check_thread(self.store)
        for i in range(self.run_count):
            run = &self.runs[i]
            if run.column != NULL:
                kept = Packed(
                    run.start, run.seconds, run.times, run.serial,
                    places.setdefault(<size_t>run.column, len(places)), run.count, run.easing,
                    run.yoyo, run.first, run.width,
                )
                runs += (<char*>&kept)[:sizeof(Packed)]
                tracks += (<const char*>track)[:run.count * sizeof(Track)]
            track += run.count
        return bytes(runs), bytes(tracks), [name_column(self.store, place) for place in places]

    def load(self, StoreLoader draft not None, run_data, track_data, list fields not None):
        """Fill new tracks from a dump, for the tables of a draft. Raises ValueError."""
        cdef Borrowed runs = Borrowed(run_data, sizeof(Packed))
        cdef Borrowed tracks = Borrowed(track_data, sizeof(Track))
        cdef Py_ssize_t i, j, done = 0
        cdef uint64_t serial = 0
        cdef uint32_t table
        cdef Packed run
        self.run_count = self.count = self.played_runs = self.played = 0
        self.runs = <Run*>self.run_memory.reserve(runs.count * sizeof(Run))
        self.tracks = <Track*>self.track_memory.reserve(tracks.count * sizeof(Track))
        memcpy(self.tracks, tracks.data, tracks.count * sizeof(Track))
        for i in range(runs.count):
            memcpy(&run, runs.data + i * sizeof(Packed), sizeof(Packed))
            if not (
                run.field < len(fields) and run.serial >= serial and run.yoyo < 2
                and 0 < run.count <= tracks.count - done and run.easing < 4 * (BOUNCE + 1)
                and 0 <= run.start < 1e18 and 0 <= run.seconds < 1e18 and run.times >= 1
                and (run.seconds > 1e-300 or run.times == 1)
            ):
                raise ValueError(f"tween {i} is impossible")
            table, name = fields[run.field]
            if table >= len(draft.tables):
                raise ValueError(f"tween {i} is of a class that is not there")
            self.runs[i] = Run(
                run.start, run.seconds, run.times,
                find_column(draft.tables[table], name, run.first, run.width), run.serial, run.count,
                run.easing, run.yoyo, run.first, run.width,
            )
            for j in range(done, done + run.count):
                if not draft.is_or_was(self.tracks[j].id, table) or not (
                    fabs(self.tracks[j].end - self.tracks[j].start) < 1e308
                ):
                    raise ValueError(f"tween {i} has an impossible entity or value")
            done, serial = done + run.count, run.serial
        self.run_count, self.count = runs.count, done

    def digest(self):
        cdef uint64_t total = 0
        cdef const Track* track = self.tracks
        cdef const Run* run
        cdef Py_ssize_t i
        check_thread(self.store)
        for i in range(self.run_count):
            run = &self.runs[i]
            if run.column == NULL:
                track += run.count
                continue
            total += run.easing << 8 | run.first << 2 | run.yoyo << 1
            total = mix_real(mix_real(total, run.start), run.seconds)
            total = mix_real(total, run.times)
            for _ in range(run.count):
                total = mix_real(mix_real(mix(total, track.id), track.start), track.end)
                track += 1
        return total


cdef tuple name_column(Store store, size_t address):
    cdef Table table
    for table in store.tables:
        if <size_t>table.columns <= address < <size_t>(table.columns + table.width):
            return table.number, table.layouts[<Column*>address - table.columns].name


cdef Column* find_column(Table table, str name, int first, int width) except NULL:
    cdef Layout layout
    cdef Column* column
    for layout in table.layouts:
        column = &table.columns[layout.index]
        if (
            layout.name == name and first >= 0 and not column.flags & (OBJECTS | TRANSIENT)
            and 0 < width <= (4 if column.kind == RGBA else column.size // 8) - first
        ):
            table.spread(layout.index)
            return column
    raise TypeError(f"{table.entity_class.__name__} has no field {name!r} that can be tweened")


def fraction(tuple timing not None, double now):
    """How far a tween with that timing has come, and whether it is over."""
    cdef Run run = timed(timing)
    cdef bint over = False
    cdef double t = progress(&run, now, &over)
    return t, over
